// Package rssd polls feeds into a tree of XML files, and reads that tree.
//
// Three types do the work. A [Store] is the one writer of a root folder. An
// [Engine] polls the subscriptions in the root's feeds.d into a Store, once or
// as a daemon. A [Reader] answers queries over any tree, with no lock and no
// daemon.
//
//	rssd.Init(root)
//	rssd.Subscribe(root, rssd.Subscription{URL: "https://go.dev/blog/feed.atom"})
//
//	store, err := rssd.Open(root)
//	defer store.Close()
//	results, err := rssd.NewEngine(store, nil).Poll(ctx)
//
//	for e, err := range rssd.NewReader(os.DirFS(root)).Entries(rssd.Query{}) {
//		fmt.Println(e.Title, err)
//	}
//
// The documents in the tree are the types of package
// [github.com/rssd-dev/rssd/entry]. The package never prints, exits, reads
// flags or handles signals.
package rssd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/wholefile"
	"github.com/rssd-dev/rssd/storefs"
)

// Version is the version of rssd, as it stands in the User-Agent header.
const Version = "0.3.0"

var (
	// ErrLocked means that another writer holds the root.
	ErrLocked = storefs.ErrLocked

	// ErrNoRoot means that a folder has no feeds.d. [Init] makes one. A [Reader]
	// is content with store alone.
	ErrNoRoot = errors.New("not an rssd root: it has no feeds.d folder")

	// ErrNotFound means that a name or reference fits no feed or entry.
	ErrNotFound = errors.New("not found")
)

// A FileError names a faulty file: an invalid subscription, or a damaged
// document in the store. It concerns that file alone.
type FileError struct {
	Path string // from the root, with slashes
	Err  error
}

func (e *FileError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// An ItemError says why an item that a program made cannot be stored.
type ItemError struct {
	Item entry.Item
	Err  error
}

func (e *ItemError) Error() string { return e.Err.Error() }
func (e *ItemError) Unwrap() error { return e.Err }

// Init makes root, with its folders feeds.d and store, where they are missing.
// It overwrites nothing, so it is safe to call at every start.
func Init(root string) error {
	if root == "" {
		return errors.New("the path of the root is empty")
	}
	for _, dir := range []string{storefs.SubscriptionsDir, storefs.StoreDir} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o777); err != nil {
			return err
		}
	}
	return wholefile.SyncFolder(root)
}

// wallClock returns the time without a monotonic reading, which stands still
// while a laptop sleeps.
func wallClock() time.Time { return time.Now().UTC() }

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
