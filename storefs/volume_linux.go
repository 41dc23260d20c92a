package storefs

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A volume is the file system that a root is on. One syncfs of it serves all
// the goroutines that wait, and is far quicker than an fsync of each file.
//
// It is used only where it promises as much as fsync. Whenever there is doubt,
// sync says no, and the caller syncs each file.
type volume struct {
	handle *os.File // open since before any write, so that it hears of every error
	device uint64

	begun atomic.Int64 // rounds

	mu      sync.Mutex // held during a round
	durable int64      // the last round that succeeded
	failed  bool
}

func openVolume(root string) *volume {
	var (
		kernel unix.Utsname
		kind   unix.Statfs_t
		info   unix.Stat_t
	)
	if unix.Uname(&kernel) != nil || unix.Statfs(root, &kind) != nil || unix.Stat(root, &info) != nil ||
		!syncfsIsSound(unix.ByteSliceToString(kernel.Release[:]), uint32(kind.Type)) {
		return nil
	}
	handle, err := os.Open(root)
	if err != nil {
		return nil
	}
	return &volume{handle: handle, device: uint64(info.Dev)}
}

// syncfsIsSound knows that Linux reports the errors of syncfs only from 5.8 on,
// and that it promises nothing on NFS or FUSE.
func syncfsIsSound(release string, kind uint32) bool {
	var major, minor int
	fmt.Sscanf(release, "%d.%d", &major, &minor)
	return (major > 5 || major == 5 && minor >= 8) &&
		(kind == unix.EXT4_SUPER_MAGIC || kind == unix.XFS_SUPER_MAGIC || kind == unix.BTRFS_SUPER_MAGIC)
}

// sync reports whether it has made the files durable.
func (v *volume) sync(paths []string) bool {
	for _, path := range paths {
		var info unix.Stat_t
		if unix.Stat(path, &info) != nil || uint64(info.Dev) != v.device {
			return false
		}
	}
	return v.await(v.syncAll)
}

// await reports whether a round succeeds that begins after the call. If no
// other caller runs one, it runs one itself.
func (v *volume) await(round func() (done bool, err error)) bool {
	tooEarly := v.begun.Load()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.durable <= tooEarly && !v.failed {
		number := v.begun.Add(1)
		// An error is told only once, and may concern a file of any later round.
		done, err := round()
		if err != nil {
			v.failed = true
		} else if done {
			v.durable = number
		}
	}
	return v.durable > tooEarly
}

func (v *volume) syncAll() (done bool, err error) {
	if meminfo, _ := os.ReadFile("/proc/meminfo"); hasBacklog(meminfo) {
		return false, nil
	}
	if err := unix.Syncfs(int(v.handle.Fd())); err != nil {
		return false, err
	}
	return true, v.handle.Sync() // without a journal, syncfs leaves its last blocks in the disk's cache
}

// hasBacklog reports whether other programs have so much left to write that
// waiting for it could take seconds.
func hasBacklog(meminfo []byte) bool {
	const mostKiB = 64 << 10
	for _, field := range []string{"\nDirty:", "\nWriteback:"} {
		var kib int
		_, rest, _ := bytes.Cut(meminfo, []byte(field))
		if _, err := fmt.Fscan(bytes.NewReader(rest), &kib); err != nil || kib > mostKiB {
			return true
		}
	}
	return false
}

func (v *volume) close() error { return v.handle.Close() }
