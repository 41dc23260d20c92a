package semantic

import (
	"slices"
	"strings"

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
	out    *builder
	base   baseURL
	depth  int      // of the blocks around the current node
	inList openList // the nearest of them, if it is a list

	quotations int  // the number of q elements around the current node
	keepsLines bool // a line end in text is one on the page

	inNoscript bool
	lastImage  seenImage
}

func (m *mapper) node(n *html.Node) {
	switch {
	case m.out.budget < 0:
	case n.Type == html.TextNode:
		m.text(n.Data)
	case n.Type == html.ElementNode && !isUnseen(n):
		outer := m.base
		base := m.resolve(attr(n, "xml:base"))
		if base != "" { // XHTML in Atom may have it anywhere
			m.base = parseBase(base)
		}
		m.styled(n)
		m.base = outer
	}
}

func (m *mapper) children(n *html.Node) {
	for child := range n.ChildNodes() {
		m.node(child)
	}
}

func (m *mapper) text(s string) {
	if m.keepsLines {
		m.lines(s)
	} else {
		m.out.text(s)
	}
}

// styled maps an element, with those of its styles that change what it says.
func (m *mapper) styled(n *html.Node) {
	if attr(n, "style") == "" {
		m.element(n)
		return
	}
	marks, keptLines := len(m.out.wanted), m.keepsLines
	if strings.Contains(style(n, "text-decoration")+style(n, "text-decoration-line"), "line-through") {
		m.want(entry.Strike)
	}
	switch align := style(n, "vertical-align"); {
	case n.DataAtom == atom.Span && align == "super":
		m.want(entry.Sup)
	case n.DataAtom == atom.Span && align == "sub":
		m.want(entry.Sub)
	}
	space := style(n, "white-space")
	m.keepsLines = keptLines || strings.HasPrefix(space, "pre")
	switch {
	case n.DataAtom == atom.Div && space == "pre": // as pasted from an editor
		m.codeBlock(n)
	case n.DataAtom == atom.Span && style(n, "display") == "block":
		m.boundary()
		m.element(n)
		m.boundary()
	default:
		m.element(n)
	}
	m.out.wanted, m.keepsLines = m.out.wanted[:marks], keptLines
}

func (m *mapper) element(n *html.Node) {
	switch n.DataAtom {
	case atom.A:
		m.link(n)
	case atom.Em, atom.I, atom.Cite, atom.Dfn, atom.Var:
		m.marked(entry.Emphasis, n)
	case atom.Strong, atom.B:
		m.marked(entry.Strong, n)
	case atom.S, atom.Del, atom.Strike:
		m.marked(entry.Strike, n)
	case atom.Sub:
		m.marked(entry.Sub, n)
	case atom.Sup:
		m.marked(entry.Sup, n)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		m.marked(entry.Code, n)
	case atom.Q:
		m.quotation(n)
	case atom.Rt:
		m.reading(n)
	case atom.Input:
		m.checkbox(n)
	case atom.Button:
		m.button(n)
	case atom.Script: // any other than a formula is unseen
		m.tex(firstText(n), strings.Contains(attr(n, "type"), "mode=display"))
	case atom.Br:
		m.out.lineBreak()
	case atom.Img:
		m.image(n)
	case atom.Noscript:
		m.noscript(n)
	case atom.Iframe, atom.Video, atom.Audio:
		m.embed(n)
	case atom.Object, atom.Embed:
		m.object(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		m.headingOrCaption(entry.Heading, int8(n.Data[1]-'0'), n)
	case atom.Figcaption, atom.Caption:
		m.headingOrCaption(entry.Caption, 0, n)
	case atom.Blockquote:
		m.quote(n)
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		m.list(n)
	case atom.Li:
		m.item(n)
	case atom.Dl:
		m.definitions(n)
	case atom.Dt:
		m.term(n)
	case atom.Dd:
		m.definition(n)
	case atom.Table:
		m.table(n)
	case atom.Pre, atom.Listing, atom.Xmp:
		m.codeBlock(n)
	case atom.Hr:
		m.out.block(entry.Node{Kind: entry.Separator})
	default:
		m.other(n)
	}
}

// other maps an element whose name has no meaning in the vocabulary.
func (m *mapper) other(n *html.Node) {
	switch {
	case isMath(n):
		m.math(n)
	case n.FirstChild == nil && attr(n, "data-attrs") != "":
		m.widget(n)
	case n.DataAtom == atom.Span && hasClass(n, "sidenote", "marginnote", "kg-bookmark-publisher"):
		m.enclosed(" (", n, ")") // only a style sheet sets these apart
	case n.DataAtom == atom.Span && isForScreenReaders(n):
		m.enclosed(" ", n, "")
	case n.DataAtom == atom.Span && attr(n, "role") == "button":
		m.button(n)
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
	if m.out.lineKind == entry.Paragraph {
		m.out.endLine()
	} else if m.out.breaks == 0 {
		m.out.lineBreak()
	}
}

// marked maps the content of n inside an inline element, unless it is in one
// of that kind already.
func (m *mapper) marked(kind entry.Kind, n *html.Node) {
	outer := len(m.out.wanted)
	m.want(kind)
	m.children(n)
	m.out.wanted = m.out.wanted[:outer]
}

func (m *mapper) want(kind entry.Kind) {
	if m.markIndex(kind) < 0 {
		m.out.wanted = append(m.out.wanted, mark{kind: kind})
	}
}

func (m *mapper) link(n *html.Node) {
	url := m.resolve(attr(n, "href"))
	switch i := m.markIndex(entry.Link); {
	case url == "":
		m.linkText(n)
	case i >= 0: // of two links, the inner one counts
		url, m.out.wanted[i].url = m.out.wanted[i].url, url
		m.linkText(n)
		m.out.wanted[i].url = url
	default:
		m.out.wanted = append(m.out.wanted, mark{entry.Link, url})
		m.linkText(n)
		m.out.wanted = m.out.wanted[:len(m.out.wanted)-1]
	}
}

func (m *mapper) markIndex(kind entry.Kind) int {
	return slices.IndexFunc(m.out.wanted, func(w mark) bool { return w.kind == kind })
}

func (m *mapper) resolve(ref string) string {
	if ref != "" {
		m.out.budget -= m.base.size
	}
	return m.base.resolve(ref)
}

// isDropped reports whether an element goes with all that it holds.
func isDropped(a atom.Atom) bool {
	switch a {
	case atom.Script, atom.Style, atom.Form, atom.Svg, atom.Template,
		atom.Title, atom.Noembed, atom.Noframes, atom.Annotation: // no browser shows these
		return true
	}
	return false
}

// isBlock reports whether a browser sets an element apart from the text around it.
func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center,
		atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Footer, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Header, atom.Hgroup, atom.Hr, atom.Html, atom.Legend, atom.Li, atom.Listing, atom.Main,
		atom.Menu, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Plaintext, atom.Pre, atom.Search,
		atom.Section, atom.Summary, atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// isCommon reports whether an element is one that the HTML in feeds is made of.
func isCommon(a atom.Atom) bool {
	switch a {
	case atom.A, atom.Abbr, atom.Audio, atom.B, atom.Big, atom.Br, atom.Cite, atom.Code, atom.Del,
		atom.Em, atom.Embed, atom.Font, atom.I, atom.Iframe, atom.Img, atom.Ins, atom.Kbd, atom.Mark,
		atom.Q, atom.S, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Sub, atom.Sup, atom.Tt,
		atom.U, atom.Video, atom.Wbr:
		return true
	}
	return isBlock(a) || isDropped(a)
}
