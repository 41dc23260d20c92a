// Package wholefile replaces small files in one step, so that no reader sees half of one.
//
// It writes ".<name>.tmp" first, so a file may have only one writer at a time. In
// return, what a crash leaves behind is gone after the next write.
package wholefile

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace is for a file that may be lost: a power cut may leave it damaged.
func Replace(path string, content []byte) error { return replace(path, content, 0o666, false) }

// ReplaceDurably returns once the content and the name are on the disk.
func ReplaceDurably(path string, content []byte, mode fs.FileMode) error {
	if err := replace(path, content, mode, true); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

func replace(path string, content []byte, mode fs.FileMode, sync bool) error {
	temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
	os.Remove(temp)
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = f.Write(content); err == nil && sync {
		err = f.Sync()
	}
	if err = cmp.Or(err, f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
	}
	return err
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
