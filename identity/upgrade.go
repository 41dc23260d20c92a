package identity

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// A later version of the program may make something else of the same bytes. The
// entry stays as it is, but the item's bytes may yet change in a way that says
// nothing, as with a count of comments. So the first poll after an upgrade notes
// both readings of such items, as a pair of shortened content hashes.

// reread returns the pairs of the unchanged items that read otherwise than their entries.
func (d *document) reread() (pairs []string) {
	for _, it := range d.items {
		if !it.unchanged {
			continue
		}
		if now, then := it.reading(), shortened(it.entry.ContentHash); now != then {
			pairs = append(pairs, now+":"+then)
		}
		it.Body = nil
	}
	return pairs
}

// recognizeReread lets an entry that holds the earlier reading of an item count as
// stored from the item's bytes.
func (d *document) recognizeReread() {
	if len(d.rules.Reread) == 0 {
		return
	}
	byContent, byReading := map[string][]*entry.Entry{}, map[string][]*entry.Entry{}
	for _, e := range d.candidates {
		byContent[shortened(e.ContentHash)] = append(byContent[shortened(e.ContentHash)], e)
	}
	for _, pair := range d.rules.Reread {
		now, then, _ := strings.Cut(pair, ":")
		byReading[now], byContent[then] = append(byReading[now], byContent[then]...), nil
	}
	for _, it := range d.items {
		if d.bySource[it.sourceHash] != nil {
			continue
		}
		alike := byReading[it.reading()]
		if i := slices.IndexFunc(alike, it.hasGUIDOrDateOf); i >= 0 {
			d.bySource[it.sourceHash] = alike[i]
		}
	}
}

func (it *item) reading() string {
	it.mapBody()
	return shortened(ContentHash(it.Item, hashOf(it.Title, it.bodyHash)))
}

// hasGUIDOrDateOf tells an item's own entry from one that the item repeats.
func (it *item) hasGUIDOrDateOf(e *entry.Entry) bool {
	return e.GUID == it.GUID || traitsOf(e).date.Equal(it.date) && (it.GUID == "" || hasDate(it))
}

// upgradeStep matches an item that goes by its text, which may be read otherwise now.
func (d *document) upgradeStep() step {
	return step{
		same: sameTitleAndDate,
		when: func(it *item) bool {
			return d.rules.Upgraded && it.basis == entry.BasisContent && it.title != "" && !it.isRelease
		},
		fits: func(it *item, e *entry.Entry) bool {
			stored, ok := d.archive.Whole(e, e.Revision)
			return ok && e.Basis == entry.BasisContent && !isReworded(wordingOf(&stored.Item, nil), wordingOf(&it.Item, nil))
		},
	}
}
