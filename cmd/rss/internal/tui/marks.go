package tui

import (
	"maps"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
)

// A markSaver shows a mark at once and saves it beside the keys. One save runs at
// a time, so that changes reach the file in order.
type markSaver struct {
	file         marks.File
	saved, shown marks.Set
	waiting      []marks.Change // for the next save
	saving       bool

	closing  bool  // the user has quit, and only the saves are waited for
	closeErr error // why the last of those failed
}

func (s *markSaver) open(file marks.File) (err error) {
	s.file = file
	s.saved, err = file.Load()
	s.shown = s.saved
	return err
}

// A savedMsg brings the marks as they are on disk.
type savedMsg struct {
	set marks.Set
	err error
}

// sync saves the changes that wait, and reads those of other programs.
func (s *markSaver) sync() tea.Cmd {
	if s.saving {
		return nil
	}
	file, changes := s.file, s.waiting
	s.waiting, s.saving = nil, true
	return func() tea.Msg {
		var msg savedMsg
		if len(changes) == 0 {
			msg.set, msg.err = file.Load()
		} else {
			msg.set, msg.err = file.Update(changes...)
		}
		return msg
	}
}

// takeSaved shows the marks as they are on disk, so a failed save undoes its own.
func (m *model) takeSaved(msg savedMsg) tea.Cmd {
	s := &m.marks
	m.fail(msg.err)
	if msg.err == nil {
		s.saved = msg.set
	}
	if shown := s.saved.With(s.waiting...); !shown.Equal(s.shown) {
		s.shown = shown
		m.recount(nil)
	}
	s.saving = false
	if s.closing && msg.err != nil {
		s.closeErr = msg.err
	}
	switch {
	case len(s.waiting) > 0:
		return s.sync()
	case s.closing:
		return tea.Quit
	}
	return nil
}

func (m *model) quit() tea.Cmd {
	m.search.stop()
	if m.marks.saving && !m.marks.closing {
		m.marks.closing = true
		m.say("Saving the marks…")
		return nil
	}
	return tea.Quit
}

func (m *model) markOf(stub rssd.Stub) marks.Mark { return m.marks.shown.OfStub(m.reader, stub) }

func (m *model) isUnread(stub rssd.Stub) bool { return !m.markOf(stub).Has(marks.Read) }

func (m *model) change(feeds feedSet, changes ...marks.Change) tea.Cmd {
	m.marks.shown = m.marks.shown.With(changes...)
	m.marks.waiting = append(m.marks.waiting, changes...)
	m.recount(feeds)
	return m.marks.sync()
}

// setMark turns a mark of the entry under the cursor on or off.
func (m *model) setMark(mark marks.Mark, on bool) tea.Cmd {
	e := m.entry()
	if e == nil || m.marks.shown.Of(e).Has(mark) == on {
		return nil
	}
	return m.change(feedSet{e.Feed: true}, marks.ChangeOf(e, mark, on))
}

func (m *model) toggle(mark marks.Mark) tea.Cmd {
	e := m.entry()
	if e == nil {
		return nil
	}
	return m.setMark(mark, !m.marks.shown.Of(e).Has(mark))
}

// A caughtUpMsg brings the changes that mark a whole list as read.
type caughtUpMsg struct {
	changes []marks.Change
	damage  error
}

func (m *model) catchUp() tea.Cmd {
	m.say("Marking…")
	set, reader, list := m.marks.shown, m.reader, m.list
	return func() tea.Msg {
		changes, damage := set.ChangesOf(reader, list, marks.Read, true)
		return caughtUpMsg{changes, damage}
	}
}

func (m *model) takeCaughtUp(msg caughtUpMsg) tea.Cmd {
	m.say("Marked %s as read", cli.Count(len(msg.changes), "entry", "entries"))
	m.fail(msg.damage)
	return m.change(nil, msg.changes...)
}

// recount counts the entries of some feeds anew, and sums up all.
func (m *model) recount(feeds feedSet) {
	counts := make(map[string]marks.Count, len(m.archive.feeds))
	maps.Copy(counts, m.counts)
	maps.DeleteFunc(counts, func(feed string, _ marks.Count) bool { return feed == "" || feeds.has(feed) })
	for _, stub := range m.archive.stubs {
		if feeds.has(stub.Feed) {
			counts[stub.Feed] = counts[stub.Feed].With(m.markOf(stub))
		}
	}
	var all marks.Count
	for _, c := range counts {
		all.Entries += c.Entries
		all.Unread += c.Unread
	}
	counts[""], m.counts = all, counts
}
