package feed

import (
	"mime"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns body as text, in the encoding that its BOM states, or else
// the one that [statedEncoding] gives.
func decode(body []byte, contentType string) string {
	decoder := unicode.BOMOverride(statedEncoding(body, contentType).NewDecoder())
	text, _, _ := transform.String(decoder, string(body)) // what does not fit is no error, but U+FFFD
	return text
}

// declaration finds the encoding in an XML declaration, unless the document
// proper starts first: then any declaration is one that an item quotes.
var declaration = regexp.MustCompile(`(?i)<\?xml\s[^>]*?encoding\s*=\s*["']?([\w.:-]+)|<(?:rss|feed|rdf)\b|^\s*\{`)

// statedEncoding returns the encoding of the XML declaration, else that of the
// Content-Type, else UTF-8.
func statedEncoding(body []byte, contentType string) encoding.Encoding {
	if m := declaration.FindSubmatch(body[:min(len(body), 16<<10)]); m != nil {
		// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
		if enc, name := charset.Lookup(string(m[1])); enc != nil && !strings.HasPrefix(name, "utf-16") {
			return enc
		}
	}
	_, params, _ := mime.ParseMediaType(contentType)
	if enc, _ := charset.Lookup(params["charset"]); enc != nil {
		return enc
	}
	return unicode.UTF8
}
