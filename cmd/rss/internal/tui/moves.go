package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// nothing is what follows a move that is an end in itself.
func nothing() tea.Cmd { return nil }

// entryRow returns the place of the cursor in the whole list.
func (m *model) entryRow() int { return m.list.first + m.entries.at }

// row returns the place in the focused pane.
func (m *model) row() int { return [...]int{m.feeds.at, m.entryRow(), m.page.top}[m.focus] }

// pageRows returns how far a page goes in the focused pane, with a row of overlap.
func (m *model) pageRows() int {
	l := m.layout()
	return max(1, [...]size{l.feeds, l.entries, l.reader}[m.focus].height-1)
}

func (m *model) move(rows int) tea.Cmd { return m.jump(m.row() + rows) }

func (m *model) jump(row int) tea.Cmd {
	switch m.focus {
	case feedsPane:
		return m.selectScope(row)
	case entriesPane:
		return m.goToRow(row, nothing)
	}
	m.page.top = max(0, row)
	return nil
}

// changeFeed goes to another row of the feeds pane, from any pane.
func (m *model) changeFeed(rows int) tea.Cmd {
	m.closePage()
	m.focus = min(m.focus, entriesPane)
	return m.selectScope(m.feeds.at + rows)
}

func (m *model) left() tea.Cmd {
	if m.page.kind == articlePage {
		m.focus = max(m.focus-1, feedsPane)
	} else {
		m.closePage()
	}
	return nil
}

// back quits from the lists, and else goes one step to the left.
func (m *model) back() tea.Cmd {
	if m.focus != readerPane {
		return m.quit()
	}
	return m.left()
}

// leave takes every step back before it quits, as q does in newsboat.
func (m *model) leave() tea.Cmd {
	switch {
	case m.focus != readerPane && m.filter != "":
		return m.endFilter()
	case m.focus == feedsPane:
		return m.quit()
	}
	return m.left()
}

func (m *model) endFilter() tea.Cmd {
	m.filter = ""
	return m.relistInPlace()
}

func (m *model) escape() tea.Cmd {
	switch {
	case m.page.kind != articlePage:
		m.closePage()
	case m.search.shown:
		m.search.shown = false
	case m.focus == readerPane:
		m.focus = entriesPane
	case m.filter != "":
		return m.endFilter()
	case m.tag != "":
		m.tag = ""
		return m.goToScope(m.scope())
	}
	return nil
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
	m.closePage()
	if len(m.list.stubs) == 0 {
		return nil
	}
	m.focus = readerPane
	return m.markAsRead()
}

// readAt reads the entry that is so many rows further down. From a diff it goes
// to that entry's diff, if it has one.
func (m *model) readAt(rows int) tea.Cmd {
	before, kind := m.current(), m.page.kind
	return m.goToRow(m.entryRow()+rows, func() tea.Cmd {
		if m.current() == before {
			m.say("No more entries this way")
			return nil
		}
		cmd := m.read()
		if kind == diffPage && m.label(m.current()).edited {
			m.togglePage(diffPage)
		}
		return cmd
	})
}

// readOn is all that reading takes: it opens an entry, pages through it, and at
// its end opens the next that is unread.
func (m *model) readOn() tea.Cmd {
	isEntry := m.page.kind == articlePage || m.page.kind == diffPage
	switch {
	case m.focus == feedsPane || isEntry && len(m.list.stubs) == 0:
		return m.findUnread(m.read)
	case m.focus == entriesPane:
		return m.read()
	case !isEntry:
		return m.move(m.pageRows())
	}
	save := m.markAsRead() // m may have moved here, which reads nothing
	if m.page.top < len(m.page.lines)-m.layout().reader.height {
		return tea.Batch(save, m.move(m.pageRows()))
	}
	return tea.Batch(save, m.findUnread(m.read))
}

func (m *model) nextUnread() tea.Cmd {
	m.closePage()
	return m.findUnread(m.arrive)
}

// arrive reads the entry that was found if the user is in the reader pane.
func (m *model) arrive() tea.Cmd {
	if m.focus == readerPane {
		return m.read()
	}
	m.focus = entriesPane
	return nil
}

func (m *model) previousUnread() tea.Cmd {
	m.closePage()
	s, from := m.source(), m.current()
	above := cut{backward: true, keep: func(stub rssd.Stub) bool { return s.compare(stub, from) < 0 }}
	return m.huntUnread([]hunt{{s.scope, above}}, "Nothing is unread above", m.arrive)
}

// findUnread looks down the list, then from its top, then in the next feeds. If
// it finds an entry, it moves there and calls then.
func (m *model) findUnread(then func() tea.Cmd) tea.Cmd {
	s, from := m.source(), m.entries.at+1
	if m.focus == feedsPane {
		from = m.entries.at // the user has not been to that one yet
	}
	if len(m.marks.Mutes()) == 0 { // then the marks tell, and no key has to wait
		if i := slices.IndexFunc(inSight(m.list.stubs, from, len(m.list.stubs)), s.awaits); i >= 0 {
			m.entries.at = from + i
			return then()
		}
	}

	lists := []hunt{{scope: s.scope}}
	if current, skip := m.current(), from-m.entries.at; len(m.list.stubs) > 0 {
		below := cut{keep: func(stub rssd.Stub) bool { return s.compare(stub, current) >= skip }}
		lists = slices.Insert(lists, 0, hunt{s.scope, below})
	}
	if s.feed != "" && s.filter == "" && (s.only == settings.All || s.only == settings.Unread) {
		for _, other := range slices.Concat(m.scopes[m.feeds.at+1:], m.scopes[:m.feeds.at]) {
			f := m.directory.byName[other.feed]
			if f != nil && !f.isRetired() && (m.counts == nil || m.counts[other].Unread > 0) {
				lists = append(lists, hunt{scope: other})
			}
		}
	}
	return m.huntUnread(lists, "Nothing is unread", then)
}

// A hunt is a part of a list to look through for an unread entry.
type hunt struct {
	scope scope
	cut
}

func (m *model) huntUnread(lists []hunt, failure string, then func() tea.Cmd) tea.Cmd {
	if len(lists) == 0 {
		m.say("%s", failure)
		return nil
	}
	s, h, shown, reach := m.source(), lists[0], m.list, m.reach
	if h.unread = true; h.scope != s.scope {
		s.scope, s.kept = h.scope, nil
	}
	return m.await(func(ctx context.Context) (place, error) {
		stub, err := s.first(ctx, h.cut)
		if stub.Feed == "" {
			return place{}, err
		} else if at, found := shown.index(stub); found && shown.choice == s.choice {
			return place{shown, at, true}, nil
		}
		return s.seek(ctx, s.reaching(stub), reach)
	}, func(p place) tea.Cmd {
		if !p.found {
			return m.huntUnread(lists[1:], failure, then)
		}
		if row := slices.Index(m.scopes, h.scope); row >= 0 {
			m.feeds.at = row
		}
		m.arrange(h.scope)
		m.show(p)
		return then()
	})
}
