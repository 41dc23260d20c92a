// Package eventlog keeps a log of JSON lines that are numbered across
// restarts and rotations, and follows it from another process. A gap in the
// numbers stands for lines that could not be written.
//
// Of a line it knows only the fields "seq" and "ts". The log is never synced.
//
// An event that cannot be written, as on a full disk, uses up its number all the same.
// Until the next line is written, an empty file var/events.<last lost seq>.lost stands for the gap.
// From it, the next writer learns of the loss if this one exits first. If the disk has no room even
// for an empty file, and the writer exits, there is no gap, and daemon.started is the only sign.
package eventlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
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
		start, err = seeker.Seek(-n, io.SeekEnd)
		if err != nil {
			start = 0 // the file is shorter
		}
	}
	tail, err = io.ReadAll(f)
	return tail, start, err
}

const (
	rotateAt    = 16 << 20 // bytes
	keepRotated = 10       // files
)

// A Writer appends to the log in a folder, which it makes again whenever it is
// deleted. There must be one Writer a log. It is safe for concurrent use.
type Writer struct {
	dir      string
	rotateAt int64

	mu     sync.Mutex
	file   *os.File    // nil until it is needed, and after an error
	info   fs.FileInfo // of file
	seq    int64       // of the last line, written or lost
	lost   int64       // of the last line that was lost, until the next is written
	closed bool
}

// NewWriter returns the Writer of the log in dir.
func NewWriter(dir string) *Writer { return &Writer{dir: dir, rotateAt: rotateAt} }

// Append writes the lines that encode returns, which it must number from first.
// It calls encode even if the log cannot be written.
func (w *Writer) Append(encode func(first int64) []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		encode(w.seq + 1)
		return fs.ErrClosed
	}
	err := w.prepare()
	lines := encode(w.seq + 1)
	w.seq += int64(bytes.Count(lines, []byte("\n")))
	if err == nil {
		_, err = w.file.Write(lines)
	}
	if err != nil {
		w.noteLoss()
		w.open() // it cuts a torn line off, and keeps the whole ones, which may have been read
	} else if w.lost > 0 {
		w.forgetLoss()
	}
	return err
}

// Close closes the log for good.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lost > 0 && !w.closed {
		w.noteLoss() // there may be room for that by now
	}
	w.closed = true
	return w.close()
}

// prepare sees to it that w.file is the current file and has room.
func (w *Writer) prepare() error {
	var size int64
	info, err := os.Stat(w.path(current))
	if err == nil && w.file != nil && os.SameFile(info, w.info) {
		size = info.Size()
	} else {
		size, err = w.open()
	}
	if err != nil || size < w.rotateAt {
		return err
	}
	if err := os.Rename(w.path(current), w.path(rotated(w.seq).name())); err != nil {
		return err
	}
	_, err = w.open()
	return err
}

// open finds where the log left off, cuts off whatever a crash left after
// that, and deletes the oldest files.
func (w *Writer) open() (size int64, err error) {
	w.close()
	if err := os.Mkdir(w.dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return 0, err
	}
	dir := os.DirFS(w.dir)
	files, err := listRotated(dir)
	if err != nil {
		return 0, err
	}
	var seq int64
	for i, r := range files {
		seq = int64(r)
		if i < len(files)-keepRotated {
			os.Remove(w.path(r.name()))
		}
	}
	line, size, err := lastLine(dir, current)
	if err != nil {
		return 0, err
	}
	if last, ok := markOf(line); ok {
		seq = last.Seq
	}
	if lost := max(w.lost, Lost(dir)); lost > 0 {
		seq = max(seq+1, lost) // whoever lost lines may not have known where the log stood
		w.lost = lost
	}
	w.seq = seq

	w.file, err = os.OpenFile(w.path(current), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return 0, err
	}
	w.info, err = w.file.Stat()
	if err == nil && w.info.Size() > size {
		err = w.file.Truncate(size)
	}
	if err != nil {
		w.close()
	}
	return size, err
}

func (w *Writer) close() error {
	file := w.file
	w.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func (w *Writer) path(name string) string { return filepath.Join(w.dir, name) }

// A Cursor is a reader's place in a log. It keeps no file open.
type Cursor struct {
	dir    fs.FS
	after  Mark  // the line that was read last
	offset int64 // where that line starts, if it is still in the current file
}

// NewCursor returns the place after a line of the log in dir. If the log does
// not have that line, as after it was deleted, that is the log's start. A mark
// without a time fits any line with its number.
func NewCursor(dir fs.FS, after Mark) *Cursor { return &Cursor{dir: dir, after: after} }

var (
	errStopped   = errors.New("the reader wants no more")
	errRestarted = errors.New("the log has started again")
)

// Read passes each whole line after the cursor to yield, until it returns false.
func (c *Cursor) Read(yield func(line []byte) bool) error {
	err := c.read(yield)
	if err == errRestarted {
		c.after = Mark{}
		err = c.read(yield)
	}
	if err == errStopped || errors.Is(err, fs.ErrNotExist) { // the log is being rotated or deleted
		return nil
	}
	return err
}

func (c *Cursor) read(yield func([]byte) bool) error {
	// It is opened before the others are listed, so that a rotation hides no line.
	file, err := c.dir.Open(current)
	found := c.after.Seq == 0
	if errors.Is(err, fs.ErrNotExist) { // a rotation is half done, or there is no log
		return c.scanRotated(&found, yield)
	} else if err != nil {
		return err
	}
	defer file.Close()

	start := c.seek(file)
	if start == 0 {
		if err := c.scanRotated(&found, yield); err != nil {
			return err
		}
	}
	if err := c.scan(file, start, &found, yield); err != nil || found {
		return err
	}
	return errRestarted
}

// seek moves to the line that was read last, if it is where it was, or else to
// the start. It returns the offset.
func (c *Cursor) seek(file fs.File) int64 {
	seeker, ok := file.(io.Seeker)
	if !ok || c.offset == 0 {
		return 0
	}
	seeker.Seek(c.offset, io.SeekStart)
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	if m, ok := markOf(line); !ok || !c.isAt(m) {
		c.offset = 0
	}
	seeker.Seek(c.offset, io.SeekStart)
	return c.offset
}

// scanRotated reads the earlier files that reach as far as the cursor.
func (c *Cursor) scanRotated(found *bool, yield func([]byte) bool) error {
	earlier, err := listRotated(c.dir)
	if err != nil {
		return err
	}
	for _, r := range earlier {
		if int64(r) >= c.after.Seq {
			if err := c.scanFile(r.name(), found, yield); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cursor) scanFile(name string, found *bool, yield func([]byte) bool) error {
	file, err := c.dir.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.scan(file, 0, found, yield)
}

// scan reads a file from the given offset, where it stands. It sets found once
// it has come to the cursor.
func (c *Cursor) scan(file io.Reader, offset int64, found *bool, yield func([]byte) bool) error {
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if m, ok := markOf(line); ok && m.Seq >= c.after.Seq {
			isNew := m.Seq > c.after.Seq
			if !isNew && !c.isAt(m) {
				return errRestarted
			}
			c.after, c.offset, *found = m, offset, true
			if isNew && !yield(line) {
				return errStopped
			}
		}
		offset += int64(len(line))
	}
}

func (c *Cursor) isAt(m Mark) bool {
	return m.Seq == c.after.Seq && (c.after.Time.IsZero() || m.Time.Equal(c.after.Time))
}
