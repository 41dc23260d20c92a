package storefs

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// renameNoReplace renames a file, unless its new name is taken.
func renameNoReplace(fsys FS, from, to string) error {
	if fsys, ok := fsys.(interface{ RenameNoReplace(from, to string) error }); ok {
		return fsys.RenameNoReplace(from, to)
	}
	return lookAndRename(fsys, from, to)
}

// RenameNoReplace takes the best of three ways that the file system has.
func (d *dir) RenameNoReplace(from, to string) error {
	err := renameExclusive(d.path(from), d.path(to))
	if err == nil {
		return nil
	}
	if !isUnsupported(err) {
		return &os.LinkError{Op: "rename", Old: d.path(from), New: d.path(to), Err: err}
	}
	return d.linkAndRemove(from, to)
}

// linkAndRemove relies on a hard link never replacing a file, even over NFS.
func (d *dir) linkAndRemove(from, to string) error {
	err := os.Link(d.path(from), d.path(to))
	if isUnsupported(err) {
		return lookAndRename(d, from, to)
	} else if err != nil {
		return err
	}
	return os.Remove(d.path(from))
}

// lookAndRename is sound as long as whoever else writes holds to the [Lock].
func lookAndRename(fsys FS, from, to string) error {
	_, err := fsys.Lstat(to)
	switch {
	case err == nil:
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	case errors.Is(err, fs.ErrNotExist):
		return fsys.Rename(from, to)
	}
	return err
}

// isUnsupported knows that Linux says EINVAL for a flag that a file system lacks,
// and EPERM where it has no hard links or a sandbox does not know the call.
func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EPERM)
}
