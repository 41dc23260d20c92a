package rssd

import (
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

	"github.com/rssd-dev/rssd/internal/cache"
	"github.com/rssd-dev/rssd/internal/eventlog"
	"github.com/rssd-dev/rssd/storefs"
)

// A Store is the one writer of a root. An [Engine] polls feeds into it, and
// [Store.Put] stores items from anywhere else. It is safe for concurrent use.
type Store struct {
	root   string
	fsys   storefs.FS
	memos  *cache.Cache[memo]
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
		memos:  cache.Open[memo](filepath.Join(root, storefs.VarDir, "cache")),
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
	inParallel(len(feeds), func(i int) {
		storefs.Sweep(s.fsys, storefs.FeedDir(feeds[i]))
		s.recall(feeds[i])
	})
	for _, feed := range s.memos.Keys() {
		if _, stored := slices.BinarySearch(feeds, feed); !stored {
			s.memos.Delete(feed)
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
	s.memos.Close()
	return errors.Join(s.events.Close(), s.fsys.Close(), s.unlock())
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
