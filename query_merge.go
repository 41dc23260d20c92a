package rssd

import (
	"container/heap"
	"iter"
	"slices"
)

// merged yields the entries of all listings by date. It consumes the listings,
// and does only as much of the sorting as the iteration asks for.
func merged(listings []listing, oldestFirst bool) iter.Seq[Stub] {
	return func(yield func(Stub) bool) {
		m := &merger{oldestFirst: oldestFirst}
		for _, l := range listings {
			if len(l.names) > 0 {
				if !oldestFirst {
					slices.Reverse(l.names)
				}
				heap.Push(m, &l)
			}
		}
		for m.Len() > 0 {
			l := m.listings[0]
			if !yield(l.first()) {
				return
			}
			if l.names = l.names[1:]; len(l.names) == 0 {
				heap.Pop(m)
			} else {
				heap.Fix(m, 0)
			}
		}
	}
}

// A merger is a heap of listings, with the one whose first name is next on top.
type merger struct {
	listings    []*listing
	oldestFirst bool
}

func (m *merger) Len() int      { return len(m.listings) }
func (m *merger) Swap(i, j int) { m.listings[i], m.listings[j] = m.listings[j], m.listings[i] }
func (m *merger) Push(l any)    { m.listings = append(m.listings, l.(*listing)) }

func (m *merger) Pop() any {
	last := m.listings[len(m.listings)-1]
	m.listings = m.listings[:len(m.listings)-1]
	return last
}

func (m *merger) Less(i, j int) bool {
	return m.listings[i].first().Compare(m.listings[j].first()) < 0 == m.oldestFirst
}
