package rssd

import (
	"time"

	"github.com/rssd-dev/rssd/internal/catalog"
)

// Placed returns when the file of an entry's first revision was written, which a copy may
// keep, and when it was put into this tree, which no copy does. They are the file's mtime
// and ctime. It reports false if there is no such file, or the file system does not tell.
func (r *Reader) Placed(s Stub) (written, placed time.Time, ok bool) {
	s.Revision = 1
	return catalog.Times(r.fsys, s.Path())
}
