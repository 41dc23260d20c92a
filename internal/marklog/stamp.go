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

// isMountPoint reports whether a folder is on another device than its parent.
func isMountPoint(folder string) bool {
	var own, parent unix.Stat_t
	return unix.Stat(folder, &own) == nil && unix.Stat(folder+"/..", &parent) == nil && own.Dev != parent.Dev
}
