package rssd

import (
	"container/heap"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// A listing holds the facts of entries of one feed, oldest first.
type listing struct {
	feed    string
	entries []facts
}

// The facts of an entry are all that a query needs to select it and to find its
// place, but for its words. The times are in Unix seconds, to keep lists small.
type facts struct {
	storefs.Name // of the highest revision

	arrived int64 // when the first revision was stored
	revised int64 // when the highest was
	edited  int64 // when the last edit was
	edit    int   // the revision that the last edit made; 0 if there is none
}

func factsOf(name storefs.Name, head *entry.Entry) facts {
	edit := head.LastEdit()
	return facts{name, head.FirstSeen.Unix(), head.Stored().Unix(), edit.Time.Unix(), edit.Revision}
}

// readFacts is the one place where a query opens a file for an entry's facts.
func (r *Reader) readFacts(s Stub) (facts, error) {
	head, err := r.LoadHead(s)
	return factsOf(s.name(), &head), err
}

// newListing returns a listing without times.
func newListing(feed string, names []storefs.Name) listing {
	entries := make([]facts, len(names))
	for i, name := range names {
		entries[i].Name = name
	}
	return listing{feed, entries}
}

// listingOf returns the listing of e alone.
func listingOf(e *entry.Entry) listing {
	stub, ok := StubOf(e)
	if !ok { // no Reader gave it
		stub = Stub{e.Feed, storefs.NewStem(e.Published, e.ID, e.Title), e.Revision}
	}
	return listing{stub.Feed, []facts{factsOf(stub.name(), e)}}
}

// place returns where the entry with the index i stands in an order.
func (l listing) place(i int, o order) place { return o.place(l.feed, l.entries[i]) }

// readListing gathers the facts of a feed's entries from its files. Times cost
// the head of a file, so it reads only those that needsTimes asks for. If that
// file is damaged or gone, the entry is left out.
func (r *Reader) readListing(feed string, needsTimes func(storefs.Name) bool) (l listing, damage []error) {
	names, err := storefs.List(r.fsys, feed)
	if err != nil {
		return listing{}, []error{unreadable(storefs.EntriesDir(feed), err)}
	}
	l = newListing(feed, names)
	if !slices.ContainsFunc(names, needsTimes) {
		return l, nil
	}

	faults := make([]error, len(names))
	pool.Each(len(names), func(i int) {
		if name := names[i]; needsTimes(name) {
			l.entries[i], faults[i] = r.readFacts(Stub{feed, name.Stem, name.Revision})
		}
	})
	whole := l.entries[:0]
	for i, err := range faults {
		if err == nil {
			whole = append(whole, l.entries[i])
		} else if !errors.Is(err, fs.ErrNotExist) { // or else deleted since it was listed
			damage = append(damage, err)
		}
	}
	return listing{feed, whole}, damage
}

// listFeed returns the entries of a feed that fit a selection.
func (r *Reader) listFeed(feed string, sel *selection) (l listing, damage []error) {
	if tagged, err := r.hasTag(feed, sel.Tag); !tagged {
		return listing{}, []error{err}
	}
	l, damage = r.readListing(feed, sel.needsTimes)
	return sel.narrow(l), damage
}

// merged yields the entries of all listings in order. It consumes the listings,
// and does only as much of the sorting as the iteration asks for.
func merged(listings []listing, o order) iter.Seq[Stub] {
	return func(yield func(Stub) bool) {
		m := &merger{order: o}
		for _, l := range listings {
			if len(l.entries) > 0 {
				if !o.oldestFirst {
					slices.Reverse(l.entries)
				}
				heap.Push(m, &queue{l, l.place(0, o)})
			}
		}
		for m.Len() > 0 {
			q := m.queues[0]
			if !yield(q.first.stub) {
				return
			}
			q.entries = q.entries[1:]
			if len(q.entries) == 0 {
				heap.Pop(m)
			} else {
				q.first = q.place(0, o)
				heap.Fix(m, 0)
			}
		}
	}
}

// A queue is what is left to yield of a listing.
type queue struct {
	listing
	first place
}

// A merger is a heap of queues, with the one whose first entry is next on top.
type merger struct {
	queues []*queue
	order  order
}

func (m *merger) Len() int      { return len(m.queues) }
func (m *merger) Swap(i, j int) { m.queues[i], m.queues[j] = m.queues[j], m.queues[i] }
func (m *merger) Push(q any)    { m.queues = append(m.queues, q.(*queue)) }

func (m *merger) Pop() any {
	last := m.queues[len(m.queues)-1]
	m.queues = m.queues[:len(m.queues)-1]
	return last
}

func (m *merger) Less(i, j int) bool {
	return m.queues[i].first.compare(m.queues[j].first) < 0 == m.order.oldestFirst
}
