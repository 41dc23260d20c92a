package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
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
//	9f2c1a3b                   the start of an id, with or without "sha256:"
//
// The error is [ErrNotFound], an [*AmbiguousError] or a [*FileError].
func (r *Reader) Resolve(ref string) (entry.Entry, error) {
	if stub, ok := parseEntryPath(ref); ok && fs.ValidPath(ref) {
		return r.byPath(stub)
	}
	feed, position := ref, 1
	if before, after, ok := strings.Cut(ref, ":"); ok {
		if n, err := strconv.Atoi(after); err == nil {
			feed, position = before, n
		}
	}
	if r.findFeed(feed) == nil {
		return r.byPosition(feed, position)
	}
	digits := strings.TrimPrefix(strings.ToLower(ref), "sha256:")
	if digits != "" && strings.Trim(digits, "0123456789abcdef") == "" {
		return r.byID(digits)
	}
	return entry.Entry{}, fmt.Errorf("feed or entry %q: %w", ref, ErrNotFound)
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

func (r *Reader) byPosition(feed string, position int) (entry.Entry, error) {
	count := 0
	for stub, err := range r.List(Query{Feed: feed}) {
		if err != nil {
			return entry.Entry{}, err
		}
		if count++; count == position {
			return r.Load(stub)
		}
	}
	if count == 0 {
		return entry.Entry{}, fmt.Errorf("entry of %s: %w: it has none", feed, ErrNotFound)
	}
	return entry.Entry{}, fmt.Errorf("entry %d of %s: %w: they count from 1 to %d", position, feed, ErrNotFound, count)
}

func (r *Reader) byID(digits string) (entry.Entry, error) {
	feeds, err := r.allFeeds()
	if err != nil {
		return entry.Entry{}, err
	}
	inName := storefs.IDPrefix(digits)
	listings, faults := make([]listing, len(feeds)), make([]error, len(feeds))
	inParallel(len(feeds), func(i int) {
		names, err := storefs.Find(r.fsys, feeds[i], inName)
		if listings[i] = (listing{feeds[i], names}); err != nil {
			faults[i] = unreadable(storefs.EntriesDir(feeds[i]), err)
		}
	})

	candidates := slices.Collect(merged(listings, false))
	if digits != inName { // only the files hold the further digits
		candidates = slices.DeleteFunc(candidates, func(s Stub) bool {
			e, err := r.Load(s)
			faults = append(faults, err)
			return !strings.HasPrefix(e.ID, "sha256:"+digits)
		})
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
