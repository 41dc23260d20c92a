package rssd

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/catalog"
)

// An Order says which of its times is an entry's date.
type Order string

// The orders of a [Query].
const (
	ByPublication  Order = "publication"
	ByArrival      Order = "arrival"       // when it was first stored
	ByLastEdit     Order = "last edit"     // or its arrival, if it has none
	ByLastRevision Order = "last revision" // minor or not
)

// An order is the sequence in which a query gives its entries.
type order struct {
	by          Order
	oldestFirst bool
}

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
