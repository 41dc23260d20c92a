package semantic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

// headingOrCaption maps either. Within another, it is a line of that.
func (m *mapper) headingOrCaption(kind entry.Kind, level int8, n *html.Node) {
	if m.out.lineKind != entry.Paragraph {
		m.unwrap(n)
		return
	}
	m.out.endLine()
	outer := m.out.level
	m.out.lineKind, m.out.level = kind, level
	m.children(n)
	m.out.endLine()
	m.out.lineKind, m.out.level = entry.Paragraph, outer
}

// content returns the blocks in n, which will stand so many levels deeper.
func (m *mapper) content(n *html.Node, levels int) []entry.Node {
	depth, inList := m.depth, m.inList
	m.depth, m.inList = depth+levels, n.DataAtom == atom.Ul || n.DataAtom == atom.Ol
	blocks := m.out.collect(func() { m.children(n) })
	m.depth, m.inList = depth, inList
	return blocks
}

func (m *mapper) quote(n *html.Node) {
	if m.depth >= maxDepth {
		m.unwrap(n)
		return
	}
	blocks := m.content(n, 1)
	if blocks != nil {
		m.out.block(entry.Node{Kind: entry.Quote, Children: blocks})
	}
}

func (m *mapper) list(n *html.Node) {
	if m.depth >= maxDepth {
		m.unwrap(n)
		return
	}
	list := entry.Node{Kind: entry.List, Ordered: n.DataAtom == atom.Ol, Children: asItems(m.content(n, 2))}
	if start, err := strconv.ParseInt(strings.TrimSpace(attr(n, "start")), 10, 32); list.Ordered && err == nil {
		list.Offset = int32(start - 1)
	}
	if list.Children != nil {
		m.out.block(list)
	}
}

func (m *mapper) item(n *html.Node) {
	if !m.inList {
		m.unwrap(n)
		return
	}
	blocks := m.content(n, 0)
	if blocks != nil {
		m.out.block(entry.Node{Kind: entry.ListItem, Children: blocks})
	}
}

// asItems makes items of the content of a list, in place. A block that stands
// between them, most often a list, belongs to the item before it.
func asItems(blocks []entry.Node) []entry.Node {
	items := blocks[:0]
	for _, block := range blocks {
		switch last := len(items) - 1; {
		case block.Kind == entry.ListItem:
			items = append(items, block)
		case last < 0:
			items = append(items, entry.Node{Kind: entry.ListItem, Children: []entry.Node{block}})
		default:
			items[last].Children = append(items[last].Children, block)
		}
	}
	for i := range items {
		items[i].Children = unwrapOnlyParagraph(items[i].Children)
	}
	return items
}

func unwrapOnlyParagraph(blocks []entry.Node) []entry.Node {
	if len(blocks) == 1 && blocks[0].Kind == entry.Paragraph {
		return blocks[0].Children
	}
	return blocks
}

func (m *mapper) codeBlock(pre *html.Node) {
	var code preContent
	code.read(pre)
	if text := printable(withLineFeeds(string(code.text))); strings.TrimSpace(text) != "" {
		m.out.block(entry.Node{Kind: entry.CodeBlock, Language: language(pre), Children: []entry.Node{{Text: text}}})
	}
	m.out.endLine()
	for _, n := range code.media {
		m.node(n)
	}
	m.out.endLine()
}

// A preContent gathers what a pre element holds.
type preContent struct {
	text    []byte
	newLine bool         // an element that makes a line has begun or ended
	media   []*html.Node // a code block cannot hold these, so they follow it
}

func (p *preContent) read(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch a := n.DataAtom; {
		case n.Type == html.TextNode:
			p.write(n.Data)
		case a == atom.Br:
			p.write("\n")
		case a == atom.Img || a == atom.Iframe || a == atom.Video || a == atom.Audio:
			p.media = append(p.media, n)
		case !isDropped(a):
			p.newLine = p.newLine || isBlock(a)
			p.read(n)
			p.newLine = p.newLine || isBlock(a)
		}
	}
}

func (p *preContent) write(text string) {
	if end := len(p.text); p.newLine && end > 0 && p.text[end-1] != '\n' && !strings.HasPrefix(text, "\n") {
		p.text = append(p.text, '\n')
	}
	p.text, p.newLine = append(p.text, text...), false
}

// language finds the language-* class of a pre element. Highlighters put it on
// the code inside, on the element itself, or on one of two wrappers around it.
func language(pre *html.Node) (name string) {
	for n := range pre.ChildNodes() {
		if n.DataAtom == atom.Code {
			name = cmp.Or(name, languageClass(n))
		}
	}
	name = cmp.Or(name, languageClass(pre))
	for n, wrappers := pre, 0; wrappers < 2 && n.Parent != nil && isFirst(n); wrappers++ {
		n = n.Parent
		name = cmp.Or(name, languageClass(n))
	}
	return name
}

// isFirst reports whether nothing but indentation stands before n in its parent.
func isFirst(n *html.Node) bool {
	before := n.PrevSibling
	return before == nil || before.PrevSibling == nil && before.Type == html.TextNode && strings.TrimSpace(before.Data) == ""
}

func languageClass(n *html.Node) string {
	for class := range strings.FieldsSeq(printable(attr(n, "class"))) {
		if name, ok := strings.CutPrefix(class, "language-"); ok {
			return name
		}
	}
	return ""
}

const (
	maxSpan     = 100 // columns that one cell may cover
	paddingCost = 100 // of the budget, for an empty cell: about its size in memory
)

func (m *mapper) table(n *html.Node) {
	rows := rowsOf(n)
	if m.depth >= maxDepth || isLayout(n, rows) {
		m.unwrap(n)
		return
	}
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Caption {
			m.node(child)
		}
	}
	table := entry.Node{Kind: entry.Table}
	var coveredUntil []int // for each column, the first row that no cell above reaches into
	hasContent := false
	for y, cells := range rows {
		var row []entry.Node
		x := 0
		for _, cell := range cells {
			for x < len(coveredUntil) && coveredUntil[x] > y {
				x++
			}
			// Empty cells stand for the rest of a span, so that columns line up.
			m.out.budget -= paddingCost * (x - len(row))
			if m.out.budget < 0 {
				return
			}
			for len(row) < x {
				row = append(row, entry.Node{Kind: entry.Cell})
			}
			content := unwrapOnlyParagraph(m.content(cell, 3))
			row = append(row, entry.Node{Kind: entry.Cell, Header: cell.DataAtom == atom.Th, Children: content})
			hasContent = hasContent || content != nil

			until := y + span(cell, "rowspan", len(rows))
			for range span(cell, "colspan", maxSpan) {
				if x == len(coveredUntil) {
					coveredUntil = append(coveredUntil, 0)
				}
				coveredUntil[x] = until
				x++
			}
		}
		table.Children = append(table.Children, entry.Node{Kind: entry.Row, Children: row})
	}
	m.out.endLine()
	if hasContent {
		m.out.block(table)
	}
}

// rowsOf returns the cells of each row that has any. The parser has put every
// row into a section: thead, tbody or tfoot.
func rowsOf(table *html.Node) (rows [][]*html.Node) {
	for section := range table.ChildNodes() {
		for row := range section.ChildNodes() {
			var cells []*html.Node
			for cell := range row.ChildNodes() {
				if cell.DataAtom == atom.Td || cell.DataAtom == atom.Th {
					cells = append(cells, cell)
				}
			}
			if cells != nil && !isDropped(section.DataAtom) && row.DataAtom == atom.Tr {
				rows = append(rows, cells)
			}
		}
	}
	return rows
}

// isLayout reports whether a table only arranges a page, and holds no data.
func isLayout(table *html.Node, rows [][]*html.Node) bool {
	role := strings.ToLower(strings.TrimSpace(attr(table, "role")))
	hasColumns := slices.ContainsFunc(rows, func(cells []*html.Node) bool { return len(cells) > 1 })
	if len(rows) < 2 || !hasColumns || role == "presentation" || role == "none" {
		return true
	}
	for n := range table.Descendants() {
		if n.DataAtom == atom.Table {
			return true
		}
	}
	return false
}

func span(cell *html.Node, name string, limit int) int {
	value := strings.TrimSpace(attr(cell, name))
	if value == "" {
		return 1
	}
	n, _ := strconv.Atoi(value)
	return max(1, min(n, limit))
}
