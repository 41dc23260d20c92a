package rssd

import (
	"errors"
	"slices"

	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/pool"
)

// A Count is a number of entries, and how many of them are unread.
type Count struct{ Entries, Unread int }

// Count returns how many entries [Reader.List] would yield without q.Keep and
// q.Limit: by feed, and under "" for all. If q.Marks is set, it counts the unread
// ones too, as of the last refresh. It is much faster than counting a list.
//
// Damaged files are passed over: the error joins a [*FileError] for each, and the
// counts hold. After any other error they are nil.
func (r *Reader) Count(q Query) (map[string]Count, error) {
	sel, err := newSelection(q)
	if err != nil {
		return nil, err
	}
	err = q.refreshMarks()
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

	var all Count
	counts := make(map[string]Count, len(sources))
	for i, c := range ofSource {
		if c.Entries > 0 {
			counts[sources[i].feed] = c
		}
		all = Count{all.Entries + c.Entries, all.Unread + c.Unread}
		damage = append(damage, sources[i].damage...)
	}
	counts[""] = all
	return counts, errors.Join(damage...)
}

// count consumes a source.
func (r *Reader) count(s *source, sel *selection) (c Count) {
	if s.waits && sel.takesWholeFeeds() {
		if c, sure := countWhole(s.catalog, sel.Marks); sure {
			return c
		}
	}
	if s.waits {
		r.list(s, sel)
	}
	l := s.listing
	s.entries = nil
	if sel.Changed {
		l.entries = slices.DeleteFunc(l.entries, func(f catalog.Facts) bool { return !sel.Marks.Changed(Stub{l.feed, f.Stem, f.Revision}) })
	}
	c.Entries = len(l.entries)
	if sel.Marks != nil {
		c.Unread = len(Query{Unread: true, Marks: sel.Marks}.narrowByMarks(l).entries)
	}
	return c
}

// countWhole counts all of a feed from the catalog's index alone. marks may be nil.
func countWhole(feed *catalog.Feed, marks *Marks) (_ Count, sure bool) {
	if marks == nil {
		return Count{Entries: feed.Len()}, true
	}
	all, inDoubt := marks.ofNames(feed.MarkNames())
	unread := slices.DeleteFunc(all, func(m Mark) bool { return m.Read })
	return Count{feed.Len(), len(unread)}, len(inDoubt) == 0
}
