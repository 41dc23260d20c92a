package identity

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// watchRotation is the guard against GUIDs that change with every fetch. One
// suspect fetch proves nothing, since a site that moved looks the same; two in
// a row with no id in common do. It reports whether repeats must wait.
func (d *document) watchRotation(plan *Plan) (doubt bool) {
	if !d.DetectRotation || d.Pinned || !d.isSuspect() {
		return false
	}
	before := map[string]bool{}
	for _, id := range d.Suspects {
		before[id] = true
	}
	var ids []string
	for _, it := range d.items {
		ids = append(ids, strings.TrimPrefix(ID(d.Feed, it.basis, it.value), "sha256:")[:16])
	}
	switch {
	case len(before) == 0:
		plan.Suspects = ids
		return true
	case !slices.ContainsFunc(ids, func(id string) bool { return before[id] }):
		plan.Pin, d.Pinned = true, true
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
			looseTexts[it.text] = true
		}
		if !it.date.IsZero() && stored[sameTextAndDate(it.traits)] || d.ownsLink(it) && stored[sameTextAndLink(it.traits)] {
			closeTexts[it.text] = true
		}
	}
	return len(closeTexts) >= enoughClose || len(looseTexts) >= enoughLoose
}

// repeats reports whether an entry has the item's title and body.
func (d *document) repeats(it *item) bool { return d.storedTexts[it.text] }

// usableKeys returns the keys that a new entry for the item may have.
func (d *document) usableKeys(it *item) []key {
	if !d.Pinned {
		return it.keys
	}
	return slices.DeleteFunc(slices.Clone(it.keys), func(k key) bool { return k.basis != entry.BasisContent })
}
