package tui

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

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

// searches returns those that the list is narrowed to.
func (c choice) searches() []string {
	return slices.DeleteFunc([]string{c.scope.query().Text, c.filter}, func(text string) bool { return text == "" })
}

// mayGoByMarks reports whether a mark can add an entry to the list, or take one out.
func (c choice) mayGoByMarks() bool { return c.only != settings.All || len(c.searches()) > 0 }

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

// awaits reports whether an entry is one to go on to, unless it is muted.
func (s source) awaits(stub rssd.Stub) bool {
	return s.directory.isCounted(s.scope, stub.Feed) && !s.marks.of(stub).Read
}

// A cut narrows a list further. The zero cut leaves it whole.
type cut struct {
	text     string
	unread   bool // only the entries to go on to, and so none that is muted
	backward bool
	keep     func(rssd.Stub) bool
}

// stubs yields the entries of the list, and no more once ctx has ended.
func (s source) stubs(ctx context.Context, c cut) iter.Seq2[rssd.Stub, error] {
	q := rssd.Query{
		Feed: s.feed, Tag: s.tag, Text: c.text, Unread: c.unread, Marks: s.marks.saved,
		Order: rssd.ByPublication, OldestFirst: (s.order == settings.Oldest) != c.backward,
	}
	keeps := func(stub rssd.Stub, unread bool) bool {
		return ctx.Err() == nil && (c.keep == nil || c.keep(stub)) && (!unread || s.awaits(stub))
	}
	chosen := q
	chosen.AlsoText, chosen.Unread = s.searches(), c.unread || s.only == settings.Unread
	chosen.Starred, chosen.Reworded, chosen.Changed = s.only == settings.Starred, s.only == settings.Edited, s.only == settings.Changed
	chosen.Keep = func(stub rssd.Stub) bool { return keeps(stub, chosen.Unread) }
	if len(s.kept) == 0 || !s.mayGoByMarks() {
		return s.reader.List(chosen)
	}

	// The kept entries are listed too, as they may have been edited or deleted.
	ends := []rssd.Stub{s.kept[0], s.kept[len(s.kept)-1]}
	slices.SortFunc(ends, rssd.Stub.Compare)
	q.Since, q.Before = ends[0].Stem.Published(), ends[1].Stem.Published().Add(time.Second)
	q.Keep = func(stub rssd.Stub) bool {
		_, isKept := slices.BinarySearchFunc(s.kept, stub, s.compare)
		return isKept && keeps(stub, c.unread)
	}
	return union(s.reader.List(chosen), s.reader.List(q), q.OldestFirst)
}

// union merges two lists. Only the first one's errors count.
func union(a, b iter.Seq2[rssd.Stub, error], oldestFirst bool) iter.Seq2[rssd.Stub, error] {
	return func(yield func(rssd.Stub, error) bool) {
		pull, stop := iter.Pull2(b)
		defer stop()
		next := func() (rssd.Stub, bool) {
			for {
				if stub, err, ok := pull(); err == nil {
					return stub, ok
				}
			}
		}
		other, more := next()
		for stub, err := range a {
			for ; more && err == nil; other, more = next() {
				if order := other.Compare(stub); order != 0 && (order > 0) == oldestFirst {
					break
				} else if order != 0 && !yield(other, nil) {
					return
				}
			}
			if !yield(stub, err) {
				return
			}
		}
		for more && yield(other, nil) {
			other, more = next()
		}
	}
}

// first returns the first entry of a cut, or the zero Stub.
func (s source) first(ctx context.Context, c cut) (rssd.Stub, error) {
	for stub, err := range s.stubs(ctx, c) {
		if !rssd.IsDamage(err) {
			return stub, err
		}
	}
	return rssd.Stub{}, nil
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
func (s source) seek(ctx context.Context, meets goal, reach int) (p place, damage error) {
	p.choice = s.choice
	for stub, err := range s.stubs(ctx, cut{}) {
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
