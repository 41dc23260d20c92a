package identity

import (
	"slices"
	"strconv"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// An Item is one item of a fetched document.
type Item struct {
	entry.Item
	SourceHash string // of the item as the feed gave it
	LinkKey    string // if set, what stands for Link in an id

	// Map, if set, returns the item with its body, which Item then lacks. It
	// is called once at most, and not for an item that is stored unchanged.
	Map func() entry.Item
}

// An Archive answers questions about the entries of one feed. It gives their
// current revisions, which need no bodies, and always the same pointer for the
// same entry. [Decide] asks for a number of entries that is bounded by the
// length of the document, whatever the size of the archive.
type Archive interface {
	History
	// Len returns the number of entries.
	Len() int
	// Find returns the entry whose id was made from a value, or nil.
	Find(basis entry.Basis, value string) *entry.Entry
	// Dated returns up to n entries published at t, those first that were
	// first stored under the given title.
	Dated(t time.Time, title string, n int) []*entry.Entry
	// Newest returns the n entries that were published last.
	Newest(n int) []*entry.Entry
	// Titled returns up to n entries with a title that were published between two times.
	Titled(title string, from, to time.Time, n int) []*entry.Entry
	// Pruned reports whether a string is among the [Traces] of the entries that
	// were deleted. Their items are not stored again.
	Pruned(trace string) bool
}

// Matching is what [Decide] must know about a feed. A guard whose field is zero is off.
type Matching struct {
	Feed      string      // its name
	GUIDBasis entry.Basis // what its items' GUIDs are; default: BasisGUID
	From      entry.Basis // the basis that ids start from; default: the GUID

	// Wants, if set, tells which items are to be stored.
	Wants func(entry.Item) bool

	// Rewrite, if set, may change an item that is new or changed, or drop it by
	// returning false. Matching and the hashes go by the item as it came.
	Rewrite func(*entry.Item) (keep bool)

	// Backfill says that the items are what another reader has kept of the feed. No
	// stored entry is revised, and each new one counts as first seen on its date.
	Backfill bool

	// Page says that the items were found in a web page's list. One has a GUID, which
	// is its title, only if it has no link of its own.
	Page bool

	DetectRotation bool
	Suspects       []string // Plan.Suspects of the fetch before
	Pinned         bool     // an earlier Plan.Pin

	MaxNew int // new entries at once, unless the archive is empty

	Upgraded bool     // the feed was last read by another version of the program
	Reread   []string // Plan.Reread of the last upgrade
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
	Unwanted   int           // new or changed items that Matching.Wants has refused

	Listed  []Listed       // the document's items, in its order
	Known   []*entry.Entry // the stored entries that the document lists
	Paced   []entry.Entry  // minor revisions that must wait for PaceMinor
	Waiting time.Time      // when the first of them may be stored

	Suspects []string // this fetch's ids, shortened, if they may be rotating
	Pin      bool     // they are: pass Matching.Pinned from now on

	Reread []string // with Matching.Upgraded, notes on the unchanged items that read otherwise

	// Entries has, with Matching.Backfill, the entry of each item, in the archive or
	// in Writes. That is nil for one that was pruned.
	Entries []*entry.Entry
}

// Listed is an item of a document, whatever becomes of it.
type Listed struct {
	*entry.Item        // it has no Body if it is stored unchanged
	ID          string // of its entry, in the archive or in Writes; empty if it has none
}

// Complete reports whether no guard held back news or an edit. If one did, the same
// document has more to give at a later poll.
func (p *Plan) Complete() bool {
	return len(p.Suppressed) == 0 && p.Deferred == 0 && p.Doubted == 0
}

// Decide matches the items of one document to the archive's entries, and
// plans what to store at the time now.
func Decide(items []Item, archive Archive, rules Matching, now time.Time) Plan {
	now = now.UTC().Truncate(time.Second)
	if rules.Backfill {
		return backfill(items, archive, rules, now)
	}
	d := newDocument(items, archive, rules)
	var plan Plan
	holdRepeats := d.guardRotation(&plan)
	d.match()
	if rules.Upgraded {
		plan.Reread = d.reread()
	}

	var fresh, edited []*item
	for _, it := range d.items {
		if it.entry != nil {
			plan.Known = append(plan.Known, it.entry)
		}
		switch {
		case it.isStored() || it.pruned || d.rules.Page && it.addsNothing():
		case !d.wants(it):
			plan.Unwanted++
		case it.entry != nil:
			edited = append(edited, it)
		case holdRepeats && d.repeats(it):
			plan.Doubted++
		default:
			fresh = append(fresh, it)
		}
	}
	d.planEdits(&plan, d.rewrite(edited), now)
	d.planNew(&plan, d.rewrite(fresh), now)
	plan.Listed = make([]Listed, len(d.items))
	for i, it := range d.items {
		plan.Listed[i] = Listed{&it.Item, it.newID}
		if it.entry != nil {
			plan.Listed[i].ID = it.entry.ID
		}
	}
	return plan
}

// rewrite applies Matching.Rewrite, and returns the items that it keeps.
func (d *document) rewrite(items []*item) (kept []*item) {
	if d.rules.Rewrite == nil {
		return items
	}
	for _, it := range items {
		keep := d.rules.Rewrite(&it.Item)
		if keep {
			it.date = it.Published.UTC()
			it.rewritten = ContentHash(it.Item, TextHash(it.Title, it.Body)) != it.contentHash
			kept = append(kept, it)
		}
	}
	return kept
}

// guardRotation is the guard against GUIDs that change with every fetch. One
// suspect fetch proves nothing, since a site that moved looks the same; two in
// a row with no id in common do. It reports whether repeats must wait.
func (d *document) guardRotation(plan *Plan) (holdRepeats bool) {
	if !d.rules.DetectRotation || d.rules.Pinned || !d.isSuspect() {
		return false
	}
	before := map[string]bool{}
	for _, id := range d.rules.Suspects {
		before[id] = true
	}
	var ids []string
	for _, it := range d.items {
		ids = append(ids, shortened(ID(d.rules.Feed, it.basis, it.value)))
	}
	switch {
	case len(before) == 0:
		plan.Suspects = ids
		return true
	case !slices.ContainsFunc(ids, func(id string) bool { return before[id] }):
		plan.Pin, d.rules.Pinned = true, true
	}
	return false
}

// isSuspect reports whether the document repeats stored entries under ids of
// which none is known.
func (d *document) isSuspect() bool {
	const enoughClose, enoughLoose = 2, 5
	if slices.ContainsFunc(d.items, d.isKnown) {
		return false
	}
	stored := map[traits]bool{}
	for _, e := range d.candidates {
		t := traitsOf(e)
		stored[sameTextAndDate(t)], stored[sameTextAndLink(t)] = true, true
	}
	closeTexts, looseTexts := map[string]bool{}, map[string]bool{}
	for _, it := range d.items {
		if d.repeats(it) {
			looseTexts[it.textHash] = true
		}
		if !it.date.IsZero() && stored[sameTextAndDate(it.traits)] || d.ownsLink(it) && stored[sameTextAndLink(it.traits)] {
			closeTexts[it.textHash] = true
		}
	}
	return len(closeTexts) >= enoughClose || len(looseTexts) >= enoughLoose
}

// repeats reports whether an entry has the item's title and body.
func (d *document) repeats(it *item) bool { return d.storedTexts[it.textHash] }

const day = 24 * time.Hour

// planEdits plans a revision for each item that differs from its entry.
func (d *document) planEdits(plan *Plan, items []*item, now time.Time) {
	for _, it := range slices.Backward(items) {
		old := it.entry
		e := d.entryOf(it)
		e.ID, e.Basis, e.GUID, e.Path = old.ID, old.Basis, old.GUID, old.Path
		e.Published, e.DateOrigin, e.Claimed = old.Published, old.DateOrigin, old.Claimed
		e.Revision, e.FirstSeen, e.Updated = old.Revision+1, old.FirstSeen, now
		plan.Writes = append(plan.Writes, e)
	}
}

// withinADay is false for the far future too: what was stored under a wrong clock
// must not block for ever.
func withinADay(now, stored time.Time) bool { return now.Sub(stored).Abs() < day }

// planNew plans the first revision of each item, or of the newest that MaxNew allows.
func (d *document) planNew(plan *Plan, items []*item, now time.Time) {
	isDated := func(it *item) bool { return !it.date.IsZero() && it.date.Sub(now) <= day }
	dateOf := func(it *item) time.Time {
		if isDated(it) {
			return it.date
		}
		return now
	}
	slices.Reverse(items) // feeds list the newest first
	slices.SortStableFunc(items, func(a, b *item) int { return dateOf(a).Compare(dateOf(b)) })
	if d.rules.MaxNew > 0 && len(items) > d.rules.MaxNew && d.archive.Len() > 0 {
		plan.Deferred = len(items) - d.rules.MaxNew
		items = items[plan.Deferred:] // the news must not wait for a relisted archive
	}

	undated := 0
	for _, it := range items {
		if !isDated(it) {
			undated++
		}
	}
	issued := map[key]int{}
	for _, it := range items {
		e := d.entryOf(it)
		k := d.freeKey(it, issued)
		e.ID, e.Basis, e.GUID = ID(d.rules.Feed, k.basis, k.value), k.basis, k.value
		e.Revision, e.FirstSeen, it.newID = 1, now, e.ID
		e.Published, e.DateOrigin = it.date, entry.DateFeed
		if !isDated(it) {
			undated-- // a second apart, so that they keep the feed's order
			e.Published, e.DateOrigin = now.Add(-time.Duration(undated)*time.Second), entry.DateFirstSeen
			if !it.date.IsZero() {
				e.Claimed, e.DateOrigin = it.date, entry.DateClamped
			}
		}
		plan.Writes = append(plan.Writes, e)
	}
}

// freeKey returns the item's best key that no entry has. issued counts how
// often each key was tried for this plan.
func (d *document) freeKey(it *item, issued map[key]int) key {
	claim := func(k key) bool {
		issued[k]++
		return issued[k] == 1 && d.archive.Find(k.basis, k.value) == nil
	}
	keys := d.usableKeys(it)
	for _, k := range keys {
		if claim(k) {
			return k
		}
	}
	for finest := keys[len(keys)-1]; ; issued[finest]++ {
		k := key{entry.BasisContent, hashOf(finest.value, strconv.Itoa(issued[finest]))}
		if claim(k) {
			return k
		}
	}
}

func (d *document) entryOf(it *item) entry.Entry {
	return entry.Entry{
		Item: it.Item, Feed: d.rules.Feed,
		SourceHash: it.sourceHash, TextHash: it.textHash, ContentHash: it.contentHash, Rewritten: it.rewritten,
	}
}

// usableKeys returns the keys that a new entry for the item may have.
func (d *document) usableKeys(it *item) []key {
	if !d.rules.Pinned {
		return it.keys
	}
	return slices.DeleteFunc(slices.Clone(it.keys), func(k key) bool { return k.basis != entry.BasisContent })
}
