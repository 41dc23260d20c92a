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
	rules   Matching
	archive Archive
	items   []*item

	// How many items have each.
	linkUses, textUses map[string]int
	keyUses, plainUses map[key]int // as written, and in any spelling

	candidates    []*entry.Entry
	isCandidate   map[*entry.Entry]bool
	bySource      map[string]*entry.Entry
	hashed        map[string]*entry.Entry // the answers of findHashed
	storedTexts   map[string]bool
	moreInArchive bool // an item's entry may be one that is no candidate yet
}

func newDocument(items []Item, archive Archive, rules Matching) *document {
	rules.GUIDBasis = cmp.Or(rules.GUIDBasis, entry.BasisGUID)
	n := len(items)
	d := &document{
		rules: rules, archive: archive, hashed: map[string]*entry.Entry{},
		linkUses: make(map[string]int, n), textUses: make(map[string]int, n), keyUses: make(map[key]int, 5*n), plainUses: make(map[key]int, 2*n),
		isCandidate: map[*entry.Entry]bool{}, bySource: map[string]*entry.Entry{}, storedTexts: map[string]bool{},
	}
	for _, it := range items {
		d.items = append(d.items, &item{Item: it.Item, sourceHash: it.SourceHash, linkKey: it.LinkKey, withBody: it.Map, traits: traits{link: it.Link, date: it.Published.UTC()}})
	}
	d.gatherCandidates()
	d.recognizeReread()
	for _, it := range d.items {
		if e := d.bySource[it.sourceHash]; e != nil {
			it.textHash = e.TextHash
		} else {
			it.mapBody()
		}
	}
	d.dropRepetitions()
	if rules.From != entry.BasisGUID {
		d.dropRelistings()
	}
	d.assignKeys()
	return d
}

// gatherCandidates looks where the items' entries can be, and no further than
// it must: under their ids, then under their dates and among the newest.
func (d *document) gatherCandidates() {
	unknown := func(it *item) bool { return d.bySource[it.sourceHash] == nil }
	for _, it := range d.items {
		for _, k := range it.statedKeys(d.rules) {
			if unknown(it) {
				d.addCandidates(d.archive.Find(k.basis, k.value))
			}
		}
	}
	if !slices.ContainsFunc(d.items, unknown) {
		return
	}
	window := 2 * len(d.items)
	if d.rules.Backfill { // how many come at once says nothing of what the feed lists
		window = min(window, copiesWindow)
	}
	d.addCandidates(d.archive.Newest(window)...)
	// The items' own entries do not count. Or else storing the news could push
	// out of sight an entry that the same document was matched to a poll ago.
	for _, it := range d.items {
		if !unknown(it) {
			window++
		}
	}
	d.addCandidates(d.archive.Newest(window)...)
	d.moreInArchive = len(d.candidates) < d.archive.Len()
	if !d.moreInArchive {
		return
	}

	// Known items are looked up too, so that the next poll of this document sees
	// all that this one does. A date brings twins enough for all that share it.
	wanted := map[time.Time]int{}
	for _, it := range d.items {
		for _, k := range it.statedKeys(d.rules) {
			d.addCandidates(d.archive.Find(k.basis, k.value))
		}
		if !it.date.IsZero() {
			d.addCandidates(d.archive.Dated(it.date, it.Title, 1)...)
			wanted[it.date] += twinsPerItem
		}
	}
	for _, it := range d.items {
		if n := wanted[it.date]; n > 0 {
			d.addCandidates(d.archive.Dated(it.date, it.Title, n)...)
			delete(wanted, it.date)
		}
	}
	d.gatherRelisted()
}

const (
	twinsPerItem = 8
	copiesWindow = 2000
)

func (d *document) addCandidates(entries ...*entry.Entry) {
	for _, e := range entries {
		if e == nil || d.isCandidate[e] {
			continue
		}
		d.isCandidate[e] = true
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
			l.exactBody = it.exactBody()
		}
		i, seen := position[l]
		if !seen {
			position[l] = len(kept)
			kept = append(kept, it)
			continue
		}
		if !d.wants(kept[i]) || d.bySource[it.sourceHash] != nil {
			kept[i], it = it, kept[i] // it may be listed again under a category that is wanted, or under its stored id
		}
		kept[i].repeats = append(append(kept[i].repeats, it.sourceHash), it.repeats...)
	}
	d.items = kept
}

// assignKeys gives each item the keys that no other item shares.
func (d *document) assignKeys() {
	for _, it := range d.items {
		it.keys = append(it.statedKeys(d.rules), it.contentKeys()...)
		for _, k := range it.keys {
			d.keyUses[k]++
		}
		if it.GUID != "" {
			d.plainUses[key{d.rules.GUIDBasis, it.GUID}.plain()]++
		}
		d.plainUses[key{entry.BasisLink, it.link}.plain()]++
		d.linkUses[it.link]++
		d.textUses[it.textHash]++
	}
	for _, it := range d.items {
		finest := it.keys[len(it.keys)-1]
		it.keys = slices.DeleteFunc(it.keys, func(k key) bool { return d.keyUses[k] > 1 && k != finest })
		it.key, it.title = it.keys[0], it.Title
		if d.moreInArchive || d.bySource[it.sourceHash] == nil {
			d.addCandidates(d.archive.Find(it.basis, it.value), d.archive.Find(entry.BasisContent, it.textHash))
		}
	}
}

func (d *document) ownsLink(it *item) bool { return it.link != "" && d.linkUses[it.link] == 1 }

// ownsPlainLink reports whether no other item has its link, in any spelling.
func (d *document) ownsPlainLink(it *item) bool {
	return it.link != "" && d.plainUses[key{entry.BasisLink, it.link}.plain()] == 1
}

// trustsGUID reports whether the rules vouch for the item's GUID, so that no
// guess is made at what else it may have been called.
func (d *document) trustsGUID(it *item) bool {
	return d.rules.From == entry.BasisGUID && it.basis == d.rules.GUIDBasis
}

func (d *document) wants(it *item) bool { return d.rules.Wants == nil || d.rules.Wants(it.Item) }

// isKnown reports whether an entry has the item's id, or has been revised to it.
func (d *document) isKnown(it *item) bool {
	return d.bySource[it.sourceHash] != nil || d.archive.Find(it.basis, it.value) != nil || d.findHashed(it) != nil
}

// A key is what an id is made from.
type key struct {
	basis entry.Basis
	value string
}

func (k key) plain() key { return key{k.basis, plain(k.value)} }

// traits are what items and entries are compared by.
type traits struct {
	key
	link        string
	title       string // an item has it only once it has its keys
	textHash    string
	contentHash string // an item has it only once it is to be matched
	date        time.Time
}

func traitsOf(e *entry.Entry) traits {
	t := traits{key: key{e.Basis, e.GUID}, link: e.Link, title: e.ItemTitle(), textHash: e.TextHash, contentHash: e.ContentHash}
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
	entry.Item
	traits
	sourceHash string
	linkKey    string
	withBody   func() entry.Item // the Map of the given Item
	keys       []key             // those that no other item shares, best first
	bodyHash   string            // empty until it is mapped
	repeats    []string          // the source hashes of the items that were dropped for it

	entry     *entry.Entry // the entry that it is, once matched
	newID     string       // of the entry that is planned for it
	unchanged bool         // that entry was stored from these very bytes
	pruned    bool         // its entry was deleted
	isRelease bool         // it follows the entry that its link stands for
	rewritten bool         // Item no longer fits the hashes
}

// isStored reports whether the item's entry has all that it says.
func (it *item) isStored() bool {
	return it.unchanged || it.entry != nil && it.entry.ContentHash == it.contentHash
}

// mapBody gives the item its body, which is the costly step of a poll.
func (it *item) mapBody() {
	if it.bodyHash != "" {
		return
	}
	if it.withBody != nil {
		it.Item = it.withBody()
	}
	it.bodyHash = hashBody(it.Body, steadyURL)
	it.textHash = hashOf(it.Title, it.bodyHash)
}

// exactBody returns a hash of the body with its addresses whole. The text hash
// overlooks an image's query, which may be all that tells two items apart.
func (it *item) exactBody() string {
	it.mapBody()
	return hashBody(it.Body, exactURL)
}

// statedKeys returns the keys that are known without the body.
func (it *item) statedKeys(rules Matching) []key {
	var keys []key
	if it.GUID != "" && rules.From != entry.BasisLink && rules.From != entry.BasisContent {
		keys = append(keys, key{rules.GUIDBasis, it.GUID})
	}
	if it.link != "" && rules.From != entry.BasisContent {
		keys = append(keys, key{entry.BasisLink, cmp.Or(it.linkKey, it.link)})
	}
	return keys
}

// contentKeys returns the keys of last resort, each finer than the one before.
func (it *item) contentKeys() []key {
	keys := []key{{entry.BasisContent, it.textHash}}
	date := ""
	if !it.date.IsZero() {
		date = strconv.FormatInt(it.date.Unix(), 10)
		keys = append(keys, key{entry.BasisContent, hashOf(it.textHash, date)})
	}
	return append(keys, key{entry.BasisContent, hashOf(it.textHash, date, it.files())})
}

// files returns the addresses of the item's enclosures as one string.
func (it *item) files() string {
	var urls []string
	for _, file := range it.Enclosures {
		urls = append(urls, file.URL)
	}
	return strings.Join(urls, " ")
}
