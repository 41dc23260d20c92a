package rssd

import (
	"container/heap"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"sync"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/query"
	"github.com/rssd-dev/rssd/storefs"
)

// A listing holds the facts of entries of one feed, oldest first.
type listing struct {
	feed    string
	entries []catalog.Facts
}

// readHead is the one place where a query opens a file for an entry's id or facts.
func (r *Reader) readHead(s Stub) (id string, _ catalog.Facts, _ error) {
	return r.catalog.Head(s.Feed, s.name(), func() (entry.Entry, error) { return r.LoadHead(s) })
}

func (r *Reader) readFacts(s Stub) (catalog.Facts, error) {
	_, facts, err := r.readHead(s)
	return facts, err
}

// listingOf returns the listing of e alone.
func listingOf(e *entry.Entry) listing {
	stub, ok := StubOf(e)
	if !ok { // no Reader gave it
		stub = Stub{e.Feed, storefs.NewStem(e.Published, e.ID, e.Title), e.Revision}
	}
	return listing{stub.Feed, []catalog.Facts{catalog.FactsOf(stub.name(), e)}}
}

func (l listing) stub(i int) Stub { return Stub{l.feed, l.entries[i].Stem, l.entries[i].Revision} }

// place returns where the entry with the index i stands in an order.
func (l listing) place(i int, o order) place { return o.place(l.feed, l.entries[i]) }

// A source is a feed in a query. If the catalog tells where its entries begin,
// they are listed only when the query gets there.
type source struct {
	listing
	folder *catalog.Feed
	about  *query.Source
	damage []error
	waits  bool  // it is still to be listed
	first  place // of its first entry; while it waits, the earliest that this can be
}

// sources returns one for each feed of a selection.
func (r *Reader) sources(sel *selection) ([]*source, error) {
	var index catalog.Index
	var loading sync.WaitGroup
	loading.Go(func() { index = r.catalog.Index() })
	feeds, err := r.storedFeeds(sel.namedFeeds())
	loading.Wait()
	if err != nil {
		return nil, err
	}
	sources := make([]*source, len(feeds))
	pool.Each(len(feeds), func(i int) { sources[i] = r.sourceOf(feeds[i], index, sel) })
	return sources, nil
}

// storedFeeds returns those of the named feeds that are in the store, or all for nil.
func (r *Reader) storedFeeds(named []string) (stored []string, _ error) {
	if named == nil {
		return r.allFeeds()
	}
	for _, feed := range named {
		if unpolled, err := r.findAnyFeed(feed); err != nil {
			return nil, err
		} else if unpolled == nil {
			stored = append(stored, feed)
		}
	}
	return stored, nil
}

func (r *Reader) sourceOf(feed string, index catalog.Index, sel *selection) *source {
	about, err := r.aboutFeed(feed, sel)
	s, all := &source{listing: listing{feed: feed}, about: about}, &query.Subject{Source: about}
	if err != nil {
		s.damage = []error{err}
	}
	if about == nil || sel.match(all) == query.No {
		return s
	}
	s.folder = index.Feed(feed)
	bounds, known := s.folder.Bounds()
	if !known { // damage is told of first
		if sel.ids == nil || !s.folder.Lacks(sel.ids.mayHave) {
			r.list(s, sel)
		}
		return s
	}
	sel.learn(all, &bounds.Min, &bounds.Max)
	s.waits = sel.overlaps(feed, bounds) && sel.match(all) != query.No && (sel.ids == nil || slices.ContainsFunc(s.folder.Keys(), sel.ids.mayHave))
	s.first = sel.order.place(feed, bounds.Max)
	if sel.OldestFirst {
		s.first = sel.order.place(feed, bounds.Min)
	}
	return s
}

// list gives a source the entries that fit a selection, in its order.
func (r *Reader) list(s *source, sel *selection) {
	s.waits = false
	entries, err := sel.sift(s)
	if err != nil {
		s.damage = []error{unreadable(storefs.EntriesDir(s.feed), err)}
		return
	}
	s.entries = entries
	if sel.ids != nil {
		s.entries = slices.DeleteFunc(s.entries, func(f catalog.Facts) bool { return !sel.ids.mayHave(f.Key()) })
	}
	r.readHeads(s, sel)
	s.listing = sel.narrow(s.listing)
	if len(s.entries) < cap(entries)/2 {
		s.entries = catalog.Detached(s.entries)
	}
	if !sel.OldestFirst {
		slices.Reverse(s.entries)
	}
}

// readHeads fills in the facts that sel needs, and applies its ids. It leaves out an
// entry whose file it needs, and finds damaged or gone.
func (r *Reader) readHeads(s *source, sel *selection) {
	if !slices.ContainsFunc(s.entries, sel.needsHead) && sel.ids == nil {
		return
	}
	faults := make([]error, len(s.entries))
	pool.Each(len(s.entries), func(i int) {
		f := &s.entries[i]
		id := f.Stem.IDPrefix()
		if sel.needsHead(*f) {
			inDoubt := f.InDoubt
			id, *f, faults[i] = r.readHead(s.stub(i))
			f.InDoubt = inDoubt
		}
		if faults[i] != nil || !sel.ids.has(id) {
			*f = catalog.Facts{}
		}
	})
	s.entries = slices.DeleteFunc(s.entries, func(f catalog.Facts) bool { return f.Stem == "" })
	s.damage = slices.DeleteFunc(faults, func(err error) bool { return err == nil || errors.Is(err, fs.ErrNotExist) })
}

// A candidate is an entry that fits a selection, unless it is in doubt and its file says otherwise.
type candidate struct {
	stub    Stub
	inDoubt bool
	from    *source
}

// merged yields the entries of all sources in order, and their damage as they
// are listed. It consumes them, and does only as much of the listing and sorting
// as the iteration asks for.
func (r *Reader) merged(sources []*source, sel *selection) iter.Seq2[candidate, error] {
	return func(yield func(candidate, error) bool) {
		m := &merger{order: sel.order}
		var listed, waiting []*source
		for _, s := range sources {
			if s.waits {
				waiting = append(waiting, s)
			} else {
				listed = append(listed, s)
			}
		}
		slices.SortFunc(waiting, func(a, b *source) int { return m.order.compare(a.first, b.first) })

		for batch := 8; ; batch *= 2 {
			for _, s := range listed {
				for _, err := range s.damage {
					if !yield(candidate{}, err) {
						return
					}
				}
				m.add(s)
			}
			for m.Len() > 0 && (len(waiting) == 0 || m.order.compare(m.queue[0].first, waiting[0].first) < 0) {
				if !yield(m.take(), nil) {
					return
				}
			}
			if len(waiting) == 0 {
				return
			}
			n := min(batch, len(waiting))
			listed, waiting = waiting[:n], waiting[n:]
			pool.Each(n, func(i int) { r.list(listed[i], sel) })
		}
	}
}

// A merger is a heap of sources, with the one whose first entry is next on top.
type merger struct {
	queue []*source
	order order
	last  place // of the entry that was taken last
}

// add passes over entries that have come since the query was at their place.
func (m *merger) add(s *source) {
	for ; len(s.entries) > 0; s.entries = s.entries[1:] {
		s.first = s.place(0, m.order)
		if m.last == (place{}) || m.order.compare(m.last, s.first) < 0 {
			heap.Push(m, s)
			return
		}
	}
}

func (m *merger) take() candidate {
	s := m.queue[0]
	next := candidate{s.first.stub, s.entries[0].InDoubt, s}
	m.last = s.first
	if len(s.entries) == 1 {
		s.entries = nil
		heap.Pop(m)
	} else {
		s.entries = s.entries[1:]
		s.first = s.place(0, m.order)
		heap.Fix(m, 0)
	}
	return next
}

func (m *merger) Len() int           { return len(m.queue) }
func (m *merger) Less(i, j int) bool { return m.order.compare(m.queue[i].first, m.queue[j].first) < 0 }
func (m *merger) Swap(i, j int)      { m.queue[i], m.queue[j] = m.queue[j], m.queue[i] }
func (m *merger) Push(s any)         { m.queue = append(m.queue, s.(*source)) }

func (m *merger) Pop() any {
	last := m.queue[len(m.queue)-1]
	m.queue = m.queue[:len(m.queue)-1]
	return last
}
