package semantic

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns plain text as one line: white space is collapsed and trimmed,
// control characters are gone, and a byte that is not UTF-8 is U+FFFD.
func Line(text string) string {
	if cleanPrefix(text) == len(text) {
		return text
	}
	return strings.Join(strings.Fields(printable(text)), " ")
}

// cleanPrefix returns the length of the words at the start of s that need no
// change: they are valid, and have single spaces between them.
func cleanPrefix(s string) int {
	end := 0
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case ' ' < c && c < 0x7F:
			i++
		case c == ' ' && i == end && i > 0:
			i++
			continue
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			if size == 1 || unicode.IsSpace(r) || isForbidden(r) {
				return end
			}
			i += size
		}
		end = i
	}
	return end
}

// withoutFiller returns only the white space of a text that shows nothing.
// Editors keep an empty paragraph or link alive with a character of no width.
func withoutFiller(s string) string {
	isShown := func(r rune) bool { return r != '\u200B' && r != '\u200D' && !unicode.IsSpace(r) && !isForbidden(r) }
	switch {
	case strings.ContainsFunc(s, isShown):
		return s
	case strings.ContainsFunc(s, unicode.IsSpace):
		return " "
	}
	return ""
}

// isForbidden reports whether r is a control character, a stray byte order
// mark, or no character at all to XML.
func isForbidden(r rune) bool {
	return unicode.IsControl(r) || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}

// printable returns s as valid UTF-8 whose only control characters are tabs
// and line feeds. Others that are white space become a space.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || !isForbidden(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, s)
}

// withLineFeeds returns s with a line feed for each line end of any system.
func withLineFeeds(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
