package greader

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
)

// An itemID is the hexadecimal digit 1, and then the first 13 of an entry's id. So it
// has 53 bits, which JavaScript can count, and 16 decimal digits, which Readrops needs.
// Padded to 16 in hexadecimal it starts with 0, which tells the two apart.
type itemID int64

const (
	idDigits     = 13
	longIDPrefix = "tag:google.com,2005:reader/item/"
)

// itemIDOf returns 0 for an id that rssd did not make.
func itemIDOf(entryID string) itemID {
	digits := strings.TrimPrefix(entryID, "sha256:")
	if len(digits) < idDigits {
		return 0
	}
	id, _ := strconv.ParseInt("1"+digits[:idDigits], 16, 64)
	return itemID(id)
}

func (id itemID) hex() string  { return fmt.Sprintf("%016x", uint64(id)) }
func (id itemID) long() string { return longIDPrefix + id.hex() }

// digits returns those of the entry's id.
func (id itemID) digits() string { return id.hex()[16-idDigits:] }

func parseItemIDs(texts []string) ([]itemID, error) {
	ids := make([]itemID, len(texts))
	for i, text := range texts {
		digits, isLong := strings.CutPrefix(text, longIDPrefix)
		base := 10
		if isLong || len(digits) == 16 && (digits[0] == '0' || strings.ContainsAny(digits, "abcdef")) {
			base = 16
		}
		// An app may remember ids of another server, which can be negative.
		id, err := strconv.ParseUint(strings.TrimPrefix(digits, "-"), base, 64)
		if err != nil {
			return nil, fault.Refusef(http.StatusBadRequest, "%.80q is not the id of an item.", text)
		}
		if !strings.HasPrefix(digits, "-") {
			ids[i] = itemID(id)
		}
	}
	return ids, nil
}

// A stream is a set of entries: those of a feed, with a label or in a state.
type stream struct{ kind, name string }

// The kinds of streams, as their ids begin.
const (
	feedKind  = "feed/"
	labelKind = "user/-/label/"
	stateKind = "user/-/state/com.google/"
)

var (
	readingList = stream{stateKind, "reading-list"}
	read        = stream{stateKind, "read"}
	starred     = stream{stateKind, "starred"}
	keptUnread  = stream{stateKind, "kept-unread"}
	unread      = stream{stateKind, "unread"} // a name of FreshRSS
)

func (s stream) String() string { return s.kind + s.name }

func parseStreams(ids []string) (streams []stream, _ error) {
	for _, id := range ids {
		s, ok := parseStream(id)
		if !ok {
			return nil, fault.Refusef(http.StatusBadRequest, "%.80q is not a feed, a label or a state.", id)
		}
		streams = append(streams, s)
	}
	return streams, nil
}

func parseStream(id string) (stream, bool) {
	if rest, ok := strings.CutPrefix(id, "user/"); ok { // the user's id may stand for the hyphen
		_, rest, _ = strings.Cut(rest, "/")
		id = "user/-/" + rest
	}
	for _, kind := range []string{feedKind, labelKind, stateKind} {
		if name, ok := strings.CutPrefix(id, kind); ok {
			return stream{kind, name}, true
		}
	}
	return readingList, id == readingList.name // FreshRSS takes it bare
}

// holds reports whether an entry is in the stream; matched are the labels of the saved
// searches that it matches. Google's other states, such as "broadcast", are empty.
func (s stream) holds(f *feed, mark rssd.Mark, matched []stream) bool {
	switch {
	case s.kind == feedKind:
		return f.Name == s.name
	case s.kind == labelKind:
		return len(f.Tags) > 0 && strings.EqualFold(f.Tags[0], s.name) || slices.Contains(matched, s)
	case s == read:
		return mark.Read
	case s == unread, s == keptUnread:
		return !mark.Read
	case s == starred:
		return mark.Starred
	}
	return s == readingList
}

// A selection is the entries that a request asks for.
type selection struct {
	streams      []stream // in one of these
	with         []stream // and in all of these
	without      []stream // and in none of these
	since, until micros   // by arrival, and both included; 0 for no bound
	oldestFirst  bool
	after        string // the continuation, which is a place
	limit        int
	unmuted      bool // leaves out what is muted, unless it is read or starred
}

// micros is a time in microseconds since 1970.
type micros int64

func microsOf(t time.Time) micros { return max(0, micros(t.UnixMicro())) }

const defaultLimit = 20

// parseSelection reads the parameters of a stream. It cuts n down to most.
func parseSelection(form url.Values, most int) (selection, error) {
	streams, errS := parseStreams(form["s"])
	with, errIT := parseStreams(form["it"])
	without, errXT := parseStreams(form["xt"])
	since, errOT := parseTime(form, "ot")
	until, errNT := parseTime(form, "nt")
	n, errN := parseNumber(form, "n")
	if streams == nil {
		streams = []stream{readingList}
	}
	return selection{
		streams: streams, with: with, without: without, since: since, until: until, after: form.Get("c"),
		oldestFirst: form.Get("r") == "o",
		limit:       int(min(cmp.Or(n, defaultLimit), int64(most))),
	}, cmp.Or(errS, errIT, errXT, errOT, errNT, errN)
}

// admits applies the streams of the selection.
func (sel *selection) admits(f *feed, mark rssd.Mark, matched []stream) bool {
	holds := func(s stream) bool { return s.holds(f, mark, matched) }
	lacks := func(s stream) bool { return !s.holds(f, mark, matched) }
	return slices.ContainsFunc(sel.streams, holds) && !slices.ContainsFunc(sel.without, holds) && !slices.ContainsFunc(sel.with, lacks)
}

// parseNumber returns 0 for a parameter that is not there. It drops a fraction,
// which some versions of NetNewsWire send with a time.
func parseNumber(form url.Values, name string) (int64, error) {
	whole, _, _ := strings.Cut(cmp.Or(form.Get(name), "0"), ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || n < 0 {
		return 0, fault.Refusef(http.StatusBadRequest, "%s must be a number that is not negative.", name)
	}
	return n, nil
}

// parseTime tells the unit from the size, since apps do not agree on one.
func parseTime(form url.Values, name string) (micros, error) {
	n, err := parseNumber(form, name)
	switch {
	case n < 1e11: // seconds, up to the year 5138
		n *= 1e6
	case n < 1e14:
		n *= 1e3
	case n >= 1e17:
		n /= 1e3
	}
	return micros(n), err
}
