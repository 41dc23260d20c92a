package storefs

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// tempPrefix starts the name of every file that is not yet, or no longer, part
// of the store. No such name ends in ".xml".
const tempPrefix = ".rssd-tmp-"

// A Batch is a set of writes that are made durable together. Wherever a crash
// cuts it, these hold:
//
//   - W1. A document is parsed strictly, and is durable, before it has its name.
//   - W2. A symlink is made after its target, and is replaced in one step.
//   - W3. When Commit returns nil, every name is durable, new folders' too.
//   - W4. No revision is replaced: Commit fails with [fs.ErrExist] instead.
//
// A batch is not atomic: a crash may leave some of its documents, temp files,
// and revisions without their symlink. [Mend] repairs that.
type Batch struct {
	fsys    FS
	temps   []string // temps[i] is to become paths[i]
	paths   []string
	links   []link
	folders []string // that have changed
	err     error
}

type link struct{ path, target string }

// NewBatch returns an empty batch. The caller must hold the [Lock], and must
// end the batch with [Batch.Commit].
func NewBatch(fsys FS) *Batch { return &Batch{fsys: fsys} }

// Add writes a document of package entry that is to be, or to replace, the file
// at a path. It does not keep doc. If it fails, Commit reports that and changes
// nothing.
func (b *Batch) Add(file string, doc []byte) {
	if b.err != nil {
		return
	}
	if err := xmltext.Verify(doc); err != nil {
		b.err = fmt.Errorf("%s would not be well-formed: %w", file, err)
		return
	}
	if folder := path.Dir(file); file == FeedFile(path.Base(folder)) {
		b.addFolderAndParents(folder) // a batch that failed may have made them
	}
	temp := tempBeside(file)
	b.temps, b.paths = append(b.temps, temp), append(b.paths, file)
	b.err = b.create(temp, func() error { return b.fsys.WriteFile(temp, doc) })
}

// AddRevision adds a revision that the feed does not have yet, and points the
// entry's symlink to it.
func (b *Batch) AddRevision(feed string, name Name, doc []byte) {
	b.Add(name.Path(feed), doc)
	b.addLink(feed, name)
}

func (b *Batch) addLink(feed string, name Name) {
	b.links = append(b.links, link{name.Link().Path(feed), name.String()})
}

// create makes a file by calling do, and the folders that it lacks.
func (b *Batch) create(file string, do func() error) error {
	folder := path.Dir(file)
	b.addFolder(folder)
	if err := do(); !errors.Is(err, fs.ErrNotExist) || folder == "." {
		return err
	}
	b.addFolderAndParents(folder) // whoever made them may not have synced them yet
	err := b.create(folder, func() error { return b.fsys.Mkdir(folder) })
	if err != nil && !errors.Is(err, fs.ErrExist) { // another feed may have made store/
		return err
	}
	return do()
}

func (b *Batch) addFolder(folder string) {
	if !slices.Contains(b.folders, folder) {
		b.folders = append(b.folders, folder)
	}
}

func (b *Batch) addFolderAndParents(folder string) {
	b.addFolder(folder)
	if folder != "." {
		b.addFolderAndParents(path.Dir(folder))
	}
}

// Commit gives the documents their names, in the order in which they were
// added. It leaves no temp file behind, even if it fails.
func (b *Batch) Commit() error {
	err := b.commit()
	for _, temp := range b.temps {
		b.fsys.RemoveAll(temp) // or else the next Mend does
	}
	return err
}

func (b *Batch) commit() error {
	if b.err != nil {
		return b.err
	}
	if err := b.fsys.Sync(b.temps...); err != nil { // W1
		return err
	}
	for _, file := range b.paths {
		if err := b.rename(b.temps[0], file); err != nil {
			return err
		}
		b.temps = b.temps[1:]
	}
	for _, l := range b.links { // W2
		if err := b.point(l); err != nil {
			return err
		}
	}
	return b.fsys.Sync(b.folders...) // W3
}

func (b *Batch) rename(temp, file string) error {
	if name, _ := ParseName(path.Base(file)); name.Revision > 0 {
		return b.fsys.RenameNoReplace(temp, file) // W4
	}
	return b.fsys.Rename(temp, file)
}

func (b *Batch) point(l link) error {
	if err := b.fsys.Symlink(l.target, l.path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	temp := tempBeside(l.path)
	b.temps = append(b.temps, temp)
	if err := b.fsys.Symlink(l.target, temp); err != nil {
		return err
	}
	if err := b.fsys.Rename(temp, l.path); err != nil {
		return err
	}
	b.temps = nil
	return nil
}

func tempBeside(file string) string {
	folder, _ := path.Split(file)
	return folder + tempPrefix + strconv.FormatUint(rand.Uint64(), 36)
}

// Sweep removes the temp files that a crash left in a folder.
func Sweep(fsys FS, folder string) error {
	files, err := readNames(fsys, folder)
	if err != nil {
		return err
	}
	return sweep(fsys, folder, files)
}

func sweep(fsys FS, folder string, files []string) error {
	temps := slices.DeleteFunc(files, func(file string) bool { return !strings.HasPrefix(file, tempPrefix) })
	if len(temps) == 0 {
		return nil
	}
	// One may be a feed that Remove renamed, which must not come back in part.
	if err := fsys.Sync(folder); err != nil {
		return err
	}
	for _, temp := range temps {
		if err := fsys.RemoveAll(folder + "/" + temp); err != nil {
			return err
		}
	}
	return nil
}

// Mend repairs a feed's entries after a crash, a copy or a deletion by hand,
// and returns their number. It removes temp files, points each symlink to the
// highest revision, and makes durable what it found. In a folder that needs no
// repair it changes nothing, and it opens no entry.
func Mend(fsys FS, feed string) (entries int, err error) { return mend(fsys, feed, false) }

// MendByNames is like [Mend], but does not read the symlink of an entry that has
// one revision, which would cost a block of the disk for each. No crash leaves
// such a symlink wrong; only a change by hand can.
func MendByNames(fsys FS, feed string) (entries int, err error) { return mend(fsys, feed, true) }

func mend(fsys FS, feed string, byNames bool) (entries int, err error) {
	folder := EntriesDir(feed)
	files, err := fs.ReadDir(fsys, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	names := make([]string, len(files))
	links := map[Stem]fs.FileMode{}
	for i, file := range files {
		names[i] = file.Name()
		if name, ok := ParseName(names[i]); ok && name.Revision == 0 {
			links[name.Stem] = file.Type()
		}
	}
	if err := sweep(fsys, folder, slices.Clone(names)); err != nil {
		return 0, err
	}

	b := NewBatch(fsys)
	b.addFolderAndParents(folder) // the writer that was cut off may not have synced them
	current := highest(revisions(names))
	for _, name := range current {
		mode, exists := links[name.Stem]
		needed := !exists
		if trusted := byNames && name.Revision == 1 && mode == fs.ModeSymlink; exists && !trusted {
			needed, err = needsLink(fsys, feed, name, mode)
		}
		if err != nil {
			return 0, err
		}
		if needed {
			b.addLink(feed, name)
		}
		delete(links, name.Stem)
	}
	for stem := range links { // their revisions are gone, unless they are copies of another's symlink
		link := Name{Stem: stem}.Path(feed)
		if target, _ := fsys.ReadLink(link); isRevisionOf(stem, target) {
			if err := fsys.RemoveAll(link); err != nil {
				return 0, err
			}
		}
	}
	return len(current), b.Commit()
}

// needsLink reports whether what stands in the place of an entry's symlink must
// give way. A file must only if it is what a copy has made of the symlink: the
// name of a revision, as from a checkout, or its content, as from "cp -L".
func needsLink(fsys FS, feed string, name Name, mode fs.FileMode) (bool, error) {
	link := name.Link().Path(feed)
	if mode == fs.ModeSymlink {
		target, _ := fsys.ReadLink(link)
		return target != name.String(), nil
	}
	if !mode.IsRegular() {
		return false, nil
	}
	content, err := fs.ReadFile(fsys, link)
	if errors.Is(err, fs.ErrPermission) { // someone else's file must not stop the feed
		return false, nil
	} else if err != nil {
		return false, err
	}
	if isRevisionOf(name.Stem, targetIn(string(content))) {
		return true, nil
	}
	original, err := fs.ReadFile(fsys, name.Path(feed))
	return err == nil && string(content) == string(original), nil
}

// targetIn reads a symlink that was stored as text: by git, which writes the
// target alone, or on an SMB share, where it comes after three other lines.
func targetIn(text string) string {
	if lines := strings.SplitN(text, "\n", 5); len(lines) > 3 && lines[0] == "XSym" {
		return lines[3]
	}
	return strings.TrimSpace(text)
}

func isRevisionOf(stem Stem, file string) bool {
	name, _ := ParseName(file)
	return name.Stem == stem && name.Revision > 0
}

// Remove deletes a feed with all its entries. A crash leaves it whole or gone.
func Remove(fsys FS, feed string) error {
	temp := tempBeside(FeedDir(feed))
	if err := fsys.Rename(FeedDir(feed), temp); err != nil {
		return err
	}
	if err := fsys.Sync(StoreDir); err != nil {
		return err
	}
	return fsys.RemoveAll(temp)
}
