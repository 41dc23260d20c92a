package identity

import (
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A step pairs items with entries that agree with them in some traits.
type step struct {
	same func(traits) traits                 // keeps the traits that must agree
	when func(it *item) bool                 // nil: for every item
	fits func(it *item, e *entry.Entry) bool // nil: any such entry

	gather func(it *item) // if set, adds the candidates that only this step needs
}

func sameIDAndText(t traits) traits { return traits{key: t.key, textHash: t.textHash} }
func sameID(t traits) traits        { return traits{key: t.key} }
func sameButForID(t traits) traits  { return traits{contentHash: t.contentHash, date: t.date} }
func sameTextDateAndLink(t traits) traits {
	return traits{textHash: t.textHash, date: t.date, link: t.link}
}
func sameTextAndDate(t traits) traits  { return traits{textHash: t.textHash, date: t.date} }
func sameTextAndLink(t traits) traits  { return traits{textHash: t.textHash, link: t.link} }
func sameText(t traits) traits         { return traits{textHash: t.textHash} }
func sameLinkAndDate(t traits) traits  { return traits{link: t.link, date: t.date} }
func sameLink(t traits) traits         { return traits{link: t.link} }
func samePlainLink(t traits) traits    { return traits{link: plain(t.link)} }
func sameTitleAndDate(t traits) traits { return traits{title: t.title, date: t.date} }

// steps returns the rules of matching, surest first. Where several entries
// would fit a rule, the step before it takes the one that is closest.
func (d *document) steps() []step {
	if d.rules.Page {
		return d.pageSteps()
	}
	if d.rules.Pinned {
		return d.pinnedSteps()
	}
	// Another item's known id shows that the feed goes on, and did not start anew.
	known := slices.DeleteFunc(slices.Clone(d.items), func(it *item) bool { return !d.isKnown(it) })
	continues := func(it *item) bool { return len(known) > 1 || len(known) == 1 && known[0] != it }
	return slices.Concat(
		[]step{
			{same: sameIDAndText},
			{same: sameButForID, when: d.isDistinct, fits: d.mayHaveMoved},
			{same: sameTextDateAndLink, when: d.isDistinct},
			{same: sameTextAndDate, when: d.isDistinct, fits: d.mayHaveMoved},
			{same: sameID},
			d.anyBasisStep(),
			d.hashedStep(),
			d.relistedStep(),
			d.respelledStep(),
		},
		d.byLink(step{same: sameLinkAndDate, when: hasDate}),
		d.byLink(step{same: sameLink, when: func(it *item) bool { return continues(it) && !it.isRelease }, fits: sharesTitleOrBody}),
		[]step{
			{same: samePathAndDate, when: func(it *item) bool { return d.ownsLink(it) && d.isDistinct(it) }, fits: hasMoved},
			d.titleAndTimeStep(),
			d.upgradeStep(),
			d.madeUpDateStep(),
			d.resolvedIDStep(),
			d.unnamedStep(),
			d.reissueStep(continues),
		},
	)
}

// pinnedSteps are the steps of a feed whose GUIDs mean nothing.
func (d *document) pinnedSteps() []step {
	return slices.Concat(
		[]step{{same: sameButForID}, {same: sameTextDateAndLink}, {same: sameTextAndDate}, {same: sameTextAndLink}, {same: sameText}},
		d.byLink(step{same: sameLinkAndDate, when: hasDate}),
		[]step{
			{same: sameLink, when: d.ownsLink, fits: func(it *item, e *entry.Entry) bool { return it.GUID != "" || !succeeds(it, e) }},
			{same: samePlainLink, when: d.ownsPlainLink, fits: sharesText},
			{same: samePathAndDate, when: d.ownsLink, fits: hasMoved},
			d.titleAndTimeStep(),
			d.upgradeStep(),
		},
	)
}

func hasDate(it *item) bool { return !it.date.IsZero() }

// isDistinct reports whether the item's text and date say which it is. Without a
// date, only a text that is the item's alone does.
func (d *document) isDistinct(it *item) bool { return hasDate(it) || d.textUses[it.textHash] == 1 }

// mayHaveMoved reports whether an item is the entry whose text it has. The hashes
// overlook the queries of pictures and enclosures, as in comic.php?id=7. With no
// date and a link of its own, those are all that tells one post from the next.
func (d *document) mayHaveMoved(it *item, e *entry.Entry) bool {
	_, path := cutSite(plain(withoutTokens(it.link)))
	_, storedPath := cutSite(plain(withoutTokens(e.Link)))
	if !it.turnsOnQueries() || path == storedPath {
		return true
	}
	stored, _ := d.archive.Whole(e, e.Revision)
	return slices.Equal(queries(&it.Item), queries(&stored.Item))
}

func (it *item) turnsOnQueries() bool { return !hasDate(it) && len(queries(&it.Item)) > 0 }

// queries returns those of an item's pictures and enclosures, less their tokens.
func queries(it *entry.Item) (all []string) {
	add := func(url string) {
		if _, query, found := strings.Cut(withoutTokens(url), "?"); found {
			all = append(all, query)
		}
	}
	for n := range it.Body.All() {
		if n.Kind == entry.Image {
			add(n.URL)
		}
	}
	for _, file := range it.Enclosures {
		add(file.URL)
	}
	return all
}

// byLink returns a step that compares links twice over, for the items whose
// links are their own: as they are written, and then in any spelling.
func (d *document) byLink(s step) []step {
	exact, respelled := s, s
	exact.when = func(it *item) bool { return d.ownsLink(it) && s.when(it) }
	respelled.when = func(it *item) bool { return d.ownsPlainLink(it) && s.when(it) }
	respelled.same = func(t traits) traits {
		t.link = plain(t.link)
		return s.same(t)
	}
	return []step{exact, respelled}
}

// respelledStep matches an id that is spelled in another way. Since /a and /a/
// can be two posts, something else must be the same too. An Atom id counts as a GUID.
func (d *document) respelledStep() step {
	return step{
		same: func(t traits) traits {
			if t.basis == entry.BasisAtomID {
				t.basis = entry.BasisGUID
			}
			return traits{key: t.plain()}
		},
		when: func(it *item) bool {
			return it.basis != entry.BasisContent && d.plainUses[it.plain()] == 1 && !d.trustsGUID(it)
		},
		gather: func(it *item) {
			for _, value := range parseAddress(it.value).spellings() {
				if it.basis == entry.BasisLink {
					d.addCandidates(d.archive.Find(it.basis, value))
				} else {
					d.addCandidates(d.archive.Find(entry.BasisGUID, value), d.archive.Find(entry.BasisAtomID, value))
				}
			}
		},
		fits: func(it *item, e *entry.Entry) bool {
			return sharesText(it, e) || hasDate(it) && it.date.Equal(traitsOf(e).date)
		},
	}
}

// titleAndTimeStep matches a new id to an entry whose own has left the feed, if
// no other item or entry has their title and time.
func (d *document) titleAndTimeStep() step {
	listed, stored := map[traits]int{}, map[traits]int{}
	for _, it := range d.items {
		listed[sameTitleAndDate(it.traits)]++
	}
	for _, e := range d.candidates {
		stored[sameTitleAndDate(traitsOf(e))]++
	}
	return step{
		same: sameTitleAndDate,
		when: func(it *item) bool {
			t := sameTitleAndDate(it.traits)
			return it.title != "" && isExact(it.date) && listed[t] == 1 && stored[t] == 1 && !d.trustsGUID(it) && !d.isKnown(it)
		},
		fits: func(_ *item, e *entry.Entry) bool { return d.keyUses[traitsOf(e).key] == 0 },
	}
}

// oddZones are the offsets from UTC, in minutes, that are no whole hours.
var oddZones = []int{-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825}

// isExact reports whether t is more than a day. A feed that knows only the day
// gives its midnight, and may write that in any zone.
func isExact(t time.Time) bool {
	isMidnight := func(offset int) bool { return (t.Hour()*60+t.Minute()+offset)%(24*60) == 0 }
	return t.Second() != 0 || t.Minute() != 0 && !slices.ContainsFunc(oddZones, isMidnight)
}

// sharesText reports whether the item has the entry's title, its body or both.
// An empty one alone is no sign of anything.
func sharesText(it *item, e *entry.Entry) bool {
	sameTitle := it.Title == e.ItemTitle() && it.Title != ""
	sameBody := hashOf(e.ItemTitle(), it.bodyHash) == e.TextHash && len(it.Body) > 0
	return sameTitle || sameBody || it.textHash == e.TextHash
}

// sharesTitleOrBody reports whether the item has the entry's title or its body.
// With both it is a repeat on a new date.
func sharesTitleOrBody(it *item, e *entry.Entry) bool {
	return sharesText(it, e) && it.textHash != e.TextHash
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
			it.contentHash, it.pruned = ContentHash(it.Item, it.textHash), d.wasPruned(it)
			unmatched = append(unmatched, it)
		}
	}
	unmatched = slices.DeleteFunc(unmatched, func(it *item) bool { return it.pruned })
	if len(unmatched) == 0 || d.archive.Len() == 0 {
		return
	}
	if !d.rules.Page {
		d.followReleases(unmatched)
	}
	for _, s := range d.steps() {
		d.take(s, unmatched, taken)
		unmatched = slices.DeleteFunc(unmatched, func(it *item) bool { return it.entry != nil })
	}
}

// take runs one step, over the entries that are not taken yet.
func (d *document) take(s step, items []*item, taken map[*entry.Entry]bool) {
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return s.when != nil && !s.when(it) })
	if len(items) == 0 {
		return
	}
	if s.gather != nil && d.moreInArchive {
		for _, it := range items {
			s.gather(it)
		}
	}
	free := map[traits][]*entry.Entry{}
	for _, e := range d.candidates {
		if !taken[e] {
			t := s.same(traitsOf(e))
			free[t] = append(free[t], e)
		}
	}
	for _, it := range items {
		t := s.same(it.traits)
		for it.entry == nil && len(free[t]) > 0 {
			if e := free[t][0]; s.fits == nil || s.fits(it, e) {
				it.entry, taken[e] = e, true
			}
			free[t] = free[t][1:] // where there is a fits, hardly another item wants e
		}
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
