package rssd

import (
	"errors"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/query"
	"github.com/rssd-dev/rssd/storefs"
)

// A Count is a number of entries, and how many of them are unread.
type Count struct{ Entries, Unread int }

// Count returns how many entries [Reader.List] would yield: by feed, and under ""
// for all. If q.Marks is set, it counts the unread ones too, as of the last refresh
// and less those that are muted, as [Query.Unread] would.
// Without q.Text, q.Withdrawn, q.Keep, q.Changed and q.Limit, it is much faster than counting a list.
//
// Damaged files are passed over: the error joins a [*FileError] for each, and the
// counts hold. After any other error they are nil.
func (r *Reader) Count(q Query) (map[string]Count, error) {
	sel, err := r.newSelection(q)
	if sel == nil {
		return nil, err
	}
	damage := []error{err}
	if q.Text != "" || q.AlsoText != nil || q.Withdrawn || q.Keep != nil || q.Changed || q.Limit > 0 {
		return r.countList(sel, damage)
	}
	sel.matcher = newMatcher(q, nil) // it is quicker to count all, and take off what is muted
	hidden := r.hidden(sel)
	sources, err := r.sources(sel)
	if err != nil {
		return nil, err
	}
	ofSource := make([]Count, len(sources))
	pool.Each(len(sources), func(i int) { ofSource[i] = r.count(sources[i], sel) })

	counts := tally{"": {}}
	for i, s := range sources {
		c := ofSource[i]
		if c.Unread = max(0, c.Unread-len(hidden[s.feed])); q.Unread {
			c.Entries = c.Unread
		}
		counts.add(s.feed, c)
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

// hidden returns by feed the unread entries of a selection that are muted, if it
// has them and does not ask for them. A damaged one is not muted.
func (r *Reader) hidden(sel *selection) map[string]map[storefs.Stem]bool {
	if sel.Marks == nil || sel.expr.Wants(query.Muted) || sel.Unread && sel.expr != nil {
		return nil
	}
	muted := sel.Marks.muted(sel.env)
	if muted == nil {
		return nil
	}
	those, hidden := *sel, map[string]map[storefs.Stem]bool{}
	those.Unread, those.Keep, those.Limit = true, nil, 0
	those.matcher = newMatcher(sel.Query, query.And(muted, sel.expr))
	for stub, err := range r.stubs(&those) {
		if err != nil {
			continue
		} else if hidden[stub.Feed] == nil {
			hidden[stub.Feed] = map[storefs.Stem]bool{}
		}
		hidden[stub.Feed][stub.Stem] = true
	}
	return hidden
}

func (r *Reader) countList(sel *selection, damage []error) (map[string]Count, error) {
	counts, hidden := tally{"": {}}, r.hidden(sel)
	if sel.terms != nil && strings.HasPrefix(sel.Text, "@") { // the others will be counted next
		sel.terms = append(sel.terms, sel.Marks.savedTerms(sel.env)...)
	}
	for stub, err := range r.stubs(sel) {
		switch {
		case !isNilOrDamage(err):
			return nil, err
		case err != nil:
			damage = append(damage, err)
		case sel.Marks != nil && !sel.Marks.OfStub(stub).Read && !hidden[stub.Feed][stub.Stem]:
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
