package view

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Table writes rows in aligned columns that fit a width. With no width it
// writes each row as it is, with tabs between its cells, for other programs.
type Table struct {
	Out   io.Writer
	Width int
	Right []int // the columns that are aligned to the right

	rows   []tableRow
	widths []int
}

type tableRow struct {
	cells []string
	notes []string
}

const (
	gutter          = "  "
	narrowestColumn = 10  // a column is not squeezed further
	rowsAtOnce      = 256 // are aligned with each other, so that a long table starts at once
)

// Add adds a row of painted cells. Notes are lines to write below it.
func (t *Table) Add(cells []string, notes ...string) error {
	t.rows = append(t.rows, tableRow{cells, notes})
	if len(t.rows) < rowsAtOnce && t.Width > 0 {
		return nil
	}
	return t.Flush()
}

// Flush writes the rows that wait.
func (t *Table) Flush() error {
	var out strings.Builder
	t.measure()
	for _, row := range t.rows {
		out.WriteString(t.line(row.cells) + "\n")
		for _, note := range row.notes {
			out.WriteString(note + "\n")
		}
	}
	t.rows = t.rows[:0]
	_, err := io.WriteString(t.Out, out.String())
	return err
}

// measure gives each column its width, and takes what is too much from the widest.
func (t *Table) measure() {
	if t.Width == 0 {
		return
	}
	for _, row := range t.rows {
		for x, cell := range row.cells {
			if x == len(t.widths) {
				t.widths = append(t.widths, 0)
			}
			t.widths[x] = max(t.widths[x], min(ansi.StringWidth(cell), t.Width))
		}
	}
	total := -len(gutter)
	for _, width := range t.widths {
		if width > 0 {
			total += width + len(gutter)
		}
	}
	for ; total > t.Width && slices.Max(t.widths) > narrowestColumn; total-- {
		t.widths[slices.Index(t.widths, slices.Max(t.widths))]--
	}
}

func (t *Table) line(cells []string) string {
	if t.Width == 0 {
		return strings.Join(cells, "\t")
	}
	var fitted []string
	for x, cell := range cells {
		if slices.Contains(t.Right, x) {
			cell = Fit("", t.widths[x]-ansi.StringWidth(cell)) + cell
		}
		if t.widths[x] > 0 {
			fitted = append(fitted, Fit(cell, t.widths[x]))
		}
	}
	return ansi.Truncate(strings.TrimRight(strings.Join(fitted, gutter), " "), t.Width, "…")
}
