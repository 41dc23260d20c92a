package semantic

import (
	"encoding/json"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A widget is what Substack writes into the attribute data-attrs of an empty
// element, for its scripts to show.
type widget struct {
	Formula string `json:"persistentExpression"`

	Gallery struct {
		Images  []struct{ Src string }
		Caption string
	}

	Name string // of a person who is mentioned or quoted
	URL  string
	Post string `json:"full_text"`
}

// widget maps the markup that a script would put into n.
func (m *mapper) widget(n *html.Node) {
	var w widget
	_ = json.Unmarshal([]byte(attr(n, "data-attrs")), &w) // a field of another type stays empty
	switch name := element(atom.A, "href", w.URL, w.Name); {
	case w.Formula != "":
		m.tex(w.Formula, true)
	case w.Post != "":
		quote := element(atom.Blockquote, "style", "white-space:pre-line", w.Post+"\n\n")
		quote.AppendChild(name)
		m.node(quote)
	case hasClass(n, "mention-wrap"):
		m.node(name)
	case w.Gallery.Images != nil:
		m.boundary()
		for _, image := range w.Gallery.Images {
			m.node(element(atom.Img, "src", image.Src, ""))
		}
		m.node(element(atom.Figcaption, "", "", w.Gallery.Caption))
	}
	m.unwrap(n)
}

// element returns an element with one attribute and a text.
func element(name atom.Atom, key, value, text string) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: name, Data: name.String(), Attr: []html.Attribute{{Key: key, Val: value}}}
	n.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	return n
}
