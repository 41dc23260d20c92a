package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/trash"
	"github.com/rssd-dev/rssd/storefs"
)

// A Pruning selects what to move from the store to the trash.
//
// A feed counts as retired only while its subscription has not come back. An
// invalid file in feeds.d may be that subscription, so while there is one, asking
// for retired feeds fails with an error that joins a [*FileError] for each.
type Pruning struct {
	Feeds   []string // their names; none for all
	Retired bool     // only the retired feeds. One of Feeds that is not is an error

	// Before selects the entries that were published before it, and have had no
	// edit since. If it is zero, whole feeds are selected, and Retired is implied.
	Before time.Time

	// Episodes leaves the entries where they are, and takes only the copies of their
	// audio and video. It needs Before.
	Episodes bool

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

	// Episodes are the entries that a Pruning of episodes selects, which stay.
	Episodes []Stub

	// Copies are the paths of the pictures and episodes that go. With Entries, those
	// are all but the feed's icon that no revision of a remaining entry shows, and none
	// while such a revision is damaged.
	Copies []string

	Restored int // how many starred entries of earlier prunes came back from the trash
}

// Prunable returns what [Store.PruneAll] would take, by the name of the feed.
// It needs no lock. The error wraps [ErrNotFound] for an unknown feed.
func Prunable(root string, p Pruning) ([]PrunedFeed, error) {
	return p.selectFrom(root, NewReader(os.DirFS(root)))
}

func (p Pruning) selectFrom(root string, reader *Reader) ([]PrunedFeed, error) {
	if p.Episodes && p.Before.IsZero() {
		return nil, errors.New("a Pruning of episodes needs Before")
	}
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
		edited, err := p.editedSince(reader, feed.Name)
		if err != nil {
			return nil, err
		}
		for stub, err := range reader.List(Query{Feed: feed.Name, Before: p.Before}) {
			switch {
			case err != nil:
				return nil, err
			case edited[stub.Stem]:
			case !p.StarredToo && p.Marks.OfStub(stub).Starred:
				of.Spared++
			case p.Episodes:
				of.Episodes = append(of.Episodes, stub)
			default:
				of.Entries = append(of.Entries, stub)
			}
		}
		of.Whole = p.Before.IsZero() && of.Spared == 0
		if of.Copies, _, err = divideCopies(reader.fsys, of); err != nil {
			return nil, err
		}
		if of.Whole || of.Spared > 0 || len(of.Entries)+len(of.Copies) > 0 {
			selected = append(selected, of)
		}
	}
	return selected, nil
}

// editedSince returns the entries of a feed that an edit keeps from being old.
func (p Pruning) editedSince(reader *Reader, feed string) (map[storefs.Stem]bool, error) {
	if p.Before.IsZero() {
		return nil, nil
	}
	edited := map[storefs.Stem]bool{}
	for stub, err := range reader.List(Query{Feed: feed, Reworded: true, Since: p.Before}) {
		if !isNilOrDamage(err) {
			return nil, err
		}
		edited[stub.Stem] = true
	}
	return edited, nil
}

// feeds returns those that p takes from.
func (p Pruning) feeds(root string, reader *Reader) ([]FeedInfo, error) {
	feeds, err := reader.feedsWith(subscribed{}) // only what the store has retired may go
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

// PruneAll moves what [Prunable] selects to the trash, all of it or none, and returns
// it. [Store.UndoPrune] puts it back. An entry that is starred meanwhile is spared.
//
// First it puts back what is in the trash and starred by now, and deletes for good
// what was pruned over 30 days ago. Without p.Marks, it deletes only what was pruned
// with StarredToo.
func (s *Store) PruneAll(ctx context.Context, p Pruning) ([]PrunedFeed, error) {
	var selected []PrunedFeed
	var earlier, meanwhile TrashResult
	err := s.withTrash(ctx, func(lots []*trash.Lot) (err error) {
		if selected, err = p.selectFrom(s.root, NewReader(s.fsys)); err != nil {
			return err
		}
		if err := s.expire(lots, p.Marks, &earlier); err != nil {
			return err
		}
		return s.prune(ctx, p, selected, &meanwhile)
	})
	if err != nil {
		return nil, err
	}
	spared := stemsByFeed(meanwhile.Restored)
	for i := range selected {
		of := &selected[i]
		stems := spared[of.Feed.Name]
		of.Entries = slices.DeleteFunc(of.Entries, func(stub Stub) bool { return stems[stub.Stem] })
		of.Spared, of.Whole = of.Spared+len(stems), of.Whole && len(stems) == 0
	}
	for _, stub := range earlier.Restored {
		i, found := slices.BinarySearchFunc(selected, stub.Feed, func(of PrunedFeed, name string) int { return cmp.Compare(of.Feed.Name, name) })
		if !found {
			selected = slices.Insert(selected, i, PrunedFeed{Feed: FeedInfo{Feed: entry.Feed{Name: stub.Feed}}})
		}
		selected[i].Restored++
	}
	return selected, nil
}

// Prune moves a retired feed to the trash with all its entries, starred or not. It
// refuses a feed that is not retired, or whose subscription is back, or may be: while
// a file in feeds.d is invalid, nothing can be pruned. The error wraps [ErrNotFound]
// if the store has no such feed.
func (s *Store) Prune(feed string) error {
	ctx := context.Background()
	return s.withTrash(ctx, func(lots []*trash.Lot) error {
		if _, err := fs.Stat(s.fsys, storefs.FeedFile(feed)); errors.Is(err, fs.ErrNotExist) || storefs.FeedName(feed) != feed || !storefs.IsFeed(s.fsys, feed) {
			return fmt.Errorf("feed %q: %w", feed, ErrNotFound)
		}
		whole := PrunedFeed{Feed: FeedInfo{Feed: entry.Feed{Name: feed}}, Whole: true}
		if err := s.prune(ctx, Pruning{StarredToo: true}, []PrunedFeed{whole}, nil); err != nil {
			return err
		}
		return s.expire(lots, nil, &TrashResult{})
	})
}

// prune makes one lot of what p has selected, less what is starred once it has left
// the store. After an error the lot may be unsettled.
func (s *Store) prune(ctx context.Context, p Pruning, selected []PrunedFeed, spared *TrashResult) error {
	lot, err := s.moveToTrash(ctx, selected)
	switch {
	case err != nil || lot == nil:
		return err
	case p.StarredToo:
		return lot.Become(trash.StarredToo)
	}
	if err := p.readStars(); err != nil {
		return err
	}
	if err := s.rescue(lot, p.Marks, spared); err != nil {
		return err
	}
	return lot.Become(trash.Pruned)
}

// moveToTrash returns an unsettled lot, or nil if there is nothing to move. It holds
// all the feeds throughout, so that no file leaves the store that the lot lacks.
func (s *Store) moveToTrash(ctx context.Context, selected []PrunedFeed) (*trash.Lot, error) {
	var files []string
	var removals []func() error
	for _, of := range selected {
		if !of.Whole && len(of.Entries)+len(of.Copies) == 0 {
			continue
		}
		u, err := s.begin(ctx, of.Feed.Name)
		if err != nil {
			return nil, err
		}
		defer u.release()
		leaving, err := u.leaving(&of)
		if err != nil {
			return nil, err
		}
		files, removals = append(files, leaving...), append(removals, func() error { return u.remove(of) })
	}
	if len(files) == 0 {
		return nil, nil
	}
	lot, err := trash.Fill(s.fsys, ".", files, wallClock())
	if err != nil {
		return nil, err
	}
	for _, remove := range removals {
		if err := cmp.Or(remove(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return lot, nil
}

// leaving returns the files that the trash must have before a feed loses them. It
// sets of.Copies anew, since the feed may have changed before it was held.
func (u *update) leaving(of *PrunedFeed) ([]string, error) {
	if !of.Whole {
		files, err := filesOf(u.store.fsys, of.Entries)
		copies, shared, copiesErr := divideCopies(u.store.fsys, *of)
		if of.Copies = copies; len(of.Entries) == 0 {
			files = []string{storefs.FeedFile(u.name)} // as in filesOf
		}
		return slices.Concat(files, copies, shared), cmp.Or(u.damage, err, copiesErr)
	}
	if err := u.loadFeed(); err != nil {
		return nil, err
	}
	subscribed, err := subscribedNames(u.store.root)
	if err := cmp.Or(err, checkRetired(u.feed, subscribed[u.name])); err != nil {
		return nil, err
	}
	return trash.Files(u.store.fsys, u.name, func(string, storefs.Stem) bool { return true })
}

// remove takes a feed or its entries out of the store. The feed keeps a few bytes of
// each entry, so that an item which is still listed is not stored again.
func (u *update) remove(of PrunedFeed) error {
	if of.Whole {
		u.store.states.Delete(u.name)
		return storefs.Remove(u.store.fsys, u.name)
	}
	return u.changeEntries(func() error {
		if err := archive.Prune(u.store.fsys, u.name, stemsByFeed(of.Entries)[u.name]); err != nil {
			return err
		}
		return u.removeCopies(of.Copies)
	})
}

// changeEntries calls change, which adds or deletes files, and then mends and counts the feed.
func (u *update) changeEntries(change func() error) (err error) {
	s := u.store
	s.markDirty(u.name)
	defer s.catalog.CatchUpLater()
	if err := change(); err != nil {
		return err
	}
	if u.state, err = s.verifiedState(u.name); err != nil {
		return err
	}
	if u.status, u.statusDoc, err = readOrRebuild(s.fsys, storefs.StatusFile(u.name), entry.ParseStatus); err != nil {
		return err
	}
	return u.finish()
}
