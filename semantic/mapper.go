package semantic

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

// maxDepth is how deep quotes, lists and tables nest before they are
// unwrapped. With the inline elements inside, a document stays under 100
// levels, which any XML tool reads.
const maxDepth = 80

// A mapper walks a tree of HTML, and tells its builder what it finds.
type mapper struct {
	*builder
	base   baseURL
	depth  int  // of the blocks around the current node
	inList bool // the nearest of them is a list

	inNoscript bool
	lastImage  seenImage
}

func (m *mapper) node(n *html.Node) {
	switch {
	case m.budget < 0:
	case n.Type == html.TextNode:
		m.text(n.Data)
	case n.Type == html.ElementNode && !isDropped(n.DataAtom):
		outer := m.base
		if base := m.resolve(attr(n, "xml:base")); base != "" { // XHTML in Atom may have it anywhere
			m.base = parseBase(base)
		}
		m.element(n)
		m.base = outer
	}
}

func (m *mapper) children(n *html.Node) {
	for child := range n.ChildNodes() {
		m.node(child)
	}
}

func (m *mapper) element(n *html.Node) {
	switch n.DataAtom {
	case atom.A:
		m.link(n)
	case atom.Em, atom.I:
		m.marked(entry.Emphasis, n)
	case atom.Strong, atom.B:
		m.marked(entry.Strong, n)
	case atom.S, atom.Del, atom.Strike:
		m.marked(entry.Strike, n)
	case atom.Sub:
		m.marked(entry.Sub, n)
	case atom.Sup:
		m.marked(entry.Sup, n)
	case atom.Code:
		m.marked(entry.Code, n)
	case atom.Br:
		m.lineBreak()
	case atom.Img:
		m.image(n)
	case atom.Noscript:
		m.noscript(n)
	case atom.Iframe, atom.Video, atom.Audio:
		m.embed(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		m.titled(entry.Heading, int8(n.Data[1]-'0'), n)
	case atom.Figcaption, atom.Caption:
		m.titled(entry.Caption, 0, n)
	case atom.Blockquote:
		m.quote(n)
	case atom.Ul, atom.Ol:
		m.list(n)
	case atom.Li:
		m.item(n)
	case atom.Table:
		m.table(n)
	case atom.Pre:
		m.codeBlock(n)
	case atom.Hr:
		m.block(entry.Node{Kind: entry.Separator})
	default:
		m.unwrap(n)
	}
}

// unwrap maps the content of n alone, apart from its neighbours if n is a block.
func (m *mapper) unwrap(n *html.Node) {
	if isBlock(n.DataAtom) {
		m.boundary()
		defer m.boundary()
	}
	m.children(n)
}

// boundary ends a paragraph, or a line of a heading or caption.
func (m *mapper) boundary() {
	if m.lineKind == entry.Paragraph {
		m.endLine()
	} else if m.breaks == 0 {
		m.lineBreak()
	}
}

// marked maps the content of n inside an inline element, unless it is in one
// of that kind already.
func (m *mapper) marked(kind entry.Kind, n *html.Node) {
	outer := len(m.wanted)
	if m.markIndex(kind) < 0 {
		m.wanted = append(m.wanted, mark{kind: kind})
	}
	m.children(n)
	m.wanted = m.wanted[:outer]
}

func (m *mapper) link(n *html.Node) {
	url := m.resolve(attr(n, "href"))
	switch i := m.markIndex(entry.Link); {
	case url == "":
		m.children(n)
	case i >= 0: // of two links, the inner one counts
		url, m.wanted[i].url = m.wanted[i].url, url
		m.children(n)
		m.wanted[i].url = url
	default:
		m.wanted = append(m.wanted, mark{entry.Link, url})
		m.children(n)
		m.wanted = m.wanted[:len(m.wanted)-1]
	}
}

func (m *mapper) markIndex(kind entry.Kind) int {
	return slices.IndexFunc(m.wanted, func(w mark) bool { return w.kind == kind })
}

func (m *mapper) resolve(ref string) string {
	if ref != "" {
		m.budget -= m.base.size
	}
	return m.base.resolve(ref)
}
