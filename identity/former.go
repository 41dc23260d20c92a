package identity

import (
	"slices"

	"github.com/rssd-dev/rssd/entry"
)

// recognizeFormer finds the entries that hold an earlier version's reading of an
// item, and lets them count as stored from the item's bytes. The source hash
// cannot do that alone: a count of views changes it, and is never stored.
func (d *document) recognizeFormer(items []Item) {
	var byContent map[string][]*entry.Entry
	for _, it := range items {
		if it.Former == nil || d.bySource[it.SourceHash] != nil || len(d.candidates) == 0 {
			continue
		}
		if byContent == nil {
			byContent = map[string][]*entry.Entry{}
			for _, e := range d.candidates {
				byContent[e.ContentHash] = append(byContent[e.ContentHash], e)
			}
		}
		former := it.Former()
		alike := byContent[ContentHash(former, TextHash(former.Title, former.Body))]
		if i := slices.IndexFunc(alike, func(e *entry.Entry) bool { return hasGUIDOrDate(e, former) }); i >= 0 {
			d.bySource[it.SourceHash] = alike[i]
		}
	}
}

// hasGUIDOrDate tells an item's own entry from one that the item repeats.
func hasGUIDOrDate(e *entry.Entry, it entry.Item) bool {
	sameDate := traitsOf(e).date.Equal(it.Published)
	return e.GUID == it.GUID || sameDate && (it.GUID == "" || !it.Published.IsZero())
}
