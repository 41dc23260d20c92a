package rssd

import (
	"bytes"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/storefs"
)

// A Query selects entries. The zero Query selects all of them, newest first,
// and each filter that is set narrows that down.
type Query struct {
	// Feeds are the names of the feeds to look in, and Feed is one more. With
	// neither, that is all feeds; a list that is empty but not nil names none.
	Feeds []string
	Feed  string

	Tag string // a tag of the feed, in any case

	// Text is a search of the current title and body. An entry must hold every
	// word and every "quoted phrase", and none that follows a minus sign. Case
	// is ignored, and a word also matches inside a longer one.
	Text string

	// History lets Text match any one revision of an entry. The entry still comes
	// as it is now: [Reader.NewestMatch] gives the revision that matched.
	History bool

	Edited   bool // the entries that have more than one revision, minor or not
	Reworded bool // those that have an edit; see [entry.Entry.LastEdit]

	// Order says which of its times is an entry's date, by which entries are sorted
	// and Since and Before select. If it is not set, that is the last edit under
	// Reworded or Changed, else the last revision under Edited, else the publication.
	Order       Order
	Arrived     bool // short for Order: ByArrival
	OldestFirst bool // reverses the order

	Since  time.Time // the earliest date
	Before time.Time // the first date that is too late

	// ArrivedSince and ArrivedBefore are like Since and Before for the time at
	// which an entry was first stored, whatever its date is.
	ArrivedSince, ArrivedBefore time.Time

	// Unread, Starred and Changed select by Marks, which is refreshed first.
	// Changed is like Reworded, for the entries that were edited after they were read.
	Unread, Starred, Changed bool
	Marks                    *Marks

	// After leaves out the entries up to and including the one that
	// [Query.Cursor] made it from. With Limit, that gives the next page.
	After string

	// Keep, if set, is asked about each entry before its file is searched or
	// loaded; a search may pass over others unasked. It is called in order, on
	// the goroutine that iterates.
	Keep func(Stub) bool

	Limit int // how many entries at most, not counting errors; 0 for all

	// Brief lets [Reader.Entries] leave out each body that neither Text nor
	// [entry.Item.Label] needs, which makes a long list several times faster.
	Brief bool
}

// A QueryError says that a field of a [Query] has a value that cannot be used.
type QueryError struct {
	Field string // such as "After"
	Err   error
}

func (e *QueryError) Error() string { return "invalid query: " + e.Field + ": " + e.Err.Error() }
func (e *QueryError) Unwrap() error { return e.Err }

// Cursor returns the value of q.After that goes on behind e, an entry that a
// [Reader] gave; its head is enough. It is opaque, and safe in a URL.
//
// A cursor is a place in the order, so it stays good while entries arrive or
// are deleted, e included. It fits any Query that goes by the same date.
func (q Query) Cursor(e *entry.Entry) string {
	o := orderOf(q)
	return o.cursor(listingOf(e).place(0, o))
}

// Date returns the time of e by which q orders it; its head is enough.
func (q Query) Date(e *entry.Entry) time.Time {
	o := orderOf(q)
	return o.date(listingOf(e).place(0, o))
}

// Matches returns where the words and phrases of q.Text stand in text, for
// highlighting: the start and end of each in bytes, in order, none overlapping.
func (q Query) Matches(text string) [][2]int { return search.Parse(q.Text).Spans(text) }

// Snippet returns a line of about 160 characters from the body of e: around the
// first match of q.Text or, if only the title matches, from the start.
func (q Query) Snippet(e *entry.Entry) string {
	return search.Parse(q.Text).Snippet(e.Body.PlainText())
}

// A Stub is what the name of its file tells of an entry: the feed, the date,
// the first digits of the id, and the highest revision. Stubs come from
// listings of folders, so they cost far less than entries.
type Stub struct {
	Feed     string
	Stem     storefs.Stem
	Revision int
}

// Path returns the file of the stub's revision, from the root.
func (s Stub) Path() string { return s.name().Path(s.Feed) }

// Symlink returns the path of the entry's symlink, from the root, as its events
// have it. No edit changes it, so it can serve as the entry's key.
func (s Stub) Symlink() string { return s.name().Link().Path(s.Feed) }

// Compare orders stubs by date, oldest first. It returns 0 for any two
// revisions of one entry, and for nothing else.
func (s Stub) Compare(other Stub) int {
	if order := strings.Compare(string(s.Stem), string(other.Stem)); order != 0 {
		return order
	}
	return strings.Compare(s.Feed, other.Feed)
}

func (s Stub) name() storefs.Name { return storefs.Name{Stem: s.Stem, Revision: s.Revision} }

// StubOf returns the stub of an entry that a [Reader] gave, or false if the
// entry's Path is not that of an entry's file.
func StubOf(e *entry.Entry) (Stub, bool) {
	stub, ok := parseEntryPath(e.Path)
	stub.Revision = e.Revision
	return stub, ok
}

// parseEntryPath reads a path from the root. A symlink's has revision 0.
func parseEntryPath(path string) (Stub, bool) {
	parts := strings.Split(path, "/")
	if len(parts) != 4 {
		return Stub{}, false
	}
	name, ok := storefs.ParseName(parts[3])
	return Stub{parts[1], name.Stem, name.Revision}, ok && name.Path(parts[1]) == path
}

// Entries yields the current revision of each entry that q selects. It reads
// files as the iteration asks for them, on every core, and never more than
// twice as many as it has passed. Without q.Text, it reads none past q.Limit.
//
// A damaged file yields a [*FileError], and the iteration goes on. Any other
// error ends it: that is [ErrNotFound] for an unknown q.Feed, or a [*QueryError].
func (r *Reader) Entries(q Query) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		terms := search.Parse(q.Text)
		read := func(batch []batchFile) {
			pool.Each(len(batch), func(i int) {
				r.read(&batch[i], terms, q.Brief && q.Text == "")
				if q.History {
					r.readHistory(&batch[i], terms)
				}
			})
		}
		found := 0
		largest := func() int {
			if q.Limit > 0 && len(terms) == 0 {
				return min(maxBatch, q.Limit-found)
			}
			return maxBatch
		}
		batches := inBatches(r.stubs(q, terms.Sieve()), largest)
		for batch := range readBatches(batches, read, q.Limit == 0) {
			for _, b := range batch {
				if b.selected {
					found++
				}
				if (b.selected || b.err != nil) && !yield(b.entry, b.err) || q.Limit > 0 && found == q.Limit {
					return
				}
			}
		}
	}
}

// inBatches yields a batch of one file, and then each as large as all before it,
// up to the size that largest gives at the time.
func inBatches(stubs iter.Seq2[Stub, error], largest func() int) iter.Seq[[]batchFile] {
	return func(yield func([]batchFile) bool) {
		var batch []batchFile
		passed := 0
		for stub, err := range stubs {
			batch = append(batch, batchFile{stub: stub, err: err})
			if len(batch) < min(passed, largest()) {
				continue
			}
			if !yield(batch) {
				return
			}
			passed, batch = passed+len(batch), nil
		}
		yield(batch)
	}
}

// readBatches yields each batch after it is read. With ahead, once it is far into
// the list, it reads the next one meanwhile.
func readBatches(batches iter.Seq[[]batchFile], read func([]batchFile), ahead bool) iter.Seq[[]batchFile] {
	return func(yield func([]batchFile) bool) {
		var ready []batchFile
		var reading sync.WaitGroup
		defer reading.Wait()
		passed := 0
		for batch := range batches {
			if !ahead || passed < 2*maxBatch {
				read(batch)
				if !yield(batch) {
					return
				}
			} else {
				reading.Go(func() { read(batch) })
				if !yield(ready) {
					return
				}
				reading.Wait()
				ready = batch
			}
			passed += len(batch)
		}
		yield(ready)
	}
}

// maxBatch is how many files are read between two rounds of yielding.
const maxBatch = 256

// A batchFile is one file of a batch, and what came of it.
type batchFile struct {
	stub     Stub
	entry    entry.Entry
	selected bool
	err      error
}

// docBuffers spares an allocation for each file that a search reads.
var docBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (r *Reader) read(b *batchFile, terms search.Terms, brief bool) {
	if b.err != nil {
		return
	}
	buf := docBuffers.Get().(*[]byte)
	defer docBuffers.Put(buf)

	doc, err := appendFile((*buf)[:0], r.fsys, b.stub.Path())
	*buf = doc

	switch {
	case errors.Is(err, fs.ErrNotExist): // deleted since it was listed
	case err != nil:
		b.err = unreadable(b.stub.Path(), err)
	case brief:
		b.entry, b.err = r.parse(b.stub, doc, parseBriefly)
		b.selected = b.err == nil
	case !terms.Reject(doc):
		b.entry, b.err = r.parse(b.stub, doc, entry.Parse)
		b.selected = b.err == nil && terms.Match(&b.entry)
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

// List is like [Reader.Entries], but yields stubs, and ignores q.Text. It opens
// no entry's file, unless q goes by the times of revisions or of arrival and the
// catalog lacks the feed.
func (r *Reader) List(q Query) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		found := 0
		for stub, err := range r.stubs(q, nil) {
			if err == nil {
				found++
			}
			if !yield(stub, err) || q.Limit > 0 && found == q.Limit {
				return
			}
		}
	}
}

// stubs applies all of q but its Text and Limit. It may leave out the entries
// that do not pass the sieve.
func (r *Reader) stubs(q Query, sieve search.Sieve) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		sel, err := newSelection(q)
		if err != nil {
			yield(Stub{}, err)
			return
		}
		err = q.refreshMarks()
		if err != nil && !yield(Stub{}, err) || !isDamage(err) {
			return
		}
		sel.sieve = sieve
		sources, err := r.sources(sel)
		if err != nil {
			yield(Stub{}, err)
			return
		}
		for stub, err := range r.merged(sources, sel) {
			if (err != nil || q.keeps(stub)) && !yield(stub, err) {
				return
			}
		}
	}
}

// Selects reports whether q selects e, an entry that this Reader gave, such as
// one that an event announced. It ignores q.Limit. For q.Text, e needs its body.
//
// The error is a [*QueryError], or a [*FileError] if q.Tag or q.History cannot be
// looked up.
func (r *Reader) Selects(q Query, e *entry.Entry) (bool, error) {
	sel, err := newSelection(q)
	if err != nil {
		return false, err
	}
	err = q.refreshMarks()
	if !isDamage(err) {
		return false, err
	}
	l := listingOf(e)
	if named := q.namedFeeds(); named != nil && !slices.Contains(named, l.feed) {
		return false, nil
	}
	if tagged, err := r.hasTag(l.feed, q.Tag); !tagged {
		return false, err
	}
	stub, terms := l.stub(0), search.Parse(q.Text)
	if len(q.narrowByMarks(sel.narrow(l)).entries) == 0 || !q.keeps(stub) {
		return false, nil
	}
	if matches := terms.Match(e); matches || !q.History {
		return matches, nil
	}
	earlier := r.searchBefore(stub, terms)
	return earlier.selected, earlier.err
}

// keeps applies the parts of q that may be slow, and so are asked about one stub at a time.
func (q Query) keeps(stub Stub) bool {
	return (!q.Changed || q.Marks.Changed(stub)) && (q.Keep == nil || q.Keep(stub))
}

// namedFeeds returns Feeds and Feed, sorted, or nil if q is about all feeds.
func (q Query) namedFeeds() []string {
	names := slices.Clone(q.Feeds)
	if q.Feed != "" {
		names = append(names, q.Feed)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// feedsAndCatalog returns the named feeds that are stored, or all for nil, and the catalog.
func (r *Reader) feedsAndCatalog(named []string) (feeds []string, index catalog.Index, err error) {
	var loading sync.WaitGroup
	loading.Go(func() { index = r.catalog.Index() })
	if named == nil {
		feeds, err = r.allFeeds()
	}
	for _, feed := range named {
		var unpolled *FeedInfo
		if unpolled, err = r.findAnyFeed(feed); err != nil {
			break
		} else if unpolled == nil {
			feeds = append(feeds, feed)
		}
	}
	loading.Wait()
	return feeds, index, err
}

// hasTag reports whether a feed has a tag. Every feed has the tag "".
func (r *Reader) hasTag(feed, tag string) (bool, error) {
	if tag == "" {
		return true, nil
	}
	info, err := readOptional(r.fsys, storefs.FeedFile(feed), entry.ParseFeed)
	return info.HasTag(tag), err
}
