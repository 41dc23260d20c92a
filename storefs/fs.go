package storefs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
)

// An FS is a root that can be written to. Every change to the store goes
// through one, so that a test can cut the power between any two.
type FS interface {
	fs.ReadLinkFS
	io.Closer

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
// the modes that the umask allows. It must be closed.
func Dir(root string) FS {
	return &dir{dirFS: os.DirFS(root).(dirFS), root: root, volume: openVolume(root)}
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
	root    string
	volume  *volume      // nil if it cannot be synced as a whole
	syncing atomic.Int64 // files, by all goroutines
}

// manyFiles is how many fsyncs take longer than one sync of their volume.
const manyFiles = 8

func (d *dir) path(name string) string { return filepath.Join(d.root, name) }

func (d *dir) Mkdir(name string) error           { return os.Mkdir(d.path(name), 0o777) }
func (d *dir) Symlink(target, name string) error { return os.Symlink(target, d.path(name)) }
func (d *dir) Rename(from, to string) error      { return os.Rename(d.path(from), d.path(to)) }
func (d *dir) RemoveAll(name string) error       { return os.RemoveAll(d.path(name)) }

func (d *dir) Open(name string) (fs.File, error) {
	if fs.ValidPath(name) {
		if f, err := openFile(d.path(name), os.O_RDONLY); err == nil {
			return f, nil
		}
	}
	return d.dirFS.Open(name) // for its errors
}

func (d *dir) WriteFile(name string, data []byte) error {
	f, err := openFile(d.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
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
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = d.path(name)
	}
	defer d.syncing.Add(-int64(len(paths)))
	if d.syncing.Add(int64(len(paths))) >= manyFiles && d.volume != nil && d.volume.sync(paths) {
		return nil
	}
	for _, path := range paths {
		if err := fsync(path); err != nil {
			return err
		}
	}
	return nil
}

func (d *dir) Close() error {
	if d.volume == nil {
		return nil
	}
	return d.volume.close()
}

// openFile asks for O_NONBLOCK, which means nothing to a file on a disk. Or
// else package os spends four system calls on setting and clearing it.
func openFile(path string, flags int) (*os.File, error) {
	return os.OpenFile(path, flags|syscall.O_NONBLOCK, 0o666)
}

func fsync(path string) error {
	f, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
