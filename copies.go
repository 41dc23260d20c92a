package rssd

import (
	"io/fs"

	"github.com/rssd-dev/rssd/internal/media"
	"github.com/rssd-dev/rssd/storefs"
)

// CopyPath returns the path, from the root, of the copy that a feed has of a picture or
// an episode. The address is as an entry has it, or [entry.Feed.IconURL]. The
// file's extension is true to its bytes. CopyPath lists no folder, so it can be asked often.
func (r *Reader) CopyPath(feed, address string) (path string, ok bool) {
	stem := storefs.MediaDir(feed) + "/" + storefs.MediaKey(address) + "."
	for _, format := range media.Formats {
		if info, err := fs.Stat(r.fsys, stem+format.Extension); err == nil && info.Mode().IsRegular() {
			return stem + format.Extension, true
		}
	}
	return "", false
}

// CopyType returns the media type of a path that [Reader.CopyPath] gave, such as "image/png".
func CopyType(path string) string { return media.FormatOf(path).Type }

// CopiesSize returns the bytes that a feed's copies take. It looks at each of them.
func (r *Reader) CopiesSize(feed string) (size int64, _ error) {
	copies, err := storefs.MediaFiles(r.fsys, feed)
	if err != nil {
		return 0, unreadable(storefs.MediaDir(feed), err)
	}
	for _, name := range copies {
		if info, err := fs.Stat(r.fsys, storefs.MediaDir(feed)+"/"+name); err == nil { // or it was just pruned
			size += info.Size()
		}
	}
	return size, nil
}
