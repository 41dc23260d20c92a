// Package dom answers the questions that every reader of HTML asks.
package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Attr returns the value of an element's attribute, or "".
func Attr(n *html.Node, name string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val
		}
	}
	return ""
}

// Attrs returns the values of a tag's attributes, with no space around them.
func Attrs(tag html.Token) map[string]string {
	attrs := map[string]string{}
	for _, a := range tag.Attr {
		attrs[a.Key] = strings.TrimSpace(a.Val)
	}
	return attrs
}

// Names returns an element's classes and its id, with spaces between them.
func Names(n *html.Node) string { return Attr(n, "class") + " " + Attr(n, "id") }

// Rank returns the level of a heading, and 0 for any other node.
func Rank(n *html.Node) int {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(n.DataAtom.String()[1] - '0')
	}
	return 0
}

// Text returns all the text in an element, as it is written.
func Text(n *html.Node) string {
	var text strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}
