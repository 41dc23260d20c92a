package rssd

import (
	"container/heap"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// A listing holds the facts of entries of one feed, oldest first.
type listing struct {
	feed    string
	entries []catalog.Facts
}

// readFacts is the one place where a query opens a file for an entry's facts.
func (r *Reader) readFacts(s Stub) (catalog.Facts, error) {
	head, err := r.LoadHead(s)
	return catalog.FactsOf(s.name(), &head), err
}

// newListing returns a listing without times.
func newListing(feed string, names []storefs.Name) listing {
	entries := make([]catalog.Facts, len(names))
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
	return listing{stub.Feed, []catalog.Facts{catalog.FactsOf(stub.name(), e)}}
}

func (l listing) stub(i int) Stub { return Stub{l.feed, l.entries[i].Stem, l.entries[i].Revision} }

// place returns where the entry with the index i stands in an order.
func (l listing) place(i int, o order) place { return o.place(l.feed, l.entries[i]) }

// readListing gathers the facts of a feed's entries: from its catalog, which may
// be nil, or else from its files. There, times cost the head of a file, so it
// reads only those that sel needs. If that file is damaged or gone, the entry is
// left out.
func (r *Reader) readListing(feed string, known *catalog.Feed, sel *selection) (l listing, damage []error) {
	l, err := r.readNames(feed, known, sel)
	if err != nil {
		return listing{}, []error{err}
	}
	lacksTimes := func(f catalog.Facts) bool { return !f.Known && sel.needsTimes(f.Name) }
	if !slices.ContainsFunc(l.entries, lacksTimes) {
		return l, nil
	}

	faults := make([]error, len(l.entries))
	pool.Each(len(l.entries), func(i int) {
		if lacksTimes(l.entries[i]) {
			l.entries[i], faults[i] = r.readFacts(l.stub(i))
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

func (r *Reader) readNames(feed string, known *catalog.Feed, sel *selection) (listing, error) {
	if entries, ok := known.Entries(sel.sieve, sel.History); ok {
		return listing{feed, entries}, nil
	}
	names, err := storefs.List(r.fsys, feed)
	if err != nil {
		return listing{}, unreadable(storefs.EntriesDir(feed), err)
	}
	return newListing(feed, names), nil
}

// A source is a feed in a query. If the catalog tells where its entries begin,
// they are listed only when the query gets there.
type source struct {
	listing
	damage  []error
	catalog *catalog.Feed // nil if there is none to believe
	waits   bool          // it is still to be listed
	first   place         // of its first entry; while it waits, the earliest that this can be
}

// sources returns one for each feed of a selection.
func (r *Reader) sources(sel *selection) ([]*source, error) {
	feeds, index, err := r.feedsAndCatalog(sel.namedFeeds())
	if err != nil {
		return nil, err
	}
	sources := make([]*source, len(feeds))
	pool.Each(len(feeds), func(i int) { sources[i] = r.sourceOf(feeds[i], index, sel) })
	return sources, nil
}

func (r *Reader) sourceOf(feed string, index catalog.Index, sel *selection) *source {
	s := &source{listing: listing{feed: feed}}
	if tagged, err := r.hasTag(feed, sel.Tag); err != nil {
		s.damage = []error{err}
		return s
	} else if !tagged {
		return s
	}
	s.catalog = index.Feed(feed)
	if s.catalog == nil || !s.catalog.Bounds().Min.Known { // damage is told of first
		r.list(s, sel)
		return s
	}
	bounds := s.catalog.Bounds()
	s.waits, s.first = sel.overlaps(feed, bounds), sel.order.place(feed, bounds.Max)
	if sel.OldestFirst {
		s.first = sel.order.place(feed, bounds.Min)
	}
	return s
}

// list gives a source the entries that fit a selection, in its order.
func (r *Reader) list(s *source, sel *selection) {
	l, damage := r.readListing(s.feed, s.catalog, sel)
	s.listing, s.damage, s.waits = sel.narrowByMarks(sel.narrow(l)), damage, false
	if s.catalog != nil && len(s.entries) < s.catalog.Len()/2 {
		s.entries = catalog.Detached(s.entries)
	}
	s.catalog = nil
	if !sel.OldestFirst {
		slices.Reverse(s.entries)
	}
}

// merged yields the entries of all sources in order, and their damage as they
// are listed. It consumes them, and does only as much of the listing and sorting
// as the iteration asks for.
func (r *Reader) merged(sources []*source, sel *selection) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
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
					if !yield(Stub{}, err) {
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

func (m *merger) take() Stub {
	s := m.queue[0]
	m.last = s.first
	if len(s.entries) == 1 {
		s.entries = nil
		heap.Pop(m)
	} else {
		s.entries = s.entries[1:]
		s.first = s.place(0, m.order)
		heap.Fix(m, 0)
	}
	return m.last.stub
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
