package article

import (
	"bytes"
	"cmp"
	"mime"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns a page as UTF-8, from the encoding that it states. The order
// is a browser's, since that is where its author checked it: the BOM, the HTTP
// charset, a meta element, else UTF-8.
func decode(page []byte, contentType string) (string, error) {
	stated, _ := charset.Lookup(charsetOf(contentType))
	if stated == nil {
		stated = metaEncoding(page)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(stated.NewDecoder()), page)
	return string(text), err
}

func metaEncoding(page []byte) encoding.Encoding {
	for z := html.NewTokenizer(bytes.NewReader(page)); z.Next() != html.ErrorToken; {
		tag := z.Token()
		if tag.DataAtom == atom.Body {
			break
		}
		stated, name := charset.Lookup(cmp.Or(attr(tag.Attr, "charset"), charsetOf(attr(tag.Attr, "content"))))
		// A label that could be read as ASCII is not in UTF-16.
		if tag.DataAtom == atom.Meta && stated != nil && !strings.HasPrefix(name, "utf-16") {
			return stated
		}
	}
	return unicode.UTF8
}

func charsetOf(contentType string) string {
	_, params, _ := mime.ParseMediaType(contentType)
	return params["charset"]
}
