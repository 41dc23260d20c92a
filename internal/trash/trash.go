// Package trash keeps what was pruned, in lots. A lot is a folder in trash/ that
// mirrors paths of the root, as in trash/20260101T120000Z/store/news/feed.xml.
//
// A lot is filled under a temp name, while the store still has all of it. It is
// [Unsettled] for as long as files leave the store or return to it. Whoever
// finds it so after a crash puts it back, which undoes a prune and finishes an undo.
package trash

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

// A State is the end of a lot's name.
type State string

const (
	Pruned     State = ""
	StarredToo State = ".starred-too" // pruned, and no star is to bring anything back
	Unsettled  State = ".unsettled"
	Left       State = ".left" // what an undo could not put back
)

// temp is the name of a lot that is being filled or deleted; see [storefs.Sweep].
const temp = storefs.TrashDir + "/.rssd-tmp-lot"

// A Lot is what one prune took.
type Lot struct {
	fsys  storefs.FS
	Time  time.Time
	State State
}

// Lots returns the lots, oldest first. Anything else in the trash is left alone.
func Lots(fsys storefs.FS) ([]*Lot, error) {
	folders, err := readDir(fsys, storefs.TrashDir)
	var lots []*Lot
	for _, folder := range folders {
		state := State(path.Ext(folder.Name()))
		t, err := time.Parse("20060102T150405Z", strings.TrimSuffix(folder.Name(), string(state)))
		if err == nil && folder.IsDir() && slices.Contains([]State{Pruned, StarredToo, Unsettled, Left}, state) {
			lots = append(lots, &Lot{fsys, t, state})
		}
	}
	return lots, err
}

func readDir(fsys fs.FS, folder string) ([]fs.DirEntry, error) {
	files, err := fs.ReadDir(fsys, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

// Fill makes an unsettled lot of copies of some files of the root, or of another
// lot's Dir. It comes after every other lot, whatever the clock says.
func Fill(fsys storefs.FS, from string, files []string, now time.Time) (*Lot, error) {
	lots, err := Lots(fsys)
	if err != nil {
		return nil, err
	}
	l := &Lot{fsys, now.Truncate(time.Second), Unsettled}
	if n := len(lots); n > 0 && !l.Time.After(lots[n-1].Time) {
		l.Time = lots[n-1].Time.Add(time.Second)
	}
	if err := storefs.CopyFiles(fsys, from, temp, files); err != nil {
		return nil, err
	}
	return l, rename(fsys, temp, l.Dir())
}

func rename(fsys storefs.FS, from, to string) error {
	if err := fsys.Rename(from, to); err != nil {
		return err
	}
	return fsys.Sync(storefs.TrashDir)
}

// Dir returns the lot's folder.
func (l *Lot) Dir() string { return storefs.TrashDir + "/" + storefs.Stamp(l.Time) + string(l.State) }

// Root returns the lot as a root of its own.
func (l *Lot) Root() fs.FS {
	root, _ := fs.Sub(l.fsys, l.Dir()) // the path is valid
	return root
}

// Feeds returns the names of the feeds that the lot has files of, sorted.
func (l *Lot) Feeds() (names []string, err error) {
	folders, err := readDir(l.Root(), storefs.StoreDir)
	for _, folder := range folders {
		if folder.IsDir() {
			names = append(names, folder.Name())
		}
	}
	return names, err
}

// Become changes the lot's state, durably.
func (l *Lot) Become(state State) error {
	from := l.Dir()
	l.State = state
	return rename(l.fsys, from, l.Dir())
}

// Delete deletes the lot for good. A crash leaves it whole or gone.
func (l *Lot) Delete() error {
	if err := rename(l.fsys, l.Dir(), temp); err != nil {
		return err
	}
	return l.fsys.RemoveAll(temp)
}

// Files returns the paths in a feed's folder, in the root or in a lot, for which
// take says yes. It is given the stem of a revision, and "" for any other file.
// Temp files are left out, and so are the symlinks of entries, which can be made anew.
func Files(root fs.FS, feed string, take func(file string, stem storefs.Stem) bool) (files []string, err error) {
	err = fs.WalkDir(root, storefs.FeedDir(feed), func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasPrefix(d.Name(), ".rssd-tmp-") {
			return err
		}
		name, ok := storefs.ParseName(d.Name())
		if !ok || name.Path(feed) != file {
			name = storefs.Name{}
		}
		if isLink := name.Stem != "" && name.Revision == 0; !isLink && take(file, name.Stem) {
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

// Drop deletes entries from the lot.
func (l *Lot) Drop(feed string, stems map[storefs.Stem]bool) error {
	files, err := Files(l.Root(), feed, func(_ string, stem storefs.Stem) bool { return stems[stem] })
	if err != nil {
		return err
	}
	for _, file := range slices.Backward(files) { // the first revision last
		if err := l.fsys.RemoveAll(l.Dir() + "/" + file); err != nil {
			return err
		}
	}
	return nil
}
