package storefs

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// Scan returns every revision file of a feed, in no order. It opens none of
// them, and needs no symlinks.
func Scan(fsys fs.FS, feed string) ([]Name, error) {
	files, err := readNames(fsys, EntriesDir(feed))
	return revisions(files), err
}

// List returns the highest revision of each of a feed's entries, oldest first.
func List(fsys fs.FS, feed string) ([]Name, error) {
	names, err := Scan(fsys, feed)
	return highest(names), err
}

func revisions(files []string) []Name {
	names := make([]Name, 0, len(files)/2)
	for _, file := range files {
		if name, ok := ParseName(file); ok && name.Revision > 0 {
			names = append(names, name)
		}
	}
	return names
}

func highest(names []Name) []Name {
	slices.SortFunc(names, func(a, b Name) int {
		return cmp.Or(strings.Compare(string(a.Stem), string(b.Stem)), b.Revision-a.Revision)
	})
	return slices.CompactFunc(names, func(a, b Name) bool { return a.Stem == b.Stem })
}

// readNames lists a folder, in no order. One that is missing is empty.
func readNames(fsys fs.FS, dir string) ([]string, error) {
	f, err := fsys.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	// An *os.File can give bare names, which is much faster than fs.ReadDir.
	if f, ok := f.(interface{ Readdirnames(int) ([]string, error) }); ok {
		return f.Readdirnames(-1)
	}
	files, err := fs.ReadDir(fsys, dir)
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name()
	}
	return names, err
}
