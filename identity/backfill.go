package identity

import (
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// Another reader's copy of an item is not quite the feed's. It does not say what
// kind its GUID is, it may have made up a GUID or a date, and it may have chosen
// another body. So the two are matched more loosely than two items of the feed.

// backfillSource starts the source hash of a revision that is such a copy.
const backfillSource = "backfill:"

func isBackfilled(e *entry.Entry) bool { return strings.HasPrefix(e.SourceHash, backfillSource) }

// backfill is [Decide] for such copies.
func backfill(items []Item, archive Archive, rules Matching, now time.Time) (plan Plan) {
	items = slices.Clone(items)
	for i := range items {
		items[i].SourceHash = backfillSource + items[i].SourceHash
	}
	d := newDocument(items, archive, rules)
	d.match()

	bySource := map[string]*entry.Entry{}
	var fresh []*item
	for _, it := range d.items {
		bySource[it.sourceHash] = it.entry
		if it.entry == nil && !it.pruned {
			fresh = append(fresh, it)
		}
	}
	d.planNew(&plan, fresh, now)
	for i := range plan.Writes {
		e := &plan.Writes[i]
		bySource[e.SourceHash] = e
		if e.Published.Before(e.FirstSeen) {
			e.FirstSeen = e.Published
		}
	}
	for _, it := range d.items {
		for _, repeat := range it.repeats {
			bySource[repeat] = bySource[it.sourceHash]
		}
	}
	for _, it := range items {
		plan.Entries = append(plan.Entries, bySource[it.SourceHash])
	}
	return plan
}

// anyBasisStep matches an id that was stored under another basis. It also serves
// a feed that goes from RSS to Atom, if something else stays the same.
func (d *document) anyBasisStep() step {
	return step{
		same: func(t traits) traits { return traits{key: key{value: t.value}} },
		gather: func(it *item) {
			for _, basis := range []entry.Basis{entry.BasisAtomID, entry.BasisGUID, entry.BasisLink} {
				d.addCandidates(d.archive.Find(basis, it.value))
			}
		},
		fits: func(it *item, e *entry.Entry) bool {
			if d.rules.Backfill || isBackfilled(e) {
				return true
			}
			bothGUIDs := it.basis != entry.BasisLink && e.Basis != entry.BasisLink
			return bothGUIDs && (sharesText(it, e) || hasDate(it) && it.date.Equal(traitsOf(e).date))
		},
	}
}

// madeUpDateStep matches a copy to an item that has no date in the feed.
func (d *document) madeUpDateStep() step {
	return step{
		same: func(t traits) traits { return traits{link: t.link, title: t.title} },
		when: func(it *item) bool { return it.link != "" || it.title != "" },
		fits: func(it *item, e *entry.Entry) bool {
			if d.rules.Backfill {
				return !isBackfilled(e) && e.DateOrigin == entry.DateFirstSeen
			}
			return isBackfilled(e) && !hasDate(it)
		},
	}
}

// resolvedIDStep matches a copy to an item whose GUID is its relative link. The copy
// has that as an absolute address, since it may as well have been made up.
func (d *document) resolvedIDStep() step {
	return step{
		same: func(t traits) traits {
			if strings.Contains(t.value, "://") {
				return traits{link: t.value}
			}
			return traits{link: t.link}
		},
		when: func(it *item) bool { return it.link != "" },
		fits: func(it *item, e *entry.Entry) bool {
			return d.rules.Backfill != isBackfilled(e) && (it.value == e.Link || e.GUID == it.link) && sharesText(it, e)
		},
	}
}
