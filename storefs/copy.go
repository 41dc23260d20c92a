package storefs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// TrashDir is the folder of a root that holds what was pruned.
const TrashDir = "trash"

// CopyFiles gives files that are below the folder from the same paths below the folder
// to, durably. It passes over those that are there already. A crash leaves each
// file whole or missing.
//
// With the FS of [Dir] a copy is a hard link where it can be, and so takes no
// room, and a folder that is closed to others is closed in its new place too.
func CopyFiles(fsys FS, from, to string, files []string) error {
	c := copier{fsys, from, to, map[string]bool{}, map[string]string{}}
	defer func() {
		for temp := range c.temps {
			fsys.RemoveAll(temp) // or else the next Sweep does
		}
	}()
	for _, file := range files {
		if err := c.makeFolder(path.Dir(file)); err != nil {
			return err
		}
		if err := c.copy(path.Join(from, file), path.Join(to, file)); err != nil {
			return err
		}
	}
	temps := slices.Sorted(maps.Keys(c.temps))
	if err := fsys.Sync(temps...); err != nil {
		return err
	}
	slices.SortFunc(temps, func(a, b string) int { return strings.Compare(c.temps[a], c.temps[b]) })
	for _, temp := range temps {
		if err := fsys.RenameNoReplace(temp, c.temps[temp]); err != nil {
			return err
		}
		delete(c.temps, temp)
	}
	return fsys.Sync(slices.Sorted(maps.Keys(c.folders))...)
}

type copier struct {
	fsys     FS
	from, to string
	folders  map[string]bool   // that lead to the copies
	temps    map[string]string // and the names that they are to have
}

// makeFolder makes the counterpart of a folder, and its parents.
func (c *copier) makeFolder(folder string) error {
	name := path.Join(c.to, folder)
	if c.folders[name] {
		return nil
	}
	c.folders[name] = true
	if name == "." {
		return nil
	}
	if err := c.makeFolder(path.Join(folder, "..")); err != nil {
		return err
	}
	model := "." // for c.to and its parents
	if filepath.IsLocal(folder) && folder != "." {
		model = path.Join(c.from, folder)
	}
	if d, ok := c.fsys.(*dir); ok {
		return d.mkdirLike(name, model)
	}
	if err := c.fsys.Mkdir(name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (c *copier) copy(from, to string) error {
	if _, err := c.fsys.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	info, err := c.fsys.Lstat(from)
	if err != nil {
		return err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := c.fsys.ReadLink(from)
		if err != nil {
			return err
		}
		return c.fsys.Symlink(target, to)
	}
	if d, ok := c.fsys.(*dir); ok && os.Link(d.path(from), d.path(to)) == nil || !info.Mode().IsRegular() {
		return nil
	}
	temp := tempBeside(to)
	c.temps[temp] = to
	if d, ok := c.fsys.(*dir); ok {
		return d.stream(from, temp)
	}
	content, err := fs.ReadFile(c.fsys, from)
	if err != nil {
		return err
	}
	return c.fsys.WriteFile(temp, content)
}

// stream copies a file that may be too large for memory, such as an episode.
func (d *dir) stream(from, to string) error {
	source, err := d.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	f, err := openFile(d.path(to), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, source)
	return errors.Join(err, f.Close())
}

// mkdirLike makes a folder with the mode of another and, under sudo, its owner.
// A folder that is there already is only closed to others, if the model is.
func (d *dir) mkdirLike(name, model string) error {
	info, err := os.Stat(d.path(model))
	if err != nil {
		return err
	}
	mode := info.Mode()&(fs.ModePerm|fs.ModeSetgid) | 0o700
	switch err := os.Mkdir(d.path(name), mode); {
	case errors.Is(err, fs.ErrExist) && mode.Perm() == 0o700:
		return os.Chmod(d.path(name), mode)
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	// Not every file system has owners and modes, and the folder is no more open than its model.
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
		os.Lchown(d.path(name), int(owner.Uid), int(owner.Gid))
	}
	os.Chmod(d.path(name), mode) // whatever the umask
	return nil
}
