package identity

import (
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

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
