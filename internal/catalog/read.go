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

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/marklog"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// A Reader reads the catalog of a root. It is safe for concurrent use.
type Reader struct {
	fsys fs.FS

	mu    sync.Mutex
	stamp stamp // of the file that lines is from
	lines map[string][]byte
}

// NewReader returns a Reader of the root that fsys holds.
func NewReader(fsys fs.FS) *Reader { return &Reader{fsys: fsys} }

// An Index is the catalog at one moment. An old one is never wrong: it only
// knows fewer feeds.
type Index struct {
	fsys  fs.FS
	lines map[string][]byte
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
	return Index{r.fsys, r.lines}
}

// A Feed is the catalog of one feed, which was true when it was looked up.
// Of the nil Feed, which knows nothing, one may ask for ids and entries.
type Feed struct {
	fsys fs.FS
	name string
	line line
}

// Feed returns nil unless the catalog describes the feed's folder as it is now.
func (x Index) Feed(name string) *Feed {
	l := decodeLine(x.lines[name])
	if !l.final || l.folder != stampOf(x.fsys, storefs.EntriesDir(name)) {
		return nil
	}
	return &Feed{x.fsys, name, l}
}

// Len returns the number of entries.
func (f *Feed) Len() int { return len(f.line.markNames) / markNameSize }

// MarkNames returns that of each entry. It opens no file.
func (f *Feed) MarkNames() []marklog.Name {
	names := make([]marklog.Name, f.Len())
	for i := range names {
		names[i] = marklog.Name(binary.LittleEndian.Uint64(f.line.markNames[i*markNameSize:]))
	}
	return names
}

// Bounds returns those of the entries' facts.
func (f *Feed) Bounds() Bounds { return f.line.bounds }

// An IDStart is the first digits of an id, as the range of prefixes that have them.
type IDStart struct{ lowest, highest uint32 }

// NewIDStart takes hexadecimal digits.
func NewIDStart(digits string) IDStart {
	return IDStart{marklog.Digits(digits + "00000000"), marklog.Digits(digits + "ffffffff")}
}

// MayHave reports whether an entry's id may start so.
func (f *Feed) MayHave(id IDStart) bool {
	if f == nil {
		return true
	}
	for name := range slices.Chunk(f.line.markNames, markNameSize) {
		if marklog.Name(binary.LittleEndian.Uint64(name)).Prefix()-id.lowest <= id.highest-id.lowest {
			return true
		}
	}
	return false
}

// Entries returns the facts of the entries, oldest first, or false if they must be
// read from the tree after all. It leaves out those that cannot pass a sieve,
// but with history it keeps all that have earlier revisions.
func (f *Feed) Entries(sieve search.Sieve, history bool) ([]Facts, bool) {
	if f == nil {
		return nil, false
	}
	revisions, ok := f.readNames()
	if !ok || len(sieve) == 0 {
		return latest(revisions), ok
	}
	passed := make([]bool, 0, len(revisions))
	ok = f.readWords(func(sketch search.Sketch) { passed = append(passed, sieve.Passes(sketch)) })
	if !ok || len(passed) != len(revisions) {
		return latest(revisions), true
	}
	for i := range revisions {
		if !passed[i] && (!history || revisions[i].Revision == 1) {
			revisions[i].Revision = 0 // it must still take the place of earlier ones
		}
	}
	return slices.DeleteFunc(latest(revisions), func(f Facts) bool { return f.Revision == 0 }), true
}

// Verifier returns a function that reports whether queries would go by other facts
// or words than a revision has, since its file was changed in place.
func (f *Feed) Verifier() (isOutdated func(name storefs.Name, e *entry.Entry, docSize int) bool) {
	type summary struct {
		facts Facts
		words uint32
	}
	known := map[storefs.Stem]summary{}
	if f != nil {
		var sums []uint32
		revisions, _ := f.readNames()
		if f.readWords(func(s search.Sketch) { sums = append(sums, checksum(0, s)) }) && len(sums) == len(revisions) {
			for i, facts := range revisions {
				known[facts.Stem] = summary{facts, sums[i]}
			}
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
	return decodeNames(*buf, f.Len()), true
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
