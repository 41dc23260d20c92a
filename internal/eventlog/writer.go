package eventlog

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const (
	rotateAt    = 16 << 20 // bytes
	keepRotated = 10       // files
)

// A Writer appends to the log in a folder, which it makes again whenever it is
// deleted. There must be one Writer a log. It is safe for concurrent use.
type Writer struct {
	dir      string
	rotateAt int64

	mu   sync.Mutex
	file *os.File    // nil until it is needed, and after an error
	info fs.FileInfo // of file
	seq  int64       // of the last line
}

// NewWriter returns the Writer of the log in dir.
func NewWriter(dir string) *Writer { return &Writer{dir: dir, rotateAt: rotateAt} }

// Append writes the lines that encode returns, which it must number from first.
func (w *Writer) Append(encode func(first int64) []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	size, err := w.prepare()
	if err != nil {
		return err
	}
	lines := encode(w.seq + 1)
	if _, err := w.file.Write(lines); err != nil {
		w.file.Truncate(size) // or else open cuts the torn line off
		w.close()
		return err
	}
	w.seq += int64(bytes.Count(lines, []byte("\n")))
	return nil
}

// Close closes the log's file.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.close()
}

// prepare sees to it that w.file is the current file and has room, and returns
// its size.
func (w *Writer) prepare() (size int64, err error) {
	if info, err := os.Stat(w.path(current)); err == nil && w.file != nil && os.SameFile(info, w.info) {
		size = info.Size()
	} else if size, err = w.open(); err != nil {
		return 0, err
	}
	if size < w.rotateAt {
		return size, nil
	}
	if err := os.Rename(w.path(current), w.path(rotated(w.seq).name())); err != nil {
		return 0, err
	}
	return w.open()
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
	w.seq = 0
	for i, r := range files {
		if w.seq = int64(r); i < len(files)-keepRotated {
			os.Remove(w.path(r.name()))
		}
	}
	line, size, err := lastLine(dir, current)
	if err != nil {
		return 0, err
	}
	if last, ok := markOf(line); ok {
		w.seq = last.Seq
	}

	if w.file, err = os.OpenFile(w.path(current), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err != nil {
		return 0, err
	}
	if w.info, err = w.file.Stat(); err == nil && w.info.Size() > size {
		err = w.file.Truncate(size)
	}
	if err != nil {
		w.close()
	}
	return size, err
}

func (w *Writer) close() error {
	file := w.file
	if w.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

func (w *Writer) path(name string) string { return filepath.Join(w.dir, name) }
