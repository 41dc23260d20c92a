package rssd

import (
	"bytes"
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/query"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/internal/xmltext"
)

// Entries yields the current revision of each entry that q selects. It reads
// files on every core, also while the loop's body runs, but never more than
// twice as many as it has passed. Without a search or a mute, it reads none past q.Limit.
//
// A damaged file yields a [*FileError], and the iteration goes on. Any other
// error ends it: that is [ErrNotFound] for an unknown feed, or a [*QueryError].
func (r *Reader) Entries(q Query) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		sel, err := r.newSelection(q)
		if err != nil && !yield(entry.Entry{}, err) || sel == nil {
			return
		}
		for b := range r.files(sel, true) {
			if !yield(b.entry, b.err) {
				return
			}
		}
	}
}

// List is like [Reader.Entries], but yields stubs. It opens files only for a search or
// a mute, for more than eight digits of q.IDs, and for the times of revisions or of
// arrival, where it has the answer neither from the catalog nor from an earlier query.
func (r *Reader) List(q Query) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		sel, err := r.newSelection(q)
		if (err == nil || yield(Stub{}, err)) && sel != nil {
			r.stubs(sel)(yield)
		}
	}
}

func (r *Reader) stubs(sel *selection) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		if sel.expr != nil {
			for b := range r.files(sel, false) {
				if !yield(b.stub, b.err) {
					return
				}
			}
			return
		}
		found := 0
		for c, err := range r.candidates(sel) {
			if err == nil {
				found++
			}
			if !yield(c.stub, err) || sel.Limit > 0 && found == sel.Limit {
				return
			}
		}
	}
}

// Selects reports whether q selects e, an entry that this Reader gave, such as
// one that an event announced. For a search or a mute, e needs its body. Under
// q.Limit, it must be among so many first entries.
//
// The error is a [*QueryError], or a [*FileError] if a tag or an earlier revision
// cannot be looked up.
func (r *Reader) Selects(q Query, e *entry.Entry) (bool, error) {
	sel, err := r.newSelection(q)
	if sel == nil {
		return false, err
	}
	return r.selects(sel, e)
}

func (r *Reader) selects(sel *selection, e *entry.Entry) (bool, error) {
	q, l := sel.Query, listingOf(e)
	stub := l.stub(0)
	if named := q.namedFeeds(); named != nil && !slices.Contains(named, l.feed) {
		return false, nil
	}
	about, err := r.aboutFeed(l.feed, sel)
	if about == nil {
		return false, err
	}
	if !sel.ids.has(e.ID) || len(sel.narrow(l).entries) == 0 || !q.keeps(stub) {
		return false, nil
	}
	if answer, err := sel.matchEntry(r, sel.subject(about, &stub), stub, e, true); answer != query.Yes {
		return false, err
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

// candidates applies all of sel but its Limit, as far as that takes no search of a file.
func (r *Reader) candidates(sel *selection) iter.Seq2[candidate, error] {
	return func(yield func(candidate, error) bool) {
		sources, err := r.sources(sel)
		if err != nil {
			yield(candidate{}, err)
			return
		}
		for c, err := range r.merged(sources, sel) {
			if (err != nil || sel.keeps(c.stub)) && !yield(c, err) {
				return
			}
		}
	}
}

// keeps applies the parts of q that may be slow, and so are asked about one stub at a time.
func (q Query) keeps(stub Stub) bool {
	return (!q.Changed || q.Marks.Changed(stub)) && (q.Keep == nil || q.Keep(stub))
}

// files decides on the candidates, and yields those that are selected or have an error,
// loaded or not. It begins with a batch of one, and makes each as large as all before it.
func (r *Reader) files(sel *selection, load bool) iter.Seq[*batchFile] {
	const largestBatch = 256
	return func(yield func(*batchFile) bool) {
		q := sel.Query
		var batch []batchFile
		passed, found := 0, 0
		flush := func() (goOn bool) {
			skim := len(sel.terms) > 0 && passed-found > max(found, largestBatch) // no catalog has sieved them
			read := func(i int) {
				if b := &batch[i]; b.err == nil {
					b.selected, b.err = r.read(b, sel, load, skim)
					if errors.Is(b.err, fs.ErrNotExist) { // deleted since it was listed
						b.err = nil
					}
				}
			}
			for i := range pool.InOrder(len(batch), read) {
				b := &batch[i]
				if b.selected {
					found++
				}
				if (b.selected || b.err != nil) && !yield(b) || q.Limit > 0 && found == q.Limit {
					return false
				}
				b.entry = entry.Entry{} // or the collector would go through all bodies of the batch
			}
			passed, batch = passed+len(batch), batch[:0]
			return true
		}
		for c, err := range r.candidates(sel) {
			batch = append(batch, batchFile{candidate: c, err: err})
			isEnough := sel.expr == nil && found+len(batch) == q.Limit
			if (isEnough || len(batch) >= min(passed, largestBatch)) && !flush() {
				return
			}
		}
		flush()
	}
}

// A batchFile is one file of a batch, and what came of it.
type batchFile struct {
	candidate
	entry    entry.Entry
	selected bool
	err      error
}

// read reports whether a candidate is selected, and parses no more of it than that
// takes. To skim it first pays where most files do not match: the others are read twice.
func (r *Reader) read(b *batchFile, sel *selection, load, skim bool) (selected bool, err error) {
	parse := entry.Parse
	if sel.Brief && sel.Text == "" {
		parse = parseBriefly
	}
	if !b.inDoubt {
		if load {
			b.entry, err = r.load(b.stub, parse)
		}
		return err == nil, err
	}
	s, answer := sel.subject(b.from.about, &b.stub), query.Maybe
	b.entry, err = r.load(b.stub, func(doc []byte) (entry.Entry, error) {
		if skim {
			name := catalog.Facts{Name: b.stub.name()}
			sel.learn(s, &name, &name)
			s.Current.Skim = search.NewSkim(doc)
			answer = min(query.Maybe, sel.match(s))
		}
		if answer == query.Maybe && sel.asksHead {
			if head, err := entry.ParseHead(bytes.NewReader(doc)); err == nil {
				head.MaskKeys()
				answer, _ = sel.matchEntry(r, s, b.stub, &head, false)
			}
		}
		if answer == query.No || answer == query.Yes && !load {
			return entry.Entry{}, errDecided
		}
		if (sel.Brief || !load) && b.stub.Revision == 1 { // a later one may be compared with the one before
			return entry.ParseWords(doc)
		}
		return entry.Parse(doc)
	})
	if errors.Is(err, errDecided) {
		err = nil
	} else if err == nil && answer == query.Maybe {
		answer, err = sel.matchEntry(r, s, b.stub, &b.entry, true)
	}
	if err == nil {
		b.from.folder.Note(b.stub.name(), sel.terms, &s.Current)
	}
	return err == nil && answer == query.Yes, err
}

var errDecided = errors.New("the rest of the file is not needed")

// parseBriefly spares building the body, but still finds damage in it.
func parseBriefly(doc []byte) (entry.Entry, error) {
	head, err := entry.ParseHead(bytes.NewReader(doc))
	if err != nil || head.Label() == "" || xmltext.Verify(doc) != nil {
		return entry.Parse(doc)
	}
	return head, nil
}
