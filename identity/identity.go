// Package identity decides which item of a feed is which stored entry, and so
// what a poll is to write. It holds the ids and hashes of the format, the
// steps of matching, and the three guards: against rotating GUIDs, endless
// edits and floods of new items.
//
// Where it cannot tell, it prefers a duplicate to a loss. It does no I/O and
// reads no clock.
package identity

import (
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// An Item is one item of a fetched document.
type Item struct {
	entry.Item
	SourceHash string // of the item as the feed gave it

	// Map, if set, returns the item with its body, which Item then lacks. It
	// is called once at most, and not for an item that is stored unchanged.
	Map func() entry.Item
}

// An Archive answers questions about the entries of one feed. It gives their
// current revisions, which need no bodies, and always the same pointer for the
// same entry. [Decide] asks for a number of entries that is bounded by the
// length of the document, whatever the size of the archive.
type Archive interface {
	// Len returns the number of entries.
	Len() int
	// Find returns the entry whose id was made from a value, or nil.
	Find(basis entry.Basis, value string) *entry.Entry
	// Dated returns up to n entries published at t, those first that were
	// first stored under the given title.
	Dated(t time.Time, title string, n int) []*entry.Entry
	// Newest returns the n entries that were published last.
	Newest(n int) []*entry.Entry
	// StoredAt returns when a revision of e was stored, or the zero time.
	StoredAt(e *entry.Entry, revision int) time.Time
}

// Rules are what [Decide] must know about a feed. A guard whose field is zero
// is off.
type Rules struct {
	Feed      string      // its name
	GUIDBasis entry.Basis // what its items' GUIDs are; default: BasisGUID
	From      entry.Basis // the basis that ids start from; default: the GUID

	// Wants, if set, tells which items are to be stored.
	Wants func(entry.Item) bool

	DetectRotation bool
	Suspects       []string // Plan.Suspects of the fetch before
	Pinned         bool     // an earlier Plan.Pin

	MaxNew       int // new entries at once, unless the archive is empty
	MaxRevisions int // edits of an entry in 24 hours
}

// A Plan is what is to be done about a document.
type Plan struct {
	// Writes are the revisions to store, oldest first: new entries have
	// Revision 1, and an edit has the Path of the revision that it follows.
	// Their FeedTitle and FeedURL are left to the caller.
	Writes []entry.Entry

	Suppressed []entry.Entry // edits that must wait for MaxRevisions
	Deferred   int           // new items that must wait for MaxNew
	Doubted    int           // repeats that must wait for the next fetch

	Suspects []string // this fetch's ids, shortened, if they may be rotating
	Pin      bool     // they are: pass Rules.Pinned from now on
}

// Complete reports whether no guard held anything back. If one did, the same
// document has more to give at a later poll.
func (p *Plan) Complete() bool {
	return len(p.Suppressed) == 0 && p.Deferred == 0 && p.Doubted == 0
}

// Decide matches the items of one document to the archive's entries, and
// plans what to store at the time now.
func Decide(items []Item, archive Archive, rules Rules, now time.Time) Plan {
	d := newDocument(items, archive, rules)
	var plan Plan
	doubt := d.watchRotation(&plan)
	d.match()

	now = now.UTC().Truncate(time.Second)
	var fresh, edited []*item
	for _, it := range d.items {
		switch {
		case it.unchanged || !d.wants(it):
		case it.entry != nil:
			edited = append(edited, it)
		case doubt && d.repeats(it):
			plan.Doubted++
		default:
			fresh = append(fresh, it)
		}
	}
	d.planEdits(&plan, edited, now)
	d.planNew(&plan, fresh, now)
	return plan
}
