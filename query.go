package rssd

import (
	"bytes"
	"errors"
	"io/fs"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/xmltext"
)

// A Query selects entries. The zero Query selects all of them, newest first,
// and each field that is set narrows that down.
type Query struct {
	Feed string // the name of one feed
	Tag  string // a tag of the feed, in any case

	// Text is a search of the current title and body. An entry must hold every
	// word and every "quoted phrase", and none that follows a minus sign. Case
	// is ignored, and a word also matches inside a longer one.
	Text string

	// Edited selects the entries that have more than one revision, and makes
	// the time of the last edit their date, for Since and for the order.
	Edited bool

	Since time.Time // the earliest date

	// Keep, if set, is asked about each entry before its file is searched or
	// loaded. It is called in order, on the goroutine that iterates.
	Keep func(Stub) bool

	OldestFirst bool // reverses the order
	Limit       int  // how many entries at most, not counting errors; 0 for all

	// Brief lets [Reader.Entries] leave out each body that neither Text nor
	// [entry.Item.Label] needs, which makes a long list several times faster.
	Brief bool
}

// Entries yields the current revision of each entry that q selects. It reads
// files as the iteration asks for them, on every core, and never more than
// twice as many as it has passed. Without q.Text, it reads none past q.Limit.
//
// A damaged file yields a [*FileError], and the iteration goes on. Any other
// error ends it: that is [ErrNotFound] for an unknown q.Feed.
func (r *Reader) Entries(q Query) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		terms := parseSearch(q.Text)
		var batch []reading
		passed, found := 0, 0

		flush := func() (more bool) {
			inParallel(len(batch), func(i int) { r.read(&batch[i], terms, q.Brief && q.Text == "") })
			for _, b := range batch {
				if b.selected {
					found++
				}
				if (b.selected || b.err != nil) && !yield(b.entry, b.err) || q.Limit > 0 && found == q.Limit {
					return false
				}
			}
			passed, batch = passed+len(batch), batch[:0]
			return true
		}

		for stub, err := range r.stubs(q) {
			batch = append(batch, reading{stub: stub, err: err})
			isLast := len(terms) == 0 && found+len(batch) == q.Limit
			if (isLast || len(batch) >= min(passed, maxBatch)) && !flush() {
				return
			}
		}
		flush()
	}
}

// maxBatch is how many files are read between two rounds of yielding.
const maxBatch = 512

// A reading is one file of a batch, and what came of it.
type reading struct {
	stub     Stub
	entry    entry.Entry
	selected bool
	err      error
}

// A scratch holds the buffers for one file, which a search reuses for the next.
type scratch struct {
	doc, folded []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (r *Reader) read(b *reading, terms search, brief bool) {
	if b.err != nil {
		return
	}
	buf := scratches.Get().(*scratch)
	defer scratches.Put(buf)

	var err error
	switch buf.doc, err = appendFile(buf.doc[:0], r.fsys, b.stub.Path()); {
	case errors.Is(err, fs.ErrNotExist): // deleted since it was listed
	case err != nil:
		b.err = unreadable(b.stub.Path(), err)
	case brief:
		b.entry, b.err = r.parse(b.stub, buf.doc, parseBriefly)
		b.selected = b.err == nil
	case !terms.rejects(buf):
		b.entry, b.err = r.parse(b.stub, buf.doc, entry.Parse)
		b.selected = b.err == nil && terms.matches(&b.entry)
	}
}

// parseBriefly spares building the body, but still finds damage in it.
func parseBriefly(doc []byte) (entry.Entry, error) {
	head, err := entry.ParseHead(bytes.NewReader(doc))
	if err != nil || head.Label() == "" || xmltext.Verify(doc) != nil {
		return entry.Parse(doc)
	}
	return head, nil
}

// appendFile appends the content of a file to buf.
func appendFile(buf []byte, fsys fs.FS, path string) ([]byte, error) {
	if fsys, ok := fsys.(interface {
		AppendFile([]byte, string) ([]byte, error)
	}); ok {
		return fsys.AppendFile(buf, path) // as that of storefs.Dir has, and is faster
	}
	doc, err := fs.ReadFile(fsys, path)
	return append(buf, doc...), err
}

// inParallel calls do for each number below n, on every core.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			do(i - 1)
		}
	}
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}
