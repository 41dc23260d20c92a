package marklog

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd/internal/stemkey"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the same cases in each run, unless the command line says otherwise
	m.Run()
}

func change(verb Verb, n int) Change {
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, n)))
	return Change{Verb: verb, ID: id, Revision: 1, Stem: "20250101T000000Z-" + id[:8] + "-a-title-of-the-usual-length-or-so"}
}

// line returns the text of a change that was made at the start of a year.
func line(year int, verb Verb, n int) string {
	c := change(verb, n)
	c.Time = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
	return string(c.appendLine(nil))
}

// A machine runs a new process for each step.
type machine struct {
	testing.TB
	Paths
}

func newMachine(t testing.TB) machine {
	home := t.TempDir()
	m := machine{t, Paths{Folder: home + "/synced", State: home + "/state", Released: home + "/marks"}}
	m.must(os.Mkdir(m.Folder, 0o700))
	return m
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) mark(verb Verb, n int) { m.must(New(m.Paths).Append([]Change{change(verb, n)})) }

func (m machine) write(name, text string) {
	m.must(os.WriteFile(filepath.Join(m.Folder, name), []byte(text), 0o600))
}

// own returns the name and the text of the installation's file.
func (m machine) own() (name, text string) {
	path := filepath.Join(m.Folder, installationOf(m.Paths).current())
	content, err := os.ReadFile(path)
	m.must(err)
	return filepath.Base(path), string(content)
}

// want checks the marks of the entries from 0 on, spelt as in "r- -s".
func (m machine) want(marks string) { m.Helper(); m.wantIn(New(m.Paths), marks) }

func (m machine) wantIn(l *Log, marks string) {
	m.Helper()
	faults, err := l.Refresh()
	if len(faults) > 0 || err != nil {
		m.Fatal(faults, err)
	}
	var got []string
	for n := range strings.Fields(marks) {
		s := l.ByID(change(Read, n).ID)
		got = append(got, map[Verb]string{Unread: "-", Read: "r"}[s.Read.Verb]+map[bool]string{false: "-", true: "s"}[s.Star.Verb == Star])
	}
	if strings.Join(got, " ") != marks {
		m.Errorf("the marks are %q, want %q", got, marks)
	}
}

// These lines are as users have them: they must be read for ever.
func TestTheFormat(t *testing.T) {
	const (
		id   = "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"
		stem = "20260713T000000Z-5feceb66-straße"
		text = "2026-07-13T14:05:09.123456Z read " + id + " 2 00ffee12 " + stem + "\n"
	)
	c := Change{time.Date(2026, 7, 13, 14, 5, 9, 123456000, time.UTC), Read, id, 2, 0xffee12, stem}
	if got := string(c.appendLine(nil)); got != text {
		t.Errorf("wrote %q", got)
	}
	for _, variant := range []string{text, "\uFEFF" + text, strings.TrimSpace(text), strings.TrimSpace(text) + "\r\n"} {
		if got, ok := new(parser).parse([]byte(variant)); !ok || got != c.record() {
			t.Errorf("%q: got %+v, %t", variant, got, ok)
		}
	}
}

func TestTheLatestChangeWinsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		want := map[[2]int]Verb{}
		for year := range rapid.IntRange(0, 40).Draw(t, "changes") {
			verb, n := Verb(rapid.IntRange(0, 3).Draw(t, "verb")), rapid.IntRange(0, 9).Draw(t, "entry")
			lines, want[[2]int{n, int(verb / 2)}] = append(lines, line(2000+year, verb, n)), verb
		}
		text := []byte(strings.Join(rapid.Permutation(slices.Concat(lines, lines)).Draw(t, "order"), ""))
		small := compacted(text)
		if bytes.Count(small, []byte("\n")) != len(want) || len(lines) > 0 && !bytes.HasSuffix(small, []byte(lines[len(lines)-1])) {
			t.Fatalf("compacted to:\n%s", small)
		}
		for _, text := range [][]byte{text, small} {
			var l Log
			l.table.addAll(appendRecords(nil, text))
			got := map[[2]int]Verb{}
			for n := range 10 {
				c := change(Read, n)
				state, sure := l.ByName(stemkey.New(c.ID[:8], c.Stem))
				if !sure || state != l.ByID(c.ID) {
					t.Fatalf("entry %d differs by name", n)
				}
				for mark, r := range []Record{state.Read, state.Star} {
					if r != (Record{}) {
						got[[2]int{n, mark}] = r.Verb
					}
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestAChangeWinsThoughTheClockIsBehind(t *testing.T) {
	m := newMachine(t)
	m.write("ahead", line(2200, Read, 0)+line(2200, Read, 1))
	m.mark(Unread, 0)
	m.want("-- r-")

	// Other entries keep the true time, and any number of them do not hide the late one.
	var bulk []Change
	for n := range 1000 {
		bulk = append(bulk, change(Star, 2+n))
	}
	m.must(New(m.Paths).Append(bulk))
	if at := bulk[0].Time; at.Year() == 2200 {
		t.Errorf("an entry with no change got the time %v", at)
	}
	m.must(os.Remove(m.Folder + "/ahead"))
	m.mark(Read, 0)
	m.want("r- -- -s")
}

func TestAppendingDoesNotLoadTheFolder(t *testing.T) {
	m := newMachine(t)
	m.write("other", line(2001, Read, 0))
	l := New(m.Paths)
	m.must(l.Append([]Change{change(Star, 0)}))
	if l.files != nil {
		t.Error("the folder was read")
	}
	m.wantIn(l, "rs")
}

func TestATornLineLosesNothingElse(t *testing.T) {
	torn := line(2001, Read, 0)
	for end := 1; end < len(torn); end += 7 {
		m := newMachine(t)
		m.mark(Read, 0)
		name, text := m.own()
		m.write(name, text+torn[:end])
		m.mark(Star, 1)
		m.want("r- -s")
	}
}

func TestStrayFilesDoNoHarm(t *testing.T) {
	m := newMachine(t)
	m.mark(Star, 0)
	name, old := m.own()
	m.mark(Unstar, 0)
	m.write(name+".sync-conflict", old+line(2001, Read, 1))
	m.write(".half-copied", line(2200, Star, 0))
	m.write("junk", strings.Repeat("\x00", 200_000)+"\n"+line(2001, Star, 2))
	m.must(os.Mkdir(m.Folder+"/folder", 0o700))
	m.must(os.Symlink("gone", m.Folder+"/link"))
	m.want("-- r- -s")
}

func TestRefreshFollowsAFile(t *testing.T) {
	m := newMachine(t)
	l, first, second := New(m.Paths), line(2001, Read, 0), line(2002, Read, 1)
	for _, step := range []struct {
		text, marks string
		news        bool
	}{
		{first + second[:50], "r- -- --", true},
		{first + second, "r- r- --", true},
		{first + second, "r- r- --", false},
		{line(2003, Read, 2) + line(2003, Star, 0) + second, "rs r- r-", true}, // rewritten in place
		{line(2004, Unread, 1), "rs -- r-", true},
	} {
		before := l.Versions()
		m.write("other", step.text)
		m.wantIn(l, step.marks)
		if got := l.Versions().Foreign > before.Foreign; got != step.news {
			t.Errorf("%s: news is %t", step.marks, got)
		}
	}
	before := l.Versions()
	m.must(l.Append([]Change{change(Star, 1)}))
	m.wantIn(l, "rs -s r-")
	if after := l.Versions(); after.Foreign != before.Foreign || after.All <= before.All {
		t.Errorf("its own change took the versions from %v to %v", before, after)
	}
}

func TestNoLineIsLostBetweenBlocks(t *testing.T) {
	m := newMachine(t)
	var text strings.Builder
	for n := range 3000 {
		text.WriteString(line(2000+n%2, Read, n))
	}
	l := New(m.Paths)
	for _, end := range []int{200_001, text.Len()} {
		m.write("other", text.String()[:end])
		l.Refresh()
	}
	for n := range 3000 {
		c := change(Read, n)
		if state, _ := l.ByName(stemkey.New(c.ID[:8], c.Stem)); state.Read.Verb != Read {
			t.Fatalf("entry %d is not found by its name", n)
		}
	}
}

func TestWritersAtOnceShareOneFile(t *testing.T) {
	m := newMachine(t)
	var wg sync.WaitGroup
	for n := range 8 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			m.mark(Star, n)
		}()
	}
	wg.Wait()
	m.want("-s -s -s -s -s -s -s -s")
	if files, _ := os.ReadDir(m.Folder); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestAnotherInstallationTakesAnotherName(t *testing.T) {
	for event, happen := range map[string]func(m machine, file string){
		"the state is lost": func(m machine, _ string) { m.must(os.RemoveAll(m.State)) },
		"the file is lost":  func(m machine, file string) { m.must(os.Rename(m.Folder+"/"+file, m.Folder+"/moved")) },
		"the home is cloned": func(m machine, _ string) {
			m.must(os.Rename(m.State, m.State+".original"))
			m.must(os.CopyFS(m.State, os.DirFS(m.State+".original")))
		},
	} {
		m := newMachine(t)
		m.mark(Read, 0)
		before, _ := m.own()
		happen(m, before)
		m.mark(Read, 1)
		m.want("r- r-")
		if after, _ := m.own(); after == before {
			t.Errorf("%s, and it still writes to %s", event, before)
		}
	}
}

func TestOnlyTheOwnFileIsCompacted(t *testing.T) {
	m := newMachine(t)
	toggles := strings.Repeat(line(2001, Read, 0)+line(2002, Unread, 0), 1000)
	m.write("other", toggles)
	m.mark(Star, 0)
	_, text := m.own()
	const unknown = "a line of a later version\n"
	m.must(installationOf(m.Paths).append([]byte(unknown + toggles[:strings.LastIndex(toggles[:smallFile-2*len(text)-len(unknown)], "\n")+1])))
	m.must(New(m.Paths).Append([]Change{change(Read, 1), change(Read, 2)}))

	m.want("-s r- r-")
	if _, text := m.own(); strings.Count(text, "\n") != 5 || !strings.HasPrefix(text, unknown) {
		t.Errorf("its file holds:\n%.2000s", text)
	}
	if other, _ := os.ReadFile(m.Folder + "/other"); string(other) != toggles {
		t.Error("the other file was changed")
	}
}

func TestReleasedMarksTravelAsTheOldestLayer(t *testing.T) {
	released := "\uFEFFrss marks 1\r\n"
	for n, spelling := range []string{"rs", "rs", "--"} {
		released += spelling + " " + change(Read, n).ID + " " + change(Read, n).Stem + "\r\n"
	}
	for step, firstUse := range map[string]func(machine){
		"reading": func(m machine) { m.want("rs rs --") },
		"marking": func(m machine) { m.mark(Unread, 2) },
	} {
		a, b := newMachine(t), newMachine(t)
		b.write("earlier", line(2001, Unstar, 1))
		a.must(os.WriteFile(a.Released, []byte(released), 0o600))
		firstUse(a)
		name, text := a.own()
		b.write(name, text)
		b.want("rs r- --")

		a.must(os.Chtimes(a.Released, time.Time{}, time.Now().Add(time.Hour)))
		a.want("rs rs --")
		if _, again := a.own(); again != text {
			t.Errorf("%s: they were copied again:\n%s", step, again)
		}
	}
}

func TestReleasedMarksCountWhereNothingCanBeWritten(t *testing.T) {
	m := newMachine(t)
	m.State = ""
	m.must(os.WriteFile(m.Released, []byte("rss marks 1\n-s "+change(Star, 0).ID+" stem\n"), 0o600))
	m.want("-s")
}

func FuzzCompacted(f *testing.F) {
	f.Add(line(2002, Read, 0) + "torn\n" + line(2001, Unread, 0))
	f.Fuzz(func(t *testing.T, text string) {
		var before, after Log
		before.table.addAll(appendRecords(nil, []byte(text)))
		after.table.addAll(appendRecords(nil, compacted([]byte(text+"\n"))))
		for _, r := range before.table.records {
			if got, _ := after.table.get(r.key, r.Verb); got != r {
				t.Errorf("%+v became %+v", r, got)
			}
		}
	})
}

func BenchmarkLog(b *testing.B) {
	for _, size := range []int{90_000, 900_000} {
		m := newMachine(b)
		changes := make([]Change, size)
		for n := range changes {
			changes[n] = change(Read, n)
		}
		m.must(New(m.Paths).Append(changes))
		loaded, probe := New(m.Paths), slices.Clone(changes[:1<<16])
		loaded.Refresh()
		changes = nil

		run := func(name string, do func(n int)) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for n := range b.N {
					do(n)
				}
			})
		}
		run("load", func(int) { New(m.Paths).Refresh() })
		run("refresh", func(int) { loaded.Refresh() })
		run("lookup", func(n int) { loaded.ByName(stemkey.New(probe[n%len(probe)].ID[:8], probe[n%len(probe)].Stem)) })
		run("append", func(n int) { m.mark(Star, n) })
	}
}
