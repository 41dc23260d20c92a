//go:build linux || darwin || freebsd

package storefs

import "golang.org/x/sys/unix"

func (d *dir) Space() (free, total int64) {
	var info unix.Statfs_t
	if unix.Statfs(d.path(StoreDir), &info) != nil {
		return 0, 0
	}
	return int64(info.Bavail) * int64(info.Bsize), int64(info.Blocks) * int64(info.Bsize)
}
