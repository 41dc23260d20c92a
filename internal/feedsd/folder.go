package feedsd

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/rssd-dev/rssd/storefs"
)

// Dir returns the path of a root's feeds.d.
func Dir(root string) string { return filepath.Join(root, storefs.SubscriptionsDir) }

// List returns the names of the subscription files in dir, sorted.
func List(dir string) (names []string, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if _, ok := FeedName(file.Name()); ok && !file.IsDir() {
			names = append(names, file.Name())
		}
	}
	return names, err
}

// FeedName returns the name that a file in feeds.d gives its feed, and
// whether it is a subscription file at all.
func FeedName(file string) (string, bool) {
	ext := filepath.Ext(file)
	if strings.HasPrefix(file, ".") || !strings.EqualFold(ext, ".xml") {
		return "", false
	}
	return storefs.FeedName(strings.TrimSuffix(file, ext)), true
}

// Read returns the content of a file, or enough of it to show that it is too
// large. The error wraps [fs.ErrNotExist] only if the file itself is gone.
func Read(path string) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		// The target of a link may be on a disk that is not mounted: that retires nothing.
		if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("a link to %s, which does not exist", target)
		}
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New("not a regular file"))
	}
	return io.ReadAll(io.LimitReader(f, MaxSize+1))
}

// Lock waits for other callers to be done with dir. Where the file system cannot
// lock a folder it does nothing, and [Create] still overwrites no file.
func Lock(dir string) (unlock func() error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock()
	return lock.Close
}

// Create makes a file appear whole and durable, unless its name is taken.
func Create(path string, content []byte, mode fs.FileMode) error {
	temp := filepath.Join(filepath.Dir(path), ".rssd-tmp-"+rand.Text())
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	_, err = f.Write(content)
	err = cmp.Or(err, f.Sync(), f.Close())
	if err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a file. Not every file system has them.
	err = os.Link(temp, path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
		return os.Rename(temp, path)
	}
	return err
}
