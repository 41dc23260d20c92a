package article

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/dom"
	"github.com/rssd-dev/rssd/internal/lazy"
)

// The extractor drops an element whose id or class merely contains a word such
// as "related" or "header". But a section is often named after its subject. This
// file takes such names off what is shaped like a part of an article.

var (
	// suspect matches what the extractor holds against a name.
	suspect = lazy.Regexp(`(?i)-ad-|ad-break|agegate|author|banner|breadcrumbs|com-|comment|community|contact|disqus|extra|footer|gdpr|header|` +
		`legends|masthead|menu|meta|pager|pagination|popup|promo|related|remark|replies|rss|share|shopping|sidebar|skyscraper|social|sponsor|supplemental|tags|widget`)

	// furnitureWord matches each word of a name such as "related-posts".
	furnitureWord = lazy.Regexp(`^((ad|author|banner|bio|breadcrumb|comment|contact|disqus|footer|gdpr|header|masthead|menu|meta|nav|newsletter|` +
		`popup|promo|related|replie|share|sidebar|skyscraper|social|sponsor|sponsored|tag|widget|` +
		`area|article|bar|block|body|box|container|content|entry|form|info|inner|item|link|list|main|page|post|section|site|storie|text|thread|wrap|wrapper)s?)+$|^..?$`)
)

// keepSections renames the parts of the article below parent.
func keepSections(parent *html.Node) {
	// An article has its own paragraphs, or several sections of one shape.
	hasProse := false
	shapes := map[*html.Node]shape{}
	first, last := map[shape]*html.Node{}, map[shape]*html.Node{}
	for n := range parent.ChildNodes() {
		hasProse = hasProse || isParagraph(n)
		s, isSection := shapeOf(n)
		if !isSection {
			continue
		}
		shapes[n] = s
		if !isFurniture(n) {
			last[s] = n
			if first[s] == nil {
				first[s] = n
			}
		}
	}

	amid := map[shape]bool{} // between the first section of that shape and the last
	for n := range parent.ChildNodes() {
		s, isSection := shapes[n]
		if n == first[s] || n == last[s] {
			amid[s] = n != last[s]
		}
		switch {
		case n.DataAtom == atom.Pre: // a highlighter's "comment"
			clearAllNames(n)
			continue
		case isHeading(n) && hasProse && (!isFurniture(n) || isParagraph(firstElement(n.NextSibling))):
			clearAllNames(n)
		case isSection && amid[s], isSection && !isFurniture(n) && (hasProse || first[s] != last[s] || isNamedAfterHeading(n)):
			clearNames(n, "id", "class")
		case hasProse && isText(n) && !isFurniture(n):
			clearNames(n, "id")
		}
		keepSections(n)
	}
}

// A shape is what the sections of one article have in common.
type shape struct{ element, heading atom.Atom }

// shapeOf returns the shape of n, if that is a section: it opens with a heading,
// calls itself one or is a named part of an article element, and it has
// something to read, of its own or in a subsection.
func shapeOf(n *html.Node) (s shape, isSection bool) {
	if n.DataAtom != atom.Section && n.DataAtom != atom.Div {
		return shape{}, false
	}
	s.element = n.DataAtom
	isNamedPart := n.Parent.DataAtom == atom.Article && dom.Attr(n, "id") != ""
	if heading := headingOf(n); heading != nil {
		s.heading = heading.DataAtom
	} else if n.DataAtom != atom.Section && !isNamedPart {
		return shape{}, false
	}
	for child := range n.ChildNodes() {
		if isPassage(child) || slices.ContainsFunc(slices.Collect(child.ChildNodes()), isPassage) {
			return s, true
		}
	}
	return shape{}, false
}

// headingOf returns the heading that a section opens with, or nil. It may be
// the first thing in a wrapper, such as a header element.
func headingOf(section *html.Node) *html.Node {
	opening := firstElement(section.FirstChild)
	if opening != nil && (opening.DataAtom == atom.Header || opening.DataAtom == atom.Hgroup) {
		opening = firstElement(opening.FirstChild)
	}
	if !isHeading(opening) {
		return nil
	}
	return opening
}

func isParagraph(n *html.Node) bool { return n != nil && n.DataAtom == atom.P && isPassage(n) }

// isPassage reports whether n is a block of text with a sentence or more outside its links.
func isPassage(n *html.Node) bool {
	const sentence = 40
	isListing := n.DataAtom == atom.Ul || n.DataAtom == atom.Ol || n.DataAtom == atom.Pre
	return (isText(n) || isListing) && sizeOutsideLinks(n) >= sentence
}

func sizeOutsideLinks(n *html.Node) (size int) {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			size += len(strings.TrimSpace(child.Data))
		} else if child.DataAtom != atom.A {
			size += sizeOutsideLinks(child)
		}
	}
	return size
}

func isHeading(n *html.Node) bool { return n != nil && dom.Rank(n) > 0 }

func isText(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.P, atom.Dl, atom.Blockquote, atom.Figure, atom.Table}, n.DataAtom)
}

// isFurniture reports whether n has a suspect name that says nothing else.
func isFurniture(n *html.Node) bool {
	return slices.ContainsFunc(strings.Fields(dom.Names(n)), func(name string) bool {
		return suspect().MatchString(name) && !slices.ContainsFunc(wordsOf(name), func(word string) bool { return !furnitureWord().MatchString(word) })
	})
}

func isNamedAfterHeading(section *html.Node) bool {
	heading, id := headingOf(section), wordsOf(dom.Attr(section, "id"))
	return heading != nil && len(id) > 0 && slices.Equal(id, wordsOf(dom.Text(heading)))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// clearNames takes the suspect names out of the attributes with those keys.
func clearNames(n *html.Node, keys ...string) {
	isSuspect := func(name string) bool { return suspect().MatchString(name) && !strings.HasPrefix(name, "language-") }
	for i, a := range n.Attr {
		if slices.Contains(keys, a.Key) {
			n.Attr[i].Val = strings.Join(slices.DeleteFunc(strings.Fields(a.Val), isSuspect), " ")
		}
	}
}

func clearAllNames(n *html.Node) {
	clearNames(n, "id", "class")
	for inner := range n.Descendants() {
		clearNames(inner, "id", "class")
	}
}

// firstElement returns n or the first of its later siblings that is an element
// and no mere anchor, or nil.
func firstElement(n *html.Node) *html.Node {
	for n != nil && (n.Type != html.ElementNode || n.FirstChild == nil) {
		n = n.NextSibling
	}
	return n
}
