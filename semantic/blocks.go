package semantic

import (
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

// content returns the blocks in n, which will stand so many levels deeper. If n
// is a list, they include its items.
func (m *mapper) content(n *html.Node, levels int, list openList) []entry.Node {
	depth, outer := m.depth, m.inList
	m.depth, m.inList = depth+levels, list
	blocks := m.out.collect(func() { m.children(n) })
	m.depth, m.inList = depth, outer
	return blocks
}

func (m *mapper) quote(n *html.Node) {
	if m.depth >= maxDepth {
		m.unwrap(n)
		return
	}
	blocks := m.content(n, 1, openList{})
	if blocks != nil {
		m.out.block(entry.Node{Kind: entry.Quote, Children: blocks})
	}
}

func unwrapOnlyParagraph(blocks []entry.Node) []entry.Node {
	if len(blocks) == 1 && blocks[0].Kind == entry.Paragraph {
		return blocks[0].Children
	}
	return blocks
}

const (
	maxSpan     = 100 // columns that one cell may cover
	paddingCost = 100 // of the budget, for an empty cell: about its size in memory
)

func (m *mapper) table(n *html.Node) {
	rows := rowsOf(n)
	if isCodeTable(rows) {
		m.codeTable(rows)
		return
	}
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
			content := unwrapOnlyParagraph(m.content(cell, 3, openList{}))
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

// rowsOf returns the cells of each row that shows any. The parser has put every
// row into a section, and a tfoot is shown last wherever it is written.
func rowsOf(table *html.Node) [][]*html.Node {
	var rows, foot [][]*html.Node
	for section := range shownChildren(table, atom.Thead, atom.Tbody, atom.Tfoot) {
		for row := range shownChildren(section, atom.Tr) {
			switch cells := slices.Collect(shownChildren(row, atom.Td, atom.Th)); {
			case cells == nil:
			case section.DataAtom == atom.Tfoot:
				foot = append(foot, cells)
			default:
				rows = append(rows, cells)
			}
		}
	}
	return append(rows, foot...)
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
