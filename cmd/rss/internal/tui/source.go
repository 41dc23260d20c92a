package tui

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// A choice is what the user has asked the entries pane to list.
type choice struct {
	scope
	only   settings.Only
	filter string
	order  settings.Order
}

// compare orders two entries as the list does.
func (c choice) compare(a, b rssd.Stub) int {
	if c.order == settings.Oldest {
		return a.Compare(b)
	}
	return b.Compare(a)
}

// A source turns a choice into a query. It is all that a command needs of the
// model for that, and none of it changes.
type source struct {
	choice
	reader    *rssd.Reader
	marks     shownMarks
	directory directory

	// kept are entries that stay in the list although their marks no longer fit,
	// so that none vanishes while it is being read. They are in the list's order.
	kept []rssd.Stub
}

// awaits reports whether an entry is one to go on to.
func (s source) awaits(stub rssd.Stub) bool {
	return s.directory.isCounted(s.scope, stub.Feed) && !s.marks.of(stub).Read
}

// query selects the entries of the list, and none once ctx has ended.
func (s source) query(ctx context.Context) rssd.Query {
	q := s.scope.query()
	q.Text, q.OldestFirst, q.Marks = s.filter, s.order == settings.Oldest, s.marks.saved
	if len(s.kept) == 0 && len(s.marks.unsaved) == 0 {
		q.Unread, q.Starred = s.only == settings.Unread, s.only == settings.Starred
	}
	fits := s.fits()
	q.Keep = func(stub rssd.Stub) bool {
		if ctx.Err() != nil {
			return false
		}
		_, isKept := slices.BinarySearchFunc(s.kept, stub, s.compare)
		return isKept || fits(stub)
	}
	return q
}

// fits returns the test for s.only.
func (s source) fits() func(rssd.Stub) bool {
	switch s.only {
	case settings.Unread:
		return s.awaits
	case settings.Starred:
		return func(stub rssd.Stub) bool { return s.marks.of(stub).Starred }
	case settings.Edited, settings.Changed:
		// This query goes by the time of the edit, and so cannot be the list itself.
		q := s.scope.query()
		q.Reworded, q.Changed, q.Marks = true, s.only == settings.Changed, s.marks.saved
		edited := map[rssd.Stub]bool{}
		for stub := range s.reader.List(q) {
			edited[stub] = true
		}
		return func(stub rssd.Stub) bool { return edited[stub] }
	}
	return func(rssd.Stub) bool { return true }
}

// stubs yields the whole list.
func (s source) stubs(ctx context.Context) iter.Seq2[rssd.Stub, error] {
	return func(yield func(rssd.Stub, error) bool) {
		selected(s.reader, s.query(ctx))(yield)
	}
}

// selected is like [rssd.Reader.List], but heeds q.Text.
func selected(r *rssd.Reader, q rssd.Query) iter.Seq2[rssd.Stub, error] {
	if q.Text == "" {
		return r.List(q)
	}
	return func(yield func(rssd.Stub, error) bool) {
		for e, err := range r.Entries(q) {
			stub, _ := rssd.StubOf(&e)
			if !yield(stub, err) {
				return
			}
		}
	}
}

// A window is the part of a list that is held in memory.
type window struct {
	choice
	stubs []rssd.Stub // replaced, never changed
	first int         // the row of stubs[0] in the whole list
	more  bool        // entries follow
}

func (w window) isWhole() bool { return w.first == 0 && !w.more }

// index returns where an entry is in the window, or would be.
func (w window) index(stub rssd.Stub) (i int, found bool) {
	return slices.BinarySearchFunc(w.stubs, stub, w.compare)
}

// A goal tells the entry that the cursor is to go to: the first that meets it.
type goal func(row int, stub rssd.Stub) bool

// A place is a window, and an entry in it.
type place struct {
	window
	at    int
	found bool // or else the place is the end of the list
}

// seek reads a list up to its goal, and keeps reach entries to each side of that.
// The error is the first that the list gave.
func seek(list iter.Seq2[rssd.Stub, error], meets goal, reach int) (p place, damage error) {
	for stub, err := range list {
		if err != nil {
			damage = cmp.Or(damage, err)
			continue
		}
		if p.found && len(p.stubs) > p.at+reach {
			p.more = true
			break
		}
		if !p.found && len(p.stubs) == 2*reach {
			p.stubs, p.first = slices.Delete(p.stubs, 0, reach), p.first+reach
		}
		if !p.found {
			p.at, p.found = len(p.stubs), meets(p.first+len(p.stubs), stub)
		}
		p.stubs = append(p.stubs, stub)
	}
	return p, damage
}
