package greader

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
)

// What it means to add a state to an item, and to remove it. Apps send other
// states too, such as "tracking-kept-unread", which mean nothing here.
var (
	adding   = map[stream]rssd.Marking{read: rssd.MarkRead, keptUnread: rssd.MarkUnread, starred: rssd.MarkStar}
	removing = map[stream]rssd.Marking{read: rssd.MarkUnread, keptUnread: rssd.MarkRead, starred: rssd.MarkUnstar}
)

// parseMarkings returns the changes that the parameters a and r ask for.
func parseMarkings(form url.Values) (markings []rssd.Marking, _ error) {
	added, errA := parseStreams(form["a"])
	removed, errR := parseStreams(form["r"])
	if err := cmp.Or(errA, errR); err != nil {
		return nil, err
	}
	all := slices.Concat(added, removed)
	if len(all) == 0 {
		return nil, fault.Refusef(http.StatusBadRequest, "a or r must name a state.")
	}
	if slices.ContainsFunc(all, func(s stream) bool { return s.kind != stateKind }) {
		return nil, errReadOnly
	}

	asked := map[rssd.Marking]bool{}
	for _, s := range added {
		asked[adding[s]] = true
	}
	for _, s := range removed {
		asked[removing[s]] = true
	}
	for _, pair := range [][2]rssd.Marking{{rssd.MarkRead, rssd.MarkUnread}, {rssd.MarkStar, rssd.MarkUnstar}} {
		switch do, undo := pair[0], pair[1]; {
		case asked[do] && asked[undo]:
			return nil, fault.Refusef(http.StatusBadRequest, "a and r ask for both %s and %s.", do, undo)
		case asked[do]:
			markings = append(markings, do)
		case asked[undo]:
			markings = append(markings, undo)
		}
	}
	return markings, nil
}

func (h *Handler) editTag(w http.ResponseWriter, r *http.Request) error {
	markings, errMarkings := parseMarkings(r.Form)
	ids, errIDs := parseItemIDs(r.Form["i"])
	if err := cmp.Or(errMarkings, errIDs); err != nil {
		return err
	}
	hits, err := h.find(ids)
	if err != nil {
		return err
	}
	for _, how := range markings {
		if err := h.mark(how, hits); err != nil {
			return err
		}
	}
	return sendText(w, "OK")
}

func (h *Handler) markAllAsRead(w http.ResponseWriter, r *http.Request) error {
	streams, errStreams := parseStreams(r.Form["s"])
	until, errTime := parseTime(r.Form, "ts")
	if err := cmp.Or(errStreams, errTime); err != nil {
		return err
	}
	if streams == nil {
		return fault.Refusef(http.StatusBadRequest, "s must name a stream.")
	}
	hits, _, err := h.page(selection{streams: streams, without: []stream{read}, until: until, limit: math.MaxInt})
	if err != nil {
		return err
	}
	if err := h.mark(rssd.MarkRead, hits); err != nil {
		return err
	}
	return sendText(w, "OK")
}

// mark passes over a file that was damaged or deleted since it was listed:
// an app would send a change that fails again at each sync, and for ever.
func (h *Handler) mark(how rssd.Marking, hits []hit) error {
	stubs := make([]rssd.Stub, len(hits))
	for i := range hits {
		stubs[i] = hits[i].Stub
	}
	err := h.marks.Set(how, stubs...)
	if !rssd.IsDamage(err) {
		return err
	}
	_, _, err = h.marks.SetAll(how, func(yield func(rssd.Stub, error) bool) {
		for _, stub := range stubs {
			if !yield(stub, nil) {
				return
			}
		}
	})
	return h.skipDamaged(err)
}
