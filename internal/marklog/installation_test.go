package marklog

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// files are those of a folder, by name.
type files map[string]file

type file struct {
	text  []byte
	mtime time.Time
}

func (m machine) filesIn(folder string) files {
	found := files{}
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		info, _ := e.Info()
		text, err := os.ReadFile(filepath.Join(folder, e.Name()))
		m.must(err)
		found[e.Name()] = file{text, info.ModTime()}
	}
	return found
}

func (m machine) put(folder string, all files) {
	m.must(os.MkdirAll(folder, 0o700))
	for name, f := range all {
		path := filepath.Join(folder, name)
		m.must(os.WriteFile(path, f.text, 0o600))
		m.must(os.Chtimes(path, time.Time{}, f.mtime))
	}
}

// update is rsync -au.
func (m machine) update(from, to string) {
	source := m.filesIn(from)
	for name, there := range m.filesIn(to) {
		if !source[name].mtime.After(there.mtime) {
			delete(source, name)
		}
	}
	m.put(to, source)
}

// A backup is all that a machine has of its marks.
type backup struct {
	folder, kept files
	current      string
}

func (m machine) backUp() backup {
	in := installationOf(m.Paths)
	return backup{m.filesIn(in.folder), m.filesIn(in.kept), in.current()}
}

// restore writes files over those that are there. A disk's image brings back their
// inodes too, which is imitated by making the stamp fit.
func (m machine) restore(b backup, asImage bool, boot string) {
	in := installationOf(m.Paths)
	for folder, saved := range map[string]files{in.folder: b.folder, in.kept: b.kept} {
		for name := range m.filesIn(folder) {
			if _, isSaved := saved[name]; !isSaved {
				m.must(os.Remove(filepath.Join(folder, name)))
			}
		}
		m.put(folder, saved)
	}
	if in.boot = boot; asImage && b.current != "" {
		in.leave(b.current)
	}
}

// tick waits until files get a later time, which some file systems round.
func (m machine) tick() {
	now := func() time.Time {
		m.must(os.WriteFile(m.State+".clock", []byte("tick"), 0o600))
		info, err := os.Stat(m.State + ".clock")
		m.must(err)
		return info.ModTime()
	}
	for start := now(); now().Equal(start); {
	}
}

// Machines sync through a server that runs nothing. A restore wipes what has not left
// its machine, so all sync before one. Nothing else waits for anything.
func TestNoConfirmedMarkIsLost(t *testing.T) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		checks.Value.Set("25") // each waits for the disk
		defer checks.Value.Set(checks.DefValue)
	}
	rapid.Check(t, func(r *rapid.T) {
		t := failing{t, r}
		server, machines := t.TempDir(), []machine{newMachine(t), newMachine(t)}
		backups := map[string][]backup{} // by folder
		want := strings.Fields("-- -- -- -- -- --")
		sync := func(m machine) { m.update(m.Folder, server); m.update(server, m.Folder) }
		settle := func() {
			for range 4 {
				for _, m := range machines {
					sync(m)
					New(m.Paths).Refresh()
				}
			}
		}
		for range 16 {
			m := machines[rapid.IntRange(0, len(machines)-1).Draw(r, "machine")]
			backups[m.Folder] = append(backups[m.Folder], m.backUp())
			earlier := backups[m.Folder][rapid.IntRange(0, len(backups[m.Folder])-1).Draw(r, "backup")]
			m.tick()
			switch event := rapid.SampledFrom([]string{"mark", "mark", "mark", "sync", "stale copy", "restore", "image", "clone"}).Draw(r, "event"); event {
			case "mark":
				verb, n := Verb(rapid.IntRange(0, 3).Draw(r, "verb")), rapid.IntRange(0, len(want)-1).Draw(r, "entry")
				m.mark(verb, n)
				want[n] = [...]string{Unread: "-" + want[n][1:], Read: "r" + want[n][1:], Unstar: want[n][:1] + "-", Star: want[n][:1] + "s"}[verb]
			case "sync":
				sync(m)
			case "stale copy":
				m.put(m.Folder, earlier.folder)
			case "restore", "image":
				settle()
				m.restore(earlier, event == "image", "an earlier boot")
			case "clone": // of a running machine, so that nothing tells the two apart
				clone := newMachine(t)
				clone.restore(m.backUp(), true, bootID())
				machines = append(machines, clone)
			}
		}
		settle()
		stranger := newMachine(t)
		sync(stranger)
		stranger.want(strings.Join(want, " "))
	})
}

// failing lets rapid know of a failure.
type failing struct {
	testing.TB
	r *rapid.T
}

func (f failing) Fatal(args ...any)                 { f.r.Fatal(args...) }
func (f failing) Errorf(format string, args ...any) { f.r.Errorf(format, args...) }

func TestWhatTheFolderLostIsPutBackOnce(t *testing.T) {
	for loss, happen := range map[string]func(m machine, name, old string){
		"an older copy":  machine.write,
		"a clone's copy": func(m machine, name, old string) { m.write(name, old+line(2001, Unread, 1)) },
		"half a copy":    func(m machine, name, old string) { m.write(name, old[:20]) },
		"no file":        func(m machine, name, _ string) { m.must(os.Remove(m.Folder + "/" + name)) },
	} {
		t.Run(loss, func(t *testing.T) {
			m := newMachine(t)
			m.mark(Star, 0)
			name, old := m.own()
			m.mark(Star, 1)
			running := New(m.Paths)
			m.wantIn(running, "-s -s")
			happen(m, name, old)
			m.wantIn(running, "-s -s")
			m.want("-s -s")

			stars := 0
			for _, f := range m.filesIn(m.Folder) {
				stars += strings.Count(string(f.text), " star ")
			}
			if next, _ := m.own(); next == name || stars != 2 {
				t.Errorf("it writes to %s after %s, and the folder has %d stars", next, name, stars)
			}
		})
	}
}

func TestLostMarksCountWhereNothingCanBeWritten(t *testing.T) {
	m := newMachine(t)
	m.mark(Star, 0)
	name, _ := m.own()
	m.write(name, "")
	lock := installationOf(m.Paths).currentFile()
	m.must(os.Remove(lock))
	m.must(os.Symlink("nowhere/lock", lock)) // stops root too
	m.want("-s")
	if found := m.filesIn(m.Folder); len(found) != 1 {
		t.Errorf("the folder has %d files", len(found))
	}
}

func TestAFolderThatIsGoneIsNotMadeAgain(t *testing.T) {
	for use, marks := range map[string]string{"marking": "-s --", "reading": "-- --", "a link": "-- --"} {
		m := newMachine(t)
		m.write("other", line(2001, Read, 1))
		switch use {
		case "marking":
			m.mark(Star, 0)
		case "reading":
			m.want("-- r-")
		}
		m.must(os.RemoveAll(m.Folder))
		if use == "a link" {
			m.must(os.Symlink("unmounted", m.Folder))
		}
		_, readErr := New(m.Paths).Refresh()
		for _, err := range []error{readErr, New(m.Paths).Append([]Change{change(Read, 0)})} {
			if err == nil || !strings.Contains(err.Error(), m.Folder+" is gone") {
				t.Errorf("after %s: got %v", use, err)
			}
		}
		if use == "a link" {
			m.must(os.Remove(m.Folder))
		}
		m.must(os.Mkdir(m.Folder, 0o700))
		m.want(marks)
	}
}

func TestAnEmptyMountPointIsNotUsed(t *testing.T) {
	m := newMachine(t)
	m.mark(Star, 0)
	in := installationOf(m.Paths)
	mounted := in
	if mounted.folder = "/dev"; !isMountPoint(mounted.folder) {
		t.Skip("no disk is at hand")
	}
	mounted.noteFolder()
	m.want("-s") // the files were moved off the disk

	name, _ := m.own()
	m.must(os.Remove(filepath.Join(m.Folder, name)))
	_, readErr := New(m.Paths).Refresh()
	for _, err := range []error{readErr, New(m.Paths).Append([]Change{change(Read, 0)})} {
		if err == nil || !strings.Contains(err.Error(), m.Folder+" is gone") {
			t.Errorf("got %v", err)
		}
	}
	if found := m.filesIn(m.Folder); len(found) > 0 {
		t.Errorf("the mount point has %d files", len(found))
	}
	m.must(os.Remove(in.mountFile()))
	m.want("-s")
}

func TestAFolderIsMadeAtItsFirstUse(t *testing.T) {
	m := newMachine(t)
	m.Folder += "/not/yet"
	m.want("--")
	m.mark(Star, 0)
	m.want("-s")
}

func TestARestoredMachineDoesNotOverwriteItsLaterMarks(t *testing.T) {
	for _, asImage := range []bool{false, true} {
		m, server := newMachine(t), t.TempDir()
		m.mark(Star, 0)
		earlier := m.backUp()
		m.mark(Star, 1)
		m.update(m.Folder, server)
		m.tick()
		m.restore(earlier, asImage, "an earlier boot")
		m.mark(Star, 2)
		m.update(m.Folder, server)
		m.update(server, m.Folder)
		m.want("-s -s -s")
	}
}
