package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/stemkey"
	"github.com/rssd-dev/rssd/storefs"
)

// A listing is what a Reader remembers of one state of a feed's folder.
type listing struct {
	folder stamp

	mu      sync.Mutex
	asked   bool          // for its entries
	entries []Facts       // oldest first; nil until they are kept
	keys    []stemkey.Key // of the entries; nil until they are asked for
	ids     map[storefs.Stem]string
	answers map[string][]answer // by the key of a term, one for each of the entries
}

// listingAt returns the listing for a folder with a stamp. One for a folder that has
// not settled serves only the caller.
func (r *Reader) listingAt(feed string, folder stamp, settled bool) *listing {
	if kept, ok := r.listings.Load(feed); ok && settled && kept.(*listing).folder == folder {
		return kept.(*listing)
	}
	l := &listing{folder: folder}
	if settled {
		r.listings.Store(feed, l)
	} else {
		r.listings.Delete(feed)
	}
	return l
}

// Retain forgets all feeds but the sorted ones.
func (r *Reader) Retain(feeds []string) {
	for feed := range r.listings.Range {
		if _, listed := slices.BinarySearch(feeds, feed.(string)); !listed {
			r.listings.Delete(feed)
		}
	}
}

// Entries returns the facts of the entries, oldest first, for the caller to keep.
// Of those that come from the folder, only the names are known.
func (f *Feed) Entries() ([]Facts, error) {
	l := f.memo
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries != nil {
		return slices.Clone(l.entries), nil
	}
	entries, err := f.readEntries()
	if err == nil && l.asked { // a program that asks only once is spared the memory
		l.entries = slices.Clone(entries)
	}
	l.asked = true
	return entries, err
}

// Lacks reports whether the entries are remembered, and none has a key that is wanted.
// In a tree with no catalog, that spares a search for an id a copy of every listing.
func (f *Feed) Lacks(wanted func(stemkey.Key) bool) bool {
	l := f.memo
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.keys == nil {
		for _, facts := range l.entries {
			l.keys = append(l.keys, facts.Key())
		}
	}
	return l.entries != nil && !slices.ContainsFunc(l.keys, wanted)
}

func (f *Feed) readEntries() ([]Facts, error) {
	if revisions, ok := f.readNames(); ok {
		return latest(revisions), nil
	}
	names, err := storefs.List(f.fsys, f.name)
	entries := make([]Facts, len(names))
	for i, name := range names {
		entries[i].Name = name
	}
	return entries, err
}

func find(entries []Facts, name storefs.Name) (at int, listed bool) {
	return slices.BinarySearchFunc(entries, name, func(f Facts, n storefs.Name) int {
		return cmp.Or(cmp.Compare(f.Stem, n.Stem), f.Revision-n.Revision)
	})
}

// Head returns the id and the facts of a revision. It calls read for the head of
// the file, unless it has done so since the folder was last found changed.
func (r *Reader) Head(feed string, name storefs.Name, read func() (entry.Entry, error)) (id string, _ Facts, _ error) {
	kept, _ := r.listings.Load(feed)
	l, _ := kept.(*listing)
	if l == nil {
		l = new(listing)
	}
	l.mu.Lock()
	at, listed := find(l.entries, name)
	if id, known := l.ids[name.Stem]; listed && known {
		defer l.mu.Unlock()
		return id, l.entries[at], nil
	}
	l.mu.Unlock()

	head, err := read()
	facts := FactsOf(name, &head)
	if err == nil && listed {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.ids == nil {
			l.ids = map[storefs.Stem]string{}
		}
		l.entries[at], l.ids[name.Stem] = facts, strings.Clone(head.ID)
	}
	return head.ID, facts, err
}
