package rssd

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/catalog"
	"github.com/rssd-dev/rssd/storefs"
)

// DirFS returns the tree in a folder, for [NewReader]. It is faster than os.DirFS,
// but may hold the folder open until the program ends.
func DirFS(root string) fs.FS { return storefs.Dir(root) }

// IsDamage reports whether err is or holds a [*FileError]. Such an error concerns
// single files, and what came with it or follows it is still of use.
func IsDamage(err error) bool {
	_, damaged := errors.AsType[*FileError](err)
	return damaged
}

// ShortID returns the digits of an entry's id that stand in its file's name.
func ShortID(id string) string { return storefs.IDPrefix(id) }

// FeedName returns text itself if it is fit to name a feed, and else a name that
// is made from it. Either is safe in a path and in a shell.
func FeedName(text string) string { return storefs.FeedName(text) }

// FeedNames returns the names of the stored feeds, sorted. It opens none of their files.
func (r *Reader) FeedNames() ([]string, error) { return r.allFeeds() }

// DescribeFeed returns what to show of a feed beside its entries, and reads one file for
// that. The Title is the one that the feed goes by today, which is the user's if
// there is one, while an entry's FeedTitle is a copy from when it was stored. A
// feed that is missing or damaged has only its Name.
func (r *Reader) DescribeFeed(name string) entry.Feed {
	feed, _ := readOptional(r.fsys, storefs.FeedFile(name), entry.ParseFeed)
	feed.Name = name
	feed.MaskKeys() // 0.2.0 did not
	return feed
}

// SplitEntryPath cuts the path of an entry's file, as a shell gives it, into its root
// and a ref for [Reader.Resolve]. The file need not be there: a copy may have
// lost its symlinks.
func SplitEntryPath(file string) (root, ref string, ok bool) {
	name, isEntry := storefs.ParseName(filepath.Base(file))
	dir, err := filepath.Abs(filepath.Dir(file))
	if !isEntry || err != nil {
		return "", "", false
	}
	realDir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", "", false
	}
	for _, dir := range []string{dir, realDir} {
		ref = name.Path(filepath.Base(filepath.Dir(dir)))
		if root, ok := strings.CutSuffix(filepath.Join(dir, name.String()), "/"+ref); ok {
			return root + "/", ref, true
		}
	}
	return "", "", false
}

// FileTimes returns when the file of an entry's first revision was written, which a copy may
// keep, and when it was put into this tree, which no copy does. They are the file's mtime
// and ctime. It reports false if there is no such file, or the file system does not tell.
func (r *Reader) FileTimes(s Stub) (written, placed time.Time, ok bool) {
	s.Revision = 1
	return catalog.Times(r.fsys, s.Path())
}
