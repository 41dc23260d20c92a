package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/home"
	"github.com/rssd-dev/rssd/internal/marklog"
	"github.com/rssd-dev/rssd/internal/stemkey"
)

// Marks are which entries the user has read and starred. They are kept by id, in
// a folder outside the root that a sync tool may carry between machines. Any
// number of processes may use it at once, and Marks are safe for concurrent use.
//
// The folder is read when it is first needed. What others write after that is
// taken in by [Marks.Refresh], by each change, and by a [Query] that uses marks.
type Marks struct {
	reader *Reader
	log    *marklog.Log
	err    error // why there is no folder
	loaded atomic.Bool
	told   atomic.Uint64 // the foreign version at the last Refresh

	mu    sync.Mutex
	saves map[string]uint64 // how many changes were saved, by feed

	overview Overview
}

// A Mark holds the marks of one entry.
type Mark struct{ Read, Starred bool }

// A Marking is a change of one mark.
type Marking string

// The changes that can be made.
const (
	MarkRead   Marking = "read"
	MarkUnread Marking = "unread"
	MarkStar   Marking = "star"
	MarkUnstar Marking = "unstar"
)

// NewMarks returns the marks in a folder, for the entries of r. The folder ""
// stands for [DefaultMarksDir]. It is made by the first change. If it has held marks
// and is gone, as with an unmounted disk, reading and saving fail.
//
// A copy of this installation's changes is kept in $XDG_STATE_HOME/rss, and what the
// folder loses of them is put back. The marks that version 0.1.0 kept in
// $XDG_DATA_HOME/rss/marks are copied to the folder at its first use.
func NewMarks(r *Reader, dir string) *Marks {
	var err error
	if dir == "" {
		dir, err = DefaultMarksDir()
	} else {
		dir, err = home.Abs(dir)
	}
	// With no home folder, marks can still be read. Only saving them fails.
	released, _ := home.Data("rss/marks")
	state, _ := home.State("rss")
	m := &Marks{reader: r, log: marklog.New(marklog.Paths{Folder: dir, State: state, Released: released}), err: err, saves: map[string]uint64{}}
	m.overview.marks = m
	return m
}

// Refresh takes in what other processes and machines have written, and reports
// whether they have changed a mark since the last Refresh. It reads only what is
// new, so it can be called every second. Where several callers share m, each
// should go by [Marks.Version].
//
// Files that cannot be read are passed over: the error joins a [*FileError], with
// a full path, for each. Any other error means that the folder cannot be read.
func (m *Marks) Refresh() (changed bool, err error) {
	err = m.read()
	version := m.log.Versions().Foreign
	return m.told.Swap(version) != version, err
}

// Version returns a number that grows whenever m makes a change or takes one in.
// What was worked out from the marks holds for as long as it stays the same.
func (m *Marks) Version() uint64 {
	m.load()
	return m.log.Versions().All
}

func (m *Marks) read() error {
	defer m.loaded.Store(true)
	if m.err != nil {
		return fmt.Errorf("cannot tell where the marks are: %w", m.err)
	}
	faults, err := m.log.Refresh()
	if err != nil {
		return fmt.Errorf("cannot read the marks: %w", err)
	}
	for _, fault := range faults {
		err = errors.Join(err, &FileError{fault.Path, fault.Err})
	}
	return err
}

// load is for look-ups, which leave it to [Marks.Refresh] to tell of errors.
func (m *Marks) load() {
	if !m.loaded.Load() {
		m.read()
	}
}

// Of returns the marks of an entry.
func (m *Marks) Of(e *entry.Entry) Mark {
	m.load()
	return markOf(m.log.ByID(idDigits(e)))
}

// OfStub returns the marks of the entry that s stands for. It opens the entry's
// file only if the name leaves its id in doubt: when two ids start alike, or the
// entry was marked under another name.
func (m *Marks) OfStub(s Stub) Mark { return markOf(m.stateOf(s)) }

func (m *Marks) stateOf(s Stub) marklog.State {
	if s.Stem == "" { // as from StubOf, for an entry that is not stored
		return marklog.State{}
	}
	m.load()
	state, sure := m.log.ByName(stemkey.New(s.Stem.IDPrefix(), string(s.Stem)))
	if sure {
		return state
	}
	head, _ := m.reader.LoadHead(s) // a damaged file has no id, and so no marks
	return m.log.ByID(idDigits(&head))
}

// ofListing is [Marks.OfStub] for each entry.
func (m *Marks) ofListing(l listing) []Mark {
	names := make([]stemkey.Key, len(l.entries))
	for i := range l.entries {
		names[i] = l.entries[i].Key()
	}
	marks, inDoubt := m.ofNames(names)
	for _, i := range inDoubt {
		marks[i] = m.OfStub(l.stub(i))
	}
	return marks
}

// ofNames also returns the places of the names that are not enough to tell.
func (m *Marks) ofNames(names []stemkey.Key) (marks []Mark, inDoubt []int) {
	m.load()
	marks = make([]Mark, len(names))
	m.log.ByNames(names, func(i int, state marklog.State, sure bool) {
		marks[i] = markOf(state)
		if !sure {
			inDoubt = append(inDoubt, i)
		}
	})
	return marks, inDoubt
}

func markOf(s marklog.State) Mark {
	return Mark{Read: s.Read.Verb == marklog.Read, Starred: s.Star.Verb == marklog.Star}
}

func idDigits(e *entry.Entry) string { return strings.TrimPrefix(e.ID, "sha256:") }

// ReadTime returns when an entry was last marked as read, or the zero time if it is unread.
func (m *Marks) ReadTime(s Stub) time.Time {
	if read := m.stateOf(s).Read; read.Verb == marklog.Read {
		return read.Time()
	}
	return time.Time{}
}

// Seen returns the revision, up to that of s, at which an entry was last marked as
// read, or 0 if it is unread. It opens files only if s is not the first revision.
//
// A machine that polls by itself may number revisions differently. There it is
// the revision with the same content, else the one that was current at the time.
func (m *Marks) Seen(s Stub) int {
	read := m.stateOf(s).Read
	if read.Verb != marklog.Read {
		return 0
	}
	if s.Revision == 1 {
		return 1
	}
	namesRevision := read.Revision > 0 || read.Content != 0 // a mark from version 0.1.0 does not
	var alike, current int
	for ; s.Revision > 0; s.Revision-- {
		head, err := m.reader.LoadHead(s)
		if err != nil {
			continue
		}
		if namesRevision && marklog.Digits(head.ContentHash) == read.Content {
			if s.Revision == int(read.Revision) {
				return s.Revision
			}
			alike = max(alike, s.Revision)
		}
		if !head.Stored().After(read.Time()) {
			current = max(current, s.Revision)
		}
	}
	return cmp.Or(alike, current, 1)
}

// Set changes a mark of some entries, and returns once that is durable. If one of
// their files is damaged, it marks none. [StubOf] gives the stub of an entry.
//
// The change is recorded even if the entry has that mark, so it wins over an
// earlier one that is still on its way from another machine. Set does not need
// the marks that there are, and so takes the same short time however many.
func (m *Marks) Set(how Marking, stubs ...Stub) error { return m.SetAt(time.Time{}, how, stubs...) }

// SetAt is like [Marks.Set] for a change that the user made earlier, as on a device
// that was offline. It loses to any later one. A time that is zero or to come means now.
func (m *Marks) SetAt(at time.Time, how Marking, stubs ...Stub) error {
	changes := make([]markChange, len(stubs))
	for i, stub := range stubs {
		var err error
		changes[i], err = m.changeOf(how, stub)
		if err != nil {
			return err
		}
		changes[i].Time = at
	}
	return m.save(changes)
}

// SetAll is like [Marks.Set] for the entries of a list that need the change, and
// returns those. An entry needs [MarkRead] again if it was revised since it was
// read. The function undo gives them back the marks that they had.
//
// Damaged files are passed over: the error joins a [*FileError] for each, and the
// results hold. After any other error they are nil.
func (m *Marks) SetAll(how Marking, list iter.Seq2[Stub, error]) (changed []Stub, undo func() error, err error) {
	err = m.read()
	if !isNilOrDamage(err) {
		return nil, nil, err
	}
	damage := []error{err}
	var changes []markChange
	var reversals []reversal
	for stub, err := range list {
		if err != nil {
			damage = append(damage, err)
		} else if back, needed := m.reversalOf(how, stub); needed {
			var change markChange
			change, err = m.changeOf(how, stub)
			if err != nil {
				damage = append(damage, err)
			} else {
				changed, changes, reversals = append(changed, stub), append(changes, change), append(reversals, back)
			}
		}
		if !isNilOrDamage(err) {
			return nil, nil, err
		}
	}
	err = m.save(changes)
	if err != nil {
		return nil, nil, err
	}
	return changed, func() error { return m.reverse(reversals) }, errors.Join(damage...)
}

// adopt records marks that were set in another reader. They have no time, and so
// lose to every change that the user makes, on any machine, earlier or later.
func (m *Marks) adopt(verb marklog.Verb, entries []*entry.Entry) error {
	m.load()
	var changes []markChange
	for _, e := range entries {
		state := m.log.ByID(idDigits(e))
		last := state.Read
		if verb == marklog.Star {
			last = state.Star
		}
		if last != (marklog.Record{}) {
			continue
		}
		stub, _ := StubOf(e)
		change, err := changeOfHead(verb, stub, e)
		if err != nil {
			return err
		}
		change.Revision = 0
		changes = append(changes, change)
	}
	return m.save(changes)
}

// isNilOrDamage reports whether err, if there is one, concerns single files.
func isNilOrDamage(err error) bool { return err == nil || IsDamage(err) }

// A reversal is the change that takes another back.
type reversal struct {
	how  Marking
	stub Stub
}

// reversalOf also reports whether the change would make a difference.
func (m *Marks) reversalOf(how Marking, s Stub) (_ reversal, needed bool) {
	switch how {
	case MarkStar:
		return reversal{MarkUnstar, s}, !m.OfStub(s).Starred
	case MarkUnstar:
		return reversal{MarkStar, s}, m.OfStub(s).Starred
	}
	seen := m.Seen(s)
	if seen == 0 {
		return reversal{MarkUnread, s}, how != MarkUnread
	}
	return reversal{MarkRead, Stub{s.Feed, s.Stem, seen}}, how != MarkRead || seen < s.Revision
}

// reverse passes over the entries that have been damaged or deleted since.
func (m *Marks) reverse(reversals []reversal) error {
	var changes []markChange
	var damage []error
	for _, r := range reversals {
		change, err := m.changeOf(r.how, r.stub)
		if err != nil {
			damage = append(damage, err)
		} else {
			changes = append(changes, change)
		}
	}
	return cmp.Or(m.save(changes), errors.Join(damage...))
}

// A markChange is a change of an entry in a feed.
type markChange struct {
	marklog.Change
	feed string
}

func (m *Marks) changeOf(how Marking, s Stub) (markChange, error) {
	verb, ok := marklog.ParseVerb(string(how))
	if !ok {
		return markChange{}, fmt.Errorf("cannot mark an entry as %q: want read, unread, star or unstar", how)
	}
	head, err := m.reader.LoadHead(s)
	if err != nil {
		return markChange{}, err
	}
	return changeOfHead(verb, s, &head)
}

func changeOfHead(verb marklog.Verb, s Stub, head *entry.Entry) (markChange, error) {
	change := markChange{feed: s.Feed, Change: marklog.Change{
		Verb: verb, ID: idDigits(head), Stem: string(s.Stem),
		Revision: cmp.Or(s.Revision, head.Revision, 1), Content: marklog.Digits(head.ContentHash),
	}}
	if !change.Valid() {
		return change, &FileError{s.Path(), errors.New("it cannot be marked: its id or name is not one that rssd makes")}
	}
	return change, nil
}

func (m *Marks) save(changes []markChange) error {
	if len(changes) == 0 {
		return nil
	}
	lines := make([]marklog.Change, len(changes))
	for i, c := range changes {
		lines[i] = c.Change
	}
	err := m.err
	if err == nil {
		err = m.log.Append(lines)
	}
	if err != nil {
		return fmt.Errorf("cannot save the marks: %w", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range changes {
		m.saves[c.feed]++
	}
	return nil
}

// changesIn returns how many changes m itself has made to the entries of a feed.
func (m *Marks) changesIn(feed string) uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.saves[feed]
}

// usesMarks reports whether q selects by marks.
func (q Query) usesMarks() bool { return q.Unread || q.Starred || q.Changed }

// narrowByMarks applies q.Unread and q.Starred. It consumes the listing.
func (q Query) narrowByMarks(l listing) listing {
	if !q.Unread && !q.Starred {
		return l
	}
	kept := l.entries[:0]
	for i, mark := range q.Marks.ofListing(l) {
		if !(q.Unread && mark.Read) && (mark.Starred || !q.Starred) {
			kept = append(kept, l.entries[i])
		}
	}
	return listing{l.feed, kept}
}
