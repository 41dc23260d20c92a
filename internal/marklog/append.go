package marklog

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Append gives the changes their times, and returns once they are durable. Each
// wins over all that the folder holds. It takes over the slice.
//
// The latest change of a file stands at its end. So while no clock is wrong, the
// ends of the files show that the present time will do, and no more is read.
func (l *Log) Append(changes []Change) error {
	l.disk.Lock()
	defer l.disk.Unlock()
	l.carry()
	return withInstallation(l.paths, func(in *installation) error {
		now := time.Now()
		if l.files != nil || l.reaches(now) {
			l.readFolder() // a file that cannot be read has not been seen
		}
		for i, c := range changes {
			changes[i].Time = l.table.timeFor(c, now)
		}
		if err := in.append(changes); err != nil {
			return err
		}
		l.add(changes)
		return nil
	})
}

// reaches reports whether a file ends in a change from t or later.
func (l *Log) reaches(t time.Time) bool {
	paths, _ := l.list()
	return slices.ContainsFunc(paths, func(path string) bool {
		line, latest := latestLine(readEnd(path))
		return len(line) > 0 && latest.rank() >= t.UnixMicro()
	})
}

// readEnd returns the last few hundred lines of a file, or as much as it can.
func readEnd(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	return readBefore(f, info.Size(), 64<<10)
}

// append adds changes to the installation's file, durably.
func (in *installation) append(changes []Change) error {
	f, err := os.OpenFile(in.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	before, statErr := f.Stat()
	err = errors.Join(statErr, writeChanges(bufio.NewWriterSize(f, 64<<10), readEnd(in.path), changes), f.Sync(), f.Close())
	if err != nil {
		return err
	}
	if before.Size() == 0 {
		return syncFolder(filepath.Dir(in.path))
	}
	in.compact(before.Size()) // the changes are saved, whatever comes of it
	return nil
}

// writeChanges writes what is to follow the end of a file. If the last change is
// not the latest of the file, it repeats the one that is.
func writeChanges(w *bufio.Writer, end []byte, changes []Change) error {
	if len(end) > 0 && !bytes.HasSuffix(end, []byte("\n")) {
		w.WriteByte('\n') // or a torn line would swallow the first change
	}
	repeat, latest := latestLine(end)
	var line []byte
	var last Record
	for _, c := range changes {
		line, last = c.appendLine(line[:0]), c.record()
		w.Write(line)
		if len(repeat) == 0 || last.rank() > latest.rank() {
			repeat, latest = bytes.Clone(bytes.TrimSpace(line)), last
		}
	}
	if len(changes) > 0 && latest.Revision > 0 && latest.rank() > last.rank() {
		w.Write(repeat)
		w.WriteByte('\n')
	}
	return w.Flush()
}

// smallFile is the size up to which a file is never compacted.
const smallFile = 256 << 10

// compact rewrites the installation's file if that halves it. It looks only when
// the size has passed a power of two, so that few appends pay for it.
func (in *installation) compact(sizeBefore int64) error {
	info, err := os.Stat(in.path)
	if err != nil || info.Size() < smallFile || bits.Len64(uint64(info.Size())) == bits.Len64(uint64(sizeBefore)) {
		return err
	}
	text, err := os.ReadFile(in.path)
	if err != nil {
		return err
	}
	kept := compacted(text)
	if len(kept) > len(text)/2 {
		return nil
	}
	return replace(in.path, kept, info.Mode())
}

// replace changes a file in one step.
func replace(path string, text []byte, mode fs.FileMode) error {
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(text)
	err = errors.Join(err, temp.Sync(), temp.Close())
	if err != nil {
		return err
	}
	err = os.Rename(temp.Name(), path)
	if err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path)) // or a crash could take later appends with it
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
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
