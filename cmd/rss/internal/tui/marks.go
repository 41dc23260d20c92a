package tui

import (
	"fmt"
	"iter"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A markQueue saves changes beside the keys, one at a time and in order.
type markQueue struct {
	changes []markChange // the first is being saved
	trouble string       // what the last refresh said, so that it is said once

	closing  bool  // the user has quit, and only the saves are waited for
	closeErr error // why the last of those failed
}

// A markChange is of one entry, or else of a list. The zero one only refreshes.
type markChange struct {
	how   rssd.Marking
	entry rssd.Stub
	list  []rssd.Stub
}

// A savedMsg tells what came of the first change in the queue.
type savedMsg struct {
	marked int // entries of a list
	err    error

	othersChanged bool
	refreshErr    error
}

// save also takes in the marks of other programs.
func (c markChange) save(marks *rssd.Marks) tea.Cmd {
	return func() tea.Msg {
		var msg savedMsg
		if c.entry != (rssd.Stub{}) {
			msg.err = marks.Set(c.how, c.entry)
		} else if c.how != "" {
			marked, _, err := marks.SetAll(c.how, inFeeds(c.list, nil))
			msg.marked, msg.err = len(marked), err
		}
		msg.othersChanged, msg.refreshErr = marks.Refresh()
		return msg
	}
}

func (m *model) enqueue(c markChange) tea.Cmd {
	m.saves.changes = append(m.saves.changes, c)
	if len(m.saves.changes) > 1 {
		return nil
	}
	return c.save(m.marks)
}

// refreshMarks leaves it to a save, if one is under way.
func (m *model) refreshMarks() tea.Cmd {
	if len(m.saves.changes) > 0 {
		return nil
	}
	return m.enqueue(markChange{})
}

func (m *model) takeSaved(msg savedMsg) tea.Cmd {
	q := &m.saves
	saved := q.changes[0]
	q.changes = q.changes[1:]

	ofList := saved.how != "" && saved.entry == rssd.Stub{}
	if ofList {
		m.say("Marked %s as %s", cli.Count(msg.marked, "entry", "entries"), saved.how)
	}
	m.noteTrouble(msg.refreshErr)
	m.fail(msg.err)
	if ofList || msg.othersChanged {
		m.recount(nil)
	} else if saved.how != "" {
		m.recount(feedSet{saved.entry.Feed: true})
	}

	if q.closing && msg.err != nil {
		q.closeErr = msg.err
	}
	switch {
	case len(q.changes) > 0:
		return q.changes[0].save(m.marks)
	case q.closing:
		return tea.Quit
	}
	return nil
}

// noteTrouble shows the error of a refresh, unless the one before had it too.
func (m *model) noteTrouble(err error) {
	if trouble := fmt.Sprint(err); trouble != m.saves.trouble {
		m.saves.trouble = trouble
		m.fail(err)
	}
}

func (m *model) quit() tea.Cmd {
	m.search.stop()
	if len(m.saves.changes) > 0 && !m.saves.closing {
		m.saves.closing = true
		m.say("Saving the marks…")
		return nil
	}
	return tea.Quit
}

// markOf shows a change before it is saved. If the save fails, the mark goes back.
func (m *model) markOf(stub rssd.Stub) rssd.Mark {
	mark := m.marks.OfStub(stub)
	for _, c := range m.saves.changes {
		if c.entry.Compare(stub) != 0 {
			continue
		}
		switch c.how {
		case rssd.MarkRead, rssd.MarkUnread:
			mark.Read = c.how == rssd.MarkRead
		case rssd.MarkStar, rssd.MarkUnstar:
			mark.Starred = c.how == rssd.MarkStar
		}
	}
	return mark
}

func (m *model) isUnread(stub rssd.Stub) bool { return !m.markOf(stub).Read }

// setMark changes a mark of the entry under the cursor.
func (m *model) setMark(how rssd.Marking) tea.Cmd {
	if m.entry() == nil {
		return nil
	}
	return m.enqueue(markChange{how: how, entry: m.current()})
}

// markAsRead does nothing if this very revision has been read.
func (m *model) markAsRead() tea.Cmd {
	stub, e := m.current(), m.entry()
	if e == nil || !m.isUnread(stub) && m.marks.Seen(stub) == stub.Revision {
		return nil
	}
	m.rememberChange(e)
	return m.setMark(rssd.MarkRead)
}

func (m *model) toggleRead() tea.Cmd {
	if m.entry() != nil && m.isUnread(m.current()) {
		return m.setMark(rssd.MarkRead)
	}
	return m.setMark(rssd.MarkUnread)
}

func (m *model) toggleStar() tea.Cmd {
	if m.entry() != nil && m.markOf(m.current()).Starred {
		return m.setMark(rssd.MarkUnstar)
	}
	return m.setMark(rssd.MarkStar)
}

func (m *model) catchUp() tea.Cmd {
	m.say("Marking…")
	return m.enqueue(markChange{how: rssd.MarkRead, list: m.list})
}

// recount counts the entries of some feeds anew, and sums up all.
func (m *model) recount(feeds feedSet) {
	counts, _ := m.marks.Count(inFeeds(m.archive.stubs, feeds))
	all := counts[""]
	for feed, count := range m.counts {
		if feed != "" && !feeds.has(feed) {
			counts[feed] = count
			all.Entries += count.Entries
			all.Unread += count.Unread
		}
	}
	counts[""], m.counts = all, counts
}

// inFeeds yields the stubs of some feeds, as a Reader would list them.
func inFeeds(stubs []rssd.Stub, feeds feedSet) iter.Seq2[rssd.Stub, error] {
	return func(yield func(rssd.Stub, error) bool) {
		for _, stub := range stubs {
			if feeds.has(stub.Feed) && !yield(stub, nil) {
				return
			}
		}
	}
}
