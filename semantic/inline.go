package semantic

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/entry"
)

// This file writes out what a browser adds to the text of an element, or shows
// by its place.

// enclosed maps the content of n between two texts, if it has any text itself.
func (m *mapper) enclosed(opening string, n *html.Node, closing string) {
	if firstText(n) == "" {
		opening, closing = "", ""
	}
	m.out.text(opening)
	m.children(n)
	m.out.text(closing)
}

// reading maps the small text above a word in ruby.
func (m *mapper) reading(rt *html.Node) {
	if unicode.Is(unicode.Ps, firstRune(firstText(rt))) { // the author wrote the brackets
		m.children(rt)
	} else {
		m.enclosed("(", rt, ")")
	}
}

func (m *mapper) quotation(q *html.Node) {
	opening, closing := "“", "”"
	if m.quotations%2 == 1 {
		opening, closing = "‘", "’"
	}
	if first := firstRune(firstText(q)); unicode.Is(unicode.Quotation_Mark, first) { // the author wrote them
		opening, closing = "", ""
	}
	m.quotations++
	m.enclosed(opening, q, closing)
	m.quotations--
}

// checkbox maps an input element. One that folds a note or a menu is not shown.
func (m *mapper) checkbox(input *html.Node) {
	switch {
	case !strings.EqualFold(attr(input, "type"), "checkbox") || strings.Contains(attr(input, "class"), "toggle"):
	case hasAttr(input, "checked"):
		m.out.text(" [x] ")
	default:
		m.out.text(" [ ] ")
	}
}

// linkText maps the content of a link, raised if it says that it marks a footnote.
func (m *mapper) linkText(a *html.Node) {
	const longestMark = len("[100]")
	saysSo := attr(a, "role") == "doc-noteref" || attr(a, "rel") == "footnote" ||
		attr(a, "epub:type") == "noteref" || hasAttr(a, "data-footnote-ref") ||
		hasClass(a, "footnote", "footnote-anchor", "footnote-ref", "footnote-reference", "footnoteRef")
	if saysSo && len(Line(firstText(a))) <= longestMark {
		m.marked(entry.Sup, a)
	} else {
		m.children(a)
	}
}

var noteFragment = regexp.MustCompile(`(?i)#.*(fn|ftn|note)`)

// isNoteMark reports whether a finished node looks like the mark of a footnote:
// a number that touches the word before it, and links to a place in a page. It
// goes by the body and not by the HTML, so that a body maps to itself.
func isNoteMark(n, previous *entry.Node, around []openMark) bool {
	if n.Kind != entry.Link || len(n.Children) != 1 || n.Children[0].Kind != entry.Text {
		return false
	}
	const mostDigits = 3
	number := n.Children[0].Text
	if len(number) > mostDigits || strings.Trim(number, "0123456789") != "" || !strings.Contains(n.URL, "#") {
		return false
	}
	for len(previous.Children) > 0 {
		previous = &previous.Children[len(previous.Children)-1]
	}
	last, _ := utf8.DecodeLastRuneInString(previous.Text)
	endsWord := unicode.In(last, unicode.Ll, unicode.Lu, unicode.Nd, unicode.Pe, unicode.Pf) || strings.ContainsRune(`.,;!?%"。`, last)
	if unicode.In(last, unicode.Lo, unicode.M) { // in a script with no spaces, every number touches a word
		endsWord = noteFragment.MatchString(n.URL)
	}
	isSetApart := func(m openMark) bool { return m.kind == entry.Sup || m.kind == entry.Sub || m.kind == entry.Code }
	return previous.Kind == entry.Text && endsWord && !slices.ContainsFunc(around, isSetApart)
}
