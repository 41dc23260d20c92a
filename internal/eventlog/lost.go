package eventlog

import (
	"fmt"
	"io/fs"
	"os"
)

// Lines that cannot be written use up their numbers all the same, so the next
// line shows a gap. Until there is one, an empty file is named after the last
// number that was lost. A full disk has room for that as a rule, and it tells the
// next writer.
const lostFormat, lostPattern = "events.%012d.lost", "events.*.lost"

// Lost returns the number of the last line that could not be written to the log
// in dir, or 0 if a line has been written since.
func Lost(dir fs.FS) (last int64) {
	names, _ := fs.Glob(dir, lostPattern)
	for _, name := range names {
		var seq int64
		fmt.Sscanf(name, lostFormat, &seq)
		last = max(last, seq)
	}
	return last
}

// noteLoss records that the lines up to w.seq are lost.
func (w *Writer) noteLoss() {
	old, marker := w.path(fmt.Sprintf(lostFormat, w.lost)), w.path(fmt.Sprintf(lostFormat, w.seq))
	w.lost = w.seq
	err := os.Rename(old, marker)
	if err != nil {
		os.WriteFile(marker, nil, 0o666) // or else only this writer knows
	}
}

// forgetLoss is called once the log itself shows the gap.
func (w *Writer) forgetLoss() {
	w.lost = 0
	names, _ := fs.Glob(os.DirFS(w.dir), lostPattern)
	for _, name := range names {
		os.Remove(w.path(name))
	}
}
