package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/cache"
	"github.com/rssd-dev/rssd/internal/eventlog"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// A Store is the one writer of a root. An [Engine] polls feeds into it, and
// [Store.Put] stores items from anywhere else. It is safe for concurrent use.
type Store struct {
	root   string
	fsys   storefs.FS
	states *cache.Cache[feedState]
	events *eventlog.Writer
	unlock func() error

	mu     sync.Mutex
	held   map[string]chan struct{} // the feeds being written; closed when done
	closed bool
}

// Open takes the lock of a root, and repairs what a crash may have left in it.
// The error wraps [ErrNoRoot] if root has no feeds.d, and [ErrLocked] if it has
// a writer already.
func Open(root string) (*Store, error) {
	path, err := filepath.Abs(root) // the program may change its directory
	if err != nil {
		return nil, err
	}
	fsys := storefs.Dir(path)
	s, err := open(path, fsys)
	if err != nil {
		fsys.Close()
	}
	return s, err
}

// open is Open, with store/ kept in fsys.
func open(root string, fsys storefs.FS) (*Store, error) {
	info, err := os.Stat(filepath.Join(root, storefs.SubscriptionsDir))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s: %w", root, ErrNoRoot)
	} else if err != nil {
		return nil, err
	}
	unlock, err := storefs.Lock(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	s := &Store{
		root: root, fsys: fsys, unlock: unlock, held: map[string]chan struct{}{},
		states: cache.Open[feedState](filepath.Join(root, cacheFile)),
		events: eventlog.NewWriter(filepath.Join(root, storefs.VarDir)),
	}
	if err := s.repair(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// repair sweeps and mends every feed. One that cannot be repaired costs no
// other: its next poll tries again, and reports the error.
func (s *Store) repair() error {
	feeds, err := storefs.Feeds(s.fsys)
	if err != nil {
		return err
	}
	storefs.Sweep(s.fsys, storefs.StoreDir)
	pool.Each(len(feeds), func(i int) {
		storefs.Sweep(s.fsys, storefs.FeedDir(feeds[i]))
		s.verifiedState(feeds[i])
	})
	for _, feed := range s.states.Keys() {
		if _, stored := slices.BinarySearch(feeds, feed); !stored {
			s.states.Delete(feed)
		}
	}
	return nil
}

// Close waits for the writes that are under way, and releases the lock. Later
// writes fail with an error that wraps [fs.ErrClosed].
func (s *Store) Close() error {
	s.mu.Lock()
	wasClosed, underWay := s.closed, slices.Collect(maps.Values(s.held))
	s.closed = true
	s.mu.Unlock()
	if wasClosed {
		return nil
	}
	for _, done := range underWay {
		<-done
	}
	s.states.Close()
	return errors.Join(s.events.Close(), s.fsys.Close(), s.unlock())
}

// Put stores items from a source that is no feed, under a feed name of the
// caller's choice. They are treated as the items of one poll, newest first: one
// that is stored already is left alone, and one that was edited becomes the
// next revision. No guard holds any back. Package
// [github.com/rssd-dev/rssd/semantic] makes bodies from HTML or text.
//
// Addresses must be absolute, and http, https or mailto; only an enclosure's may
// be relative to the item's link. Any other is left out of a body. As a link or
// an enclosure it is an error, and no item is stored.
//
// The name must match [a-z0-9][a-z0-9._-]{0,63}, and not be that of a
// subscription, present or retired. A feed that is filled through Put has no
// URL and is never retired: to be rid of it, delete its folder in store.
func (s *Store) Put(ctx context.Context, feed string, items ...entry.Item) (Result, error) {
	if valid := storefs.FeedName(feed); valid != feed {
		return Result{}, fmt.Errorf("%q cannot be the name of a feed, but %q can", feed, valid)
	}
	if file, err := s.subscriptionFile(feed); err != nil {
		return Result{}, err
	} else if file != "" {
		return Result{}, fmt.Errorf("the feed %q belongs to the subscription %s", feed, file)
	}
	document, err := cleanItems(items)
	if err != nil {
		return Result{}, err
	}

	u, err := s.begin(ctx, feed)
	if err != nil {
		return Result{}, err
	}
	defer u.release()
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return Result{}, err
	}
	if u.feed.URL != "" {
		return Result{}, fmt.Errorf("the feed %q belongs to a retired subscription", feed)
	}
	u.feed.Title, u.feed.State = cmp.Or(u.feed.Title, feed), entry.Active

	stored := u.openArchive()
	plan := identity.Decide(document, stored, identity.Rules{Feed: feed}, wallClock())
	if err := stored.Err(); err != nil {
		return Result{}, err
	}
	result, err := u.carryOut(stored, plan, nil)
	if err != nil {
		u.saveState()
		return Result{}, err
	}
	return result, cmp.Or(u.finish(), s.log(u.events))
}

// cleanItems returns a program's items as clean as a feed's would be.
func cleanItems(items []entry.Item) ([]identity.Item, error) {
	document := make([]identity.Item, len(items))
	for i, it := range items {
		clean, err := feed.FromItem(it)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		document[i] = clean
	}
	return document, nil
}

// subscriptionFile returns the path of the file that claims a feed's name, if
// there is one, valid or not.
func (s *Store) subscriptionFile(feed string) (string, error) {
	parsed, invalid, err := readSubscriptionFiles(s.root)
	if i := slices.IndexFunc(parsed, func(sub Subscription) bool { return sub.Name == feed }); i >= 0 {
		return storefs.SubscriptionsDir + "/" + parsed[i].File, nil
	}
	if i := slices.IndexFunc(invalid, func(e *FileError) bool { return feedOf(e) == feed }); i >= 0 {
		return invalid[i].Path, nil
	}
	return "", err
}

// retire marks a feed whose subscription is gone, and returns the events to
// log. A feed that never had a URL stays active.
func (s *Store) retire(ctx context.Context, feed string) ([]Event, error) {
	u, err := s.begin(ctx, feed)
	if err != nil {
		return nil, err
	}
	defer u.release()
	if err := u.loadFeed(); err != nil || u.feed.State == "" { // missing or damaged
		return nil, err
	}
	if u.feed.URL == "" || u.feed.State == entry.Retired {
		return nil, u.writeStatus() // no poll will ever correct its count
	}
	// If the file comes back it is a new subscription, and due at once.
	u.state.Subscription = ""
	u.saveState()

	u.feed.State, u.feed.RetiredAt = entry.Retired, wallClock().Truncate(time.Second)
	if err := u.writeFeed(); err != nil {
		return nil, err
	}
	return []Event{{Kind: FeedRetired, Feed: feed}}, u.finish()
}

// Prune deletes a retired feed with all its entries, for good. It refuses a
// feed that is not retired, or whose subscription is back, or may be: while a
// file in feeds.d is invalid, nothing can be pruned. The error wraps
// [ErrNotFound] if the store has no such feed.
func (s *Store) Prune(feed string) error {
	if _, err := fs.Stat(s.fsys, storefs.FeedFile(feed)); errors.Is(err, fs.ErrNotExist) || storefs.FeedName(feed) != feed {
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
	parsed, invalid, err := readSubscriptionFiles(s.root)
	switch {
	case err != nil:
		return err
	case u.feed.State != entry.Retired:
		return fmt.Errorf("the feed %q is not retired", feed)
	case slices.ContainsFunc(parsed, func(sub Subscription) bool { return sub.Name == feed }):
		return fmt.Errorf("the feed %q is subscribed to again", feed)
	case len(invalid) > 0:
		return fmt.Errorf("the feed %q may be subscribed to again, in a file that is invalid: %w", feed, invalid[0])
	}
	s.states.Delete(feed)
	return storefs.Remove(s.fsys, feed)
}

// hold waits until the caller is the only one to write a feed.
func (s *Store) hold(ctx context.Context, feed string) (release func(), err error) {
	for ctx.Err() == nil {
		s.mu.Lock()
		closed, done := s.closed, s.held[feed]
		if !closed && done == nil {
			s.held[feed] = make(chan struct{})
		}
		s.mu.Unlock()

		switch {
		case closed:
			return nil, fmt.Errorf("the store of %s: %w", s.root, fs.ErrClosed)
		case done == nil:
			return func() { s.release(feed) }, nil
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (s *Store) release(feed string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.held[feed])
	delete(s.held, feed)
}
