// Package xmltext makes any string fit to stand in an XML document, and
// parses the documents that come of it.
//
// It escapes less than encoding/xml does, which also encodes quotes, tabs and
// line ends in text, and so would hide a phrase from grep.
package xmltext

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// Clean returns s without the characters that XML 1.0 forbids, and with U+FFFD
// for each byte that is not UTF-8.
func Clean(s string) string {
	for i := range len(s) {
		if s[i] < ' ' || s[i] >= utf8.RuneSelf {
			return strings.Map(legal, s)
		}
	}
	return s
}

func legal(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
		return -1
	}
	return r
}

// A parser turns a bare carriage return into a line feed, and any white space
// in an attribute into a space, so those are escaped as well.
var (
	inText = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\r': "&#13;"}
	inAttr = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\r': "&#13;", '"': "&quot;", '\t': "&#9;", '\n': "&#10;"}
)

// AppendText appends s, cleaned and escaped as the text of an element.
func AppendText(out []byte, s string) []byte { return appendEscaped(out, s, &inText) }

// AppendAttr appends s, cleaned and escaped to stand between double quotes.
func AppendAttr(out []byte, s string) []byte { return appendEscaped(out, s, &inAttr) }

func appendEscaped(out []byte, s string, escapes *[256]string) []byte {
	for {
		n := plainPrefix(s, &endsAnyText)
		out, s = append(out, s[:n]...), s[n:]
		if s == "" {
			return out
		}
		r, size := utf8.DecodeRuneInString(s)
		if escape := escapes[s[0]]; escape != "" {
			out = append(out, escape...)
		} else if legal(r) >= 0 {
			out = utf8.AppendRune(out, r)
		}
		s = s[size:]
	}
}

var endsAnyText = notPlain("&<>\"\t\n")

// plainPrefix returns how many bytes s has before the first of a set.
func plainPrefix(s string, ends *[256]bool) (n int) {
	for n < len(s) && !ends[s[n]] {
		n++
	}
	return n
}

// Unescape decodes the entities of XML and HTML that end in a semicolon. HTML
// knows some without, but in text such as "?a=1&copy=2" they are none.
func Unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for at := strings.IndexByte(s, '&'); at >= 0; at = strings.IndexByte(s, '&') {
		char, size := entity(s[at:])
		out.WriteString(s[:at])
		out.WriteString(char)
		s = s[at+size:]
	}
	out.WriteString(s)
	return out.String()
}

// entity decodes the entity at the start of s, or else its bare "&", and
// returns how many bytes that was.
func entity(s string) (char string, size int) {
	switch { // escaped HTML is full of these, and package html is slow
	case strings.HasPrefix(s, "&lt;"):
		return "<", len("&lt;")
	case strings.HasPrefix(s, "&gt;"):
		return ">", len("&gt;")
	case strings.HasPrefix(s, "&amp;"):
		return "&", len("&amp;")
	case strings.HasPrefix(s, "&quot;"):
		return `"`, len("&quot;")
	}
	rest := strings.TrimLeftFunc(strings.TrimPrefix(s[1:], "#"), isLetterOrDigit)
	if !strings.HasPrefix(rest, ";") {
		return "&", 1
	}
	size = len(s) - len(rest) + 1
	char = html.UnescapeString(s[:size])
	if char != ";" && strings.HasSuffix(char, ";") { // at most its start is one, as in "&copyright;"
		return "&", 1
	}
	return char, size
}

func isLetterOrDigit(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
