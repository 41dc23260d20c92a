package rssd

import (
	"errors"
	"slices"

	"github.com/rssd-dev/rssd/internal/pool"
)

// A Count is a number of entries, and how many of them are unread.
type Count struct{ Entries, Unread int }

// Count returns how many entries [Reader.List] would yield: by feed, and under ""
// for all. If q.Marks is set, it counts the unread ones too, as of the last refresh.
// Without q.Text, q.Keep, q.Changed and q.Limit, it is much faster than counting a list.
//
// Damaged files are passed over: the error joins a [*FileError] for each, and the
// counts hold. After any other error they are nil.
func (r *Reader) Count(q Query) (map[string]Count, error) {
	if q.Text != "" || q.Keep != nil || q.Changed || q.Limit > 0 {
		return r.countList(q)
	}
	sel, err := newSelection(q)
	if !isDamage(err) {
		return nil, err
	}
	damage := []error{err}
	sources, err := r.sources(sel)
	if err != nil {
		return nil, err
	}
	ofSource := make([]Count, len(sources))
	pool.Each(len(sources), func(i int) { ofSource[i] = r.count(sources[i], sel) })

	counts := tally{"": {}}
	for i, s := range sources {
		counts.add(s.feed, ofSource[i])
		damage = append(damage, s.damage...)
	}
	return counts, errors.Join(damage...)
}

// A tally holds counts by feed, and under "" for all.
type tally map[string]Count

func (t tally) add(feed string, c Count) {
	if c.Entries > 0 {
		for _, key := range []string{feed, ""} {
			t[key] = Count{t[key].Entries + c.Entries, t[key].Unread + c.Unread}
		}
	}
}

func (r *Reader) countList(q Query) (map[string]Count, error) {
	counts := tally{"": {}}
	var damage []error
	for stub, err := range r.List(q) {
		switch {
		case !isDamage(err):
			return nil, err
		case err != nil:
			damage = append(damage, err)
		case q.Marks != nil && !q.Marks.OfStub(stub).Read:
			counts.add(stub.Feed, Count{1, 1})
		default:
			counts.add(stub.Feed, Count{1, 0})
		}
	}
	return counts, errors.Join(damage...)
}

// count consumes a source. A whole feed is counted from the catalog's index alone,
// unless that leaves some marks in doubt.
func (r *Reader) count(s *source, sel *selection) Count {
	if s.waits && sel.takesWholeFeeds() {
		keys := s.folder.Keys()
		if sel.Marks == nil {
			return Count{Entries: len(keys)}
		} else if marks, inDoubt := sel.Marks.ofNames(keys); len(inDoubt) == 0 {
			return countOf(marks)
		}
	}
	if s.waits {
		r.list(s, sel)
	}
	l := s.listing
	s.entries = nil
	if sel.Marks == nil {
		return Count{Entries: len(l.entries)}
	}
	return countOf(sel.Marks.ofListing(l))
}

func countOf(marks []Mark) Count {
	return Count{len(marks), len(slices.DeleteFunc(marks, func(m Mark) bool { return m.Read }))}
}
