package storefs

import (
	"errors"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrLocked means that another writer holds the root.
var ErrLocked = errors.New("the root is in use by another writer")

// Lock makes the caller the one writer of a root, until it calls unlock or its
// process ends. It does not wait: if there is a writer, it returns [ErrLocked].
func Lock(root string) (unlock func() error, err error) {
	// The file is not in var/, which may be deleted at any time.
	lock := flock.New(filepath.Join(root, ".lock"), flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrLocked
	}
	return lock.Unlock, nil
}
