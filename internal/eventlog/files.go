// Package eventlog keeps a log of JSON lines that are numbered without gaps,
// across restarts and rotations, and follows it from another process.
//
// Of a line it knows only the fields "seq" and "ts". The log is never synced.
package eventlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"
)

// current is the file that is appended to.
const current = "events.jsonl"

// A rotated is an earlier file of the log, named after the last seq in it.
type rotated int64

func (r rotated) name() string { return fmt.Sprintf("events.%012d.jsonl", r) }

// listRotated returns the earlier files in dir, oldest first.
func listRotated(dir fs.FS) ([]rotated, error) {
	names, err := fs.Glob(dir, "events.*.jsonl")
	var files []rotated
	for _, name := range names {
		var r rotated
		if _, err := fmt.Sscanf(name, "events.%d.jsonl", &r); err == nil && r.name() == name {
			files = append(files, r)
		}
	}
	slices.Sort(files)
	return files, err
}

// A Mark identifies a line. The time tells it from the line with the same
// number in a log that has started again.
type Mark struct {
	Seq  int64     `json:"seq"`
	Time time.Time `json:"ts"`
}

// markOf reads a line's mark, and reports whether the line is whole.
func markOf(line []byte) (m Mark, ok bool) {
	ok = bytes.HasSuffix(line, []byte("\n")) && json.Unmarshal(line, &m) == nil && m.Seq > 0
	return m, ok
}

// Last returns the last whole line of the log in dir, or nil if it has none.
func Last(dir fs.FS) ([]byte, error) {
	line, _, err := lastLine(dir, current)
	if line != nil || err != nil {
		return line, err
	}
	files, err := listRotated(dir)
	if len(files) == 0 {
		return nil, err
	}
	line, _, err = lastLine(dir, files[len(files)-1].name())
	return line, err
}

// lastLine returns the last whole line of a file, and the offset of its end.
func lastLine(dir fs.FS, name string) (line []byte, end int64, err error) {
	for window := int64(4096); ; window *= 16 {
		tail, start, err := readTail(dir, name, window)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, 0, nil
		} else if err != nil {
			return nil, 0, err
		}
		lines := slices.Collect(bytes.Lines(tail))
		end := start + int64(len(tail))
		for i, line := range slices.Backward(lines) {
			if _, ok := markOf(line); ok && (i > 0 || start == 0) {
				return line, end, nil
			}
			end -= int64(len(line))
		}
		if start == 0 {
			return nil, 0, nil
		}
	}
}

// readTail reads at least the last n bytes of a file, and says where they start.
func readTail(dir fs.FS, name string, n int64) (tail []byte, start int64, err error) {
	f, err := dir.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer f.Close()
	if seeker, ok := f.(io.Seeker); ok {
		if start, err = seeker.Seek(-n, io.SeekEnd); err != nil {
			start = 0 // the file is shorter
		}
	}
	tail, err = io.ReadAll(f)
	return tail, start, err
}
