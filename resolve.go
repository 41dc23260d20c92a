package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// An AmbiguousError says that several ids start with a prefix.
type AmbiguousError struct {
	Prefix     string
	Candidates []Stub // newest first
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%d ids start with %q", len(e.Candidates), e.Prefix)
}

// Resolve returns the entry that ref names. It tries these forms in turn:
//
//	store/blog/entries/….xml   a path from the root; to a revision, that revision
//	blog:3                     a feed's third newest entry
//	blog                       its newest
//	9f2c1a3b                   four or more digits of an id, with or without "sha256:"
//
// A feed is named as for [FindFeed]. The error is one of that, [ErrNotFound], an
// [*AmbiguousError] or a [*FileError].
func (r *Reader) Resolve(ref string) (entry.Entry, error) {
	if stub, ok := parseEntryPath(ref); ok && fs.ValidPath(ref) {
		return r.byPath(stub)
	}
	const fewest, listed = 4, 8
	digits := hexDigits(ref)
	if len(digits) >= listed && r.findFeed(ref) != nil {
		return r.byID(digits) // no title looks so, and reading them all takes time
	}
	switch feed, position, err := r.feedAndPosition(ref); {
	case err == nil:
		return r.byPosition(Query{Feed: feed}, feed, position)
	case !errors.Is(err, ErrNotFound):
		return entry.Entry{}, err
	case digits == "":
		return entry.Entry{}, fmt.Errorf("feed or entry %q: %w", ref, ErrNotFound)
	}
	e, err := r.byID(digits)
	row, notRow := strconv.Atoi(digits)
	if _, ambiguous := errors.AsType[*AmbiguousError](err); len(digits) >= fewest || ambiguous && notRow != nil {
		return e, err
	}
	// So few digits may be the number of a row, and fit some entry by chance.
	return entry.Entry{}, fmt.Errorf("entry %q: %w: give at least four digits of its id, or its place in its feed as <feed>:%d", ref, ErrNotFound, max(row, 1))
}

// feedAndPosition reads "blog:3" or "blog". A title may have colons of its own.
func (r *Reader) feedAndPosition(ref string) (feed string, position int, err error) {
	if colon := strings.LastIndexByte(ref, ':'); colon >= 0 {
		if position, err = strconv.Atoi(ref[colon+1:]); err == nil {
			if feed, err = r.feedMeant(ref[:colon]); !errors.Is(err, ErrNotFound) {
				return feed, position, err
			}
		}
	}
	feed, err = r.feedMeant(ref)
	return feed, 1, err
}

func (r *Reader) byPath(s Stub) (entry.Entry, error) {
	if s.Revision == 0 { // the symlink, which a copy may have lost
		numbers, err := r.revisionNumbers(s)
		if err != nil {
			return entry.Entry{}, err
		}
		s.Revision = slices.Max(numbers)
		return r.Load(s)
	}
	e, err := r.Load(s)
	if errors.Is(err, fs.ErrNotExist) {
		return e, fmt.Errorf("entry %q: %w", s.Path(), ErrNotFound)
	} else if err == nil {
		e.Path = s.Path()
	}
	return e, err
}

// Resolve is like [Reader.Resolve], and also takes a saved search for a feed, as
// in "@hive:2". That wins over a feed whose title starts so.
func (m *Marks) Resolve(ref string) (entry.Entry, error) {
	if !strings.HasPrefix(ref, "@") {
		return m.reader.Resolve(ref)
	}
	name, place, hasPlace := strings.Cut(ref, ":")
	position, err := strconv.Atoi(place)
	if !hasPlace {
		position = 1
	} else if err != nil {
		return m.reader.Resolve(ref)
	}
	search, err := m.SavedSearch(name)
	if err == nil {
		return m.reader.byPosition(Query{Text: search.Query, Marks: m}, "@"+search.Name, position)
	}
	if _, _, noFeed := m.reader.feedAndPosition(ref); errors.Is(noFeed, ErrNotFound) {
		return entry.Entry{}, err
	}
	return m.reader.Resolve(ref)
}

func (r *Reader) byPosition(q Query, feed string, position int) (entry.Entry, error) {
	count := 0
	for stub, err := range r.List(q) {
		if q.Text != "" && IsDamage(err) {
			continue // as a list of the search passes over it
		} else if err != nil {
			return entry.Entry{}, err
		}
		count++
		if count == position {
			return r.Load(stub)
		}
	}
	if count == 0 {
		return entry.Entry{}, fmt.Errorf("entry of %s: %w: it has none", feed, ErrNotFound)
	}
	return entry.Entry{}, fmt.Errorf("entry %d of %s: %w: they count from 1 to %d", position, feed, ErrNotFound, count)
}

func (r *Reader) byID(digits string) (entry.Entry, error) {
	var candidates []Stub
	var faults []error
	for stub, err := range r.List(Query{IDs: []string{digits}}) {
		if !isNilOrDamage(err) {
			return entry.Entry{}, err
		} else if err != nil {
			faults = append(faults, err)
		} else {
			candidates = append(candidates, stub)
		}
	}
	switch fault := errors.Join(faults...); {
	case len(candidates) == 1:
		return r.Load(candidates[0])
	case len(candidates) > 1:
		return entry.Entry{}, &AmbiguousError{digits, candidates}
	case fault != nil:
		return entry.Entry{}, fault
	}
	return entry.Entry{}, fmt.Errorf("feed or entry %q: %w", digits, ErrNotFound)
}
