package semantic

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// Title returns as one line of plain text a title that may or may not be HTML,
// as in RSS. Entities are decoded. A tag goes if it is plainly markup: it is
// closed, is a line break, or is an element of running text with attributes. So
// "Vec<T>", "a < b", "The <dialog> element" and "<input type=date>" stay.
func Title(src string) string {
	return titleText(src, func(t tag) bool {
		isShown := isCommon(t.atom) && !isDropped(t.atom)
		return isShown && (t.hasAttrs() || t.isEmpty || t.atom == atom.Br || t.atom == atom.Wbr)
	})
}

// TitleFromHTML returns as one line of plain text a title that is declared to
// be HTML. What cannot be HTML, such as the "<T>" of "Vec<T>", stays.
func TitleFromHTML(src string) string { return titleText(src, tag.isLikelyHTML) }

// titleText strips comments, the elements that are closed, and those other
// tags for which isMarkup is true.
func titleText(src string, isMarkup func(tag) bool) string {
	if !strings.Contains(src, "<") {
		return Line(xmltext.Unescape(src))
	}
	closed := map[string]bool{}
	for t := range tags(src) {
		closed[t.name] = closed[t.name] || t.closes
	}
	var escaped strings.Builder
	done := 0
	for t := range tags(src) {
		if closed[t.name] || isMarkup(t) {
			escaped.WriteString(html.EscapeString(xmltext.Unescape(src[done:t.start])))
			escaped.WriteString(src[t.start:t.end])
			done = t.end
		}
	}
	escaped.WriteString(html.EscapeString(xmltext.Unescape(src[done:])))
	return Line(stripTags(escaped.String()).PlainText())
}

// hasMarkup reports whether src has a tag that is likely to be HTML.
func hasMarkup(src string) bool {
	for t := range tags(src) {
		if t.isLikelyHTML() {
			return true
		}
	}
	return false
}

// isWhollyMarkup tells HTML from a text about HTML. It opens with an element, or with
// sentences and then a p or br. It ends with an element or a new sentence, and has no tag
// that is named as a word is.
func isWhollyMarkup(src string) bool {
	src = strings.TrimSpace(src)
	var first, last, firstBreak tag
	isClosed := false
	for t := range tags(src) {
		if first.end == 0 {
			first = t
		}
		if firstBreak.end == 0 && (t.atom == atom.P || t.atom == atom.Br) {
			firstBreak = t
		}
		last, isClosed = t, isClosed || t.closes && t.name == first.name
	}
	isWord := func(t tag) bool {
		rest := src[t.end:]
		return continuesSentence(rest) && (rest[0] == ' ' || !unicode.IsLetter(firstRune(rest)))
	}
	if !strings.HasPrefix(src, "<") {
		endsSentence := strings.ContainsRune(".!?…。", lastRune(strings.TrimSpace(src[:firstBreak.start])))
		return endsSentence && !isWord(firstBreak) && (last.atom == atom.A && last.closes || !isWord(last))
	}
	opens := first.start == 0 && first.isLikelyHTML() && !isDropped(first.atom) && (isClosed || first.hasAttrs()) && !isWord(first)
	endsWithTag := last.end == len(src) && (last.closes || last.hasAttrs() || last.isEmpty || last.atom == atom.Br)
	goesOn := last.end < len(src) && !isWord(last) && (first.atom == atom.P || first.hasAttrs())
	return opens && (endsWithTag || goesOn)
}

// A tag is a piece of text that has the form of a tag or a comment.
type tag struct {
	start, end int
	name       string    // in lower case; empty for a comment
	atom       atom.Atom // zero if it is no element of HTML
	closes     bool      // an end tag or a comment
	isEmpty    bool      // as in <br/>
	attrs      string    // as written
}

// hasAttrs reports whether the tag has an attribute with a value.
func (t tag) hasAttrs() bool { return attrPattern.MatchString(t.attrs) }

// isLikelyHTML is false for such as "<T>" and "<editor@example.org>".
func (t tag) isLikelyHTML() bool {
	return t.closes || t.hasAttrs() || isCommon(t.atom) || t.isEmpty && t.atom != 0
}

// isTypeName reports whether a name is spelt as in "Box<S>" or "Vec<Table>".
// Old HTML is in capitals, and leaves <P> and <Br> open.
func isTypeName(name string) bool {
	return typePattern.MatchString(name) && name != "P" && name != "Br"
}

var (
	tagPattern  = regexp.MustCompile(`<(?:!--[^<]*?--|/?([a-zA-Z][\w:-]*)(\s(?:[^<>"]|"[^<"]*"|")*?)?/?)>`)
	attrPattern = regexp.MustCompile(`^\s+(?:[\w:-]+\s+)*[\w:-]+(?:=\S|\s*=\s*["'])`)
	typePattern = regexp.MustCompile(`^[A-Z][a-z]*$`)
)

// findTag appends to at what tagPattern finds. It reads the usual tags itself, since the
// pattern would take a tenth of a first poll.
func findTag(at []int, s string) []int {
	start := strings.IndexByte(s, '<')
	if start < 0 {
		return at
	}
	fromName := strings.TrimPrefix(s[start+1:], "/")
	afterName := strings.TrimLeftFunc(fromName, func(r rune) bool { return 'a' <= r && r <= 'z' || '1' <= r && r <= '6' })
	name, attrs := len(s)-len(fromName), len(s)-len(afterName)
	end := attrs + strings.IndexAny(afterName, "<>")
	switch {
	case attrs == name || s[name] < 'a' || s[end] != '>':
	case end == attrs:
		return append(at, start, end+1, name, attrs, -1, -1)
	case s[attrs] == ' ' && s[end-1] != '/' && strings.Count(s[attrs:end], `"`)%2 == 0:
		return append(at, start, end+1, name, attrs, attrs, end)
	}
	return append(at, tagPattern.FindStringSubmatchIndex(s)...)
}

func tags(src string) iter.Seq[tag] {
	return func(yield func(tag) bool) {
		for from := 0; ; {
			rest := src[from:]
			at := findTag(make([]int, 0, 6), rest)
			if len(at) == 0 {
				return
			}
			t := tag{start: from + at[0], end: from + at[1]}
			name := rest[max(at[2], 0):max(at[3], 0)]
			t.name = strings.ToLower(name)
			t.closes, t.isEmpty = name == "" || src[t.start+1] == '/', src[t.end-2] == '/'
			t.attrs = rest[max(at[4], 0):max(at[5], 0)]
			if name == t.name || !isTypeName(name) || t.hasAttrs() {
				t.atom = atom.Lookup([]byte(t.name))
			}
			if !yield(t) {
				return
			}
			from = t.end
		}
	}
}

// Line returns plain text as one line: white space is collapsed and trimmed,
// control characters are gone, and a byte that is not UTF-8 is U+FFFD.
func Line(text string) string {
	if cleanPrefix(text) == len(text) {
		return strings.Clone(text) // or a title would keep its whole feed in memory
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

// firstRune and lastRune pass over white space. They return U+FFFD for none.

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(strings.TrimSpace(s))
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(s))
	return r
}
