package feed

import (
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// Newest returns the n entries of a feed that were published last.
type Newest func(n int) []*entry.Entry

// know notes the entries that tell all of their items but the body. A later
// revision keeps the first one's GUID and date, whatever its item said.
func (b *builder) know(entries []*entry.Entry) {
	b.known = make(map[string]*entry.Entry, len(entries))
	for _, e := range entries {
		if e.Revision == 1 && e.Basis == b.GUIDBasis && e.DateOrigin == entry.DateFeed {
			b.known[e.SourceHash] = e
		}
	}
}

// addOrRecall adds the item that is written as source. If an entry was stored
// from the same, it calls read only once the item's body is asked for.
func (b *builder) addOrRecall(source []string, read func() (draft, error)) error {
	e := b.storedFrom(source)
	if e == nil {
		d, err := read()
		if err != nil {
			return err
		}
		return b.add(d, source...)
	}
	return b.list(identity.Item{Item: e.Item, SourceHash: e.SourceHash, Map: func() entry.Item {
		d, _ := read() // the same bytes were read before
		it, _, _ := b.clean(d)
		return it.Map()
	}})
}

// storedFrom returns the known entry that source would give again, or nil.
func (b *builder) storedFrom(source []string) *entry.Entry {
	if len(b.known) == 0 {
		return nil
	}
	e := b.known[b.sourceHash(source)]
	if len(b.authors) > 0 && (e == nil || len(e.Authors) == 0) { // it may inherit them
		return b.known[b.sourceHash(append(source, b.authors...))]
	}
	return e
}
