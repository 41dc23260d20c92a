package rssd

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/query"
	"github.com/rssd-dev/rssd/internal/search"
)

// A Change is two revisions of an entry. The zero Change is none.
type Change struct {
	Before, After entry.Entry
	SinceRead     bool // Before is the revision that the user read

	// Withdrawal is set where [Reader.FollowNews] tells of one. After is then the entry
	// as it is, and there is no Before.
	Withdrawal *entry.Withdrawal
}

// IsZero reports whether there is no change.
func (c Change) IsZero() bool { return c.After.Revision == 0 }

// Diff compares the two revisions. It is empty for the zero Change.
func (c Change) Diff() entry.Diff { return entry.Compare(&c.Before, &c.After) }

// ChangeFor returns the change to show of an entry that this Reader gave. That is
// the first of these that there is, or else the zero Change:
//
//   - if q.Marks is set, all that was edited since the entry was read
//   - its last edit: the revision that this made, and the one before
//   - if q.Edited is set, its last minor revision
//
// If one of the two revisions is damaged or gone, the error is a [*FileError].
func (r *Reader) ChangeFor(q Query, e *entry.Entry) (Change, error) {
	if q.Marks != nil {
		if change, err := q.Marks.SinceRead(e); change.SinceRead || err != nil {
			return change, err
		}
	}
	last := e.LastEdit().Revision
	if last == 0 && q.Edited {
		last = e.Revision
	}
	return r.change(e, last-1, last)
}

// LastEdit is [Reader.ChangeFor] with the zero Query. For an entry that was never
// edited it opens no file.
func (r *Reader) LastEdit(e *entry.Entry) (Change, error) { return r.ChangeFor(Query{}, e) }

// LastEditOrMinor is [Reader.ChangeFor] with Edited set.
func (r *Reader) LastEditOrMinor(e *entry.Entry) (Change, error) {
	return r.ChangeFor(Query{Edited: true}, e)
}

// change loads two revisions of e, unless there is no first one to load.
func (r *Reader) change(e *entry.Entry, from, to int) (Change, error) {
	if from < 1 {
		return Change{}, nil
	}
	s, ok := StubOf(e)
	if !ok {
		return Change{}, fmt.Errorf("entry %q: %w", e.Path, ErrNotFound)
	}
	before, beforeErr := r.Load(Stub{s.Feed, s.Stem, from})
	after, afterErr := r.Load(Stub{s.Feed, s.Stem, to})
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return Change{}, err
	}
	return Change{Before: before, After: after}, nil
}

// Changed reports whether an entry was edited after it was last marked as read.
// An unread entry is not changed, and a minor revision changes none.
func (m *Marks) Changed(s Stub) bool {
	seen := m.Seen(s)
	if seen == 0 || seen == s.Revision {
		return false
	}
	f, _ := m.reader.readFacts(s) // a damaged file tells of no edit
	return int(f.Edit) > seen
}

// SinceRead returns the revision of an entry that was read, and e itself. Unless
// the entry is [Marks.Changed], it returns the zero Change. Errors are as for
// [Reader.ChangeFor].
func (m *Marks) SinceRead(e *entry.Entry) (Change, error) {
	s, _ := StubOf(e)
	seen := m.Seen(s)
	if e.LastEdit().Revision <= seen {
		return Change{}, nil
	}
	change, err := m.reader.change(e, seen, e.Revision)
	change.SinceRead = !change.IsZero()
	return change, err
}

// NewestMatch returns the newest revision of e that matches q.Text, for an entry
// that a query with History gave. That is e itself, if it matches: it needs its
// body. If none does, the error is [ErrNotFound], or a [*FileError] if one of
// them is damaged.
func (r *Reader) NewestMatch(q Query, e *entry.Entry) (entry.Entry, error) {
	sel, err := r.newSelection(Query{Text: q.Text, AlsoText: q.AlsoText, History: true, Order: orderOf(q).by, Marks: q.Marks})
	if sel == nil {
		return entry.Entry{}, err
	}
	stub := listingOf(e).stub(0)
	about, _ := r.aboutFeed(stub.Feed, sel)
	s := sel.subject(about, &stub)
	_, err = sel.matchEntry(r, s, stub, e, true)
	for _, revision := range append([]search.Text{s.Current}, s.Earlier...) {
		if sel.expr.MatchRevision(s, &revision) == query.Yes {
			return *revision.Entry, nil
		}
	}
	return entry.Entry{}, cmp.Or(err, fmt.Errorf("a revision with %q: %w", q.Text, ErrNotFound))
}
