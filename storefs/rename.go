package storefs

import (
	"errors"
	"io/fs"
	"os"
)

// RenameNoReplace takes the best of three ways that the file system has.
func (d *dir) RenameNoReplace(from, to string) error {
	if renameExclusive(d.path(from), d.path(to)) == nil {
		return nil
	}
	return d.linkAndRemove(from, to)
}

// linkAndRemove relies on a hard link never replacing a file, even over NFS.
func (d *dir) linkAndRemove(from, to string) error {
	switch err := os.Link(d.path(from), d.path(to)); {
	case err == nil:
		return os.Remove(d.path(from))
	case errors.Is(err, fs.ErrExist):
		return err
	}
	return d.lookAndRename(from, to)
}

// lookAndRename is sound as long as whoever else writes holds to the [Lock].
func (d *dir) lookAndRename(from, to string) error {
	switch _, err := d.Lstat(to); {
	case err == nil:
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return d.Rename(from, to)
}
