package semantic

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// This file asks questions of a tree of HTML.

func attr(n *html.Node, name string) string {
	value, _ := lookUp(n, name)
	return value
}

// attrOr tells an attribute that is missing from one that is empty.
func attrOr(n *html.Node, name, missing string) string {
	if value, found := lookUp(n, name); found {
		return value
	}
	return missing
}

func hasAttr(n *html.Node, name string) bool {
	_, found := lookUp(n, name)
	return found
}

func lookUp(n *html.Node, name string) (value string, found bool) {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}

// attributesSize returns the length of all the values of attributes in n.
func attributesSize(n *html.Node) (size int) {
	for _, a := range n.Attr {
		size += len(a.Val)
	}
	for child := range n.ChildNodes() {
		size += attributesSize(child)
	}
	return size
}

// hasClass reports whether n has any of the classes.
func hasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

// style returns in lower case what n's style attribute gives a property.
func style(n *html.Node, property string) (value string) {
	for rest := attr(n, "style"); rest != ""; {
		var declaration string
		declaration, rest, _ = strings.Cut(rest, ";")
		if name, given, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(name), property) {
			given, _, _ = strings.Cut(given, "!")
			value = strings.ToLower(strings.TrimSpace(given))
		}
	}
	return value
}

// before, after and firstIn return a node that is near n, or nil. They pass
// over white space and comments.

func before(n *html.Node) *html.Node {
	n = n.PrevSibling
	for n != nil && isBlank(n) {
		n = n.PrevSibling
	}
	return n
}

func after(n *html.Node) *html.Node   { return skipBlank(n.NextSibling) }
func firstIn(n *html.Node) *html.Node { return skipBlank(n.FirstChild) }

func skipBlank(n *html.Node) *html.Node {
	for n != nil && isBlank(n) {
		n = n.NextSibling
	}
	return n
}

func isBlank(n *html.Node) bool {
	return n.Type == html.CommentNode || n.Type == html.TextNode && strings.TrimSpace(n.Data) == ""
}

// startsWith reports whether n fits, or the first node in it does, and so on
// for a few levels. n may be nil.
func startsWith(n *html.Node, fits func(*html.Node) bool) bool {
	const levels = 4
	for level := 0; n != nil && level < levels; level++ {
		if fits(n) {
			return true
		}
		n = firstIn(n)
	}
	return false
}

// texts yields the texts in n.
func texts(n *html.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		for d := range n.Descendants() {
			if d.Type == html.TextNode && !yield(d.Data) {
				return
			}
		}
	}
}

// firstText returns the first text in n that is not blank.
func firstText(n *html.Node) string {
	for text := range texts(n) {
		if strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// shortText returns the text of n as one line, unless n is longer than a
// sentence or two. So it is cheap enough to ask of every element.
func shortText(n *html.Node) (text string, isShort bool) {
	if n.Type == html.TextNode {
		text = n.Data
	}
	const longest = 400 // bytes and nodes
	nodes := 0
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text += d.Data[:min(len(d.Data), longest)]
		}
		nodes++
		if nodes+len(text) > longest {
			return "", false
		}
	}
	return Line(text), true
}
