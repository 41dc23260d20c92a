package storefs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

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
func Mend(fsys FS, feed string) (entries int, err error) {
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
		if mode, exists := links[name.Stem]; !exists || !pointsTo(fsys, feed, name, mode) {
			b.addLink(feed, name)
		}
		delete(links, name.Stem)
	}
	for stem, mode := range links { // their revisions are gone
		if mode == fs.ModeSymlink {
			if err := fsys.RemoveAll(Name{Stem: stem}.Path(feed)); err != nil {
				return 0, err
			}
		}
	}
	return len(current), b.Commit()
}

// pointsTo reports whether what stands in the place of an entry's symlink can
// stay. A file can, unless it is the mere copy of a revision that "cp -L" makes.
func pointsTo(fsys FS, feed string, name Name, mode fs.FileMode) bool {
	link := name.Link().Path(feed)
	if mode == fs.ModeSymlink {
		target, err := fsys.ReadLink(link)
		return err == nil && target == name.String()
	}
	copied, err := fs.ReadFile(fsys, link)
	original, _ := fs.ReadFile(fsys, name.Path(feed))
	return err != nil || string(copied) != string(original)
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
