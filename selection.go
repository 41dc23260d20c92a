package rssd

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// A selection is a valid [Query]. It decides, from their facts alone, which
// entries fit and in what order.
type selection struct {
	Query
	order order
	after *place // of Query.After, if that is set

	sieve search.Sieve // if set, the catalog may leave out what does not pass it
}

func newSelection(q Query) (*selection, error) {
	sel := &selection{Query: q, order: orderOf(q)}
	if q.After != "" {
		after, err := sel.order.parseCursor(q.After)
		if err != nil {
			return nil, &QueryError{Field: "After", Err: err}
		}
		sel.after = &after
	}
	return sel, nil
}

// needsEdit reports whether q selects only entries that have an edit.
func (q Query) needsEdit() bool { return q.Reworded || q.Changed }

// needsTimes reports whether [selection.narrow] needs more of an entry than its name.
func (sel *selection) needsTimes(name storefs.Name) bool {
	if sel.Edited || sel.needsEdit() {
		return name.Revision > 1
	}
	return sel.order.by != ByPublication || sel.boundsArrival()
}

func (q Query) boundsArrival() bool { return !q.ArrivedSince.IsZero() || !q.ArrivedBefore.IsZero() }

// takesWholeFeeds reports whether all entries of a feed fit, if any does.
func (sel *selection) takesWholeFeeds() bool {
	return sel.admitsAll() && !sel.usesMarks() && sel.Since.IsZero() && sel.Before.IsZero() && sel.after == nil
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
	return l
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

// An order is the sequence in which a query gives its entries.
type order struct {
	by          Order
	oldestFirst bool
}

// An Order says which of its times is an entry's date.
type Order string

// The orders of a [Query].
const (
	ByPublication  Order = "publication"
	ByArrival      Order = "arrival"       // when it was first stored
	ByLastEdit     Order = "last edit"     // or its arrival, if it has none
	ByLastRevision Order = "last revision" // minor or not
)

func orderOf(q Query) order {
	switch {
	case q.Order != "":
		return order{q.Order, q.OldestFirst}
	case q.Arrived:
		return order{ByArrival, q.OldestFirst}
	case q.needsEdit():
		return order{ByLastEdit, q.OldestFirst}
	case q.Edited:
		return order{ByLastRevision, q.OldestFirst}
	}
	return order{ByPublication, q.OldestFirst}
}

// A place is where an entry stands in an order. No two entries share one.
type place struct {
	seconds int64 // the date; 0 by publication, since the stub sorts by that
	stub    Stub
}

// compare orders places, oldest first.
func (p place) compare(other place) int {
	if p.seconds != other.seconds {
		return cmp.Compare(p.seconds, other.seconds)
	}
	return p.stub.Compare(other.stub)
}

// compare is negative if a comes first in the order.
func (o order) compare(a, b place) int {
	if o.oldestFirst {
		return a.compare(b)
	}
	return b.compare(a)
}

func (o order) place(feed string, f catalog.Facts) place {
	p := place{stub: Stub{feed, f.Stem, f.Revision}}
	switch o.by {
	case ByArrival:
		p.seconds = f.Arrived
	case ByLastEdit:
		p.seconds = max(f.Edited, f.Arrived)
	case ByLastRevision:
		p.seconds = f.Revised
	}
	return p
}

func (o order) date(p place) time.Time {
	if o.by == ByPublication {
		return p.stub.Stem.Published()
	}
	return time.Unix(p.seconds, 0)
}

// cursor writes a place down. It ends in ".xml", so one that is cut short is
// not taken for another place.
func (o order) cursor(p place) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s,%d,%s", o.by, p.seconds, p.stub.Symlink()))
}

var errNoCursor = errors.New("it is not a cursor")

// parseCursor is the inverse of [order.cursor].
func (o order) parseCursor(cursor string) (place, error) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	fields := strings.SplitN(string(text), ",", 3)
	if err != nil || len(fields) != 3 {
		return place{}, errNoCursor
	}
	seconds, err := strconv.ParseInt(fields[1], 10, 64)
	stub, ok := parseEntryPath(fields[2])
	if err != nil || !ok {
		return place{}, errNoCursor
	}
	if Order(fields[0]) != o.by {
		return place{}, fmt.Errorf("the cursor is not from a list by %s", o.by)
	}
	return place{seconds, stub}, nil
}
