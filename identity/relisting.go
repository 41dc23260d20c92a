package identity

import (
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// Some sites list a story once for each place that it has on their front page,
// under GUIDs that differ after "#" and at slightly different times. Changelogs
// have such GUIDs too, so all else about a relisting must be the same.

func withoutFragment(guid string) string {
	story, _, _ := strings.Cut(guid, "#")
	return story
}

// dropRelistings keeps one of the items that list the same story.
func (d *document) dropRelistings() {
	type story struct{ guid, link, textHash, authors, files string }
	guidUses := map[string]int{}
	for _, it := range d.items {
		guidUses[it.GUID]++
	}
	listings := map[story][]*item{}
	for _, it := range d.items {
		if it.GUID != "" && guidUses[it.GUID] == 1 && hasDate(it) {
			s := story{withoutFragment(it.GUID), it.link, it.textHash, strings.Join(it.Authors, "\n"), it.files()}
			listings[s] = append(listings[s], it)
		}
	}
	dropped := map[*item]bool{}
	for _, alike := range listings {
		if len(alike) == 1 {
			continue
		}
		byBody := map[string][]*item{}
		for _, it := range alike {
			body := it.exactBody()
			if d.wants(it) {
				byBody[body] = append(byBody[body], it)
			}
		}
		for _, same := range byBody {
			for _, it := range d.relistings(same) {
				dropped[it] = true
			}
		}
	}
	d.items = slices.DeleteFunc(d.items, func(it *item) bool { return dropped[it] })
}

// relistings returns those of a story's listings that are within a day of one
// that is kept. The stored ones are kept, and then the earliest.
func (d *document) relistings(listings []*item) (again []*item) {
	slices.SortStableFunc(listings, func(a, b *item) int { return a.date.Compare(b.date) })
	var kept []time.Time // in order
	var unstored []*item
	for _, it := range listings {
		if d.bySource[it.sourceHash] != nil || d.archive.Find(d.rules.GUIDBasis, it.GUID) != nil {
			kept = append(kept, it.date)
		} else {
			unstored = append(unstored, it)
		}
	}
	for _, it := range unstored {
		i, _ := slices.BinarySearchFunc(kept, it.date, time.Time.Compare)
		if i > 0 && withinADay(kept[i-1], it.date) || i < len(kept) && withinADay(kept[i], it.date) {
			again = append(again, it)
		} else {
			kept = slices.Insert(kept, i, it.date)
		}
	}
	return again
}

// relistedStep matches a story whose stored listing has left the feed.
func (d *document) relistedStep() step {
	return step{
		same: func(t traits) traits {
			return traits{key: key{t.basis, withoutFragment(t.value)}, contentHash: t.contentHash}
		},
		when: func(it *item) bool { return hasDate(it) && it.basis == d.rules.GUIDBasis && !d.trustsGUID(it) },
		fits: func(it *item, e *entry.Entry) bool { return withinADay(it.date, traitsOf(e).date) },
	}
}

// gatherRelisted looks for the entries of which items may be relistings. Neither
// their ids nor their dates are known.
func (d *document) gatherRelisted() {
	for _, it := range d.items {
		if strings.Contains(it.GUID, "#") && hasDate(it) {
			d.addCandidates(d.archive.Titled(it.Title, it.date.Add(-day), it.date.Add(day), twinsPerItem)...)
		}
	}
}
