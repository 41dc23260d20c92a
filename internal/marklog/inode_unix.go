//go:build unix

package marklog

import "syscall"

// inode tells a folder from a copy of it. It is 0 for one that is missing.
func inode(path string) uint64 {
	var info syscall.Stat_t
	syscall.Stat(path, &info)
	return uint64(info.Ino)
}
