package media

import (
	"net/url"
	"path"
	"slices"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
)

// revisionsSought is how far back an episode's former address is looked for.
const revisionsSought = 20

// Follow renames the copies of e's episodes whose addresses have changed, as by a token
// that rotates, so that they are not fetched again. One that was deleted stays so. An
// episode is the same if the file's name, its type and its stated length are.
func (f *Folder) Follow(stored *archive.Archive, e *entry.Entry) error {
	present := e.EpisodeURLs()
	for _, file := range Episodes(&e.Item) {
		is := e.Enclosures[slices.IndexFunc(e.Enclosures, func(is entry.Enclosure) bool { return is.URL == file.Address })]
		for revision := e.Revision - 1; revision >= max(1, e.Revision-revisionsSought) && f.Lacks(file); revision-- {
			before, _ := stored.Whole(e, revision)
			i := slices.IndexFunc(before.Enclosures, func(was entry.Enclosure) bool {
				return f.Had(File{Address: was.URL}) && !slices.Contains(present, was.URL) &&
					was.Type == is.Type && was.Length == is.Length && fileName(was.URL) == fileName(is.URL)
			})
			if i < 0 {
				continue
			}
			if err := f.move(File{Address: before.Enclosures[i].URL}.Key(), file.Key()); err != nil {
				return ours(err)
			}
		}
	}
	return nil
}

func (f *Folder) move(from, to string) error {
	if extension := f.extension(from); extension != "" && f.extension(to) == "" {
		if err := f.fsys.Rename(f.dir+"/"+from+extension, f.dir+"/"+to+extension); err != nil {
			return err
		} else if err := f.fsys.Sync(f.dir); err != nil {
			return err
		}
		f.copies[from], f.copies[to] = false, true
	}
	f.had[to] = true
	return f.markHad(to)
}

func fileName(address string) string {
	if u, err := url.Parse(address); err == nil {
		return path.Base(u.Path)
	}
	return address
}
