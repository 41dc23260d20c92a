package catalog

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/internal/stemkey"
	"github.com/rssd-dev/rssd/storefs"
)

// A Reader reads the catalog of a root. It is safe for concurrent use.
type Reader struct {
	fsys     fs.FS
	listings sync.Map // a *listing for each feed

	mu    sync.Mutex
	stamp stamp // of the file that lines is from
	lines map[string][]byte
}

// NewReader returns a Reader of the root that fsys holds.
func NewReader(fsys fs.FS) *Reader { return &Reader{fsys: fsys} }

// An Index is the catalog at one moment. An old one is never wrong: it only
// knows fewer feeds.
type Index struct {
	reader *Reader
	lines  map[string][]byte
}

// Index returns the catalog as it is now. It reads the index only if that has changed.
func (r *Reader) Index() Index {
	now := stampOf(r.fsys, indexFile)
	r.mu.Lock()
	defer r.mu.Unlock()
	if now != r.stamp {
		data, _ := fs.ReadFile(r.fsys, indexFile)
		r.stamp = now
		r.lines, _ = splitLines(data)
	}
	return Index{r, r.lines}
}

// A Feed is a feed's folder, as it was when it was looked up.
type Feed struct {
	fsys fs.FS
	name string
	line line     // zero unless it describes the folder
	memo *listing // what the Reader remembers of the folder
}

// Feed looks at the folder of a feed.
func (x Index) Feed(name string) *Feed {
	now, settled := look(x.reader.fsys, storefs.EntriesDir(name))
	l := decodeLine(x.lines[name])
	if !l.final || l.folder != now {
		l = line{}
	}
	return &Feed{x.reader.fsys, name, l, x.reader.listingAt(name, now, settled || l.final)}
}

// Bounds returns those of the entries' facts, if the index has them.
func (f *Feed) Bounds() (_ Bounds, known bool) { return f.line.bounds, f.line.bounds.Min.Known }

// Keys returns that of each entry, if the Bounds are known. It opens no file.
func (f *Feed) Keys() []stemkey.Key {
	keys := make([]stemkey.Key, len(f.line.keys)/keySize)
	for i := range keys {
		keys[i] = stemkey.Key(binary.LittleEndian.Uint64(f.line.keys[i*keySize:]))
	}
	return keys
}

// Latest returns the date of the newest entry, or zero if none can be found.
func (f *Feed) Latest() time.Time {
	if bounds, known := f.Bounds(); known {
		return bounds.Max.Stem.Published()
	}
	if entries, _ := f.Entries(); len(entries) > 0 {
		return entries[len(entries)-1].Stem.Published()
	}
	return time.Time{}
}

// Sift is like [Feed.Entries], for those that keep accepts. It may change their facts,
// and be asked more than once. It gets their sketches if words is set and there are any.
func (f *Feed) Sift(words bool, keep func(*Facts, search.Sketch) bool) ([]Facts, error) {
	sift := func(facts *Facts, s search.Sketch) {
		if !keep(facts, s) {
			facts.Revision = 0 // it must still take the place of earlier ones
		}
	}
	isOut := func(f Facts) bool { return f.Revision == 0 }
	if words {
		revisions, ok := f.readNames()
		seen := 0
		if ok && f.readWords(func(s search.Sketch) {
			if seen++; seen <= len(revisions) {
				sift(&revisions[seen-1], s)
			}
		}) && seen == len(revisions) {
			return slices.DeleteFunc(latest(revisions), isOut), nil
		}
	}
	entries, err := f.Entries()
	for i := range entries {
		sift(&entries[i], nil)
	}
	return slices.DeleteFunc(entries, isOut), err
}

// Verifier returns a function that reports whether queries would go by other facts
// or words than a revision has, since its file was changed in place.
func (f *Feed) Verifier() (isOutdated func(name storefs.Name, e *entry.Entry, docSize int) bool) {
	type summary struct {
		facts Facts
		words uint32
	}
	known := map[storefs.Stem]summary{}
	var sums []uint32
	revisions, ok := f.readNames()
	if ok && f.readWords(func(s search.Sketch) { sums = append(sums, checksum(0, s)) }) && len(sums) == len(revisions) {
		for i, facts := range revisions {
			known[facts.Stem] = summary{facts, sums[i]}
		}
	}
	return func(name storefs.Name, e *entry.Entry, docSize int) bool {
		was := known[name.Stem]
		if !was.facts.Known || was.facts.Name != name {
			return false
		}
		is := recordOf(name, e, docSize)
		return was != summary{is.facts, checksum(0, is.sketch)}
	}
}

// Detached returns a copy of some of a feed's entries, which lets the memory of the others go.
func Detached(entries []Facts) []Facts {
	entries = slices.Clone(entries)
	for i, f := range entries {
		entries[i].Stem = storefs.Stem(strings.Clone(string(f.Stem)))
	}
	return entries
}

var nameBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (f *Feed) readNames() ([]Facts, bool) {
	want := f.line.names
	if want.size == 0 {
		return nil, false
	}
	file, err := f.fsys.Open(namesFile(f.name))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	buf := nameBuffers.Get().(*[]byte)
	defer nameBuffers.Put(buf)
	*buf = slices.Grow((*buf)[:0], int(want.size))[:want.size]
	_, err = io.ReadFull(file, *buf)
	if err != nil || int64(checksum(0, *buf)) != want.sum {
		return nil, false
	}
	return decodeNames(*buf, len(f.line.keys)/keySize), true
}

var wordReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 2*search.MaxSketch) }}

// readWords shows each sketch to see, and then reports whether they were sound.
func (f *Feed) readWords(see func(search.Sketch)) bool {
	file, err := f.fsys.Open(wordsFile(f.name))
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	r := wordReaders.Get().(*bufio.Reader)
	defer wordReaders.Put(r)
	r.Reset(io.TeeReader(io.LimitReader(file, f.line.words.size), sum))
	for {
		size, err := binary.ReadUvarint(r)
		if err != nil {
			return err == io.EOF && int64(sum.Sum32()) == f.line.words.sum
		}
		sketch, err := r.Peek(int(size))
		if err != nil {
			return false
		}
		see(sketch)
		r.Discard(len(sketch))
	}
}
