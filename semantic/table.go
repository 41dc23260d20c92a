package semantic

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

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
			if m.budget -= paddingCost * (x - len(row)); m.budget < 0 {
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
	if m.endLine(); hasContent {
		m.block(table)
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
