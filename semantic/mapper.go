package semantic

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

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
	depth  int  // of the blocks around the current node
	inList bool // the nearest of them is a list

	inNoscript bool
	lastImage  seenImage
}

func (m *mapper) node(n *html.Node) {
	switch {
	case m.out.budget < 0:
	case n.Type == html.TextNode:
		m.out.text(n.Data)
	case n.Type == html.ElementNode && !isDropped(n.DataAtom):
		outer := m.base
		base := m.resolve(attr(n, "xml:base"))
		if base != "" { // XHTML in Atom may have it anywhere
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
		m.out.lineBreak()
	case atom.Img:
		m.image(n)
	case atom.Noscript:
		m.noscript(n)
	case atom.Iframe, atom.Video, atom.Audio:
		m.embed(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		m.headingOrCaption(entry.Heading, int8(n.Data[1]-'0'), n)
	case atom.Figcaption, atom.Caption:
		m.headingOrCaption(entry.Caption, 0, n)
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
		m.out.block(entry.Node{Kind: entry.Separator})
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
	if m.markIndex(kind) < 0 {
		m.out.wanted = append(m.out.wanted, mark{kind: kind})
	}
	m.children(n)
	m.out.wanted = m.out.wanted[:outer]
}

func (m *mapper) link(n *html.Node) {
	url := m.resolve(attr(n, "href"))
	switch i := m.markIndex(entry.Link); {
	case url == "":
		m.children(n)
	case i >= 0: // of two links, the inner one counts
		url, m.out.wanted[i].url = m.out.wanted[i].url, url
		m.children(n)
		m.out.wanted[i].url = url
	default:
		m.out.wanted = append(m.out.wanted, mark{entry.Link, url})
		m.children(n)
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

// A seenImage lets the mapper know an image's twin: pages that load images by
// script repeat each in a noscript element.
type seenImage struct {
	url        string
	inNoscript bool
}

func (m *mapper) image(n *html.Node) {
	url := m.imageURL(n)
	if url == "" || isTiny(n, "width") && isTiny(n, "height") {
		return
	}
	if m.lastImage == (seenImage{url, !m.inNoscript}) {
		m.lastImage = seenImage{}
		return
	}
	m.lastImage = seenImage{url, m.inNoscript}
	m.out.inline(entry.Node{Kind: entry.Image, URL: url, Text: Line(attr(n, "alt")), Title: Line(attr(n, "title"))})
}

func (m *mapper) noscript(n *html.Node) {
	outer := m.inNoscript
	m.inNoscript = true
	m.children(n)
	m.inNoscript = outer
}

// imageURL finds an image's address. That of a lazy image comes first, since
// its src is a placeholder.
func (m *mapper) imageURL(img *html.Node) string {
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-srcset", "src"} {
		ref := attr(img, name)
		if name == "data-srcset" {
			ref = largest(ref)
		}
		if url := m.mediaURL(ref); url != "" {
			return url
		}
	}
	// After its own srcset, those of the sources before it in a picture.
	for n := img; n != nil && (n == img || n.DataAtom != atom.Img); n = n.PrevSibling {
		for _, name := range [...]string{"data-srcset", "srcset"} {
			if url := m.mediaURL(largest(attr(n, name))); url != "" {
				return url
			}
		}
	}
	return ""
}

// largest returns the address of the largest candidate in a srcset. An address
// may hold commas, but no white space.
func largest(srcset string) (best string) {
	bestSize := -1.0
	for {
		srcset = strings.TrimLeftFunc(srcset, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if srcset == "" {
			return best
		}
		ref, descriptor := srcset, ""
		if end := strings.IndexFunc(srcset, unicode.IsSpace); end >= 0 {
			ref = srcset[:end]
		}
		srcset = srcset[len(ref):]
		if !strings.HasSuffix(ref, ",") {
			descriptor, srcset, _ = strings.Cut(srcset, ",")
		}
		size, err := strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(descriptor), "wx"), 64)
		if err != nil {
			size = 1
		}
		if size > bestSize {
			best, bestSize = strings.TrimRight(ref, ","), size
		}
	}
}

// isTiny reports whether an image's width or height is one pixel at most.
func isTiny(img *html.Node, dimension string) bool {
	size := attr(img, dimension)
	for declaration := range strings.SplitSeq(attr(img, "style"), ";") {
		if property, value, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(property), dimension) {
			size, _, _ = strings.Cut(value, "!")
		}
	}
	size = strings.TrimSuffix(strings.TrimSpace(size), "px")
	return size == "0" || size == "1"
}

// embed maps an iframe, video or audio element. What a player holds is meant
// for browsers that cannot play it, and counts only if it has no address.
func (m *mapper) embed(n *html.Node) {
	url := m.embedURL(n)
	if url != "" {
		m.out.block(entry.Node{Kind: entry.Embed, URL: url})
	} else if n.DataAtom != atom.Iframe {
		m.children(n)
	}
}

func (m *mapper) embedURL(n *html.Node) string {
	for _, name := range [...]string{"data-src", "src"} {
		if url := m.mediaURL(attr(n, name)); url != "" {
			return url
		}
	}
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Source {
			if url := m.embedURL(child); url != "" {
				return url
			}
		}
	}
	return ""
}

func (m *mapper) mediaURL(ref string) string {
	if url := m.resolve(ref); strings.HasPrefix(url, "http") {
		return url
	}
	return ""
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

func attr(n *html.Node, name string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val
		}
	}
	return ""
}
