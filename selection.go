package rssd

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/query"
	"github.com/rssd-dev/rssd/internal/stemkey"
)

// A selection is a valid [Query]. It decides, from their facts alone, which
// entries fit and in what order.
type selection struct {
	Query
	matcher
	after *place // of Query.After, if that is set
	ids   *idSet
	env   query.Env

	subscribed func() subscribed // reads feeds.d, once
}

// newSelection refreshes the marks that q selects by. If the error [isNilOrDamage], it
// concerns some of their files, and the selection holds.
func (r *Reader) newSelection(q Query) (*selection, error) {
	var damage error
	refresh := sync.OnceFunc(func() { damage = q.Marks.read() })
	env := q.env()
	env.IsFeed = func(name string) bool { return r.findFeed(name) == nil }
	env.Saved = func(name string) (string, error) {
		if q.Marks != nil {
			refresh()
		}
		return q.Marks.savedQuery(name)
	}
	sel, err := checked(q, env)
	if err == nil {
		sel.subscribed = sync.OnceValue(r.subscribed)
	}
	if err == nil && sel.needsMarks() {
		refresh()
	}
	if !isNilOrDamage(damage) {
		return nil, damage
	} else if err != nil {
		return nil, err
	}
	sel.env = env
	if q.Unread || sel.expr.Has(query.Unread, query.Muted) {
		muted := q.Marks.muted(env)
		expr := sel.expr.WithMutes(muted)
		if q.Unread && !sel.expr.Wants(query.Muted) {
			expr = query.And(expr, query.Not(muted))
		}
		sel.matcher = newMatcher(q, expr)
	}
	return sel, damage
}

func (sel *selection) needsMarks() bool {
	return sel.usesMarks() || sel.expr.Has(query.Unread, query.Read, query.Starred, query.Changed, query.Muted)
}

// checked returns the selection of q, but for its mutes.
func checked(q Query, env query.Env) (*selection, error) {
	expr, err := q.parse(env)
	if err != nil {
		return nil, err
	}
	sel := &selection{Query: q, matcher: newMatcher(q, expr)}
	switch {
	case !slices.Contains([]Order{ByPublication, ByArrival, ByLastEdit, ByLastRevision}, sel.order.by):
		return nil, &QueryError{"Order", fmt.Errorf("there is none by %q", q.Order)}
	case q.Arrived && sel.order.by != ByArrival:
		return nil, &QueryError{"Arrived", fmt.Errorf("the Order is by %s", q.Order)}
	case q.Limit < 0:
		return nil, &QueryError{"Limit", errors.New("it is negative")}
	}
	if sel.ids, err = newIDSet(q.IDs); err != nil {
		return nil, &QueryError{"IDs", err}
	}
	if q.After != "" {
		after, err := sel.order.parseCursor(q.After)
		if err != nil {
			return nil, &QueryError{"After", err}
		}
		sel.after = &after
	}
	if q.Marks == nil && sel.needsMarks() {
		return nil, &QueryError{"Marks", errors.New("it is nil, but the query selects by marks")}
	}
	return sel, nil
}

// needsEdit reports whether q selects only entries that have an edit.
func (q Query) needsEdit() bool { return q.Reworded || q.Changed }

// needsHead reports whether sel must know more of an entry than f says.
func (sel *selection) needsHead(f catalog.Facts) bool {
	switch {
	case sel.ids != nil && sel.ids.beyondNames:
		return true
	case f.Known:
		return false
	case sel.Edited || sel.needsEdit():
		return f.Revision > 1
	}
	return sel.order.by != ByPublication || sel.boundsArrival()
}

func (q Query) boundsArrival() bool { return !q.ArrivedSince.IsZero() || !q.ArrivedBefore.IsZero() }

// takesWholeFeeds reports whether all entries of a feed fit, if any does.
func (sel *selection) takesWholeFeeds() bool {
	return sel.admitsAll() && !sel.usesMarks() && sel.Since.IsZero() && sel.Before.IsZero() && sel.after == nil && sel.ids == nil
}

// narrow takes a listing in the order of its names, and returns the entries
// that fit, oldest first by the selection's date. It consumes the listing.
func (sel *selection) narrow(l listing) listing {
	o := sel.order
	if !sel.admitsAll() {
		l.entries = slices.DeleteFunc(l.entries, func(f catalog.Facts) bool { return !sel.admits(catalog.Bounds{Min: f, Max: f}) })
	}
	if o.by != ByPublication {
		slices.SortFunc(l.entries, func(a, b catalog.Facts) int { return o.place(l.feed, a).compare(o.place(l.feed, b)) })
	}

	first := func(holds func(place) bool) int {
		return sort.Search(len(l.entries), func(i int) bool { return holds(l.place(i, o)) })
	}
	l.entries = l.entries[:first(sel.isTooLate)]
	l.entries = l.entries[first(func(p place) bool { return !sel.isTooEarly(p) }):]
	return sel.narrowByMarks(l)
}

func (sel *selection) isTooEarly(p place) bool {
	return !sel.Since.IsZero() && sel.order.date(p).Before(sel.Since) ||
		sel.after != nil && sel.OldestFirst && p.compare(*sel.after) <= 0
}

func (sel *selection) isTooLate(p place) bool {
	return !sel.Before.IsZero() && !sel.order.date(p).Before(sel.Before) ||
		sel.after != nil && !sel.OldestFirst && p.compare(*sel.after) >= 0
}

// admits applies the conditions that do not depend on the order. It reports
// whether some entry within the bounds may meet them.
func (sel *selection) admits(b catalog.Bounds) bool {
	return (!sel.Edited || b.Max.Revision > 1) &&
		(!sel.needsEdit() || b.Max.Edit > 0) &&
		(sel.ArrivedSince.IsZero() || !time.Unix(b.Max.Arrived, 0).Before(sel.ArrivedSince)) &&
		(sel.ArrivedBefore.IsZero() || time.Unix(b.Min.Arrived, 0).Before(sel.ArrivedBefore))
}

// admitsAll reports whether none of the conditions of [selection.admits] is set.
func (sel *selection) admitsAll() bool {
	return !sel.Edited && !sel.needsEdit() && !sel.boundsArrival()
}

// overlaps reports whether a feed with these bounds may have an entry that fits.
func (sel *selection) overlaps(feed string, b catalog.Bounds) bool {
	return sel.admits(b) && !sel.isTooEarly(sel.order.place(feed, b.Max)) && !sel.isTooLate(sel.order.place(feed, b.Min))
}

// An idSet holds starts of ids. The nil set has every id.
type idSet struct {
	byStart     map[uint32][]string // by as many digits as the shortest has, and eight at most
	shift       int                 // takes the others off the eight
	beyondNames bool                // some have more digits than the name of a file
}

func newIDSet(ids []string) (*idSet, error) {
	const inName = 8
	if ids == nil {
		return nil, nil
	}
	set, starts := &idSet{byStart: map[uint32][]string{}}, make([]string, len(ids))
	for i, id := range ids {
		if starts[i] = hexDigits(id); starts[i] == "" {
			return nil, fmt.Errorf("%.80q is not the start of an id", id)
		}
		set.shift = max(set.shift, 4*(inName-len(starts[i])))
		set.beyondNames = set.beyondNames || len(starts[i]) > inName
	}
	for _, start := range starts {
		key := stemkey.Prefix(start) >> set.shift
		set.byStart[key] = append(set.byStart[key], start)
	}
	return set, nil
}

// hexDigits returns the digits of an id or of its start, or "" if it is neither.
func hexDigits(id string) string {
	digits := strings.TrimPrefix(strings.ToLower(id), "sha256:")
	if strings.Trim(digits, "0123456789abcdef") != "" {
		return ""
	}
	return digits
}

func (set *idSet) mayHave(key stemkey.Key) bool { return set.byStart[key.Prefix()>>set.shift] != nil }

func (set *idSet) has(id string) bool {
	id = strings.TrimPrefix(id, "sha256:")
	return set == nil || slices.ContainsFunc(set.byStart[stemkey.Prefix(id)>>set.shift], func(start string) bool { return strings.HasPrefix(id, start) })
}
