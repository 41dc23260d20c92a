//go:build unix

package marklog

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// stamp tells a file from a copy of it, even from one that is restored in its
// place: no program can set the time at which an inode was changed.
func stamp(path string) string {
	var info unix.Stat_t
	unix.Stat(path, &info) // a missing file has a stamp that no other has
	return fmt.Sprint(info.Size, info.Ino, info.Ctim.Nano())
}
