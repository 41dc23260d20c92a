package rssd

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing/fstest"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

// A disk is a storefs.FS in memory that knows what was synced, and so what a
// crash may take.
type disk struct {
	quirks
	// before, if set, is called before each operation, and may fail it.
	before func(op operation) error

	mu    sync.Mutex
	root  *inode
	clock int64
}

type quirks struct {
	coarseClock                  bool // mtimes do not change from one poll to the next
	hardLinks                    bool // stand in for a rename that replaces nothing
	skipFileSync, skipFolderSync bool
}

type operation struct {
	verb, name string
	writes     bool
}

// An inode is a file, folder or symlink, as it is and as it was last synced.
type inode struct {
	mode        fs.FileMode
	now, synced contents
}

type contents struct {
	data  string // of a file or symlink
	names map[string]*inode
	mtime int64
}

func newDisk(q quirks) *disk { return &disk{quirks: q, root: &inode{mode: fs.ModeDir}} }

// A crash says of each file and folder whether what was not synced survives.
type crash func(name string, isFolder bool) bool

func kill(string, bool) bool      { return true }
func powerLoss(string, bool) bool { return false }

// after returns the disk as a crash would leave it. What survives stays
// unsynced, so that a later crash can still take it. The caller holds the lock,
// or is the only user.
func (d *disk) after(survives crash) *disk {
	copies := map[*inode]*inode{}
	var copyOf func(name string, n *inode) *inode
	copyOf = func(name string, n *inode) *inode {
		if c := copies[n]; c != nil {
			return c
		}
		c := &inode{mode: n.mode, now: n.synced, synced: n.synced}
		if copies[n] = c; survives(name, n.mode.IsDir()) {
			c.now = n.now
		}
		for _, state := range []*contents{&c.now, &c.synced} {
			state.names = maps.Clone(state.names)
			for base, child := range state.names {
				state.names[base] = copyOf(path.Join(name, base), child)
			}
		}
		return c
	}
	return &disk{quirks: d.quirks, root: copyOf(".", d.root), clock: d.clock}
}

// files returns all that is on the disk but folders.
func (d *disk) files() fstest.MapFS {
	all := fstest.MapFS{storefs.SubscriptionsDir: {Mode: fs.ModeDir}}
	var walk func(name string, n *inode)
	walk = func(name string, n *inode) {
		if !n.mode.IsDir() {
			all[name] = n.mapFile()
		}
		for base, child := range n.now.names {
			walk(path.Join(name, base), child)
		}
	}
	walk(".", d.root)
	return all
}

// describe returns a text that two disks share only if they are alike.
func (d *disk) describe() string {
	var text strings.Builder
	var walk func(n *inode)
	walk = func(n *inode) {
		fmt.Fprint(&text, n.now.data, n.now.mtime, n.synced.data == n.now.data, maps.Equal(n.synced.names, n.now.names), "(")
		for _, base := range slices.Sorted(maps.Keys(n.now.names)) {
			text.WriteString(base)
			walk(n.now.names[base])
		}
		text.WriteString(")")
	}
	walk(d.root)
	return text.String()
}

func (n *inode) mapFile() *fstest.MapFile {
	return &fstest.MapFile{Mode: n.mode, Data: []byte(n.now.data), ModTime: time.Unix(n.now.mtime, 0)}
}

// do runs an operation on the inode of a name, which is nil if there is none.
func (d *disk) do(op operation, run func(folder, n *inode) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var err error
	if d.before != nil {
		err = d.before(op)
	}
	if err == nil {
		if folder := d.find(path.Dir(op.name)); folder == nil {
			err = fs.ErrNotExist
		} else {
			err = run(folder, d.find(op.name))
		}
	}
	if err != nil {
		return &fs.PathError{Op: op.verb, Path: op.name, Err: err}
	}
	return nil
}

func (d *disk) find(name string) *inode {
	n := d.root
	for base := range strings.SplitSeq(name, "/") {
		if n != nil && base != "." {
			n = n.now.names[base]
		}
	}
	return n
}

func (d *disk) tick() int64 {
	if d.coarseClock {
		return 1
	}
	d.clock++
	return d.clock
}

// set gives a name in a folder to an inode, or to none.
func (d *disk) set(folder *inode, name string, n *inode) {
	names := map[string]*inode{}
	maps.Copy(names, folder.now.names)
	if names[path.Base(name)] = n; n == nil {
		delete(names, path.Base(name))
	}
	folder.now = contents{names: names, mtime: d.tick()}
}

func (d *disk) create(verb, name string, n *inode) error {
	return d.do(operation{verb, name, true}, func(folder, old *inode) error {
		if old != nil {
			return fs.ErrExist
		}
		d.set(folder, name, n)
		return nil
	})
}

func (d *disk) Mkdir(name string) error { return d.create("mkdir", name, &inode{mode: fs.ModeDir}) }

func (d *disk) Symlink(target, name string) error {
	c := contents{data: target} // it is as durable as its name
	return d.create("symlink", name, &inode{mode: fs.ModeSymlink, now: c, synced: c})
}

// WriteFile takes two operations, and leaves half a file if the second fails.
func (d *disk) WriteFile(name string, data []byte) error {
	if err := d.create("create", name, &inode{now: contents{data: string(data[:len(data)/2])}}); err != nil {
		return err
	}
	return d.do(operation{"write", name, true}, func(_, n *inode) error {
		n.now = contents{data: string(data), mtime: d.tick()}
		return nil
	})
}

func (d *disk) Space() (free, total int64) { return 0, 0 }

func (d *disk) WriteFrom(name string, offset int64) (io.WriteCloser, error) {
	w := &diskWriter{disk: d, name: name}
	return w, d.do(operation{"create", name, true}, func(folder, n *inode) error {
		if w.inode = n; n == nil {
			w.inode = &inode{}
			d.set(folder, name, w.inode)
		}
		w.inode.now.data = w.inode.now.data[:offset]
		return nil
	})
}

type diskWriter struct {
	disk  *disk
	name  string
	inode *inode
}

func (w *diskWriter) Close() error { return nil }

func (w *diskWriter) Write(p []byte) (n int, _ error) {
	err := w.disk.do(operation{"write", w.name, true}, func(_, _ *inode) error {
		w.inode.now, n = contents{data: w.inode.now.data + string(p), mtime: w.disk.tick()}, len(p)
		return nil
	})
	return n, err
}

func (d *disk) Rename(from, to string) error {
	if name, _ := storefs.ParseName(path.Base(to)); name.Revision > 0 {
		panic(to + " might be replaced")
	}
	return d.name("rename", from, to, func(folder, _ *inode) error {
		d.set(folder, from, nil)
		return nil
	})
}

// RenameNoReplace takes two operations on a disk that has only hard links for it.
func (d *disk) RenameNoReplace(from, to string) error {
	err := d.name("rename to the free name", from, to, func(folder, old *inode) error {
		if old != nil {
			return fs.ErrExist
		}
		if !d.hardLinks {
			d.set(folder, from, nil)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return d.RemoveAll(from)
}

// name gives a file another name, if prepare lets it.
func (d *disk) name(verb, from, to string, prepare func(folder, old *inode) error) error {
	return d.do(operation{verb, to, true}, func(folder, old *inode) error {
		n := d.find(from)
		switch {
		case n == nil:
			return fs.ErrNotExist
		case path.Dir(from) != path.Dir(to):
			return syscall.EXDEV // no one sync would make it durable
		}
		if err := prepare(folder, old); err != nil {
			return err
		}
		d.set(folder, to, n)
		return nil
	})
}

// RemoveAll takes an operation for each name, the deepest first.
func (d *disk) RemoveAll(name string) error {
	d.mu.Lock()
	n := d.find(name)
	d.mu.Unlock()
	if n == nil {
		return nil
	}
	for _, base := range slices.Sorted(maps.Keys(n.now.names)) {
		if err := d.RemoveAll(name + "/" + base); err != nil {
			return err
		}
	}
	return d.do(operation{"remove", name, true}, func(folder, _ *inode) error {
		d.set(folder, name, nil)
		return nil
	})
}

func (d *disk) Close() error { return nil }

func (d *disk) Sync(names ...string) error {
	for _, name := range names {
		err := d.do(operation{"sync", name, true}, func(_, n *inode) error {
			if n == nil {
				return fs.ErrNotExist
			}
			if n.mode.IsDir() && !d.skipFolderSync || !n.mode.IsDir() && !d.skipFileSync {
				n.synced = n.now
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// view returns a file system whose "it" is the inode of a name.
func (d *disk) view(verb, name string) (view fstest.MapFS, err error) {
	err = d.do(operation{verb: verb, name: name}, func(folder, n *inode) error {
		if n != nil && n.mode == fs.ModeSymlink && verb == "open" {
			n = folder.now.names[n.now.data]
		}
		if n == nil {
			return fs.ErrNotExist
		}
		view = fstest.MapFS{"it": n.mapFile()}
		for base, child := range n.now.names {
			view["it/"+base] = child.mapFile()
		}
		return nil
	})
	return view, err
}

func (d *disk) Lstat(name string) (fs.FileInfo, error) {
	view, err := d.view("lstat", name)
	if err != nil {
		return nil, err
	}
	return view.Lstat("it")
}

func (d *disk) ReadLink(name string) (string, error) {
	view, err := d.view("readlink", name)
	if err != nil {
		return "", err
	}
	return view.ReadLink("it")
}

func (d *disk) Open(name string) (fs.File, error) {
	view, err := d.view("open", name)
	if err != nil {
		return nil, err
	}
	f, err := view.Open("it")
	return &diskFile{f, d, name}, err
}

type diskFile struct {
	fs.File
	disk *disk
	name string
}

func (f *diskFile) mayRead() error {
	return f.disk.do(operation{verb: "read", name: f.name}, func(_, _ *inode) error { return nil })
}

func (f *diskFile) Read(p []byte) (int, error) {
	if err := f.mayRead(); err != nil {
		return 0, err
	}
	return f.File.Read(p)
}

func (f *diskFile) ReadDir(n int) ([]fs.DirEntry, error) {
	if err := f.mayRead(); err != nil {
		return nil, err
	}
	return f.File.(fs.ReadDirFile).ReadDir(n)
}
