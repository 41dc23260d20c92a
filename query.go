package rssd

import (
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// A Query selects entries. The zero Query selects all of them, newest first,
// and each filter that is set narrows that down. It means the same to
// [Reader.Entries], [Reader.List], [Reader.Count] and [Reader.Selects].
type Query struct {
	// Feeds are the names of the feeds to look in, and Feed is one more. With
	// neither, that is all feeds; a list that is empty but not nil names none.
	Feeds []string
	Feed  string

	Tag string // a tag of the feed, in any case

	// IDs selects the entries whose id starts with one of these, with or without
	// "sha256:". A list that is empty but not nil selects none.
	IDs []string

	// Text is a search, such as `(fox OR "red deer") -title:hunt is:unread`, in the
	// language of docs/searching.md. Plain words must all be in the current title or
	// body, in any case, also inside longer ones. Its states and @names go by Marks.
	Text string

	// AlsoText holds further searches that an entry must match. To join texts instead
	// would go wrong where one has an OR, or an open quote.
	AlsoText []string

	// History lets Text match any one revision of an entry. The entry still comes
	// as it is now: [Reader.NewestMatch] gives the revision that matched.
	History bool

	Edited   bool // the entries that have more than one revision, minor or not
	Reworded bool // those that have an edit; see [entry.Entry.LastEdit]

	Withdrawn bool // those that the publisher took down; see [Reader.WithdrawalOfStub]

	// Order says which of its times is an entry's date, by which entries are sorted
	// and Since and Before select. If it is not set, that is the last edit under
	// Reworded or Changed, else the last revision under Edited, else the publication.
	Order       Order
	Arrived     bool // short for Order: ByArrival
	OldestFirst bool // reverses the order

	Since  time.Time // the earliest date
	Before time.Time // the first date that is too late

	// ArrivedSince and ArrivedBefore are like Since and Before for the time at
	// which an entry was first stored, whatever its date is.
	ArrivedSince, ArrivedBefore time.Time

	// Unread, Starred and Changed select by Marks, which is refreshed first.
	// Unread leaves out what is muted, unless the search asks for is:muted.
	// Changed is like Reworded, for the entries that were edited after they were read.
	Unread, Starred, Changed bool
	Marks                    *Marks

	// After leaves out the entries up to and including the one that
	// [Query.Cursor] made it from. With Limit, that gives the next page.
	After string

	// Keep, if set, is asked about each entry before its file is searched or
	// loaded; a search may pass over others unasked. It is called in order, on
	// the goroutine that iterates.
	Keep func(Stub) bool

	Limit int // how many entries at most, not counting errors; 0 for all

	// Brief makes a long list several times faster. [Reader.Entries] then gives only as much of
	// a body as [entry.Item.Label] needs and, with a Text, [Reader.Snippet]. That is not fit to show.
	Brief bool
}

// namedFeeds returns Feeds and Feed, sorted, or nil if q is about all feeds.
func (q Query) namedFeeds() []string {
	names := slices.Clone(q.Feeds)
	if q.Feed != "" {
		names = append(names, q.Feed)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A QueryError says that a field of a [Query] has a value that cannot be used.
type QueryError struct {
	Field string // such as "After"
	Err   error
}

func (e *QueryError) Error() string {
	switch e.Field { // these two are for the person who typed them
	case "Text":
		return "invalid query: " + e.Err.Error()
	case "Name": // of a saved search
		return e.Err.Error()
	}
	return "invalid query: " + e.Field + ": " + e.Err.Error()
}

func (e *QueryError) Unwrap() error { return e.Err }

// Cursor returns the value of q.After that goes on behind e, an entry that a
// [Reader] gave; its head is enough. It is opaque, and safe in a URL.
//
// A cursor is a place in the order, so it stays good while entries arrive or
// are deleted, e included. It fits any Query that goes by the same date.
func (q Query) Cursor(e *entry.Entry) string {
	o := orderOf(q)
	return o.cursor(listingOf(e).place(0, o))
}

// Date returns the time of e by which q orders it; its head is enough.
func (q Query) Date(e *entry.Entry) time.Time {
	o := orderOf(q)
	return o.date(listingOf(e).place(0, o))
}

// Matches returns where the words and phrases of q.Text stand in text, for
// highlighting: the start and end of each in bytes, in order, none overlapping.
func (q Query) Matches(text string) [][2]int {
	expr, _ := q.parse(q.env())
	return append(expr.Highlights(search.TitleOrBody, search.Title), expr.Former()...).Spans(text)
}

// A Stub is what the name of its file tells of an entry: the feed, the date,
// the first digits of the id, and the highest revision. Stubs come from
// listings of folders, so they cost far less than entries.
type Stub struct {
	Feed     string
	Stem     storefs.Stem
	Revision int
}

// Path returns the file of the stub's revision, from the root.
func (s Stub) Path() string { return s.name().Path(s.Feed) }

// Symlink returns the path of the entry's symlink, from the root, as its events
// have it. No edit changes it, so it can serve as the entry's key.
func (s Stub) Symlink() string { return s.name().Link().Path(s.Feed) }

// Compare orders stubs by date, oldest first. It returns 0 for any two
// revisions of one entry, and for nothing else.
func (s Stub) Compare(other Stub) int {
	if order := strings.Compare(string(s.Stem), string(other.Stem)); order != 0 {
		return order
	}
	return strings.Compare(s.Feed, other.Feed)
}

func (s Stub) name() storefs.Name { return storefs.Name{Stem: s.Stem, Revision: s.Revision} }

// StubOf returns the stub of an entry that a [Reader] gave, or false if the
// entry's Path is not that of an entry's file.
func StubOf(e *entry.Entry) (Stub, bool) {
	stub, ok := parseEntryPath(e.Path)
	stub.Revision = e.Revision
	return stub, ok
}

// parseEntryPath reads a path from the root. A symlink's has revision 0.
func parseEntryPath(path string) (Stub, bool) {
	parts := strings.Split(path, "/")
	if len(parts) != 4 {
		return Stub{}, false
	}
	name, ok := storefs.ParseName(parts[3])
	return Stub{parts[1], name.Stem, name.Revision}, ok && name.Path(parts[1]) == path
}
