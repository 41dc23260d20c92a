package rssd

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rssd-dev/rssd/storefs"
)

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
	return syncFolder(root)
}

// syncFolder makes the names in a folder durable.
func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
