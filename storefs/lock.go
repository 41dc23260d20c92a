package storefs

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrLocked means that another writer holds the root.
var ErrLocked = errors.New("the root is in use by another writer")

// Lock makes the caller the one writer of a root, until it calls unlock or its
// process ends. It does not wait: if there is a writer, it returns [ErrLocked].
//
// It locks the folder itself, which nobody deletes by accident, and the file
// .lock in it. The file is all that version 0.1.0 looks at, and all there is on
// a file system that cannot lock a folder.
func Lock(root string) (unlock func() error, err error) {
	return lockBoth(
		flock.New(filepath.Clean(root), flock.SetFlag(os.O_RDONLY)),
		flock.New(filepath.Join(root, ".lock"), flock.SetPermissions(0o666)),
	)
}

func lockBoth(folder, file *flock.Flock) (unlock func() error, err error) {
	locked, err := folder.TryLock()
	if err == nil && !locked {
		return nil, ErrLocked
	}
	locked, err = file.TryLock()
	if err == nil && !locked {
		err = ErrLocked
	}
	if err != nil {
		folder.Unlock()
		return nil, err
	}
	return func() error { return errors.Join(file.Unlock(), folder.Unlock()) }, nil
}
