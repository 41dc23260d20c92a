package web

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/gate"
)

// stubsOf returns the entries that start with each of some ids.
func (h *Handler) stubsOf(ids []string) (map[string][]rssd.Stub, error) {
	const most, fewestDigits = 1000, 8
	if len(ids) > most || slices.ContainsFunc(ids, func(id string) bool { return len(id) < fewestDigits }) {
		return nil, fault.Refusef(http.StatusBadRequest, "Give up to %d ids, each of %d digits or more.", most, fewestDigits)
	}
	stubs := map[string][]rssd.Stub{}
	for stub, err := range h.Reader.List(rssd.Query{IDs: append([]string{}, ids...)}) {
		var whole string
		if err == nil {
			whole, _, err = h.Reader.IDAndArrival(stub)
		}
		if h.skipDamaged(err) != nil {
			return nil, err
		}
		for _, id := range ids {
			if strings.HasPrefix(whole, "sha256:"+id) {
				stubs[id] = append(stubs[id], stub)
			}
		}
	}
	return stubs, nil
}

// mark passes over the ids that are gone, unless all are. The field "then" can lead on
// to the entry itself, or to the next in the list that "in" names.
func (h *Handler) mark(w http.ResponseWriter, r *http.Request) error {
	how := rssd.Marking(r.PostFormValue("as"))
	then := r.FormValue("then")
	if then != "" {
		how = rssd.MarkRead
	}
	if !slices.Contains([]rssd.Marking{rssd.MarkRead, rssd.MarkUnread, rssd.MarkStar, rssd.MarkUnstar}, how) {
		return fault.Refusef(http.StatusBadRequest, "An entry can be marked as read, unread, star or unstar.")
	}
	ids := r.PostForm["id"]
	found, err := h.stubsOf(ids)
	if err != nil {
		return err
	}
	stubs := slices.Concat(slices.Collect(maps.Values(found))...)
	if len(stubs) == 0 {
		return rssd.ErrNotFound
	}
	if seen, _ := strconv.Atoi(r.PostFormValue("rev")); seen > 0 && len(ids) == 1 {
		for i := range stubs {
			stubs[i].Revision = min(stubs[i].Revision, seen)
		}
	}
	var at time.Time
	if r.PostFormValue("at") != "" {
		if at, err = timeIn(r, "at"); err != nil {
			return err
		}
	}
	changed, seen := h.Marks.Changed(stubs[0]), h.Marks.Seen(stubs[0]) // before the mark moves
	if err := h.Marks.SetAt(at, how, stubs...); err != nil {
		return err
	}

	back, in := r.PostFormValue("back"), gate.Local(r.PostFormValue("in"))
	switch then {
	case "open":
		if back = entryAddress(ids[0], "", in); changed {
			back = withField(back, "since="+strconv.Itoa(seen))
		}
	case "next":
		back = cmp.Or(h.following(stubs[0], in), in)
	}
	return goBack(w, r, back)
}

// following returns the address of the entry after one in a list, or "".
func (h *Handler) following(stub rssd.Stub, in string) string {
	all, _ := h.look(lately)
	s, scopeErr := h.scopeAt(in, all)
	e, loadErr := h.Reader.LoadHead(stub)
	if scopeErr != nil || loadErr != nil {
		return ""
	}
	s.query.After = s.query.Cursor(&e)
	for next, err := range h.Reader.Entries(s.query) {
		if err == nil {
			return entryAddress(idOf(&next), "", in)
		}
	}
	return ""
}

// timeIn reads a field of Unix milliseconds.
func timeIn(r *http.Request, field string) (time.Time, error) {
	n, err := strconv.ParseInt(r.PostFormValue(field), 10, 64)
	if err != nil || n <= 0 {
		return time.Time{}, fault.Refusef(http.StatusBadRequest, "The field %q needs a time, in Unix milliseconds.", field)
	}
	return time.UnixMilli(n), nil
}

func (h *Handler) marksOf(w http.ResponseWriter, r *http.Request) error {
	if _, err := h.Marks.Refresh(); h.skipDamaged(err) != nil {
		return err
	}
	found, err := h.stubsOf(r.URL.Query()["id"])
	if err != nil {
		return err
	}
	marks := map[string]map[string]bool{}
	for id, stubs := range found {
		mark := h.Marks.OfStub(stubs[0])
		marks[id] = map[string]bool{"unread": !mark.Read, "starred": mark.Starred}
	}
	w.Header().Set("Content-Type", "application/json")
	json.NewEncoder(w).Encode(marks)
	return nil
}

// A markedAll is the last "mark all read".
type markedAll struct {
	count int
	undo  func() error
}

// markAll marks a list as it was at the time "until".
func (h *Handler) markAll(w http.ResponseWriter, r *http.Request) error {
	until, err := timeIn(r, "until")
	if err != nil {
		return err
	}
	all, err := h.look(0)
	if err != nil {
		return err
	}
	s, err := h.scopeAt(r.PostFormValue("in"), all)
	if err != nil {
		return err
	}
	q := s.query
	q.Keep = func(stub rssd.Stub) bool {
		return (s.query.Keep == nil || s.query.Keep(stub)) && h.awaited(stub, until)
	}
	changed, undo, err := h.Marks.SetAll(rssd.MarkRead, h.Reader.List(q))
	if h.skipDamaged(err) != nil {
		return err
	} else if len(changed) > 0 { // a second press must leave the undo
		h.undoable.Store(&markedAll{len(changed), undo})
	}
	return goBack(w, r, withField(s.Address(), "marked"))
}

// awaited reports whether an entry was there to be read at some time. It goes by when
// the file came, since the entry's own time is that of its poll's start, on a machine
// that may have sent it much later.
func (h *Handler) awaited(stub rssd.Stub, t time.Time) bool {
	if h.Marks.OfStub(stub).Read {
		if !h.Marks.Changed(stub) {
			return false
		}
		head, err := h.Reader.LoadHead(stub)
		return err == nil && !head.LastEdit().Time.After(t)
	}
	_, placed, ok := h.Reader.FileTimes(stub)
	if !ok {
		_, placed, _ = h.Reader.IDAndArrival(stub)
	}
	return placed.UnixMilli() <= t.UnixMilli()
}

func (h *Handler) undo(w http.ResponseWriter, r *http.Request) error {
	last := h.undoable.Swap(nil)
	if last == nil {
		return fault.Refusef(http.StatusConflict, "There is nothing to undo.")
	}
	if err := h.skipDamaged(last.undo()); err != nil {
		h.undoable.CompareAndSwap(nil, last)
		return err
	}
	return goBack(w, r, r.PostFormValue("back"))
}
