package tui

import (
	"context"
	"fmt"
	"iter"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A markQueue saves changes beside the keys, in order.
type markQueue struct {
	marker  *marker
	jobs    []markJob // the first ones are under way
	trouble string    // what the last refresh said, so that it is said once

	closing  bool  // the user has quit, and only the saves are waited for
	closeErr error // why the last of those failed
}

// A markJob is a turn of the marker. The zero one only refreshes.
type markJob struct {
	// A change of one entry is shown before it is saved.
	how   rssd.Marking
	entry rssd.Stub

	do   func(*marker) (marking, error) // any other, which keys wait for
	then func() tea.Cmd                 // if set, follows its success in place of a report
}

func (j markJob) isAwaited() bool { return j.do != nil }

// A marking is a change that has been made.
type marking struct {
	how    rssd.Marking
	count  int
	first  rssd.Stub
	undo   func() error
	undone bool
}

func newMarking(how rssd.Marking, changed []rssd.Stub, undo func() error) marking {
	done := marking{how: how, count: len(changed), undo: undo}
	if len(changed) > 0 {
		done.first = changed[0]
	}
	return done
}

// A marker sets marks and takes them back. Only the job under way may use it.
type marker struct {
	marks   *rssd.Marks
	version uint64 // of the marks, after the last job
	history []marking
}

func (k *marker) remember(done marking) marking {
	const remembered = 100
	if done.count > 0 {
		k.history = append(k.history[max(0, len(k.history)-remembered+1):], done)
	}
	return done
}

// set marks a list, as one step to undo.
func (k *marker) set(how rssd.Marking, list iter.Seq2[rssd.Stub, error]) (marking, error) {
	changed, undo, err := k.marks.SetAll(how, list)
	return k.remember(newMarking(how, changed, undo)), err
}

// setEach waits for the disk only once, but makes each entry a step to undo.
func (k *marker) setEach(how rssd.Marking, stubs []rssd.Stub) (marking, error) {
	undos := map[rssd.Stub]func() error{}
	for _, stub := range stubs {
		undos[stub] = k.undoOf(how, stub)
	}
	changed, _, err := k.marks.SetAll(how, listOf(stubs...))
	for _, stub := range changed {
		k.remember(newMarking(how, []rssd.Stub{stub}, undos[stub]))
	}
	return newMarking(how, changed, nil), err
}

// undoOf returns what takes back a change that is about to be made.
func (k *marker) undoOf(how rssd.Marking, stub rssd.Stub) func() error {
	back := rssd.MarkUnread
	switch seen := k.marks.Seen(stub); {
	case how == rssd.MarkStar:
		back = rssd.MarkUnstar
	case how == rssd.MarkUnstar:
		back = rssd.MarkStar
	case seen > 0:
		back, stub.Revision = rssd.MarkRead, seen
	}
	return func() error { return k.marks.Set(back, stub) }
}

func (k *marker) undo() (marking, error) {
	if len(k.history) == 0 {
		return marking{undone: true}, nil
	}
	last := k.history[len(k.history)-1]
	err := last.undo()
	if err == nil || rssd.IsDamage(err) { // or else it can be tried again
		k.history = k.history[:len(k.history)-1]
	}
	last.undone = true
	return last, err
}

// A savedMsg tells what came of the first jobs in the queue.
type savedMsg struct {
	jobs int
	marking
	err error

	othersChanged bool
	refreshErr    error
}

// start takes in the marks of others, and does the first job. A change of one entry
// takes along those of its kind that follow, so a held key never outruns the disk.
func (q *markQueue) start() tea.Cmd {
	first, k := q.jobs[0], q.marker
	var batch []rssd.Stub
	for _, job := range q.jobs {
		if job.how == "" || job.how != first.how || slices.Contains(batch, job.entry) {
			break
		}
		batch = append(batch, job.entry)
	}
	return func() tea.Msg {
		msg := savedMsg{jobs: max(1, len(batch))}
		_, msg.refreshErr = k.marks.Refresh()
		msg.othersChanged = k.marks.Version() != k.version
		if first.do != nil {
			msg.marking, msg.err = first.do(k)
		} else if batch != nil {
			msg.marking, msg.err = k.setEach(first.how, batch)
		}
		k.version = k.marks.Version()
		return msg
	}
}

func (m *model) enqueue(job markJob) tea.Cmd {
	m.saves.jobs = append(m.saves.jobs, job)
	if len(m.saves.jobs) > 1 {
		return nil
	}
	return m.saves.start()
}

// refreshMarks leaves it to a save, if one is under way.
func (m *model) refreshMarks() tea.Cmd {
	if len(m.saves.jobs) > 0 {
		return nil
	}
	return m.enqueue(markJob{})
}

func (m *model) takeSaved(msg savedMsg) tea.Cmd {
	q := &m.saves
	job := q.jobs[0]
	q.jobs = q.jobs[msg.jobs:]

	if msg.count > 0 && fmt.Sprint(msg.err) == fmt.Sprint(msg.refreshErr) {
		msg.err = nil // a damaged file of marks, which did not stop it
	}
	follows := m.noteSearches()
	if job.then == nil && job.isAwaited() {
		m.report(msg.marking)
	} else if job.then != nil && msg.err == nil {
		follows = tea.Batch(follows, job.then())
	}
	m.noteTrouble(msg.refreshErr)
	m.fail(msg.err)
	if q.closing && msg.err != nil {
		q.closeErr = msg.err
	}
	// Reading on must not list a search again after each entry.
	if m.source().mayGoByMarks() && (job.isAwaited() || msg.othersChanged || msg.count > 0 && job.how != rssd.MarkRead) {
		m.listing.stale = true // more entries may fit now, as after an undo
	}
	recount := survey{count: msg.count > 0 || msg.othersChanged || job.then != nil, awaited: job.isAwaited() && msg.count > 0}
	switch {
	case len(q.jobs) > 0:
		return tea.Batch(q.start(), m.startSurvey(recount), follows)
	case q.closing:
		return tea.Quit
	}
	return tea.Batch(m.startSurvey(recount), follows)
}

// report says what was done. After an undo, the cursor goes back to the entry.
func (m *model) report(done marking) {
	what := fmt.Sprintf("%s as %s", cli.Count(done.count, "entry", "entries"), map[rssd.Marking]string{
		rssd.MarkRead: "read", rssd.MarkUnread: "unread", rssd.MarkStar: "starred", rssd.MarkUnstar: "not starred",
	}[done.how])
	switch {
	case done.undone && done.count == 0:
		m.say("There is nothing to undo")
	case done.undone:
		m.say("Undid marking %s", what)
		if at, listed := m.list.index(done.first); listed && done.count == 1 && m.focus != feedsPane {
			m.entries.at = at
		}
	case done.count == 0:
		m.say("Nothing here is unread")
	default:
		m.say("Marked %s%s", what, m.keymap.hint("undo", "; %s undoes that"))
	}
}

// noteTrouble shows the error of a refresh, unless the one before had it too.
func (m *model) noteTrouble(err error) {
	if trouble := fmt.Sprint(err); trouble != m.saves.trouble {
		m.saves.trouble = trouble
		m.fail(err)
	}
}

// quit waits for the saves. Only ^C, pressed meanwhile, gives up on them.
func (m *model) quit() tea.Cmd {
	m.search.stop()
	wasClosing := m.saves.closing
	m.saves.closing = true
	if len(m.saves.jobs) > 0 && !wasClosing {
		m.say("Saving the marks…")
		return nil
	}
	return tea.Quit
}

// shownMarks show a change before it is saved. If the save fails, the mark goes back.
type shownMarks struct {
	saved   *rssd.Marks
	unsaved []markJob
}

func (m *model) shownMarks() shownMarks { return shownMarks{m.marks, m.saves.jobs} }

func (s shownMarks) of(stub rssd.Stub) rssd.Mark {
	mark := s.saved.OfStub(stub)
	for _, job := range s.unsaved {
		if job.entry.Compare(stub) != 0 {
			continue
		}
		switch job.how {
		case rssd.MarkRead, rssd.MarkUnread:
			mark.Read = job.how == rssd.MarkRead
		case rssd.MarkStar, rssd.MarkUnstar:
			mark.Starred = job.how == rssd.MarkStar
		}
	}
	return mark
}

// setMark changes a mark of the entry under the cursor.
func (m *model) setMark(how rssd.Marking) tea.Cmd {
	return m.enqueue(markJob{how: how, entry: m.current()})
}

// markAsRead does nothing if this very revision has been read.
func (m *model) markAsRead() tea.Cmd {
	stub, e := m.current(), m.entry()
	if e == nil || m.shownMarks().of(stub).Read && m.marks.Seen(stub) == stub.Revision {
		return nil
	}
	m.rememberChange(e)
	return m.setMark(rssd.MarkRead)
}

// toggleRead then moves down, also from an entry that cannot be marked.
func (m *model) toggleRead() tea.Cmd {
	if m.focus == feedsPane {
		return tea.Batch(m.toggleScope(), m.move(1))
	}
	var save tea.Cmd
	if e := m.entry(); e != nil && m.shownMarks().of(m.current()).Read {
		save = m.setMark(rssd.MarkUnread)
	} else if e != nil {
		save = m.setMark(rssd.MarkRead)
	}
	m.closePage()
	return tea.Batch(save, m.goToRow(m.entryRow()+1, nothing))
}

// toggleScope marks the feeds of a row as read. A single feed that has nothing
// unread is marked as unread instead: for many feeds, that would be a slip.
func (m *model) toggleScope() tea.Cmd {
	q, reader := m.scope().query(), m.reader
	return m.enqueue(markJob{do: func(k *marker) (marking, error) {
		how := rssd.MarkRead
		q.Marks = k.marks
		if q.Feed != "" {
			counts, _ := reader.Count(q) // marking will tell of errors
			if all := counts[""]; all.Entries > 0 && all.Unread == 0 {
				how = rssd.MarkUnread
			}
		}
		return k.set(how, reader.List(q))
	}})
}

func (m *model) toggleStar() tea.Cmd {
	switch {
	case m.entry() == nil:
		return nil
	case m.shownMarks().of(m.current()).Starred:
		return m.setMark(rssd.MarkUnstar)
	}
	return m.setMark(rssd.MarkStar)
}

// catchUp marks what is in the pane, if that is the whole list, and so spares an
// entry that arrives at this moment.
func (m *model) catchUp() tea.Cmd {
	list := m.source().stubs(context.Background(), cut{})
	if m.list.isWhole() {
		list = listOf(m.list.stubs...)
	}
	m.say("Marking…")
	return m.enqueue(markJob{do: func(k *marker) (marking, error) { return k.set(rssd.MarkRead, list) }})
}

func (m *model) undo() tea.Cmd { return m.enqueue(markJob{do: (*marker).undo}) }

func (m *model) isMarking() bool { return slices.ContainsFunc(m.saves.jobs, markJob.isAwaited) }

// listOf yields stubs as a Reader would list them.
func listOf(stubs ...rssd.Stub) iter.Seq2[rssd.Stub, error] {
	return func(yield func(rssd.Stub, error) bool) {
		for _, stub := range stubs {
			if !yield(stub, nil) {
				return
			}
		}
	}
}
