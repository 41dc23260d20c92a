package catalog

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"math/rand/v2"
	"syscall"
	"time"
)

// A stamp tells one state of a file or folder from another. A folder's changes
// when a name in it comes or goes.
type stamp struct{ ctime, mtime, size, inode int64 }

// longestTick is that of FAT's clock.
const longestTick = 2 * time.Second

// look returns the zero stamp for what is missing, or is no file of the operating
// system's. settled says that any later change will show.
func look(fsys fs.FS, path string) (_ stamp, settled bool) {
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return stamp{}, errors.Is(err, fs.ErrNotExist)
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return stamp{}, false
	}
	s := stamp{ctimeOf(stat), info.ModTime().UnixNano(), info.Size(), int64(stat.Ino)}
	return s, time.Since(time.Unix(0, s.ctime)) >= longestTick
}

func stampOf(fsys fs.FS, path string) stamp {
	s, _ := look(fsys, path)
	return s
}

// Times returns a file's mtime and ctime, or false if it has none.
func Times(fsys fs.FS, path string) (modified, changed time.Time, ok bool) {
	s := stampOf(fsys, path)
	return time.Unix(0, s.mtime), time.Unix(0, s.ctime), s != stamp{}
}

// isAnotherTick allows for a store on another file system than var/: whole
// seconds may be FAT's, which counts in twos. A change lies ahead after the clock
// was set back.
func isAnotherTick(changed, now int64) bool {
	passed := time.Duration(now - changed)
	return passed.Abs() >= longestTick || passed > 0 && changed%int64(time.Second) != 0
}

var versionSeed = maphash.MakeSeed()

// Version returns a number that differs from any earlier one if one of the files or
// folders may have changed since.
func Version(fsys fs.FS, paths ...string) uint64 {
	var hash maphash.Hash
	hash.SetSeed(versionSeed)
	for _, path := range paths {
		s, settled := look(fsys, path)
		if !settled {
			return rand.Uint64()
		}
		maphash.WriteComparable(&hash, s)
	}
	return hash.Sum64()
}
