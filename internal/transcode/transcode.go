// Package transcode turns a document into UTF-8, from the encoding that is
// stated for it. It never guesses one.
//
// A label is the name of an encoding, and means what it means to a browser.
// The functions that find one return "" if there is none that can be used.
package transcode

import (
	"bytes"
	"mime"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes doc by its byte order mark, else by the label, else as UTF-8.
// A byte that does not fit becomes U+FFFD.
func Text(doc []byte, label string) string {
	stated := unrepairing(label)
	if stated != encoding.Nop {
		return decode(doc, stated)
	}
	if utf8.Valid(doc) { // ten times as fast as the decoder, which would change nothing
		return string(bytes.TrimPrefix(doc, []byte("\ufeff")))
	}
	return decode(doc, unicode.UTF8)
}

// Unrepaired is like [Text], but leaves invalid UTF-8 for the caller to refuse.
func Unrepaired(doc []byte, label string) string {
	return decode(doc, unrepairing(label))
}

// Encode undoes [Unrepaired]: it returns text in the encoding of doc, with the
// byte order mark of that. A character that the encoding lacks becomes a
// reference, such as &#937;.
func Encode(text string, doc []byte, label string) ([]byte, error) {
	stated := unrepairing(label)
	switch {
	case bytes.HasPrefix(doc, []byte("\ufeff")):
		return []byte("\ufeff" + text), nil
	case bytes.HasPrefix(doc, []byte("\xff\xfe")):
		stated = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(doc, []byte("\xfe\xff")):
		stated = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return stated.NewEncoder().Bytes([]byte(text))
}

func unrepairing(label string) encoding.Encoding {
	if stated, name := charset.Lookup(label); stated != nil && name != "utf-8" {
		return stated
	}
	return encoding.Nop
}

func decode(doc []byte, stated encoding.Encoding) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(stated.NewDecoder()), doc) // bad bytes are no error
	return string(text)
}

// IsKnown reports whether label names an encoding.
func IsKnown(label string) bool {
	stated, _ := charset.Lookup(label)
	return stated != nil
}

// HeaderLabel returns the charset of a Content-Type.
func HeaderLabel(contentType string) string {
	_, params, _ := mime.ParseMediaType(contentType)
	if !IsKnown(params["charset"]) {
		return ""
	}
	return params["charset"]
}

// declaration finds the encoding in an XML declaration, unless a feed starts
// first: then any declaration is one that an item quotes.
var declaration = regexp.MustCompile(`(?i)<\?xml\s[^>]*?encoding\s*=\s*["']?([\w.:-]+)|<(?:rss|feed|rdf)\b|^\s*\{`)

// XMLLabel returns the encoding in the XML declaration of doc.
func XMLLabel(doc []byte) string {
	if m := declaration.FindSubmatch(doc[:min(len(doc), 16<<10)]); m != nil {
		return OwnLabel(string(m[1]))
	}
	return ""
}

// OwnLabel returns the label that a document gives itself, if it can be true:
// one that could be read as ASCII is not in UTF-16.
func OwnLabel(label string) string {
	if stated, name := charset.Lookup(label); stated == nil || strings.HasPrefix(name, "utf-16") {
		return ""
	}
	return label
}
