package identity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A document is the items of one fetch, beside the entries that they may be.
type document struct {
	Rules
	archive Archive
	items   []*item

	linkUses, textUses map[string]int // how many items have each

	candidates  []*entry.Entry
	considered  map[*entry.Entry]bool
	bySource    map[string]*entry.Entry
	storedTexts map[string]bool
	searching   bool // an item's entry may be one that is no candidate yet
}

func newDocument(items []Item, archive Archive, rules Rules) *document {
	rules.GUIDBasis = cmp.Or(rules.GUIDBasis, entry.BasisGUID)
	d := &document{
		Rules: rules, archive: archive,
		linkUses: map[string]int{}, textUses: map[string]int{},
		considered: map[*entry.Entry]bool{}, bySource: map[string]*entry.Entry{}, storedTexts: map[string]bool{},
	}
	for _, it := range items {
		d.items = append(d.items, &item{Item: it, traits: traits{link: it.Link, date: it.Published.UTC()}})
	}
	d.gatherCandidates()
	for _, it := range d.items {
		if e := d.bySource[it.SourceHash]; e != nil {
			it.text = e.TextHash
		} else {
			it.mapBody()
		}
	}
	d.dropRepetitions()
	d.assignKeys()
	return d
}

// gatherCandidates looks where the items' entries can be, and no further than
// it must: under their ids, then under their dates and among the newest.
func (d *document) gatherCandidates() {
	unknown := func(it *item) bool { return d.bySource[it.SourceHash] == nil }
	for _, it := range d.items {
		for _, k := range it.statedKeys(d.Rules) {
			if unknown(it) {
				d.consider(d.archive.Find(k.basis, k.value))
			}
		}
	}
	if !slices.ContainsFunc(d.items, unknown) {
		return
	}
	window := 2 * len(d.items)
	d.consider(d.archive.Newest(window)...)
	// The items' own entries do not count. Or else storing the news could push
	// out of sight an entry that the same document was matched to a poll ago.
	for _, it := range d.items {
		if !unknown(it) {
			window++
		}
	}
	d.consider(d.archive.Newest(window)...)
	if d.searching = len(d.candidates) < d.archive.Len(); !d.searching {
		return
	}

	// Known items are looked up too, so that the next poll of this document sees
	// all that this one does. A date brings twins enough for all that share it.
	wanted := map[time.Time]int{}
	for _, it := range d.items {
		for _, k := range it.statedKeys(d.Rules) {
			d.consider(d.archive.Find(k.basis, k.value))
		}
		if !it.date.IsZero() {
			d.consider(d.archive.Dated(it.date, it.Title, 1)...)
			wanted[it.date] += twinsPerItem
		}
	}
	for _, it := range d.items {
		if n := wanted[it.date]; n > 0 {
			d.consider(d.archive.Dated(it.date, it.Title, n)...)
			delete(wanted, it.date)
		}
	}
}

const twinsPerItem = 8

func (d *document) consider(entries ...*entry.Entry) {
	for _, e := range entries {
		if e == nil || d.considered[e] {
			continue
		}
		d.considered[e] = true
		d.candidates = append(d.candidates, e)
		d.storedTexts[e.TextHash] = true
		if e.SourceHash != "" && d.bySource[e.SourceHash] == nil {
			d.bySource[e.SourceHash] = e
		}
	}
}

// dropRepetitions keeps one of the items that agree in link, title, body,
// enclosures and date.
func (d *document) dropRepetitions() {
	type likeness struct {
		traits
		files, exactBody string
	}
	alike := map[likeness]int{}
	for _, it := range d.items {
		alike[likeness{traits: it.traits, files: it.files()}]++
	}
	var kept []*item
	position := map[likeness]int{}
	for _, it := range d.items {
		l := likeness{traits: it.traits, files: it.files()}
		if alike[l] > 1 {
			// The text hash overlooks an image's query, which may be all that tells two items apart.
			it.mapBody()
			l.exactBody = hashBody(it.Body, exactURL)
		}
		if i, seen := position[l]; !seen {
			position[l] = len(kept)
			kept = append(kept, it)
		} else if !d.wants(kept[i]) || d.bySource[it.SourceHash] != nil {
			kept[i] = it // it may be listed again under a category that is wanted, or under its stored id
		}
	}
	d.items = kept
}

// assignKeys gives each item the keys that no other item shares.
func (d *document) assignKeys() {
	uses := map[key]int{}
	for _, it := range d.items {
		it.keys = append(it.statedKeys(d.Rules), it.contentKeys()...)
		for _, k := range it.keys {
			uses[k]++
		}
		d.linkUses[it.link]++
		d.textUses[it.text]++
	}
	for _, it := range d.items {
		finest := it.keys[len(it.keys)-1]
		it.keys = slices.DeleteFunc(it.keys, func(k key) bool { return uses[k] > 1 && k != finest })
		it.key = it.keys[0]
		if d.searching || d.bySource[it.SourceHash] == nil {
			d.consider(d.archive.Find(it.basis, it.value), d.archive.Find(entry.BasisContent, it.text))
		}
	}
}

func (d *document) ownsLink(it *item) bool { return it.link != "" && d.linkUses[it.link] == 1 }

func (d *document) wants(it *item) bool { return d.Wants == nil || d.Wants(it.Item.Item) }

// isKnown reports whether an entry has the item's id, or has been revised to it.
func (d *document) isKnown(it *item) bool {
	return d.bySource[it.SourceHash] != nil || d.archive.Find(it.basis, it.value) != nil
}

// A key is what an id is made from.
type key struct {
	basis entry.Basis
	value string
}

// traits are what items and entries are compared by.
type traits struct {
	key
	link    string
	text    string // the TextHash
	content string // the ContentHash; an item has it only once it is to be matched
	date    time.Time
}

func traitsOf(e *entry.Entry) traits {
	t := traits{key: key{e.Basis, e.GUID}, link: e.Link, text: e.TextHash, content: e.ContentHash}
	switch e.DateOrigin {
	case entry.DateFeed:
		t.date = e.Published.UTC()
	case entry.DateClamped:
		t.date = e.Claimed.UTC()
	}
	return t
}

// An item is an Item, and what has been worked out about it.
type item struct {
	Item
	traits
	keys     []key  // those that no other item shares, best first
	bodyHash string // empty until it is mapped

	entry     *entry.Entry // the entry that it is, once matched
	unchanged bool         // that entry was stored from these very bytes
}

// mapBody gives the item its body, which is the costly step of a poll.
func (it *item) mapBody() {
	if it.bodyHash != "" {
		return
	}
	if it.Map != nil {
		it.Item.Item = it.Map()
	}
	it.bodyHash = hashBody(it.Body, steadyURL)
	it.text = hashOf(it.Title, it.bodyHash)
}

// statedKeys returns the keys that are known without the body.
func (it *item) statedKeys(rules Rules) []key {
	var keys []key
	if it.GUID != "" && rules.From != entry.BasisLink && rules.From != entry.BasisContent {
		keys = append(keys, key{rules.GUIDBasis, it.GUID})
	}
	if it.link != "" && rules.From != entry.BasisContent {
		keys = append(keys, key{entry.BasisLink, it.link})
	}
	return keys
}

// contentKeys returns the keys of last resort, each finer than the one before.
func (it *item) contentKeys() []key {
	keys := []key{{entry.BasisContent, it.text}}
	date := ""
	if !it.date.IsZero() {
		date = strconv.FormatInt(it.date.Unix(), 10)
		keys = append(keys, key{entry.BasisContent, hashOf(it.text, date)})
	}
	return append(keys, key{entry.BasisContent, hashOf(it.text, date, it.files())})
}

// files returns the addresses of the item's enclosures as one string.
func (it *item) files() string {
	var urls []string
	for _, file := range it.Enclosures {
		urls = append(urls, file.URL)
	}
	return strings.Join(urls, " ")
}
