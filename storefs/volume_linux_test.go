package storefs

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWhereSyncfsIsUsed(t *testing.T) {
	for _, c := range []struct {
		release string
		kind    uint32
		want    bool
	}{
		{"5.8.0", unix.EXT4_SUPER_MAGIC, true}, {"6.1.0-13-amd64", unix.XFS_SUPER_MAGIC, true}, {"5.15.0", unix.BTRFS_SUPER_MAGIC, true},
		{"5.7.19", unix.EXT4_SUPER_MAGIC, false}, {"4.19.0", unix.EXT4_SUPER_MAGIC, false}, {"", unix.EXT4_SUPER_MAGIC, false},
		{"6.1.0", unix.NFS_SUPER_MAGIC, false}, {"6.1.0", unix.FUSE_SUPER_MAGIC, false}, {"6.1.0", unix.OVERLAYFS_SUPER_MAGIC, false},
	} {
		if got := syncfsIsSound(c.release, c.kind); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestHasBacklog(t *testing.T) {
	for meminfo, want := range map[string]bool{
		"MemTotal: 9 kB\nDirty:    900 kB\nWriteback:      0 kB\n": false,
		"MemTotal: 9 kB\nDirty: 900000 kB\nWriteback:      0 kB\n": true,
		"MemTotal: 9 kB\nDirty:      0 kB\nWriteback: 900000 kB\n": true,
		"": true,
	} {
		if got := hasBacklog([]byte(meminfo)); got != want {
			t.Errorf("%q: got %v", meminfo, got)
		}
	}
}

func TestNoWriteCountsOnARoundThatBeganBeforeIt(t *testing.T) {
	var v volume
	var written, onDisk atomic.Int64
	round := func() (bool, error) {
		covered := written.Load()
		runtime.Gosched() // others write meanwhile
		onDisk.Store(covered)
		return true, nil
	}
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			for range 2000 {
				if mine := written.Add(1); !v.await(round) || onDisk.Load() < mine {
					t.Errorf("write %d is not on the disk", mine)
					return
				}
			}
		})
	}
	writers.Wait()
}

func TestAVolumeThatFailedIsNotTrustedAgain(t *testing.T) {
	var v volume
	for i, c := range []struct {
		done bool
		err  error
		want bool
	}{{true, nil, true}, {false, nil, false}, {true, nil, true}, {true, unix.EIO, false}, {true, nil, false}} {
		if got := v.await(func() (bool, error) { return c.done, c.err }); got != c.want {
			t.Errorf("round %d: got %v", i, got)
		}
	}
}

func TestAFileThatIsNotOnTheVolumeIsNotSyncedByIt(t *testing.T) {
	v := volume{device: ^uint64(0)}
	if v.sync([]string{t.TempDir()}) {
		t.Error("it claims to be")
	}
}
