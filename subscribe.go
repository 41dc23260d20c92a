package rssd

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/rssd-dev/rssd/storefs"
)

// A DuplicateError means that a URL is subscribed to already.
type DuplicateError struct {
	Feed string // the name of the subscription that has it
}

func (e *DuplicateError) Error() string { return "already subscribed as " + e.Feed }

// Subscribe writes a new file to a root's feeds.d, and returns the subscription
// as it will be read back, with Name and File set. It uses no network and does
// not need the writer's lock: a running daemon picks the file up.
//
// It refuses an invalid subscription, a Name that is in use, and, with a
// [*DuplicateError], a URL that is. Without a Name, the feed gets the one that
// its URL had in the store before, else a free one made from NameHint, Title or
// the host. Only its owner can read a file that holds a password or a header's
// value.
func Subscribe(root string, sub Subscription) (Subscription, error) {
	added, refused, err := SubscribeAll(root, []Subscription{sub})
	if err := cmp.Or(err, refused[0]); err != nil {
		return Subscription{}, err
	}
	return added[0], nil
}

// SubscribeAll is [Subscribe] for a list, and reads the root only once. If
// subs[i] is refused, refused[i] says why, and the others are added all the
// same, in their order. After an error some of them may have been written.
func SubscribeAll(root string, subs []Subscription) (added []Subscription, refused map[int]error, err error) {
	dir := filepath.Join(root, storefs.SubscriptionsDir)

	// Callers take turns, so that two cannot add the same URL. Where the file
	// system cannot lock a folder, createFile still overwrites nothing.
	turn := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_ = turn.Lock()
	defer turn.Close()

	names, err := readRegistry(root)
	if err != nil {
		return nil, nil, err
	}
	refused = map[int]error{}
	for i, sub := range subs {
		if sub, err := names.admit(sub); err != nil {
			refused[i] = err
		} else {
			added = append(added, sub)
		}
	}

	var writes errgroup.Group
	writes.SetLimit(16) // a disk serves many fsyncs at once
	for _, sub := range added {
		mode := fs.FileMode(0o666)
		if sub.hasSecrets() {
			mode = 0o600
		}
		writes.Go(func() error { return createFile(filepath.Join(dir, sub.File), sub.encode(), mode) })
	}
	if err := cmp.Or(writes.Wait(), syncFolder(dir)); err != nil {
		return nil, nil, err
	}
	return added, refused, nil
}

// createFile makes a file appear whole and durable, unless its name is taken.
func createFile(path string, content []byte, mode fs.FileMode) error {
	temp := filepath.Join(filepath.Dir(path), ".rssd-tmp-"+rand.Text())
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	_, err = f.Write(content)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a file. Not every file system has them.
	err = os.Link(temp, path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
		return os.Rename(temp, path)
	}
	return err
}
