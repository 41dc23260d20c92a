package entry

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

const (
	gutter = 2 // columns of the terminal between those of a table

	// A column is squeezed no further than its longest word, and no further
	// than this, lest it hold one word a line.
	narrowestColumn = 10
	// A word that is longer than this, such as an address, may be cut.
	longestWord = 24
	// Past these, a table is no grid to the eye, however wide the screen.
	mostColumns = 40
	widestGrid  = 400
)

// table sets a table as a grid or, if none fits, as a record for each row.
func (t *typesetter) table(table *Node, width int) []string {
	rows := make([][]run, len(table.Children))
	for y, row := range table.Children {
		for _, cell := range row.Children {
			var style Style
			if cell.Header {
				style = StyleStrong
			}
			rows[y] = append(rows[y], t.inline(cell.Children, style))
		}
	}
	if t.forDiff {
		return t.unaligned(rows)
	}
	if widths, fits := columnWidths(rows, columnCount(table), min(width, widestGrid)); fits {
		return t.grid(rows, widths, hasHeader(table))
	}
	return t.records(rows, width, hasHeader(table))
}

// columnWidths gives each column the least that it needs, and shares the rest
// of width out evenly among those that can use it.
func columnWidths(rows [][]run, count, width int) (widths []int, fits bool) {
	if count > mostColumns {
		return nil, false
	}
	widths, wanted := make([]int, count), make([]int, count)
	for _, row := range rows {
		for x, cell := range row {
			for _, line := range cell.lines(unlimited) {
				wanted[x] = max(wanted[x], displaywidth.Bytes(line.text))
			}
			for _, word := range cell.words() {
				widths[x] = max(widths[x], min(displaywidth.String(strings.TrimSpace(word)), longestWord))
			}
		}
	}
	spare := width - gutter*(count-1)
	for x := range widths {
		widths[x] = min(wanted[x], max(widths[x], narrowestColumn))
		spare -= widths[x]
	}
	for spare > 0 && !slices.Equal(widths, wanted) {
		for x := range widths {
			if spare > 0 && widths[x] < wanted[x] {
				widths[x]++
				spare--
			}
		}
	}
	return widths, spare >= 0
}

func (t *typesetter) grid(rows [][]run, widths []int, header bool) (lines []string) {
	set := make([][]string, len(rows))
	tall := false // some row takes several lines, so all need a blank one between them
	for y, row := range rows {
		set[y] = t.gridRow(row, widths)
		tall = tall || len(set[y]) > 1 && (y > 0 || !header)
	}
	for y, row := range set {
		if y == 1 && header {
			rules := make([]string, len(widths))
			for x, width := range widths {
				rules[x] = strings.Repeat("─", width)
			}
			lines = append(lines, t.markup(strings.TrimRight(strings.Join(rules, strings.Repeat(" ", gutter)), " ")))
		} else if y > 0 && tall {
			lines = append(lines, "")
		}
		lines = append(lines, row...)
	}
	return lines
}

func (t *typesetter) gridRow(row []run, widths []int) (lines []string) {
	var used []int // of each line
	indent := 0
	for x, cell := range row {
		for i, line := range cell.lines(widths[x]) {
			if i == len(lines) {
				lines, used = append(lines, ""), append(used, 0)
			}
			if len(line.text) > 0 {
				lines[i] += strings.Repeat(" ", max(0, indent-used[i])) + t.paintRun(line)
				used[i] = indent + displaywidth.Bytes(line.text)
			}
		}
		indent += widths[x] + gutter
	}
	return lines
}

// records sets each cell on a line of its own, after the name of its column.
func (t *typesetter) records(rows [][]run, width int, header bool) (lines []string) {
	var names []run
	if header && len(rows) > 1 {
		names, rows = rows[0], rows[1:]
	}
	for _, row := range rows {
		var record []string
		for x, cell := range row {
			if len(cell.text) == 0 {
				continue
			}
			if x < len(names) && len(names[x].text) > 0 {
				cell = joinRuns([]run{names[x], cell}, ": ")
			}
			marker := "  "
			if record == nil {
				marker = "▸ "
			}
			record = append(record, t.hang(marker, "", width, func(width int) []string { return t.wrap(cell, width) })...)
		}
		lines = appendApart(lines, record)
	}
	return lines
}

func (t *typesetter) unaligned(rows [][]run) (lines []string) {
	for _, row := range rows {
		lines = append(lines, t.wrap(joinRuns(row, " | "), unlimited)...)
	}
	return lines
}

func joinRuns(runs []run, separator string) (joined run) {
	for i, r := range runs {
		if i > 0 {
			joined.add(0, separator)
		}
		joined.text, joined.styles = append(joined.text, r.text...), append(joined.styles, r.styles...)
	}
	return joined
}
