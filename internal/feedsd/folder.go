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

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// Dir returns the path of a root's feeds.d.
func Dir(root string) string { return filepath.Join(root, storefs.SubscriptionsDir) }

// DefaultsFile is the file beside feeds.d that holds what all subscriptions share.
const DefaultsFile = "defaults.xml"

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
	if strings.HasPrefix(file, ".") || !strings.EqualFold(ext, ".xml") || IsConflictCopy(file) {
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

// Create makes a file appear whole, unless its name is taken. It is durable once
// its folder is synced.
func Create(path string, content []byte, mode fs.FileMode) error {
	f, err := createBeside(path, mode)
	if err != nil {
		return err
	}
	temp := f.Name()
	defer os.Remove(temp)
	if err := writeAndClose(f, content); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a file. Not every file system has them.
	err = os.Link(temp, path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
		return os.Rename(temp, path)
	}
	return err
}

// Replace gives a file, or the one that a symlink leads to, another content in
// one step, and returns the folder that must be synced to make that durable.
// The file keeps its owner where the system allows it, and its mode, less the
// bits of withheld.
func Replace(path string, content []byte, withheld fs.FileMode) (dir string, err error) {
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	old, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	f, err := createBeside(path, 0o600)
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(-1, int(owner.Gid)) // any member of the group may
		_ = f.Chown(int(owner.Uid), -1) // only root may
	}
	err = cmp.Or(f.Chmod(old.Mode()&^withheld), writeAndClose(f, content))
	if err != nil {
		return "", err
	}
	return filepath.Dir(path), os.Rename(f.Name(), path)
}

// createBeside opens a hidden file that can be renamed to path.
func createBeside(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(filepath.Join(filepath.Dir(path), ".rssd-tmp-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func writeAndClose(f *os.File, content []byte) error {
	_, err := f.Write(content)
	return cmp.Or(err, f.Sync(), f.Close())
}

// A Claim is the URL and the feed's name that a file has taken.
type Claim struct{ File, Name, URL string }

// A Registry knows the URLs and names that a root has in use. Its maps take a
// URL by its urlKey.
type Registry struct {
	subscribed map[string]string // URL to feed
	claimed    map[string]string // name to the file that has it, as its own or its feed's
	stored     map[string]bool   // the folders in the store
	former     map[string]string // URL to its folder in the store, which no file claims
	suffix     map[string]int    // the last number tried after a name
	expected   map[string]int    // how many feeds are named after each host, or will be
}

// ReadRegistry is given the claims of a root's valid files. It adds the names of
// all that is in feeds.d, valid or not, and of all that is in the store.
func ReadRegistry(root string, claims []Claim) (*Registry, error) {
	files, err := os.ReadDir(Dir(root))
	if err != nil {
		return nil, err
	}
	fsys := os.DirFS(root)
	folders, err := storefs.Survey(fsys)
	if err != nil {
		return nil, err
	}

	r := &Registry{map[string]string{}, map[string]string{}, map[string]bool{}, map[string]string{}, map[string]int{}, map[string]int{}}
	for _, file := range files {
		if name, ok := FeedName(file.Name()); ok {
			r.claimed[name] = file.Name()
		}
	}
	for _, claim := range claims {
		r.Add(claim)
		if u, err := ParseURL(claim.URL); err == nil && strings.HasPrefix(claim.Name, hostName(u)+"-") {
			r.expected[hostName(u)]++
		}
	}
	for _, folder := range folders {
		name := folder.Name
		r.stored[name] = true
		if folder.Stranger == nil && r.claimed[name] == "" && name == storefs.FeedName(name) {
			doc, _ := fs.ReadFile(fsys, storefs.FeedFile(name))
			if feed, err := entry.ParseFeed(doc); err == nil {
				feed.MaskKeys()
				r.former[urlKey(feed.URL)+feed.KeyHash] = name
			}
		}
	}
	return r, nil
}

// Add counts a URL and a name as in use.
func (r *Registry) Add(c Claim) { r.subscribed[urlKey(c.URL)], r.claimed[c.Name] = c.Name, c.File }

// FeedOf returns the feed that is subscribed to an address in any spelling, or "".
func (r *Registry) FeedOf(address string) string { return r.subscribed[urlKey(address)] }

// FileOf returns the file that has taken a name, or "".
func (r *Registry) FileOf(name string) string { return r.claimed[name] }
