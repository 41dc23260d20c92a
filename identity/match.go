package identity

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// A step pairs items with entries that agree with them in some traits.
type step struct {
	same func(traits) traits                 // keeps the traits that must agree
	when func(it *item) bool                 // nil: for every item
	fits func(it *item, e *entry.Entry) bool // nil: any such entry
}

func sameIDAndText(t traits) traits { return traits{key: t.key, textHash: t.textHash} }
func sameID(t traits) traits        { return traits{key: t.key} }
func sameButForID(t traits) traits  { return traits{contentHash: t.contentHash, date: t.date} }
func sameTextDateAndLink(t traits) traits {
	return traits{textHash: t.textHash, date: t.date, link: t.link}
}
func sameTextAndDate(t traits) traits { return traits{textHash: t.textHash, date: t.date} }
func sameTextAndLink(t traits) traits { return traits{textHash: t.textHash, link: t.link} }
func sameText(t traits) traits        { return traits{textHash: t.textHash} }
func sameLinkAndDate(t traits) traits { return traits{link: t.link, date: t.date} }
func sameLink(t traits) traits        { return traits{link: t.link} }

// steps returns the rules of matching, surest first. Where several entries
// would fit a rule, the step before it takes the one that is closest.
func (d *document) steps() []step {
	if d.rules.Pinned {
		return []step{
			{same: sameButForID}, {same: sameTextDateAndLink}, {same: sameTextAndDate}, {same: sameTextAndLink}, {same: sameText},
			{same: sameLink, when: d.ownsLink}, {same: samePathAndDate, when: d.ownsLink, fits: hasMoved},
		}
	}
	// Without a date, only a text that is the item's alone says which it is.
	distinct := func(it *item) bool { return !it.date.IsZero() || d.textUses[it.textHash] == 1 }
	// Another item's known id shows that the feed goes on, and did not start anew.
	known := slices.DeleteFunc(slices.Clone(d.items), func(it *item) bool { return !d.isKnown(it) })
	continues := func(it *item) bool { return len(known) > 1 || len(known) == 1 && known[0] != it }
	return []step{
		{same: sameIDAndText},
		{same: sameButForID, when: distinct}, {same: sameTextDateAndLink, when: distinct}, {same: sameTextAndDate, when: distinct},
		{same: sameID},
		{same: sameLinkAndDate, when: func(it *item) bool { return d.ownsLink(it) && !it.date.IsZero() }},
		{same: sameLink, when: func(it *item) bool { return d.ownsLink(it) && continues(it) }, fits: sharesTitleOrBody},
		{same: samePathAndDate, when: func(it *item) bool { return d.ownsLink(it) && distinct(it) }, fits: hasMoved},
	}
}

// sharesTitleOrBody reports whether the item has the entry's title or its body.
// With both it is a repeat on a new date, and an empty one is no sign of
// anything.
func sharesTitleOrBody(it *item, e *entry.Entry) bool {
	sameTitle := it.Title == e.Title && it.Title != ""
	sameBody := hashOf(e.Title, it.bodyHash) == e.TextHash && len(it.Body) > 0
	return (sameTitle || sameBody) && it.textHash != e.TextHash
}

// match gives each item its entry, if it has one. An entry takes one item at
// most, and each step runs over all items before the next.
func (d *document) match() {
	taken := map[*entry.Entry]bool{}
	var unmatched []*item
	for _, it := range d.items {
		if e := d.bySource[it.sourceHash]; e != nil && !taken[e] {
			it.entry, it.unchanged, taken[e] = e, true, true
		} else {
			it.mapBody()
			it.contentHash = ContentHash(it.Item, it.textHash)
			unmatched = append(unmatched, it)
		}
	}
	for _, s := range d.steps() {
		if len(unmatched) == 0 {
			return
		}
		free := map[traits][]*entry.Entry{}
		for _, e := range d.candidates {
			if !taken[e] {
				t := s.same(traitsOf(e))
				free[t] = append(free[t], e)
			}
		}
		for _, it := range unmatched {
			t := s.same(it.traits)
			for (s.when == nil || s.when(it)) && it.entry == nil && len(free[t]) > 0 {
				if e := free[t][0]; s.fits == nil || s.fits(it, e) {
					it.entry, taken[e] = e, true
				}
				free[t] = free[t][1:] // only a link of its own has a fits, so hardly another item wants e
			}
		}
		unmatched = slices.DeleteFunc(unmatched, func(it *item) bool { return it.entry != nil })
	}
}

// When a site moves to another domain, or to https, the addresses of its own
// images and pages move too, and so most bodies change.

func samePathAndDate(t traits) traits {
	_, path := cutSite(t.link)
	return traits{link: path, date: t.date}
}

// hasMoved reports whether the item would have the entry's title and body, if
// its site were still that of the entry's link.
func hasMoved(it *item, e *entry.Entry) bool {
	newSite, _ := cutSite(it.link)
	oldSite, _ := cutSite(e.Link)
	asBefore := func(n *entry.Node) string {
		url := steadyURL(n)
		if site, path := cutSite(url); site == newSite {
			return oldSite + path
		}
		return url
	}
	return newSite != oldSite && hashOf(it.Title, hashBody(it.Body, asBefore)) == e.TextHash
}

// cutSite splits an address after its scheme and host, if it has them.
func cutSite(url string) (site, path string) {
	_, rest, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return url[:len(url)-len(rest)+end], rest[end:]
	}
	return url, ""
}
