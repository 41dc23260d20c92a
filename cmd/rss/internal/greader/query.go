package greader

import (
	"fmt"
	"slices"
	"sort"

	"github.com/rssd-dev/rssd"
)

// A hit is an entry that a request has found.
type hit struct {
	place
	about *feed
	mark  rssd.Mark
	id    itemID
}

// hitAt reports false for an entry whose file is damaged.
func (h *Handler) hitAt(p place, f *feed) (hit, bool) {
	id, _, err := h.reader.IDAndArrival(p.Stub)
	h.skipDamaged(err)
	found := hit{p, f, h.marks.OfStub(p.Stub), itemIDOf(id)}
	return found, err == nil && found.id != 0
}

// page returns the entries of a selection and, if there are more, a continuation.
func (h *Handler) page(sel selection) (_ []hit, next string, _ error) {
	type page struct {
		hits []hit
		next string
	}
	key := ""
	if sel.since == 0 && sel.until == 0 { // times differ at each sync
		key = fmt.Sprintf("%#v", sel)
	}
	p, err := remembered(h, key, func(feeds view) (p page, _ error) {
		w, err := h.newWalk(sel)
		if err != nil {
			return p, err
		}
		for more := true; more && len(p.hits) < sel.limit; { // to some apps, a short page is the last
			var places []place
			places, more = w.next(feeds, sel.limit-len(p.hits))
			for _, at := range places {
				if found, ok := h.hitAt(at, feeds[at.Feed]); ok {
					p.hits = append(p.hits, found)
				}
			}
			if p.next = ""; more {
				p.next = w.last.continuation()
			}
		}
		return p, nil
	})
	return slices.Clone(p.hits), p.next, err
}

// A walk goes through the entries of a selection, in its order.
type walk struct {
	selection
	marks    *rssd.Marks
	last     *place // that was given
	muted    entrySet
	searches map[stream]entrySet // those that the selection names
	lastRead map[string]micros   // by feed, if since also admits what was read since
}

func (h *Handler) newWalk(sel selection) (_ *walk, err error) {
	w := &walk{selection: sel, marks: h.marks, searches: map[stream]entrySet{}}
	if sel.after != "" {
		last, err := parseContinuation(sel.after)
		if err != nil {
			return nil, err
		}
		w.last = &last
	}
	named := slices.Concat(sel.streams, sel.with, sel.without)
	for _, label := range h.searchLabels() {
		if slices.Contains(named, label) {
			if w.searches[label], err = h.matching(label.name); err != nil {
				return nil, err
			}
		}
	}
	if len(h.marks.Mutes()) > 0 {
		if w.muted, err = h.matching("is:muted -is:read"); err != nil {
			return nil, err
		}
	}
	if sel.since != 0 && (slices.Contains(sel.streams, read) || slices.Contains(sel.with, read)) {
		w.lastRead, err = remembered(h, "last read", h.lastRead)
	}
	return w, err
}

// lastRead returns when an entry of each feed was last marked as read.
func (h *Handler) lastRead(feeds view) (map[string]micros, error) {
	last := map[string]micros{}
	for name, f := range feeds {
		var latest micros
		for _, p := range f.entries {
			latest = max(latest, microsOf(h.marks.ReadTime(p.Stub)))
		}
		last[name] = latest
	}
	return last, nil
}

func (w *walk) compare(a, b place) int {
	if w.oldestFirst {
		return a.compare(b)
	}
	return b.compare(a)
}

// next returns up to n further entries, and whether there are more.
func (w *walk) next(feeds view, n int) (places []place, more bool) {
	var beyond *place // the first that is known not to fit
	trim := func() {
		slices.SortFunc(places, w.compare)
		if len(places) > n {
			places, beyond = places[:n], new(places[n])
		}
	}
	for _, f := range feeds {
		inOrder := slices.Backward[[]place]
		if w.oldestFirst {
			inOrder = slices.All
		}
		for _, p := range inOrder(w.candidates(f)) {
			if beyond != nil && w.compare(p, *beyond) > 0 {
				break
			} else if w.takes(f, p) {
				if places = append(places, p); len(places)/2 > n {
					trim()
				}
			}
		}
	}
	if trim(); len(places) > 0 {
		w.last = &places[len(places)-1]
	}
	return places, beyond != nil
}

// candidates returns the entries of f that the streams, the times and the last place leave in question.
func (w *walk) candidates(f *feed) []place {
	marks := []rssd.Mark{{}, {Read: true}, {Starred: true}, {Read: true, Starred: true}}
	if len(w.searches) == 0 && !slices.ContainsFunc(marks, func(m rssd.Mark) bool { return w.admits(f, m, nil) }) {
		return nil
	}
	first := func(holds func(place) bool) int {
		return sort.Search(len(f.entries), func(i int) bool { return holds(f.entries[i]) })
	}
	start := first(func(p place) bool {
		return max(p.arrived, w.lastRead[f.Name]) >= w.since && (w.last == nil || !w.oldestFirst || p.compare(*w.last) > 0)
	})
	end := first(func(p place) bool {
		return w.until != 0 && p.arrived > w.until || w.last != nil && !w.oldestFirst && p.compare(*w.last) >= 0
	})
	return f.entries[start:max(start, end)]
}

// takes reports whether a candidate is in the selection.
func (w *walk) takes(f *feed, p place) bool {
	if p.arrived < w.since && microsOf(w.marks.ReadTime(p.Stub)) < w.since {
		return false
	}
	var matched []stream
	for label, set := range w.searches {
		if set.has(p.Stub) {
			matched = append(matched, label)
		}
	}
	mark := w.marks.OfStub(p.Stub)
	if w.muted.has(p.Stub) {
		wantsUnread := !w.admits(f, rssd.Mark{Read: true, Starred: mark.Starred}, matched)
		if wantsUnread || w.unmuted && !mark.Starred {
			return false
		}
	}
	return w.admits(f, mark, matched)
}

// find returns the entries with the given ids, latest first. It leaves out those
// that the tree does not have.
func (h *Handler) find(ids []itemID) (hits []hit, _ error) {
	feeds, err := h.look()
	if err != nil {
		return nil, err
	}
	q, wanted := rssd.Query{IDs: []string{}}, map[itemID]bool{}
	for _, id := range ids {
		q.IDs, wanted[id] = append(q.IDs, id.digits()), true
	}
	listed, err := h.list(q)
	if err != nil {
		return nil, err
	}
	for _, f := range feeds.sorted() {
		if listed[f.Name] == nil {
			continue
		}
		for _, p := range f.entries {
			if !listed.has(p.Stub) {
				continue
			} else if found, ok := h.hitAt(p, f); ok && wanted[found.id] {
				hits = append(hits, found)
				delete(wanted, found.id) // a copy in another feed would be sent twice
			}
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return b.compare(a.place) })
	return hits, nil
}
