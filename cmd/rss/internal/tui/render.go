package tui

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

const failingSign = "!"

func (m *model) View() tea.View {
	l, look := m.layout(), m.look(0)
	feeds, entries, reader := fill(m.feedRows(l.feeds), l.feeds), fill(m.entryRows(l), l.entries), fill(m.readerRows(l.reader), l.reader)
	panes := [][]string{feeds, entries, reader}
	if l.stacked {
		rule := look.Paint(view.Faint, strings.Repeat("─", l.entries.width))
		panes = [][]string{feeds, append(append(entries, rule), reader...)}
	}

	var frame strings.Builder
	status := m.statusLines()
	for y := range m.height - len(status) {
		border, drawn := "│", false
		if l.stacked && y == l.entries.height {
			border = "├"
		}
		for _, column := range panes {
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
	v := tea.NewView(frame.String() + strings.Join(status, "\n"))
	v.AltScreen, v.Cursor = true, m.prompt.Cursor()
	if v.Cursor != nil {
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
	for i, s := range inSight(m.scopes, m.feeds.top, area.height) {
		style, right := view.Plain, " "
		if count, _ := m.count(s); count.Unread > 0 {
			right = " " + look.Paint(view.Blue, strconv.Itoa(count.Unread)) + " "
		}
		switch f := m.directory.byName[s.feed]; {
		case m.saved.trouble[s.saved] != nil:
			style, right = view.Red, " "+look.Paint(view.Red, failingSign)+right
		case s.tag != "" || s.saved != "":
			style = view.Cyan
		case f == nil:
		case look.Trouble(&f.FeedInfo) != "":
			style, right = view.Red, " "+look.Paint(view.Red, failingSign)+right
		case f.isRetired():
			style = view.Faint.With(view.Italic)
		}
		name := look.Paint(style, m.directory.label(s))
		rows = append(rows, m.listRow(spread(name, right, area.width-1), feedsPane, m.feeds.top+i == m.feeds.at))
	}
	return rows
}

func (m *model) entryRows(l layout) (rows []string) {
	const leastOfFeed = 6
	area := l.entries
	top := m.entries.scrolled(len(m.list.stubs), area.height).top
	look, stubs := m.look(0), inSight(m.list.stubs, top, area.height)
	if len(stubs) == 0 && l.reader.height == 0 { // no reader pane is there to say why
		return m.look(area.width-readerMargin).Hang(strings.Repeat(" ", readerMargin), m.notice())
	} else if len(stubs) == 0 {
		return []string{look.Paint(view.Faint, " No entries")}
	}
	feedWidth, dateWidth := 0, 0
	for _, stub := range inSight(m.list.stubs, max(0, m.entries.at-m.height), 2*m.height) { // all that any layout can show
		dateWidth = max(dateWidth, ansi.StringWidth(look.Date(stub.Stem.Published())))
		if m.list.feed == "" {
			feedWidth = max(feedWidth, ansi.StringWidth(m.directory.label(scope{feed: stub.Feed})))
		}
	}
	c := divideRow(l.rowWidth, feedWidth, dateWidth)
	for i, stub := range stubs {
		mark, label, style := m.shownMarks().of(stub), m.labels[stub], view.Plain
		if mark.Read {
			style = view.Faint
		}
		feed, date := "", ""
		if c.feed >= columnGap+min(feedWidth, leastOfFeed) {
			feed = strings.Repeat(" ", columnGap) + look.Paint(view.Cyan, m.directory.label(scope{feed: stub.Feed}))
		}
		if c.date == columnGap+dateWidth {
			date = look.Paint(view.Faint, look.Date(stub.Stem.Published()))
		}
		text := look.Highlight(label.text, m.highlights(label.text), style, view.Reverse)
		row := look.Signs(mark, label.edited, label.withdrawn) + " " + view.Fit(text, max(0, c.headline-ansi.StringWidth(label.length))) + label.length + view.Fit(feed, c.feed) + spread("", date, c.date)
		rows = append(rows, m.listRow(view.Fit(row, area.width-1), entriesPane, top+i == m.entries.at))
	}
	return rows
}

func (m *model) readerRows(area size) (rows []string) {
	for _, line := range inSight(m.page.lines, m.page.top, area.height) {
		rows = append(rows, strings.Repeat(" ", readerMargin)+m.highlight(line))
	}
	return rows
}

// roomForHints is the width below which the status line says only what the
// focused pane does not.
const roomForHints = 50

// statusLines lets a long message, such as one that lists choices, cover the foot of the panes.
func (m *model) statusLines() []string {
	const most = 3
	if m.prompt.Focused() || ansi.StringWidth(m.message) <= m.width {
		return []string{m.statusLine()}
	}
	lines := m.look(m.width).Wrap(m.message)
	return fill(lines, size{m.width, clamp(len(lines), 1, min(most, m.height/3))})
}

func (m *model) statusLine() string {
	switch {
	case m.prompt.Focused():
		return ansi.Truncate(m.prompt.View(), m.width, "")
	case m.search.isRunning():
		return view.Fit("Searching for "+cli.SafeLine(m.search.text)+"…", m.width)
	case m.listing.awaited && m.filter != "":
		return view.Fit("Searching for "+cli.SafeLine(m.filter)+"…", m.width)
	case m.message != "":
		return view.Fit(m.message, m.width)
	}
	look := m.look(0)
	left, right := m.summary(look), m.position()
	if m.refresh.isRunning() {
		right = look.Paint(view.Yellow, m.refresh.progress()) + "  " + right
	}
	if m.width >= roomForHints {
		right += "  " + look.Paint(view.Faint, m.hint())
	} else if m.focus == feedsPane && m.repeat == 0 {
		right = look.Paint(view.Faint, m.hint())
	}
	return view.Fit(spread(look.Paint(view.Reverse, " "+m.mode()+" ")+" "+left, " "+right+" ", m.width), m.width)
}

func (m *model) mode() string {
	if m.page.kind != articlePage {
		return [...]string{diffPage: "diff", linksPage: "links", helpPage: "help", outputPage: "output"}[m.page.kind]
	}
	return [...]string{feedsPane: "feeds", entriesPane: "entries", readerPane: "reader"}[m.focus]
}

// summary describes the feed under the cursor.
func (m *model) summary(look view.Look) string {
	if m.page.kind == helpPage {
		return ""
	}
	// A long title must not push out what follows it.
	parts, trouble := []string{ansi.Truncate(m.directory.label(m.scope()), m.width/3, "…")}, ""
	if f := m.feed(); f != nil {
		trouble = look.Trouble(&f.FeedInfo)
		if f.State != entry.Active && f.State != "" {
			parts = append(parts, cli.SafeLine(string(f.State)))
		}
	} else if err := m.saved.trouble[m.scope().saved]; err != nil {
		trouble = explain(err)
	}
	if m.width < roomForHints && m.focus == feedsPane {
		parts = parts[1:]
	}
	if m.settings.Only != settings.All {
		parts = append(parts, "only "+string(m.settings.Only))
	}
	if m.filter != "" {
		parts = append(parts, "filter "+cli.SafeLine(m.filter))
	}
	if trouble != "" { // it needs all the room there is
		return strings.Join(append(parts, look.Paint(view.Red, trouble)), " · ")
	}
	count, known := m.count(m.scope())
	if !known {
		return strings.Join(append(parts, "counting…"), " · ")
	}
	return strings.Join(append(parts, fmt.Sprintf("%d unread", count.Unread)), " · ")
}

// position shows the keys typed so far, or else the place in the focused pane.
func (m *model) position() string {
	hidden := len(m.page.lines) - m.layout().reader.height
	switch {
	case m.repeat > 0:
		return strconv.Itoa(m.repeat)
	case m.focus == readerPane && hidden > 0:
		return fmt.Sprintf("%d%%", 100*m.page.top/hidden)
	case m.focus == readerPane:
		return "all"
	case m.listing.awaited:
		return "…"
	case m.focus == entriesPane && len(m.list.stubs) > 0:
		return fmt.Sprintf("%d/%s", m.entryRow()+1, m.length())
	case m.length() == "1":
		return "1 entry"
	}
	return m.length() + " entries"
}

// length returns how long the list is or, if nobody has counted, "1001+".
func (m *model) length() string {
	seen := m.list.first + len(m.list.stubs)
	count, known := m.count(m.list.scope)
	switch {
	case !m.list.more:
		return strconv.Itoa(seen)
	case m.list.only == settings.All && m.list.filter == "" && known:
		return strconv.Itoa(max(seen, count.Entries))
	}
	return strconv.Itoa(seen) + "+"
}

func (m *model) hint() string {
	k := m.keymap
	back, help := cmp.Or(k.hint("back", "%s back"), k.hint("leave", "%s back"), k.hint("escape", "%s back")), cmp.Or(k.hint("help", "%s help"), ":help")
	switch {
	case m.page.kind == linksPage:
		return k.hint("open", "3%s opens [3]  ") + back
	case m.page.kind == diffPage:
		return k.hint("older-revision", "%s older  ") + k.hint("newer-revision", "%s newer  ") + back
	case m.page.kind != articlePage:
		return back
	case m.focus != feedsPane && m.labels[m.current()].edited:
		return k.hint("diff", "%s diff  ") + help
	}
	return help
}
