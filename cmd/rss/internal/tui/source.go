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
	q.Text, q.Marks = s.filter, s.marks.saved
	q.Order, q.OldestFirst = rssd.ByPublication, s.order == settings.Oldest
	q.Reworded = s.only == settings.Edited || s.only == settings.Changed
	if len(s.kept) == 0 && len(s.marks.unsaved) == 0 { // faster than to ask Keep about each
		q.Unread, q.Starred = s.only == settings.Unread, s.only == settings.Starred
	}
	q.Keep = func(stub rssd.Stub) bool {
		_, isKept := slices.BinarySearchFunc(s.kept, stub, s.compare)
		return ctx.Err() == nil && (isKept || s.hasMarks(stub))
	}
	return q
}

// hasMarks reports whether an entry has the marks that s.only asks for.
func (s source) hasMarks(stub rssd.Stub) bool {
	switch s.only {
	case settings.Unread:
		return s.awaits(stub)
	case settings.Starred:
		return s.marks.of(stub).Starred
	case settings.Changed:
		return s.marks.saved.Changed(stub)
	}
	return true
}

// stubs yields the whole list.
func (s source) stubs(ctx context.Context) iter.Seq2[rssd.Stub, error] {
	return s.reader.List(s.query(ctx))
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
