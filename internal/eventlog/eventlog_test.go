package eventlog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A testLog gives each line a time of its own.
type testLog struct {
	*testing.T
	*Writer
	clock time.Time
}

func newLog(t *testing.T, linesAFile int) *testLog {
	l := &testLog{T: t, Writer: NewWriter(filepath.Join(t.TempDir(), "var")), clock: time.Unix(0, 0).UTC()}
	l.rotateAt = int64(linesAFile * len(lineOf(1, l.clock)))
	t.Cleanup(func() { l.Close() })
	return l
}

func lineOf(seq int64, ts time.Time) string {
	return fmt.Sprintf(`{"seq":%3d,"ts":%q}`+"\n", seq, ts.Format(time.RFC3339))
}

func (l *testLog) add(n int) {
	for range n {
		l.clock = l.clock.Add(time.Second)
		if err := l.Append(func(first int64) []byte { return []byte(lineOf(first, l.clock)) }); err != nil {
			l.Fatal(err)
		}
	}
}

func (l *testLog) cursor(after Mark) *Cursor { return NewCursor(os.DirFS(l.dir), after) }

// want reads on, and expects the lines from first up to last.
func (l *testLog) want(c *Cursor, first, last int64) {
	l.Helper()
	var got, want []int64
	for seq := first; seq <= last; seq++ {
		want = append(want, seq)
	}
	err := c.Read(func(line []byte) bool {
		m, _ := markOf(line)
		got = append(got, m.Seq)
		return true
	})
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || err != nil {
		l.Error(err, diff)
	}
}

func TestNumbersGoOnAcrossRestartsAndRotations(t *testing.T) {
	l := newLog(t, 3)
	for range 8 {
		l.add(5)
		l.close()
	}
	names, _ := filepath.Glob(l.path("*"))
	if len(names) != 11 || filepath.Base(names[0]) != "events.000000000012.jsonl" {
		t.Errorf("the files are %v", names)
	}
	l.want(l.cursor(Mark{}), 10, 40)

	os.Remove(l.path(current)) // as if a crash had come between a rotation and the next line
	if line, err := Last(os.DirFS(l.dir)); !strings.Contains(string(line), " 39,") {
		t.Errorf("the last line is %q, %v", line, err)
	}
	l.add(1)
	l.want(l.cursor(Mark{Seq: 38}), 39, 40)
}

func TestWhatACrashLeftIsCutOff(t *testing.T) {
	long := fmt.Sprintf(`{"seq":2,"pad":%q}`+"\n", strings.Repeat("x", 100_000))
	for name, tail := range map[string]string{"a torn line": `{"seq":99,"ts":"20`, "zeros": strings.Repeat("\x00", 5000) + "\n", "nothing": ""} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t, 1e6)
			os.Mkdir(l.dir, 0o777)
			whole := lineOf(1, l.clock) + long
			os.WriteFile(l.path(current), []byte(whole+tail), 0o666)
			l.add(1)
			if got, _ := os.ReadFile(l.path(current)); string(got) != whole+lineOf(3, l.clock) {
				t.Errorf("the log ends in %q", got[len(whole):])
			}
		})
	}
}

func TestACursorMissesAndRepeatsNothing(t *testing.T) {
	l := newLog(t, 4)
	c := l.cursor(Mark{})
	l.want(c, 1, 0)
	last := int64(0)
	for _, n := range []int64{1, 0, 2, 1, 1, 9, 0, 2, 4} {
		l.add(int(n))
		l.want(c, last+1, last+n)
		last += n
	}
}

func TestACursorReadsALogWhoseRotationIsHalfDone(t *testing.T) {
	l := newLog(t, 4)
	l.add(4)
	if err := os.Rename(l.path(current), l.path(rotated(4).name())); err != nil {
		t.Fatal(err)
	}
	c := l.cursor(Mark{Seq: 1})
	l.want(c, 2, 4)
	l.want(c, 1, 0)
	l.add(2)
	l.want(c, 5, 6)
}

func TestACursorWaitsForTheEndOfALine(t *testing.T) {
	l := newLog(t, 9)
	l.add(1)
	c, line := l.cursor(Mark{}), lineOf(2, l.clock)
	l.file.WriteString(line[:len(line)-1])
	l.want(c, 1, 1)
	l.file.WriteString("\n")
	l.want(c, 2, 2)
}

func TestACursorFollowsALogThatStartsAgain(t *testing.T) {
	for _, lines := range []int{2, 5, 7, 30} { // fewer than it has read, as many, more, and rotated
		l := newLog(t, 4)
		l.add(5)
		c := l.cursor(Mark{})
		l.want(c, 1, 5)
		os.RemoveAll(l.dir)
		l.want(c, 1, 0)
		l.add(lines)
		l.want(c, 1, int64(lines))
	}
}

func (l *testLog) lose() {
	l.Helper()
	if l.Append(func(first int64) []byte { return []byte(lineOf(first, l.clock)) }) == nil {
		l.Fatal("a line was written")
	}
}

func TestLostLinesLeaveAGap(t *testing.T) {
	for name, then := range map[string]func(*testLog){
		"the same writer":       func(*testLog) {},
		"the next after a kill": func(l *testLog) { l.Writer = NewWriter(l.dir) },
		"no room for a note":    func(l *testLog) { os.Remove(l.path("events.000000000003.lost")) },
		"room for it by the exit": func(l *testLog) {
			os.Remove(l.path("events.000000000003.lost"))
			l.Close()
			l.Writer = NewWriter(l.dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t, 9)
			l.add(2)
			c := l.cursor(Mark{})
			l.want(c, 1, 2)
			l.file.Close() // so that the next write fails
			l.lose()
			if got := Lost(os.DirFS(l.dir)); got != 3 {
				t.Errorf("the last lost line is %d", got)
			}
			l.want(c, 1, 0)
			then(l)
			l.add(2)
			l.want(c, 4, 5)
			if got := Lost(os.DirFS(l.dir)); got != 0 {
				t.Errorf("line %d still counts as the last lost", got)
			}
		})
	}
}

func TestAWriterThatNeverSawTheLogLeavesAGapToo(t *testing.T) {
	l := newLog(t, 9)
	l.add(5)
	l.Close()
	l.Writer = NewWriter(l.dir)
	os.Rename(l.path(current), l.path("aside"))
	os.Mkdir(l.path(current), 0o777)
	l.lose()
	os.Remove(l.path(current))
	os.Rename(l.path("aside"), l.path(current))
	l.add(1)
	l.want(l.cursor(Mark{Seq: 5}), 7, 7)
}
