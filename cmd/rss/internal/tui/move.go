package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
)

// row returns the place in the focused pane.
func (m *model) row() int { return [...]int{m.feeds.at, m.entries.at, m.page.top}[m.focus] }

// pageRows returns how far a page goes in the focused pane, with a row of overlap.
func (m *model) pageRows() int {
	l := m.layout()
	return max(1, [...]size{l.feeds, l.entries, l.reader}[m.focus].height-1)
}

func (m *model) move(rows int) tea.Cmd { return m.jump(m.row() + rows) }

func (m *model) jump(row int) tea.Cmd {
	switch m.focus {
	case feedsPane:
		m.selectFeed(row)
	case entriesPane:
		m.selectEntry(row)
	case readerPane:
		m.page.top = max(0, row)
	}
	return nil
}

func (m *model) left() {
	if !m.closePage() {
		m.focus = max(m.focus-1, feedsPane)
	}
}

func (m *model) escape() {
	switch {
	case m.closePage():
	case m.search.shown:
		m.search.shown = false
	default:
		m.focus = min(m.focus, entriesPane)
	}
}

func (m *model) enter() tea.Cmd {
	if m.focus == feedsPane {
		m.focus = entriesPane
		return nil
	}
	return m.read()
}

// read goes to the reader pane, and marks its entry as read.
func (m *model) read() tea.Cmd {
	if m.closePage(); len(m.list) == 0 {
		return nil
	}
	m.focus = readerPane
	return m.setMark(marks.Read, true)
}

// readOn reads the entry that is so many rows further down. From a diff it goes
// to that entry's diff, if it has one.
func (m *model) readOn(rows int) tea.Cmd {
	before, kind := m.entries.at, m.page.kind
	if m.selectEntry(before + rows); m.entries.at == before {
		m.say("No more entries this way")
		return nil
	}
	cmd := m.read()
	if kind == diffPage && m.current().Revision > 1 {
		m.togglePage(diffPage)
	}
	return cmd
}

// nextUnread looks down the list, then from its top, then in the next feeds.
// From the reader pane it reads what it finds.
func (m *model) nextUnread() tea.Cmd {
	m.closePage()
	from := m.entries.at + 1
	if m.focus == feedsPane {
		from = m.entries.at // the user has not been to that one yet
	}
	found := m.selectUnread(from)
	if !found && m.feeds.at > 0 && m.only != showStarred && m.only != showEdited {
		feeds := slices.Concat(m.archive.feeds[m.feeds.at:], m.archive.feeds[:m.feeds.at-1])
		for i := 0; i < len(feeds) && !found; i++ {
			if m.counts[feeds[i].Name].unread > 0 {
				m.selectFeed(m.feedRow(feeds[i].Name))
				found = m.selectUnread(0)
			}
		}
	}
	switch {
	case !found:
		m.say("Nothing is unread")
	case m.focus == readerPane:
		return m.read()
	default:
		m.focus = entriesPane
	}
	return nil
}

func (m *model) selectUnread(from int) (found bool) {
	for i := range m.list {
		if row := (from + i) % len(m.list); m.isUnread(m.list[row]) {
			m.selectEntry(row)
			return true
		}
	}
	return false
}
