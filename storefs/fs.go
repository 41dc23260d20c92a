package storefs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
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

	// WriteFrom opens a file for writing at an offset, where it cuts it off. It creates one that is missing.
	WriteFrom(name string, offset int64) (io.WriteCloser, error)

	// Space returns the bytes that are free in the store's file system, and its size. Both are 0 if unknown.
	Space() (free, total int64)

	Mkdir(name string) error
	Symlink(target, name string) error
	Rename(from, to string) error
	RemoveAll(name string) error

	// RenameNoReplace fails with [fs.ErrExist] if the new name is taken.
	RenameNoReplace(from, to string) error

	// Sync makes durable the content of files, or the names in folders.
	Sync(names ...string) error
}

// Dir returns the FS of a folder of the operating system. What it creates has
// the modes that the umask allows, and it opens files faster than [os.DirFS].
// It must be closed.
func Dir(root string) FS {
	return &dir{dirFS: os.DirFS(root).(dirFS), root: filepath.Clean(root), volume: openVolume(root)}
}

// dirFS is what dir leaves to [os.DirFS].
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

func (d *dir) path(name string) string { return d.root + "/" + name }

func (d *dir) Mkdir(name string) error           { return os.Mkdir(d.path(name), 0o777) }
func (d *dir) Symlink(target, name string) error { return os.Symlink(target, d.path(name)) }
func (d *dir) Rename(from, to string) error      { return os.Rename(d.path(from), d.path(to)) }
func (d *dir) RemoveAll(name string) error       { return os.RemoveAll(d.path(name)) }

func (d *dir) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	f, err := openFile(d.path(name), os.O_RDONLY)
	if err != nil { // name the file from the root, as an fs.FS does
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.Unwrap(err)}
	}
	return f, nil
}

// ReadFile makes no [os.File], which for a small file costs as much as to read it.
func (d *dir) ReadFile(name string) ([]byte, error) {
	if fs.ValidPath(name) {
		fd, err := syscall.Open(d.path(name), syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
		if err == syscall.ENOENT { // as for most of a feed's optional files
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		} else if err == nil {
			defer syscall.Close(fd)
			if data, ok := readRegular(fd); ok {
				return data, nil
			}
		}
	}
	return d.dirFS.ReadFile(name) // for its retries and its errors
}

// readRegular reports false unless one read gave just as much as the file's size.
func readRegular(fd int) ([]byte, bool) {
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return nil, false
	}
	data := make([]byte, info.Size+1)
	n, _ := syscall.Read(fd, data)
	return data[:info.Size], int64(n) == info.Size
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

func (d *dir) WriteFrom(name string, offset int64) (io.WriteCloser, error) {
	f, err := openFile(d.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	if err := f.Truncate(offset); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (d *dir) Sync(names ...string) error {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = d.path(name)
	}
	syncing := d.syncing.Add(int64(len(paths)))
	defer d.syncing.Add(-int64(len(paths)))
	if syncing >= manyFiles && d.volume != nil {
		synced := d.volume.sync(paths)
		if synced {
			return nil
		}
	}
	if runtime.GOOS == "darwin" {
		return syncWithOneFlush(paths, fsync)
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

// openFile spares the five system calls in which [os.OpenFile] offers a file to
// the network poller.
func openFile(path string, flags int) (*os.File, error) {
	fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, 0o666)
	if err == nil {
		return os.NewFile(uintptr(fd), path), nil
	}
	return os.OpenFile(path, flags, 0o666) // for its retries and its errors
}

func fsync(path string) error {
	f, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// syncWithOneFlush is for macOS, where fsync only hands a file to its drive, and
// [os.File.Sync] has the drive write out all that it was handed, which is slow.
// It calls flush for one file of each device, after the fsync of all.
func syncWithOneFlush(paths []string, flush func(path string) error) error {
	byDevice := map[uint64]string{}
	for _, path := range paths {
		device, err := handToDrive(path)
		if err != nil {
			return err
		}
		byDevice[device] = path
	}
	for _, path := range byDevice {
		if err := flush(path); err != nil {
			return err
		}
	}
	return nil
}

func handToDrive(path string) (device uint64, err error) {
	f, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var info syscall.Stat_t
	err = cmp.Or(syscall.Fstat(int(f.Fd()), &info), syscall.Fsync(int(f.Fd())))
	if err != nil {
		return 0, &fs.PathError{Op: "sync", Path: path, Err: err}
	}
	return uint64(info.Dev), nil
}
