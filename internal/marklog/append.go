package marklog

import (
	"errors"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/internal/wholefile"
)

// Append gives the changes their times, and returns once they are durable. Each
// wins over all that the folder holds, unless it comes with a time that has passed. It takes over the slice.
//
// The latest change of a file stands at its end. So while no clock is wrong, the
// ends of the files show that the present time will do, and no more is read.
func (l *Log) Append(changes []Change) error {
	l.disk.Lock()
	defer l.disk.Unlock()
	l.carry()
	return l.own.locked(func() error {
		if err := l.own.mend(); err != nil {
			return err
		}
		now := time.Now()
		if l.files != nil || l.reaches(now) {
			l.readFolder() // a file that cannot be read has not been seen
		}
		for i, c := range changes {
			if c.Time.IsZero() || c.Time.After(now) {
				changes[i].Time = l.table.timeFor(c, now)
			}
		}
		if err := l.own.append(linesOf(changes)); err != nil {
			return err
		}
		l.add(changes)
		return nil
	})
}

// reaches reports whether a file ends in a change from t or later.
func (l *Log) reaches(t time.Time) bool {
	paths, _ := list(l.own.folder)
	return slices.ContainsFunc(paths, func(path string) bool {
		line, latest := latestLine(readEnd(path))
		return len(line) > 0 && latest.rank() >= t.UnixMicro()
	})
}

// readEnd returns the last few hundred lines of a file, or as much as it can.
func readEnd(path string) []byte { return readUpTo(path, sizeOf(path), 64<<10) }

// sizeOf returns 0 for what is no file.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// readUpTo is [readBefore] for a path.
func readUpTo(path string, offset, n int64) []byte {
	if offset == 0 {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	return readBefore(f, offset, n)
}

// appendTo adds lines to a file, durably.
func appendTo(path string, lines []byte) error {
	before := sizeOf(path)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(lines)
	err = errors.Join(err, f.Sync(), f.Close())
	if err != nil {
		return err
	}
	if before == 0 {
		return wholefile.SyncFolder(filepath.Dir(path))
	}
	compact(path, before) // the changes are saved, whatever comes of it
	return nil
}

// smallFile is the size up to which a file is never compacted.
const smallFile = 256 << 10

// compact rewrites a file if that halves it. It looks only when
// the size has passed a power of two, so that few appends pay for it.
func compact(path string, sizeBefore int64) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() < smallFile || bits.Len64(uint64(info.Size())) == bits.Len64(uint64(sizeBefore)) {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	kept := compacted(text)
	if len(kept) > len(text)/2 {
		return nil
	}
	return wholefile.ReplaceDurably(path, kept, info.Mode())
}

// makeFolder is [os.MkdirAll], made durable.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := errors.Join(makeFolder(filepath.Dir(path)), os.MkdirAll(path, 0o700))
	if err != nil {
		return err
	}
	return wholefile.SyncFolder(filepath.Dir(path))
}
