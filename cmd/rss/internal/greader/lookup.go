package greader

import (
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// A hit is a copy of a record, which can be used while the mirror changes.
type hit struct {
	rssd.Stub
	about   *entry.Feed
	mark    rssd.Mark
	id      itemID
	arrived micros
}

func (r *record) hit() hit { return hit{r.Stub, r.feed.Feed, r.mark, r.id, r.arrived} }

// page returns the entries of a selection and, if there are more, a continuation.
func (m *mirror) page(sel selection) (hits []hit, next string, err error) {
	err = m.use(func() error {
		if err := m.identifySince(sel.since, sel.until); err != nil {
			return err
		}
		records := m.records
		if sel.after.Stem != "" {
			at, found := search(records, sel.after)
			switch {
			case !sel.oldestFirst:
				records = records[:at]
			case found:
				records = records[at+1:]
			default:
				records = records[at:]
			}
		}
		inOrder := slices.Backward(records)
		if sel.oldestFirst {
			inOrder = slices.All(records)
		}
		possible := m.possibleMarks(&sel)
		for _, r := range inOrder {
			if !sel.spans(r.arrived) || !slices.Contains(possible, r.mark) || !sel.admits(r.feed, r.mark) || !m.identify(r) {
				continue
			}
			if len(hits) == sel.limit {
				next = continuation(hits[len(hits)-1].Stub)
				break
			}
			hits = append(hits, r.hit())
		}
		return nil
	})
	return hits, next, err
}

// possibleMarks returns those that an entry of the selection can have. They rule
// out most of an archive far faster than its streams do.
func (m *mirror) possibleMarks(sel *selection) []rssd.Mark {
	all := []rssd.Mark{{}, {Read: true}, {Starred: true}, {Read: true, Starred: true}}
	return slices.DeleteFunc(all, func(mark rssd.Mark) bool {
		for _, f := range m.feeds {
			if sel.admits(f, mark) {
				return false
			}
		}
		return true
	})
}

// identifySince identifies the entries that arrived at or after any of the times
// that are set. The others may then count as having arrived at 0. An app's times
// move forward, so only its first sync has to ask the Reader.
func (m *mirror) identifySince(times ...micros) error {
	for _, t := range times {
		if t == 0 || m.horizon != 0 && m.horizon <= t {
			continue
		}
		if err := m.identifyAll(rssd.Query{ArrivedSince: time.UnixMicro(int64(t))}); err != nil {
			return err
		}
		m.horizon = t
	}
	return nil
}

func (m *mirror) identifyAll(q rssd.Query) error {
	for stub, err := range m.reader.List(q) {
		if err := m.skipDamaged(err); err != nil {
			return err
		}
		if at, found := search(m.records, stub); found {
			m.identify(m.records[at])
		}
	}
	return nil
}

// find returns the entries with the given ids, newest first. It leaves out those
// that the tree does not have.
func (m *mirror) find(ids []itemID) (hits []hit, err error) {
	wanted, inNames := map[itemID]bool{}, map[string]bool{}
	for _, id := range ids {
		wanted[id], inNames[id.inName()] = true, true
	}
	err = m.use(func() error {
		for _, r := range slices.Backward(m.records) {
			if len(wanted) == 0 {
				break
			}
			if inNames[r.Stem.IDPrefix()] && m.identify(r) && wanted[r.id] {
				hits = append(hits, r.hit())
				delete(wanted, r.id)
			}
		}
		return nil
	})
	return hits, err
}

// allFeeds returns the feeds, sorted by name.
func (m *mirror) allFeeds() (feeds []*entry.Feed, err error) {
	err = m.use(func() error {
		for _, f := range m.feeds {
			feeds = append(feeds, f.Feed)
		}
		return nil
	})
	slices.SortFunc(feeds, func(a, b *entry.Feed) int { return strings.Compare(a.Name, b.Name) })
	return feeds, err
}

// A tally is how many entries are unread, and when the last of all arrived.
type tally struct {
	unread int
	last   micros
}

func (t tally) plus(other tally) tally {
	return tally{t.unread + other.unread, max(t.last, other.last)}
}

// tallies returns one for each feed, by name.
func (m *mirror) tallies() (map[string]tally, error) {
	tallies := map[string]tally{}
	err := m.use(func() error {
		if err := m.identifyLast(); err != nil {
			return err
		}
		for name, f := range m.feeds {
			var t tally
			for _, r := range f.records {
				t.last = max(t.last, r.arrived)
				if !r.mark.Read {
					t.unread++
				}
			}
			tallies[name] = t
		}
		return nil
	})
	return tallies, err
}

// identifyLast identifies the entry that arrived last in each feed. Once is
// enough, since later ones are identified as they come.
func (m *mirror) identifyLast() error {
	if m.knowsLast {
		return nil
	}
	met := map[string]bool{}
	isFirstOfFeed := func(s rssd.Stub) bool {
		first := !met[s.Feed]
		met[s.Feed] = true
		return first
	}
	err := m.identifyAll(rssd.Query{Arrived: true, Keep: isFirstOfFeed})
	m.knowsLast = err == nil
	return err
}

// noteMarks takes in a change that this process has made, of which
// [rssd.Marks.Refresh] does not tell.
func (m *mirror) noteMarks(stubs []rssd.Stub) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, stub := range stubs {
		if at, found := search(m.records, stub); found {
			m.records[at].mark = m.marks.OfStub(stub)
		}
	}
}
