package identity

import (
	"slices"
	"strconv"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

const day = 24 * time.Hour

// planEdits plans a revision for each matched item that differs from its entry.
func (d *document) planEdits(plan *Plan, items []*item, now time.Time) {
	for _, it := range slices.Backward(items) {
		old := it.entry
		e := d.entryOf(it)
		if e.ContentHash == old.ContentHash {
			continue
		}
		e.ID, e.Basis, e.GUID, e.Path = old.ID, old.Basis, old.GUID, old.Path
		e.Published, e.DateOrigin, e.Claimed = old.Published, old.DateOrigin, old.Claimed
		e.Revision, e.FirstSeen, e.Updated = old.Revision+1, old.FirstSeen, now
		if d.hasRoomForEdit(old, now) {
			plan.Writes = append(plan.Writes, e)
		} else {
			plan.Suppressed = append(plan.Suppressed, e)
		}
	}
}

// hasRoomForEdit is the guard against an item that changes with every fetch.
func (d *document) hasRoomForEdit(e *entry.Entry, now time.Time) bool {
	oldest := e.Revision - d.MaxRevisions + 1 // of the last MaxRevisions edits
	if d.MaxRevisions == 0 || oldest < 2 {
		return true
	}
	// An edit from the far future was stored under a wrong clock, and must not block for ever.
	return now.Sub(d.archive.StoredAt(e, oldest)).Abs() >= day
}

// planNew plans the first revision of each item, as far as MaxNew allows.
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
	if d.MaxNew > 0 && len(items) > d.MaxNew && d.archive.Len() > 0 {
		items, plan.Deferred = items[:d.MaxNew], len(items)-d.MaxNew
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
		e.ID, e.Basis, e.GUID = ID(d.Feed, k.basis, k.value), k.basis, k.value
		e.Revision, e.FirstSeen = 1, now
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
	isFree := func(k key) bool {
		issued[k]++
		return issued[k] == 1 && d.archive.Find(k.basis, k.value) == nil
	}
	keys := d.usableKeys(it)
	if i := slices.IndexFunc(keys, isFree); i >= 0 {
		return keys[i]
	}
	for finest := keys[len(keys)-1]; ; issued[finest]++ {
		if k := (key{entry.BasisContent, hashOf(finest.value, strconv.Itoa(issued[finest]))}); isFree(k) {
			return k
		}
	}
}

func (d *document) entryOf(it *item) entry.Entry {
	return entry.Entry{
		Item: it.Item.Item, Feed: d.Feed,
		SourceHash: it.SourceHash, TextHash: it.text, ContentHash: it.content,
	}
}
