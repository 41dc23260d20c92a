package rssd

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// List is like [Reader.Entries], but yields stubs, and ignores q.Text. It opens
// no entry's file, except under q.Edited, for the times of the edits.
func (r *Reader) List(q Query) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		found := 0
		for stub, err := range r.stubs(q) {
			if err == nil {
				found++
			}
			if !yield(stub, err) || q.Limit > 0 && found == q.Limit {
				return
			}
		}
	}
}

// stubs applies all of q but its Text and Limit.
func (r *Reader) stubs(q Query) iter.Seq2[Stub, error] {
	return func(yield func(Stub, error) bool) {
		feeds, err := r.feedNames(q.Feed)
		if err != nil {
			yield(Stub{}, err)
			return
		}
		listings, faults := make([]listing, len(feeds)), make([]error, len(feeds))
		inParallel(len(feeds), func(i int) { listings[i], faults[i] = r.listFeed(feeds[i], q) })

		ordered := merged(listings, q.OldestFirst)
		if q.Edited {
			edits, damage := r.byLastEdit(slices.Collect(ordered), q)
			ordered, faults = slices.Values(edits), append(faults, damage...)
		}
		for _, err := range faults {
			if err != nil && !yield(Stub{}, err) {
				return
			}
		}
		for stub := range ordered {
			if (q.Keep == nil || q.Keep(stub)) && !yield(stub, nil) {
				return
			}
		}
	}
}

// feedNames returns the one named feed, or all for "".
func (r *Reader) feedNames(feed string) ([]string, error) {
	if feed == "" {
		return r.allFeeds()
	}
	return []string{feed}, r.findFeed(feed)
}

// A listing holds entries of one feed, oldest first.
type listing struct {
	feed  string
	names []storefs.Name
}

func (l *listing) first() Stub { return Stub{l.feed, l.names[0].Stem, l.names[0].Revision} }

func (r *Reader) listFeed(feed string, q Query) (listing, error) {
	if q.Tag != "" {
		info, err := readOptional(r.fsys, storefs.FeedFile(feed), entry.ParseFeed)
		if !slices.ContainsFunc(info.Tags, func(tag string) bool { return strings.EqualFold(tag, q.Tag) }) {
			return listing{}, err
		}
	}
	names, err := storefs.List(r.fsys, feed)
	if err != nil {
		return listing{}, unreadable(storefs.EntriesDir(feed), err)
	}
	if q.Edited {
		names = slices.DeleteFunc(names, func(n storefs.Name) bool { return n.Revision == 1 })
	} else if !q.Since.IsZero() {
		first, _ := slices.BinarySearchFunc(names, q.Since, func(n storefs.Name, since time.Time) int {
			return n.Stem.Published().Compare(since)
		})
		names = names[first:]
	}
	return listing{feed, names}, nil
}

// byLastEdit orders edited entries by the time in the head of each file.
func (r *Reader) byLastEdit(stubs []Stub, q Query) (ordered []Stub, damage []error) {
	times, damage := make([]time.Time, len(stubs)), make([]error, len(stubs))
	inParallel(len(stubs), func(i int) { times[i], damage[i] = r.storedAt(stubs[i]) })

	var order []int
	for i, t := range times {
		if !t.IsZero() && !t.Before(q.Since) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		if q.OldestFirst {
			return cmp.Or(times[i].Compare(times[j]), i-j)
		}
		return cmp.Or(times[j].Compare(times[i]), i-j)
	})
	for _, i := range order {
		ordered = append(ordered, stubs[i])
	}
	return ordered, damage
}

// storedAt returns when a revision was stored, or the zero time if it is gone.
func (r *Reader) storedAt(s Stub) (time.Time, error) {
	head, err := r.LoadHead(s)
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	}
	return head.Stored(), err
}
