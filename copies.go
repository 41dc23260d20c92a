package rssd

import (
	"errors"
	"io/fs"
	"strings"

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

// CopiesSize returns the bytes that a feed's copies take, and those that have come so
// far of its unfinished downloads. It looks at each file.
func (r *Reader) CopiesSize(feed string) (whole, unfinished int64, _ error) {
	dir := storefs.MediaDir(feed)
	files, err := fs.ReadDir(r.fsys, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, 0, unreadable(dir, err)
	}
	for _, file := range files {
		info, err := fs.Stat(r.fsys, dir+"/"+file.Name())
		if err != nil {
			continue // it was just pruned, or finished
		} else if strings.HasSuffix(file.Name(), ".part") {
			unfinished += info.Size()
		} else if _, isCopy := storefs.ParseMediaName(file.Name()); isCopy {
			whole += info.Size()
		}
	}
	return whole, unfinished, nil
}
