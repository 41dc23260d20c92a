package eventlog

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
)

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
	if err != nil {
		return err
	}
	defer file.Close()

	start := c.seek(file)
	found := c.after.Seq == 0
	if start == 0 {
		earlier, err := listRotated(c.dir)
		if err != nil {
			return err
		}
		for _, r := range earlier {
			if int64(r) >= c.after.Seq {
				if err := c.scanFile(r.name(), &found, yield); err != nil {
					return err
				}
			}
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
