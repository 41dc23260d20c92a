package tui

import (
	"cmp"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

const (
	allFeeds    = "All feeds"
	failingSign = "!"
)

func (m *model) View() tea.View {
	l, look := m.layout(), m.look(0)
	feeds, entries, reader := fill(m.feedRows(l.feeds), l.feeds), fill(m.entryRows(l.entries), l.entries), fill(m.readerRows(l.reader), l.reader)
	columns := [][]string{feeds, entries, reader}
	if l.stacked {
		rule := look.Paint(view.Faint, strings.Repeat("─", l.entries.width))
		columns = [][]string{feeds, append(append(entries, rule), reader...)}
	}

	var frame strings.Builder
	for y := range m.height - 1 {
		border, drawn := "│", false
		if l.stacked && y == l.entries.height {
			border = "├"
		}
		for _, column := range columns {
			if len(column) > 0 {
				if drawn {
					frame.WriteString(look.Paint(view.Faint, border))
				}
				frame.WriteString(column[y])
				drawn = true
			}
		}
		frame.WriteByte('\n')
	}
	v := tea.NewView(frame.String() + m.statusLine())
	if v.AltScreen, v.Cursor = true, m.prompt.Cursor(); v.Cursor != nil {
		v.Cursor.Y = m.height - 1
	}
	return v
}

// fill cuts and pads rows to a size.
func fill(rows []string, area size) []string {
	filled := make([]string, area.height)
	copy(filled, rows)
	for y := range filled {
		filled[y] = view.Fit(filled[y], area.width)
	}
	return filled
}

// spread puts left and right at the ends of a width. The left gives way.
func spread(left, right string, width int) string {
	return view.Fit(left, width-ansi.StringWidth(right)) + right
}

// listRow puts the cursor before a row, which is a bar if its pane has the focus.
func (m *model) listRow(row string, in pane, selected bool) string {
	switch {
	case !selected:
		return " " + row
	case m.focus == in:
		return m.look(0).Paint(view.Reverse, "›"+ansi.Strip(row))
	}
	return m.look(0).Paint(view.Bold, "›"+ansi.Strip(row))
}

func (m *model) feedRows(area size) (rows []string) {
	look := m.look(0)
	for row := m.feeds.top; row <= len(m.archive.feeds) && len(rows) < area.height; row++ {
		var f rssd.FeedInfo
		if row > 0 {
			f = m.archive.feeds[row-1]
		}
		style, right := view.Plain, " "
		if unread := m.counts[f.Name].unread; unread > 0 {
			right = " " + look.Paint(view.Blue, strconv.Itoa(unread)) + " "
		}
		if look.Trouble(&f) != "" {
			style, right = view.Red, " "+look.Paint(view.Red, failingSign)+right
		} else if f.State == entry.Retired {
			style = view.Faint.With(view.Italic)
		}
		name := look.Paint(style, cmp.Or(cli.SafeLine(f.Name), allFeeds))
		rows = append(rows, m.listRow(spread(name, right, area.width-1), feedsPane, row == m.feeds.at))
	}
	return rows
}

func (m *model) entryRows(area size) (rows []string) {
	const roomForDates, roomForFeeds = 36, 52
	top := m.entries.scrolled(len(m.list), area.height).top
	look, stubs := m.look(0), inSight(m.list, top, area.height)
	if len(stubs) == 0 && m.layout().reader.height == 0 { // no reader pane is there to say why
		return m.look(area.width-readerMargin).Hang(strings.Repeat(" ", readerMargin), m.notice())
	} else if len(stubs) == 0 {
		return []string{look.Paint(view.Faint, " No entries")}
	}
	dateWidth, feedWidth := 0, 0
	for _, stub := range stubs {
		dateWidth = max(dateWidth, ansi.StringWidth(look.Date(stub.Stem.Published())))
		feedWidth = max(feedWidth, min(len(stub.Feed), area.width/4-3))
	}
	for i, stub := range stubs {
		mark, style, right := m.markOf(stub), view.Plain, " "
		if mark.Has(marks.Read) {
			style = view.Faint
		}
		if area.width >= roomForDates {
			right = "  " + spread("", look.Paint(view.Faint, look.Date(stub.Stem.Published())), dateWidth) + " "
		}
		if area.width >= roomForFeeds && m.feed() == nil {
			right = "  " + view.Fit(look.Paint(view.Cyan, cli.SafeLine(stub.Feed)), feedWidth) + right
		}
		label := look.Highlight(m.labels[stub], m.search.matches(m.labels[stub]), style, view.Reverse)
		row := spread(look.Signs(mark, stub.Revision)+" "+label, right, area.width-1)
		rows = append(rows, m.listRow(row, entriesPane, top+i == m.entries.at))
	}
	return rows
}

func (m *model) readerRows(area size) (rows []string) {
	for _, line := range inSight(m.page.lines, m.page.top, area.height) {
		rows = append(rows, strings.Repeat(" ", readerMargin)+m.search.highlight(line))
	}
	return rows
}
