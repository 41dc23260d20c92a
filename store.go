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
	"sync/atomic"
	"syscall"

	"github.com/rssd-dev/rssd/internal/cache"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/internal/eventlog"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/storefs"
)

// A Store is the one writer of a root. An [Engine] polls feeds into it, and
// [Store.Put] stores items from anywhere else. It is safe for concurrent use.
type Store struct {
	root    string
	fsys    storefs.FS
	states  *cache.Cache[feedState]
	events  *eventlog.Writer
	catalog *catalog.Writer

	open      context.Context // ends at Close, with the error for later calls as its cause
	setClosed context.CancelCauseFunc
	runs      atomic.Int32           // the passes and daemons that are under way
	started   atomic.Pointer[string] // the mode of the last daemon.started, until its daemon.stopping
	settled   *TrashResult           // of a prune or undo that was cut off, until the trash is next used

	backfilled atomic.Pointer[backfilled] // until the next write, which mtimes may be too coarse to show

	mu   sync.Mutex
	lock rootLock
	held map[string]chan struct{} // the feeds being written; closed when done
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
	lock, err := lockRoot(root)
	if err != nil {
		return nil, err
	}
	s := &Store{
		root: root, fsys: fsys, lock: lock, held: map[string]chan struct{}{},
		states:  cache.Open[feedState](filepath.Join(root, cacheFile)),
		events:  eventlog.NewWriter(filepath.Join(root, storefs.VarDir)),
		catalog: catalog.NewWriter(root, fsys),
	}
	s.open, s.setClosed = context.WithCancelCause(context.Background())
	if err := s.repair(); err != nil {
		s.Close()
		return nil, err
	}
	s.catalog.CatchUpLater()
	return s, nil
}

// A rootLock is the lock of the folder that a root's path led to.
type rootLock struct {
	folder fs.FileInfo
	unlock func() error
}

func lockRoot(root string) (rootLock, error) {
	info, err := os.Stat(filepath.Join(root, storefs.SubscriptionsDir))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return rootLock{}, fmt.Errorf("%s: %w", root, ErrNoRoot)
	} else if err != nil {
		return rootLock{}, err
	}
	folder, err := os.Stat(root)
	if err != nil {
		return rootLock{}, err
	}
	unlock, err := storefs.Lock(root)
	if err != nil {
		return rootLock{}, fmt.Errorf("%s: %w", root, err)
	}
	return rootLock{folder, unlock}, nil
}

// keepLock fails while the root is away. If another folder has taken its place,
// as after a move to another disk and back, it locks that one.
func (s *Store) keepLock() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	folder, err := os.Stat(s.root)
	if err != nil || os.SameFile(folder, s.lock.folder) || s.open.Err() != nil {
		return err
	}
	lock, err := lockRoot(s.root)
	if err != nil {
		return err
	}
	s.lock.unlock()
	s.lock = lock
	return nil
}

// repair sweeps and mends every feed. One that cannot be repaired costs no
// other: its next poll tries again, and reports the error.
func (s *Store) repair() error {
	s.settleTrash() // or else the next use of the trash does, and reports the error
	folders, err := storefs.Survey(s.fsys)
	if err != nil {
		return err
	}
	folders = slices.DeleteFunc(folders, func(f storefs.Folder) bool { return f.Stranger != nil })
	storefs.Sweep(s.fsys, storefs.StoreDir)
	os.RemoveAll(filepath.Join(s.root, storefs.VarDir, "import")) // where a killed import of 0.2.0 left passwords
	feeds := make([]string, len(folders))
	pool.Each(len(feeds), func(i int) {
		feeds[i] = folders[i].Name
		storefs.Sweep(s.fsys, storefs.FeedDir(feeds[i]))
		s.verifiedState(feeds[i])
		if folders[i].Renamed {
			s.adoptName(feeds[i])
		}
	})
	for _, feed := range s.states.Keys() {
		if _, stored := slices.BinarySearch(feeds, feed); !stored && s.states.Get(feed).Pause.Until.Before(wallClock()) {
			s.states.Delete(feed)
		}
	}
	return nil
}

// adoptName writes the name of a folder that was renamed by hand into its
// feed.xml. It would pass for a copy as soon as a poll made the old folder again.
func (s *Store) adoptName(feed string) error {
	u, err := s.begin(context.Background(), feed)
	if err != nil {
		return err
	}
	defer u.release()
	if err := u.loadFeed(); err != nil || u.feed.State == "" { // missing or damaged
		return err
	}
	return u.writeFeed()
}

// Close stops any [Engine], waits for the writes that are under way, and releases
// the lock. Later writes fail with an error that wraps [fs.ErrClosed].
func (s *Store) Close() error {
	s.mu.Lock()
	wasClosed, underWay := s.open.Err() != nil, slices.Collect(maps.Values(s.held))
	s.setClosed(fmt.Errorf("the store of %s: %w", s.root, fs.ErrClosed))
	s.mu.Unlock()
	if wasClosed {
		return nil
	}
	for _, done := range underWay {
		<-done
	}
	s.catalog.Close()
	s.states.Close()
	return errors.Join(s.events.Close(), s.fsys.Close(), s.lock.unlock())
}

// hold waits until the caller is the only one to write a feed.
func (s *Store) hold(ctx context.Context, feed string) (release func(), err error) {
	for ctx.Err() == nil {
		s.mu.Lock()
		closed, done := s.open.Err() != nil, s.held[feed]
		if !closed && done == nil {
			s.held[feed] = make(chan struct{})
		}
		s.mu.Unlock()

		switch {
		case closed:
			return nil, s.whyStopped(ctx)
		case done == nil:
			return func() { s.release(feed) }, nil
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return nil, s.whyStopped(ctx)
}

// whyStopped returns the error of a closed store, or else that of ctx.
func (s *Store) whyStopped(ctx context.Context) error {
	return cmp.Or(context.Cause(s.open), ctx.Err())
}

func (s *Store) release(feed string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.held[feed])
	delete(s.held, feed)
}
