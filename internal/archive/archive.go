// Package archive gives the stored entries of one feed as an [identity.Archive],
// and names the files of new revisions.
package archive

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/storefs"
)

// An Archive is a feed's entries at one moment. File names are its index: it
// lists the folder once, and reads the head of a file when asked.
type Archive struct {
	// Adapt, if set, may change each revision as it is read.
	Adapt func(*entry.Entry)

	fsys     fs.FS
	feed     string
	names    []storefs.Name // oldest first
	byPrefix map[string][]storefs.Stem
	bySlug   map[string]map[string][]int // for the stamps that were asked for
	titled   map[string][]int            // by slug, once it was asked for
	heads    map[int]*entry.Entry
	named    map[storefs.Stem]bool // the new entries so far
	traces   map[string]bool       // of pruned entries; nil until one is asked for
	now      time.Time
	err      error

	waitingDoc []byte // as Waiting found it
}

// Open lists the entries of a feed.
func Open(fsys fs.FS, feed string, now time.Time) *Archive {
	names, err := storefs.List(fsys, feed)
	a := &Archive{
		fsys: fsys, feed: feed, names: names, named: map[storefs.Stem]bool{}, now: now, err: err,
		byPrefix: make(map[string][]storefs.Stem, len(names)), bySlug: map[string]map[string][]int{}, heads: map[int]*entry.Entry{},
	}
	for _, name := range names {
		a.index(name.Stem)
	}
	return a
}

func (a *Archive) index(stem storefs.Stem) {
	a.byPrefix[stem.IDPrefix()] = append(a.byPrefix[stem.IDPrefix()], stem)
}

// Advance takes in the new entries that were named, and forgets all that was read. It
// stands in for another listing if they are stored, and nothing else has changed.
func (a *Archive) Advance() {
	names, copied := make([]storefs.Name, 0, len(a.names)+len(a.named)), 0
	for _, stem := range slices.Sorted(maps.Keys(a.named)) {
		place := a.search(stem)
		names = append(names, a.names[copied:place]...)
		names, copied = append(names, storefs.Name{Stem: stem, Revision: 1}), place
		a.index(stem)
	}
	a.names, a.titled, a.traces = append(names, a.names[copied:]...), nil, nil
	clear(a.named)
	clear(a.bySlug)
	clear(a.heads)
}

// Err returns the error of the first file that could not be read. A plan made
// without that entry could store it twice, and must not be carried out.
func (a *Archive) Err() error { return a.err }

func (a *Archive) Len() int { return len(a.names) }

func (a *Archive) Find(basis entry.Basis, value string) *entry.Entry {
	id := identity.ID(a.feed, basis, value)
	var found *entry.Entry
	for _, stem := range a.byPrefix[storefs.IDPrefix(id)] {
		if e := a.Current(stem); e.ID == id {
			return e
		} else if e.ID == "" {
			found = e
		}
	}
	if found != nil { // a damaged entry, known by its name alone
		found.ID, found.Basis, found.GUID = id, basis, value
	}
	return found
}

func (a *Archive) Dated(t time.Time, title string, n int) []*entry.Entry {
	stamp := storefs.Stamp(t)
	first := a.search(storefs.Stem(stamp))
	isTwin := func(i int) bool { return i < len(a.names) && a.names[i].Stem.Stamp() == stamp }
	if !isTwin(first) {
		return nil
	}
	if a.bySlug[stamp] == nil {
		slugs := map[string][]int{}
		for i := first; isTwin(i); i++ {
			slugs[a.names[i].Stem.Slug()] = append(slugs[a.names[i].Stem.Slug()], i)
		}
		a.bySlug[stamp] = slugs
	}
	slug := storefs.Slug(title)
	var twins []*entry.Entry
	for _, i := range a.bySlug[stamp][slug] {
		if len(twins) == n {
			break
		}
		twins = append(twins, a.head(i))
	}
	for i := first; isTwin(i) && len(twins) < n; i++ {
		if a.names[i].Stem.Slug() != slug {
			twins = append(twins, a.head(i))
		}
	}
	return twins
}

// Titled returns up to n entries that were first stored under a title like the
// given one, and published between two times.
func (a *Archive) Titled(title string, from, to time.Time, n int) []*entry.Entry {
	if a.titled == nil {
		a.titled = map[string][]int{}
		for i, name := range a.names {
			a.titled[name.Stem.Slug()] = append(a.titled[name.Stem.Slug()], i)
		}
	}
	namesakes := a.titled[storefs.Slug(title)]
	first, _ := slices.BinarySearch(namesakes, a.search(storefs.Stem(storefs.Stamp(from))))
	var found []*entry.Entry
	for _, i := range namesakes[first:] {
		if len(found) == n || a.names[i].Stem.Published().After(to) {
			break
		}
		found = append(found, a.head(i))
	}
	return found
}

func (a *Archive) Newest(n int) []*entry.Entry {
	var newest []*entry.Entry
	for i := len(a.names) - 1; i >= 0 && len(newest) < n; i-- {
		newest = append(newest, a.head(i))
	}
	return newest
}

// Items returns, by their source hashes, the items that the n newest entries were
// stored from, less their bodies. It leaves out the entries that cannot tell their
// item's GUID and date, such as a later revision, which keeps those of the first.
func (a *Archive) Items(n int, guids entry.Basis) map[string]entry.Item {
	items := make(map[string]entry.Item, min(n, a.Len()))
	for _, e := range a.Newest(n) {
		if e.Revision == 1 && e.Basis == guids && e.DateOrigin == entry.DateFeed {
			items[e.SourceHash] = e.Item
		}
	}
	return items
}

func (a *Archive) Head(e *entry.Entry, revision int) (entry.Entry, bool) {
	return a.readHead(storefs.Name{Stem: StemOf(e), Revision: revision})
}

func (a *Archive) Whole(e *entry.Entry, revision int) (entry.Entry, bool) {
	name := storefs.Name{Stem: StemOf(e), Revision: revision}
	doc, err := fs.ReadFile(a.fsys, name.Path(a.feed))
	if err != nil {
		a.noteError(err)
		return entry.Entry{}, false
	}
	whole, err := entry.Parse(doc)
	whole.Path = name.Path(a.feed)
	a.adapt(&whole)
	return whole, err == nil
}

// Current returns the head of an entry's highest revision, or nil.
func (a *Archive) Current(stem storefs.Stem) *entry.Entry {
	if !a.has(stem) {
		return nil
	}
	return a.head(a.search(stem))
}

// ByPrefix returns the head of the one entry whose id starts with eight digits, or nil.
func (a *Archive) ByPrefix(digits string) *entry.Entry {
	if found := a.byPrefix[digits]; len(found) == 1 {
		return a.Current(found[0])
	}
	return nil
}

// WrittenSince returns the heads of the entries whose file is no older than t.
func (a *Archive) WrittenSince(t time.Time) []*entry.Entry {
	var recent []*entry.Entry
	for i, name := range a.names {
		if info, err := fs.Stat(a.fsys, name.Path(a.feed)); err == nil && !info.ModTime().Before(t) {
			recent = append(recent, a.head(i))
		}
	}
	return recent
}

// StemOf returns the stem of an entry that has a Path.
func StemOf(e *entry.Entry) storefs.Stem {
	name, _ := storefs.ParseName(path.Base(e.Path))
	return name.Stem
}

// search returns the position that a stem has, or would have.
func (a *Archive) search(stem storefs.Stem) int {
	i, _ := slices.BinarySearchFunc(a.names, stem, func(n storefs.Name, stem storefs.Stem) int {
		return strings.Compare(string(n.Stem), string(stem))
	})
	return i
}

// head returns the i-th entry. If its file is damaged it has no content hash,
// so that its item lands as the next revision and the damage is left as it is.
func (a *Archive) head(i int) *entry.Entry {
	if e := a.heads[i]; e != nil {
		return e
	}
	name := a.names[i]
	e, ok := a.readHead(name)
	if !ok {
		e, ok = a.readHead(storefs.Name{Stem: name.Stem, Revision: name.Revision - 1})
		if !ok {
			e = entry.Entry{FirstSeen: a.now.Truncate(time.Second), DateOrigin: entry.DateFeed}
			e.Published = name.Stem.Published()
		}
		e.SourceHash, e.ContentHash = "", ""
	}
	e.Revision, e.Path = name.Revision, name.Path(a.feed)
	a.heads[i] = &e
	return &e
}

// readHead reports whether the revision is there and undamaged.
func (a *Archive) readHead(name storefs.Name) (entry.Entry, bool) {
	if name.Revision == 0 {
		return entry.Entry{}, false
	}
	f, err := a.fsys.Open(name.Path(a.feed))
	if err == nil {
		defer f.Close()
		var e entry.Entry
		if e, err = entry.ParseHead(f); err == nil {
			a.adapt(&e)
			return e, true
		}
	}
	a.noteError(err)
	return entry.Entry{}, false
}

func (a *Archive) adapt(e *entry.Entry) {
	if a.Adapt != nil {
		a.Adapt(e)
	}
}

// noteError keeps an error that is the disk's, and not the file's.
func (a *Archive) noteError(err error) {
	if _, isIO := errors.AsType[*fs.PathError](err); isIO && a.err == nil && !errors.Is(err, fs.ErrNotExist) {
		a.err = err
	}
}

// Name returns the file for a revision that is about to be stored.
func (a *Archive) Name(e *entry.Entry) storefs.Name {
	if e.Revision > 1 {
		return storefs.Name{Stem: StemOf(e), Revision: e.Revision}
	}
	// Two ids may share their first digits, and their date and title too.
	usual := storefs.NewStem(e.Published, e.ID, e.Title)
	stem := usual
	for n := 2; a.named[stem] || a.has(stem); n++ {
		stem = usual + storefs.Stem("-"+strconv.Itoa(n))
	}
	a.named[stem] = true
	return storefs.Name{Stem: stem, Revision: 1}
}

func (a *Archive) has(stem storefs.Stem) bool {
	i := a.search(stem)
	return i < len(a.names) && a.names[i].Stem == stem
}
