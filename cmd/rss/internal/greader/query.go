package greader

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// A hit is an entry that a request has found.
type hit struct {
	rssd.Stub
	about   *feed
	mark    rssd.Mark
	id      itemID
	arrived micros
}

// hits returns the first entries of q that fit a selection, up to its limit.
func (h *Handler) hits(feeds view, q rssd.Query, sel selection) (hits []hit, more bool, _ error) {
	for stub, err := range h.reader.List(q) {
		if err := h.skipDamaged(err); err != nil {
			return nil, false, err
		}
		f, mark := feeds[stub.Feed], h.marks.OfStub(stub)
		if f == nil || !sel.admits(f, mark) {
			continue
		}
		id, stored, err := h.reader.Identify(stub)
		h.skipDamaged(err)
		found := hit{stub, f, mark, itemIDOf(id), microsOf(stored)}
		if len(f.late) > 0 {
			found.arrived = max(found.arrived, f.late[stub.Symlink()].arrived)
		}
		if err != nil || found.id == 0 || !sel.spans(found.arrived) {
			continue
		} else if len(hits) == sel.limit {
			return hits, true, nil
		}
		hits = append(hits, found)
	}
	return hits, false, nil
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
	p, err := remembered(h, key, func(feeds view) (page, error) {
		q := sel.query(feeds)
		q.Marks = h.marks
		if sel.unmuted && !q.Unread && len(h.marks.Mutes()) > 0 {
			q.Text = "-is:muted OR is:read OR is:starred"
		}
		hits, more, err := h.hits(feeds, q, sel)
		if _, invalid := errors.AsType[*rssd.QueryError](err); invalid {
			err = refusef(http.StatusBadRequest, "c is not a continuation that this server gave.")
		} else if more {
			next = q.Cursor(&entry.Entry{Path: hits[len(hits)-1].Path()})
		}
		return page{hits, next}, err
	})
	return slices.Clone(p.hits), p.next, err
}

// query returns the narrowest one that has all entries of the selection.
func (sel *selection) query(feeds view) rssd.Query {
	q := rssd.Query{Feeds: []string{}, Unread: true, Starred: true, OldestFirst: sel.oldestFirst, After: sel.after}
	for name, f := range feeds {
		admitted := false
		for _, mark := range []rssd.Mark{{}, {Read: true}, {Starred: true}, {Read: true, Starred: true}} {
			if sel.admits(f, mark) {
				admitted, q.Unread, q.Starred = true, q.Unread && !mark.Read, q.Starred && mark.Starred
			}
		}
		if admitted {
			q.Feeds = append(q.Feeds, name)
		}
	}
	if len(q.Feeds) == len(feeds) {
		q.Feeds = nil
	}
	if since := feeds.storedSince(sel.since); since != 0 {
		q.ArrivedSince = time.UnixMicro(int64(since))
	}
	if sel.until != 0 {
		q.ArrivedBefore = time.UnixMicro(int64(sel.until) + 1)
	}
	return q
}

// find returns the entries with the given ids, newest first. It leaves out those
// that the tree does not have.
func (h *Handler) find(ids []itemID) ([]hit, error) {
	feeds, err := h.look()
	if err != nil {
		return nil, err
	}
	q, wanted := rssd.Query{IDs: []string{}}, map[itemID]bool{}
	for _, id := range ids {
		q.IDs, wanted[id] = append(q.IDs, id.digits()), true
	}
	hits, _, err := h.hits(feeds, q, everything)
	return slices.DeleteFunc(hits, func(found hit) bool {
		defer delete(wanted, found.id) // a copy in another feed would be sent twice
		return !wanted[found.id]
	}), err
}

// lastArrival returns when the last entry of a feed arrived, or 0.
func (h *Handler) lastArrival(f *feed) (last micros) {
	hits, _, _ := h.hits(view{f.Name: f}, rssd.Query{Feed: f.Name, Order: rssd.ByArrival, Limit: 1}, everything)
	for _, found := range hits {
		last = found.arrived
	}
	for _, l := range f.late {
		last = max(last, l.arrived)
	}
	return last
}
