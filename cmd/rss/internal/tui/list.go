package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// A cursor is a place in a list, and the part of the list that is in sight.
type cursor struct{ at, top int }

// scrolled returns the cursor as it is in sight, with a little to see ahead.
func (c cursor) scrolled(length, height int) cursor {
	margin := min(2, max(0, height-1)/2)
	c.top = clamp(c.top, c.at+margin-height+1, c.at-margin)
	c.top = clamp(min(c.top, c.at), 0, length-height)
	return c
}

// follow moves the cursor to where its row has gone. The row stays put on the
// screen, unless the top of the list is in sight: there new rows are to be seen.
func (c *cursor) follow(at int) {
	if c.top > 0 {
		c.top += at - c.at
	}
	c.at = at
}

// clamp returns n within bounds. If they cross, the lower wins.
func clamp(n, lowest, highest int) int { return max(lowest, min(n, highest)) }

// current returns the entry under the cursor, or the zero Stub in an empty list.
func (m *model) current() rssd.Stub {
	if len(m.list.stubs) == 0 {
		return rssd.Stub{}
	}
	return m.list.stubs[m.entries.at]
}

// source returns the list that is chosen now, with what is in the pane kept.
func (m *model) source() source {
	s := source{
		choice: choice{m.scope(), m.settings.Only, m.filter, m.settings.Sort},
		reader: m.reader, marks: m.shownMarks(), directory: m.directory,
	}
	if s.choice == m.list.choice {
		s.kept = m.list.stubs
	}
	return s
}

// A listing is the run that reads a window of the list. There is one at a time.
type listing struct {
	cancel  context.CancelFunc // of the run, or nil if there is none
	awaited bool               // the user has asked for it, and keys wait for it
	stale   bool               // the tree has changed since the last run began
}

// A listedMsg ends a run.
type listedMsg struct {
	ctx    context.Context
	place  place
	damage error
	then   func(place) tea.Cmd
}

// load reads the window around a goal.
func (m *model) load(s source, meets goal, then func(place) tea.Cmd) tea.Cmd {
	reach := m.reach
	return m.await(func(ctx context.Context) (place, error) { return s.seek(ctx, meets, reach) }, then)
}

// await starts a run that the user waits for, in place of any other.
func (m *model) await(run func(context.Context) (place, error), then func(place) tea.Cmd) tea.Cmd {
	if m.listing.cancel != nil {
		m.listing.cancel()
		m.listing.stale = m.listing.stale || !m.listing.awaited // its work is still to do
	}
	ctx, cancel := context.WithCancel(context.Background())
	m.listing.cancel, m.listing.awaited = cancel, true
	return func() tea.Msg {
		p, damage := run(ctx)
		return listedMsg{ctx, p, damage, then}
	}
}

func (m *model) takeListed(msg listedMsg) tea.Cmd {
	if msg.ctx.Err() != nil { // another run has taken over
		return nil
	}
	m.listing.cancel()
	m.listing.cancel, m.listing.awaited = nil, false
	m.fail(msg.damage)
	return msg.then(msg.place)
}

// show fills the entries pane. Within one list, it scrolls no more than it must.
func (m *model) show(p place) tea.Cmd {
	top := 0
	if p.choice == m.list.choice {
		top = m.list.first + m.entries.top - p.first
	}
	m.list, m.entries = p.window, cursor{p.at, top}
	return nil
}

// relist fills the entries pane anew, with the cursor at its top.
func (m *model) relist() tea.Cmd {
	m.search.stop()
	s := m.source()
	s.kept = nil
	return m.load(s, func(int, rssd.Stub) bool { return true }, m.show)
}

// relistInPlace is like relist, but the cursor stays on its entry, which stays
// in the list even if it has been read since.
func (m *model) relistInPlace() tea.Cmd { return m.relistKeeping(m.current()) }

// relistNearby is like relistInPlace, but the entry may go.
func (m *model) relistNearby() tea.Cmd {
	if m.focus == readerPane { // not while it is being read
		return m.relistInPlace()
	}
	return m.relistKeeping()
}

func (m *model) relistKeeping(kept ...rssd.Stub) tea.Cmd {
	s, current := m.source(), m.current()
	if len(m.list.stubs) == 0 || s.scope != m.list.scope {
		return m.relist()
	}
	m.search.stop()
	s.kept = kept
	return m.load(s, s.reaching(current), func(p place) tea.Cmd {
		m.list = p.window
		m.entries.follow(p.at)
		return nil
	})
}

// reaching returns the goal of an entry or, if that is gone, of the next.
func (c choice) reaching(target rssd.Stub) goal {
	return func(_ int, stub rssd.Stub) bool { return target == rssd.Stub{} || c.compare(stub, target) >= 0 }
}

// keepListFresh reads the window again, unnoticed, if the tree has changed or
// the cursor nears an edge.
func (m *model) keepListFresh() tea.Cmd {
	if m.listing.cancel != nil || !m.listing.stale && !m.nearsEdge(m.list, m.entries.at) {
		return nil
	}
	s := m.source()
	cmd := m.load(s, s.reaching(m.current()), func(p place) tea.Cmd {
		at := 0 // the cursor may have moved meanwhile
		if len(m.list.stubs) > 0 {
			at, _ = p.index(m.current())
		}
		if m.nearsEdge(p.window, at) {
			m.listing.stale = true
			return nil
		}
		m.list = p.window
		m.entries.follow(clamp(at, 0, len(p.stubs)-1))
		return nil
	})
	m.listing.awaited, m.listing.stale = false, false
	return cmd
}

func (m *model) nearsEdge(w window, at int) bool {
	return w.first > 0 && at < m.reach/2 || w.more && at >= len(w.stubs)-m.reach/2
}

// goToRow moves to a row of the whole list, or as near as it can, and calls then.
func (m *model) goToRow(row int, then func() tea.Cmd) tea.Cmd {
	at := row - m.list.first
	if (at >= 0 || m.list.first == 0) && (at < len(m.list.stubs) || !m.list.more) {
		m.entries.at = clamp(at, 0, len(m.list.stubs)-1)
		return then()
	}
	return m.load(m.source(), func(r int, _ rssd.Stub) bool { return r >= row }, func(p place) tea.Cmd {
		m.show(p)
		return then()
	})
}

// A label is what a row shows of an entry's file.
type label struct {
	text      string
	edited    bool
	length    string // of its episode
	withdrawn bool
}

// loadLabels keeps the labels of the rows in sight and of the cursor, and no others.
func (m *model) loadLabels(height int) {
	height = max(1, height)
	labels := make(map[rssd.Stub]label, height)
	for _, stub := range inSight(m.list.stubs, m.entries.scrolled(len(m.list.stubs), height).top, height) {
		row := m.label(stub)
		row.withdrawn = m.isWithdrawn(stub)
		labels[stub] = row
	}
	m.labels = labels
}

func (m *model) label(stub rssd.Stub) label {
	if known, ok := m.labels[stub]; ok {
		return known
	}
	e, err := m.reader.LoadHead(stub)
	if err == nil && strings.TrimSpace(e.Title) == "" {
		e, err = m.reader.Load(stub)
	}
	if err != nil {
		return label{text: "(damaged) " + cli.SafeLine(stub.Stem.Slug())}
	}
	return label{text: view.Label(&e), edited: view.Edited(&e), length: m.look(0).PlayingTime(&e)}
}

func inSight[T any](rows []T, top, height int) []T {
	return rows[min(top, len(rows)):min(top+height, len(rows))]
}
