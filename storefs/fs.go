package storefs

import (
	"io/fs"
	"os"
	"path/filepath"
)

// An FS is a root that can be written to. Every change to the store goes
// through one, so that a test can cut the power between any two.
type FS interface {
	fs.ReadLinkFS

	// WriteFile creates a file that does not exist yet.
	WriteFile(name string, data []byte) error
	Mkdir(name string) error
	Symlink(target, name string) error
	Rename(from, to string) error
	RemoveAll(name string) error

	// Sync makes durable the content of files, or the names in folders.
	Sync(names ...string) error
}

// Dir returns the FS of a folder of the operating system. What it creates has
// the modes that the umask allows.
func Dir(root string) FS {
	return &dir{dirFS: os.DirFS(root).(dirFS), root: root}
}

// dirFS is what the result of [os.DirFS] is documented to implement.
type dirFS interface {
	fs.ReadLinkFS
	fs.ReadDirFS
	fs.ReadFileFS
	fs.StatFS
}

type dir struct {
	dirFS
	root string
}

func (d *dir) path(name string) string { return filepath.Join(d.root, name) }

func (d *dir) Mkdir(name string) error           { return os.Mkdir(d.path(name), 0o777) }
func (d *dir) Symlink(target, name string) error { return os.Symlink(target, d.path(name)) }
func (d *dir) Rename(from, to string) error      { return os.Rename(d.path(from), d.path(to)) }
func (d *dir) RemoveAll(name string) error       { return os.RemoveAll(d.path(name)) }

func (d *dir) WriteFile(name string, data []byte) error {
	f, err := os.OpenFile(d.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

func (d *dir) Sync(names ...string) error {
	for _, name := range names {
		if err := fsync(d.path(name)); err != nil {
			return err
		}
	}
	return nil
}

func fsync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
