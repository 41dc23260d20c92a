package identity

import (
	"cmp"
	"strconv"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A feed without GUIDs may announce one release after another under a single
// link. The first has its id from that link, and each later one from the link
// and its date. The link then stands for the latest of them.

func releaseKey(link string, date time.Time) key {
	return key{entry.BasisContent, hashOf(link, strconv.FormatInt(date.Unix(), 10))}
}

// followReleases gives each of the items that goes by its link the key of the
// release that it is: the latest one, or the next.
func (d *document) followReleases(items []*item) {
	latest := d.latestReleases()
	for _, it := range items {
		if it.basis != entry.BasisLink {
			continue
		}
		e := d.archive.Find(it.basis, it.value)
		// The link's own entry is the later one if its id was pruned, and used again.
		if later := latest[it.link]; later != nil && (e == nil || !e.FirstSeen.After(later.FirstSeen)) {
			e = later
		}
		if e == nil {
			continue
		}
		it.key = traitsOf(e).key
		if d.rules.From != entry.BasisLink && succeeds(it, e) {
			it.key, it.isRelease = releaseKey(it.link, it.date), true
			it.keys[0] = it.key
		}
	}
}

// latestReleases returns, for each link, the last entry to follow its first.
func (d *document) latestReleases() map[string]*entry.Entry {
	latest := map[string]*entry.Entry{}
	for _, e := range d.candidates {
		if t := traitsOf(e); t.basis != entry.BasisContent || t.key != releaseKey(t.link, t.date) {
			continue
		}
		if other := latest[e.Link]; other == nil || cmp.Or(e.FirstSeen.Compare(other.FirstSeen), e.Published.Compare(other.Published)) > 0 {
			latest[e.Link] = e
		}
	}
	return latest
}

// succeeds reports whether the item has neither the title, the body nor the
// date of the entry. Of a damaged entry, which has no hash, nothing is known.
func succeeds(it *item, e *entry.Entry) bool {
	return e.TextHash != "" && !sharesText(it, e) && !it.date.Equal(traitsOf(e).date)
}
