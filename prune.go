package rssd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// A Pruning selects what to delete from a root.
//
// A feed counts as retired only while its subscription has not come back. An
// invalid file in feeds.d may be that subscription, so while there is one, asking
// for retired feeds fails with an error that joins a [*FileError] for each.
type Pruning struct {
	Feeds   []string // their names; none for all
	Retired bool     // only the retired feeds. One of Feeds that is not is an error

	// Before selects the entries that were published before it. If it is zero,
	// whole feeds are selected, and Retired is implied.
	Before time.Time

	// The entries that are starred in Marks are spared, unless StarredToo is set.
	// If any of the marks cannot be read, nothing is selected.
	Marks      *Marks
	StarredToo bool
}

// A PrunedFeed is what a [Pruning] takes from one feed.
type PrunedFeed struct {
	Feed    FeedInfo
	Entries []Stub // that go, with all their revisions
	Spared  int    // how many more would go but for their stars
	Whole   bool   // the feed itself goes too
}

// Prunable returns what [Store.PruneAll] would delete, by the name of the feed.
// It needs no lock. The error wraps [ErrNotFound] for an unknown feed.
func Prunable(root string, p Pruning) ([]PrunedFeed, error) {
	reader := NewReader(os.DirFS(root))
	feeds, err := p.feeds(root, reader)
	if err != nil || len(feeds) == 0 {
		return nil, err
	}
	if err := p.readStars(); err != nil {
		return nil, err
	}
	var selected []PrunedFeed
	for _, feed := range feeds {
		of := PrunedFeed{Feed: feed}
		for stub, err := range reader.List(Query{Feed: feed.Name, Before: p.Before}) {
			switch {
			case err != nil:
				return nil, err
			case !p.StarredToo && p.Marks.OfStub(stub).Starred:
				of.Spared++
			default:
				of.Entries = append(of.Entries, stub)
			}
		}
		of.Whole = p.Before.IsZero() && of.Spared == 0
		if of.Whole || of.Spared > 0 || len(of.Entries) > 0 {
			selected = append(selected, of)
		}
	}
	return selected, nil
}

// feeds returns those that p takes from.
func (p Pruning) feeds(root string, reader *Reader) ([]FeedInfo, error) {
	feeds, err := reader.Feeds()
	if err != nil {
		return nil, err
	}
	for _, name := range p.Feeds {
		if err := reader.findFeed(name); err != nil {
			return nil, err
		}
	}
	named := len(p.Feeds) > 0
	feeds = slices.DeleteFunc(feeds, func(f FeedInfo) bool { return named && !slices.Contains(p.Feeds, f.Name) })
	if !p.Retired && !p.Before.IsZero() {
		return feeds, nil
	}

	subscribed, err := subscribedNames(root)
	if err != nil {
		return nil, err
	}
	var retired []FeedInfo
	for _, f := range feeds {
		err := checkRetired(f.Feed, subscribed[f.Name])
		if err == nil {
			retired = append(retired, f)
		} else if named {
			return nil, err
		}
	}
	return retired, nil
}

// subscribedNames returns the names that the files in feeds.d claim, if all can be known.
func subscribedNames(root string) (map[string]bool, error) {
	parsed, invalid, err := readSubscriptionFiles(root)
	if err != nil {
		return nil, err
	}
	for _, fault := range invalid {
		err = errors.Join(err, fault)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing is pruned while a file is invalid, since it may be that of a retired feed: %w", err)
	}
	names := map[string]bool{}
	for _, sub := range parsed {
		names[sub.Name] = true
	}
	return names, nil
}

func checkRetired(f entry.Feed, subscribed bool) error {
	switch {
	case f.State == entry.Retired && subscribed:
		return fmt.Errorf("the feed %q is subscribed to again", f.Name)
	case f.State == entry.Retired:
		return nil
	case f.URL != "" && !subscribed:
		return fmt.Errorf("the feed %q is not retired until the next poll of all feeds", f.Name)
	}
	return fmt.Errorf("the feed %q is not retired", f.Name)
}

// readStars fails unless it is sure which entries are to be spared.
func (p Pruning) readStars() error {
	if p.StarredToo {
		return nil
	}
	if p.Marks == nil {
		return errors.New("a Pruning needs Marks or StarredToo")
	}
	if err := p.Marks.read(); err != nil {
		return fmt.Errorf("nothing is pruned, since any entry may be starred: %w", err)
	}
	return nil
}

// PruneAll deletes what [Prunable] selects, for good, and returns it. After an
// error it returns the feeds that were done.
func (s *Store) PruneAll(ctx context.Context, p Pruning) ([]PrunedFeed, error) {
	selected, err := Prunable(s.root, p)
	if err != nil {
		return nil, err
	}
	defer s.catalog.CatchUp(ctx)
	for i, of := range selected {
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case of.Whole:
			err = s.Prune(of.Feed.Name)
		default:
			err = s.pruneEntries(ctx, of.Entries...)
		}
		if err != nil {
			return selected[:i], err
		}
	}
	return selected, nil
}

// Prune deletes a retired feed with all its entries, starred or not. It refuses a
// feed that is not retired, or whose subscription is back, or may be: while a
// file in feeds.d is invalid, nothing can be pruned. The error wraps
// [ErrNotFound] if the store has no such feed.
func (s *Store) Prune(feed string) error {
	if _, err := fs.Stat(s.fsys, storefs.FeedFile(feed)); errors.Is(err, fs.ErrNotExist) || storefs.FeedName(feed) != feed || !storefs.IsFeed(s.fsys, feed) {
		return fmt.Errorf("feed %q: %w", feed, ErrNotFound)
	}
	u, err := s.begin(context.Background(), feed)
	if err != nil {
		return err
	}
	defer u.release()
	if err := u.loadFeed(); err != nil {
		return err
	}
	subscribed, err := subscribedNames(s.root)
	if err != nil {
		return err
	}
	if err := checkRetired(u.feed, subscribed[feed]); err != nil {
		return err
	}
	s.states.Delete(feed)
	defer s.catalog.CatchUpLater()
	return storefs.Remove(s.fsys, feed)
}

// pruneEntries deletes entries with all their revisions, for good. Their feeds keep
// a few bytes of each, so that an item which is still listed is not stored again.
// An entry that is gone already is no error.
func (s *Store) pruneEntries(ctx context.Context, entries ...Stub) error {
	byFeed := map[string]map[storefs.Stem]bool{}
	for _, stub := range entries {
		if _, ok := parseEntryPath(stub.Symlink()); !ok || storefs.FeedName(stub.Feed) != stub.Feed {
			return fmt.Errorf("entry %q: %w", stub.Path(), ErrNotFound)
		}
		if byFeed[stub.Feed] == nil {
			byFeed[stub.Feed] = map[storefs.Stem]bool{}
		}
		byFeed[stub.Feed][stub.Stem] = true
	}
	for _, feed := range slices.Sorted(maps.Keys(byFeed)) {
		u, err := s.begin(ctx, feed)
		if err != nil {
			return err
		}
		err = u.prune(byFeed[feed])
		u.release()
		if err != nil {
			return err
		}
	}
	return nil
}
