package page

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/internal/dom"
)

// An outline is the visible part of a page, laid flat so that questions about
// a stretch of it need no walk.
type outline struct {
	*document
	text   []byte  // with single spaces, and a line for each block
	nodes  []*node // in the page's order, as are the next four
	heads  []*node // what may be the title of a post
	links  []*node
	stamps []*node
	images []*node
	paths  map[step]int
	linked int // how much of the text is in links
}

// A span is a stretch of an outline.
type span struct {
	first, end int // of nodes
	from, to   int // of text
}

func (s span) holds(n *node) bool { return s.first <= n.first && n.first < s.end }
func (s span) size() int          { return s.to - s.from }

// through returns the stretch from the start of s to the end of t.
func (s span) through(t span) span { return span{s.first, t.end, s.from, t.to} }

// A node is an element or a piece of text, and spans what it holds.
type node struct {
	*html.Node
	span
	parent, previous, next *node // the siblings are those with text
	anchor                 *node // the link that it is, or is in
	rank, topRank          int   // its level as a heading, and the highest in it; 0 for none
	href                   string
	stamp                  *stamp
	margin                 *node  // the menu, header, footer or sidebar that it is, or is in
	paths                  [4]int // nodes are alike if they share one; see trace
}

// A step leads from the path of a parent to that of its child.
type step struct {
	from, column int
	tag, class   string
}

func outlineOf(d *document) *outline {
	o := &outline{document: d, paths: map[step]int{}}
	o.add(d.root, &node{Node: d.root, paths: [4]int{-1, -2, -3, -4}}, 0)
	slices.SortFunc(o.heads, byPlace)
	slices.SortFunc(o.stamps, byPlace)
	return o
}

func byPlace(a, b *node) int { return cmp.Compare(a.first, b.first) }

// within returns those of nodes, which are in order, that lie in s.
func within(nodes []*node, s span) []*node {
	place := func(n *node, first int) int { return cmp.Compare(n.first, first) }
	i, _ := slices.BinarySearchFunc(nodes, s.first, place)
	j, _ := slices.BinarySearchFunc(nodes, s.end, place)
	return nodes[i:max(i, j)]
}

func (o *outline) textOf(s span) string { return strings.TrimSpace(string(o.text[s.from:s.to])) }

// add appends h and all that it holds.
func (o *outline) add(h *html.Node, parent *node, column int) *node {
	n := &node{Node: h, parent: parent, anchor: parent.anchor, margin: parent.margin, rank: dom.Rank(h)}
	n.topRank = n.rank
	if isMargin(h) {
		n.margin = n
	}
	if breaksLine(h) {
		o.space('\n')
	}
	n.first, n.from = len(o.nodes), len(o.text)
	o.nodes = append(o.nodes, n)
	heads, stamps := len(o.heads), len(o.stamps)
	if h.Type == html.TextNode {
		o.write(h.Data)
	} else {
		o.trace(n, column)
	}
	if h.DataAtom == atom.A {
		n.anchor, n.href, o.links = n, o.target(dom.Attr(h, "href")), append(o.links, n)
	}
	if h.DataAtom == atom.Img {
		o.images = append(o.images, n)
	}
	var last *node
	column = 0
	for child := range h.ChildNodes() {
		if isUnseen(child) {
			continue
		}
		if child.DataAtom == atom.Td || child.DataAtom == atom.A {
			column++
		}
		if n.anchor != nil && child.DataAtom == atom.Span && last != nil && last.DataAtom == atom.Span && last.Node == child.PrevSibling && last.size() > 3 && o.text[len(o.text)-1] != ' ' {
			o.space('\n') // only a style sheet keeps them apart
		}
		if c := o.add(child, n, column); c.size() > 1 {
			if c.previous = last; last != nil {
				last.next = c
			}
			last = c
			if n.topRank == 0 || 0 < c.topRank && c.topRank < n.topRank {
				n.topRank = c.topRank
			}
		}
	}
	n.end, n.to = len(o.nodes), len(o.text)
	if h.Type == html.TextNode && n.anchor != nil {
		o.linked += n.size()
	}
	if breaksLine(h) {
		o.space('\n')
	}
	if last == nil || last.size() < n.size()-1 || h.DataAtom == atom.Time { // else its child has said it all
		o.noteStamp(n, stamps)
	}
	o.noteHead(n, heads)
	return n
}

func (o *outline) write(text string) {
	for _, r := range text {
		if unicode.IsSpace(r) {
			o.space(' ')
		} else if r != '\u200b' {
			o.text = utf8.AppendRune(o.text, r)
		}
	}
}

func (o *outline) space(c byte) {
	if end := len(o.text) - 1; end >= 0 && o.text[end] > ' ' {
		o.text = append(o.text, c)
	} else if end >= 0 && c == '\n' {
		o.text[end] = c
	}
}

// trace gives n four paths: of tags from the root; the same with the classes of the last two; with
// classes throughout; and of the last two alone. Those with classes tell a title from a byline and a list from a
// menu, and the others join a list that is split, striped or badly nested. What a class means is never asked.
func (o *outline) trace(n *node, column int) {
	var cell, link int // which of its parent's it is
	switch n.DataAtom {
	case atom.Td:
		cell = column
	case atom.A:
		link = column
	}
	number := func(from, column int, class string) int {
		s := step{from, column, n.Data, class}
		if o.paths[s] == 0 {
			o.paths[s] = len(o.paths) + 1
		}
		return o.paths[s]
	}
	class := classOf(n.Node)
	n.paths[0] = number(n.parent.paths[0], cell, "")
	lastTwo := n.parent.Data + " " + classOf(n.parent.Node) + " " + class
	n.paths[1] = number(n.parent.paths[0], cell+link, lastTwo)
	n.paths[2] = number(n.parent.paths[2], cell, class)
	n.paths[3] = number(0, cell, lastTwo)
}

// classOf returns the first class of h, without the number that may count its posts.
func classOf(h *html.Node) string {
	class, _, _ := strings.Cut(strings.TrimSpace(dom.Attr(h, "class")), " ")
	return strings.TrimRight(class, "0123456789")
}

// maxLink is the size in bytes of the longest link or base, which every post may repeat.
const maxLink = 2000

// target returns where a link leads, unless that is this page.
func (o *outline) target(href string) string {
	if strings.HasPrefix(href, "#") || len(href) > maxLink {
		return ""
	}
	address := o.resolve(href)
	if page, _, _ := strings.Cut(address, "#"); strings.TrimSuffix(page, "/") == strings.TrimSuffix(o.url, "/") {
		return ""
	}
	return address
}

// noteStamp records the date that n states. Those from o.stamps[inner] on are within n.
func (o *outline) noteStamp(n *node, inner int) {
	isTime := n.DataAtom == atom.Time
	if isTime {
		n.stamp = stampOfTime(dom.Attr(n.Node, "datetime"))
	}
	short := n.size() <= 40 || n.Type == html.TextNode && n.size() <= 120
	if n.stamp == nil && short && n.size() > 3 && !slices.ContainsFunc(o.stamps[inner:], func(s *node) bool { return s.stamp.hasDay() }) {
		text := o.textOf(n.span)
		s := stampIn(text)
		isSentence := s != nil && s.rest > 12 && strings.HasSuffix(text, ".")
		if s != nil && !isSentence && (s.hasDay() || inner == len(o.stamps)) {
			n.stamp = s
		}
	}
	if n.stamp == nil && isTime && inner == len(o.stamps) {
		n.stamp = &stamp{}
	}
	if n.stamp != nil {
		o.stamps = append(o.stamps[:inner], n)
	}
}

// noteHead records n if it may be a title. Those from o.heads[inner] on are within n.
func (o *outline) noteHead(n *node, inner int) {
	switch {
	case n.Type != html.ElementNode || n.size() < 2:
	case n.rank > 0 && n.size() <= maxTitle:
		o.heads = append(o.heads[:inner], n)
	case inner < len(o.heads):
	case n.DataAtom == atom.A:
		o.heads = append(o.heads, n)
	case n.size() > maxTitle:
	case n.anchor == nil && (n.DataAtom == atom.B || n.DataAtom == atom.Strong) && n.PrevSibling == nil && n.NextSibling == nil && breaksLine(n.Parent):
		o.heads = append(o.heads, n) // a bold line
	case isNamedTitle(n), n.anchor == nil && slices.Contains([]atom.Atom{atom.Td, atom.Dt, atom.Summary}, n.DataAtom):
		o.heads = append(o.heads, n)
	}
}

// maxTitle is the size in bytes of the longest title.
const maxTitle = 600

func isNamedTitle(n *node) bool {
	class := strings.ToLower(dom.Attr(n.Node, "class"))
	return strings.Contains(class, "title") && !strings.Contains(class, "subtitle") || strings.Contains(class, "headline")
}

// inMargin reports whether a post stands beside the page's content. A margin that holds
// most of the page and its dates is one that was never closed.
func (o *outline) inMargin(box *node) bool {
	m := box.parent.margin
	if box.margin == box && box.DataAtom != atom.Header {
		m = box
	}
	if m != nil && m.DataAtom == atom.Header && 2*len(within(o.stamps, m.span)) > max(2, len(within(o.links, m.span))) {
		return false // no menu dates its links
	}
	return m != nil && (2*m.size() < len(o.text) || len(within(o.stamps, m.span)) < 3)
}

func isMargin(h *html.Node) bool {
	switch h.DataAtom {
	case atom.Nav, atom.Aside, atom.Header, atom.Footer:
		return true
	}
	return slices.Contains([]string{"navigation", "menu", "complementary", "contentinfo"}, dom.Attr(h, "role"))
}

func breaksLine(h *html.Node) bool {
	switch h.DataAtom {
	case atom.A, atom.Span, atom.B, atom.I, atom.Em, atom.Strong, atom.Code, atom.Small, atom.Font, atom.U, atom.S,
		atom.Time, atom.Abbr, atom.Sub, atom.Sup, atom.Mark, atom.Img, atom.Wbr, atom.Q, atom.Cite, atom.Kbd, atom.Tt:
		return false
	}
	return h.Type == html.ElementNode
}
