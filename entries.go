package rssd

import (
	"bytes"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/internal/xmltext"
)

// Entries yields the current revision of each entry that q selects. It reads
// files as the iteration asks for them, on every core, and never more than
// twice as many as it has passed. Without q.Text, it reads none past q.Limit.
//
// A damaged file yields a [*FileError], and the iteration goes on. Any other
// error ends it: that is [ErrNotFound] for an unknown feed, or a [*QueryError].
func (r *Reader) Entries(q Query) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for b := range r.files(q) {
			if !yield(b.entry, b.err) {
				return
			}
		}
	}
}

// List is like [Reader.Entries], but yields stubs. It opens files only for q.Text,
// for more than eight digits of q.IDs, and for the times of revisions or of arrival
// where it has them neither from the catalog nor from an earlier query.
func (r *Reader) List(q Query) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		if q.Text != "" {
			for b := range r.files(q) {
				if !yield(b.stub, b.err) {
					return
				}
			}
			return
		}
		found := 0
		for stub, err := range r.candidates(q) {
			if err == nil {
				found++
			}
			if !yield(stub, err) || q.Limit > 0 && found == q.Limit {
				return
			}
		}
	}
}

// Selects reports whether q selects e, an entry that this Reader gave, such as
// one that an event announced. For q.Text, e needs its body. Under q.Limit, it
// must be among so many first entries.
//
// The error is a [*QueryError], or a [*FileError] if q.Tag or q.History cannot be
// looked up.
func (r *Reader) Selects(q Query, e *entry.Entry) (bool, error) {
	sel, err := newSelection(q)
	if !isDamage(err) {
		return false, err
	}
	l := listingOf(e)
	stub := l.stub(0)
	if named := q.namedFeeds(); named != nil && !slices.Contains(named, l.feed) {
		return false, nil
	}
	if tagged, err := r.hasTag(l.feed, q.Tag); !tagged {
		return false, err
	}
	if !sel.ids.has(e.ID) || len(sel.narrow(l).entries) == 0 || !q.keeps(stub) {
		return false, nil
	}
	if !sel.terms.Match(e) {
		if !q.History {
			return false, nil
		} else if earlier := r.searchBefore(stub, sel.terms); !earlier.selected {
			return false, earlier.err
		}
	}
	return q.Limit == 0 || r.lists(q, stub), nil
}

func (r *Reader) lists(q Query, wanted Stub) bool {
	for stub, err := range r.List(q) {
		if err == nil && stub.Compare(wanted) == 0 {
			return true
		}
	}
	return false
}

// candidates applies all of q but its Text and Limit. It may leave out entries that
// cannot match the Text.
func (r *Reader) candidates(q Query) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		sel, err := newSelection(q)
		if err != nil && !yield(Stub{}, err) || !isDamage(err) {
			return
		}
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

// keeps applies the parts of q that may be slow, and so are asked about one stub at a time.
func (q Query) keeps(stub Stub) bool {
	return (!q.Changed || q.Marks.Changed(stub)) && (q.Keep == nil || q.Keep(stub))
}

// files reads the candidates, and yields those that are selected or have an error. It
// begins with a batch of one, and makes each as large as all before it.
func (r *Reader) files(q Query) iter.Seq[*batchFile] {
	const largestBatch = 256
	return func(yield func(*batchFile) bool) {
		terms := search.Parse(q.Text)
		var batch []batchFile
		passed, found := 0, 0
		flush := func() (goOn bool) {
			parse := entry.Parse
			if q.Brief && q.Text == "" {
				parse = parseBriefly
			} else if len(terms) > 0 && passed-found > max(found, largestBatch) { // no catalog has sieved them
				parse = parseUnlessRuledOut(terms)
			}
			pool.Each(len(batch), func(i int) {
				if b := &batch[i]; b.err == nil {
					r.read(b, terms, parse)
					if q.History {
						r.readHistory(b, terms)
					}
				}
			})
			for i := range batch {
				b := &batch[i]
				if b.selected {
					found++
				}
				if (b.selected || b.err != nil) && !yield(b) || q.Limit > 0 && found == q.Limit {
					return false
				}
			}
			passed, batch = passed+len(batch), batch[:0]
			return true
		}
		for stub, err := range r.candidates(q) {
			batch = append(batch, batchFile{stub: stub, err: err})
			isEnough := len(terms) == 0 && found+len(batch) == q.Limit
			if (isEnough || len(batch) >= min(passed, largestBatch)) && !flush() {
				return
			}
		}
		flush()
	}
}

// A batchFile is one file of a batch, and what came of it.
type batchFile struct {
	stub     Stub
	entry    entry.Entry
	selected bool
	err      error
}

func (r *Reader) read(b *batchFile, terms search.Terms, parse func([]byte) (entry.Entry, error)) {
	b.entry, b.err = r.load(b.stub, parse)
	b.selected = b.err == nil && terms.Match(&b.entry)
	if errors.Is(b.err, fs.ErrNotExist) || errors.Is(b.err, errRuledOut) { // the first if deleted since it was listed
		b.err = nil
	}
}

var errRuledOut = errors.New("it cannot match")

// parseUnlessRuledOut pays where most files do not match: the others are read twice.
func parseUnlessRuledOut(terms search.Terms) func([]byte) (entry.Entry, error) {
	return func(doc []byte) (entry.Entry, error) {
		if terms.RulesOut(doc) {
			return entry.Entry{}, errRuledOut
		}
		return entry.Parse(doc)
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
