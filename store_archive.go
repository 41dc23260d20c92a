package rssd

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/storefs"
)

// An archive is a feed's entries as an [identity.Archive]. File names are its
// index: it lists the folder once, and reads the head of a file when asked.
type archive struct {
	fsys     fs.FS
	feed     string
	names    []storefs.Name // oldest first
	byPrefix map[string][]int
	bySlug   map[string]map[string][]int // for the stamps that were asked for
	heads    map[int]*entry.Entry

	// err is the first file that could not be read. A plan made without that
	// entry could store it twice, and must not be carried out.
	err error
}

func openArchive(fsys fs.FS, feed string) *archive {
	names, err := storefs.List(fsys, feed)
	a := &archive{
		fsys: fsys, feed: feed, names: names, err: err,
		byPrefix: make(map[string][]int, len(names)), bySlug: map[string]map[string][]int{}, heads: map[int]*entry.Entry{},
	}
	for i, name := range names {
		a.byPrefix[name.Stem.IDPrefix()] = append(a.byPrefix[name.Stem.IDPrefix()], i)
	}
	return a
}

func (a *archive) Len() int { return len(a.names) }

func (a *archive) Find(basis entry.Basis, value string) *entry.Entry {
	id := identity.ID(a.feed, basis, value)
	var found *entry.Entry
	for _, i := range a.byPrefix[storefs.IDPrefix(id)] {
		if e := a.head(i); e.ID == id {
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

func (a *archive) Dated(t time.Time, title string, n int) []*entry.Entry {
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

func (a *archive) Newest(n int) []*entry.Entry {
	var newest []*entry.Entry
	for i := len(a.names) - 1; i >= 0 && len(newest) < n; i-- {
		newest = append(newest, a.head(i))
	}
	return newest
}

func (a *archive) StoredAt(e *entry.Entry, revision int) time.Time {
	stub, _ := StubOf(e)
	earlier, _ := a.readHead(storefs.Name{Stem: stub.Stem, Revision: revision})
	return earlier.Stored()
}

// search returns the position that a stem has, or would have.
func (a *archive) search(stem storefs.Stem) int {
	i, _ := slices.BinarySearchFunc(a.names, stem, func(n storefs.Name, stem storefs.Stem) int {
		return strings.Compare(string(n.Stem), string(stem))
	})
	return i
}

// head returns the i-th entry. If its file is damaged it has no content hash,
// so that its item lands as the next revision and the damage is left as it is.
func (a *archive) head(i int) *entry.Entry {
	if e := a.heads[i]; e != nil {
		return e
	}
	name := a.names[i]
	e, ok := a.readHead(name)
	if !ok {
		if e, ok = a.readHead(storefs.Name{Stem: name.Stem, Revision: name.Revision - 1}); !ok {
			e = entry.Entry{FirstSeen: wallClock().Truncate(time.Second), DateOrigin: entry.DateFeed}
			e.Published = name.Stem.Published()
		}
		e.SourceHash, e.ContentHash = "", ""
	}
	e.Revision, e.Path = name.Revision, name.Path(a.feed)
	a.heads[i] = &e
	return &e
}

// readHead reports whether the revision is there and undamaged.
func (a *archive) readHead(name storefs.Name) (entry.Entry, bool) {
	if name.Revision == 0 {
		return entry.Entry{}, false
	}
	f, err := a.fsys.Open(name.Path(a.feed))
	if err == nil {
		defer f.Close()
		var e entry.Entry
		if e, err = entry.ParseHead(f); err == nil {
			return e, true
		}
	}
	if _, isIO := errors.AsType[*fs.PathError](err); isIO && a.err == nil && !errors.Is(err, fs.ErrNotExist) {
		a.err = err
	}
	return entry.Entry{}, false
}

// nameFor returns the file for a revision that is about to be stored. taken
// holds the stems that were given to new entries so far.
func (a *archive) nameFor(e *entry.Entry, taken map[storefs.Stem]bool) storefs.Name {
	if stub, isEdit := StubOf(e); isEdit {
		return stub.name()
	}
	usual := storefs.NewStem(e.Published, e.ID, e.Title)
	// Two ids may share their first digits, and their date and title too.
	for n, stem := 2, usual; ; n, stem = n+1, usual+storefs.Stem("-"+strconv.Itoa(n)) {
		if i := a.search(stem); !taken[stem] && (i == len(a.names) || a.names[i].Stem != stem) {
			taken[stem] = true
			return storefs.Name{Stem: stem, Revision: 1}
		}
	}
}
