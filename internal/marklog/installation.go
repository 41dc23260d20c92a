package marklog

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

// An installation writes to one file of the folder at a time, and keeps a copy of
// each of its files where no sync tool reaches. Two rules keep changes safe:
//
//   - It appends to a file only if that and its copy are as it left them, and the
//     machine has run since, so that its disk is no clone or earlier image. Otherwise
//     a longer file of that name may exist elsewhere, which a sync tool would
//     overwrite. So it starts another.
//   - What a file in the folder has lost of its copy is written again. That also
//     parts two clones of a running machine, once the file of one has replaced the other's.
type installation struct {
	folder string
	kept   string // the folder of the copies, or "" if there is no home
	boot   string
}

const extension = ".marks"

// What an installation remembers beside its copies.
func (in installation) currentFile() string { return filepath.Join(in.kept, ".current") } // a file's name, and how it was left
func (in installation) carriedFile() string { return filepath.Join(in.kept, ".carried") } // the released file is copied
func (in installation) seenFile() string    { return in.kept + ".seen" }                  // the folder has held marks
func (in installation) mountFile() string   { return in.kept + ".mount" }                 // a disk was mounted on the folder itself

func installationOf(paths Paths) installation {
	in := installation{folder: paths.Folder, boot: bootID()}
	if paths.State != "" {
		in.kept = filepath.Join(paths.State, fmt.Sprintf("marks-%016x.d", xxhash.Sum64String(paths.Folder)))
	}
	return in
}

// bootID differs at each start of Linux, and is "" on other systems.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// noteFolder remembers that the folder has held marks, where that can be written.
func (in installation) noteFolder() {
	note := func(file string) {
		if in.kept != "" && !exists(file) && makeFolder(filepath.Dir(file)) == nil {
			os.WriteFile(file, []byte(in.folder+"\n"), 0o600)
		}
	}
	note(in.seenFile())
	if isMountPoint(in.folder) {
		note(in.mountFile())
	}
}

// checkFolder tells a folder that has vanished from one that is yet to be made.
func (in installation) checkFolder() error {
	if in.kept != "" && exists(in.mountFile()) && !isMountPoint(in.folder) {
		if paths, _ := list(in.folder); len(paths) == 0 {
			return fmt.Errorf("the disk that was mounted on %s is gone: mount it, or if it is gone for good, delete %s", in.folder, in.mountFile())
		}
	}
	expected := in.kept != "" && exists(in.seenFile()) || exists(in.folder) // as a link that leads nowhere does
	if _, err := os.Stat(in.folder); !expected || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("the folder %s is gone: mount its disk, or name its new place with the setting marks or $RSS_MARKS. "+
		"If it is deleted, make it with mkdir, and the marks that were set on this machine come back", in.folder)
}

// locked calls write while no other process of the installation does.
func (in installation) locked(write func() error) error {
	if in.kept == "" {
		return errors.New("neither $XDG_STATE_HOME nor $HOME is set")
	}
	if err := in.checkFolder(); err != nil {
		return err
	}
	for _, folder := range []string{in.kept, in.folder} {
		if err := makeFolder(folder); err != nil {
			return err
		}
	}
	in.noteFolder()
	lock := flock.New(in.currentFile())
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return write()
}

// current returns the name of the file that may be appended to, or "".
func (in installation) current() string {
	state, _ := os.ReadFile(in.currentFile())
	name, left, _ := strings.Cut(string(state), "\n")
	shared, kept := filepath.Join(in.folder, name), filepath.Join(in.kept, name)
	if left != in.boot+stamp(kept) || sizeOf(shared) != sizeOf(kept) || !holds(shared, kept) {
		return ""
	}
	return name
}

// append adds lines to the installation's file and to its copy, durably.
func (in installation) append(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	name := in.current()
	if name == "" {
		name = strings.ToLower(rand.Text()[:16]) + extension
	}
	shared, kept := filepath.Join(in.folder, name), filepath.Join(in.kept, name)
	lines = endInLatest(readEnd(kept), lines)
	for _, path := range []string{shared, kept} { // so a change that the folder refuses does not turn up later
		if err := appendTo(path, lines); err != nil {
			return err
		}
	}
	in.leave(name)
	return nil
}

// leave notes how a file is left. If that fails, it costs one more file in the folder.
func (in installation) leave(name string) {
	os.WriteFile(in.currentFile(), []byte(name+"\n"+in.boot+stamp(filepath.Join(in.kept, name))), 0o600)
}

// A loss is the end of a copy, which the file in the folder lacks.
type loss struct {
	kept  string
	from  int
	lines []byte
}

// losses passes over the files that it cannot read, since they may well be whole.
func (in installation) losses() (losses []loss) {
	copies, _ := list(in.kept)
	for _, kept := range copies {
		shared := filepath.Join(in.folder, filepath.Base(kept))
		if holds(shared, kept) {
			continue
		}
		written, _ := os.ReadFile(kept)
		found, err := os.ReadFile(shared)
		if from := sharedStart(written, found); from < len(written) && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			losses = append(losses, loss{kept, from, written[from:]})
		}
	}
	return losses
}

// mend moves what the folder has lost to the current file. It needs the lock.
func (in installation) mend() error {
	losses := in.losses()
	if len(losses) > 0 {
		os.Truncate(in.currentFile(), 0) // or a file that comes back just now could be appended to, and then cut
	}
	for _, lost := range losses {
		err := in.append(lost.lines)
		if err == nil && lost.from == 0 {
			err = os.Remove(lost.kept)
		} else if err == nil {
			err = os.Truncate(lost.kept, int64(lost.from))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether a file starts with all of its copy. Lines have their times,
// so it is enough to compare the last of them.
func holds(shared, kept string) bool {
	size := sizeOf(kept)
	end := readUpTo(kept, size, witness)
	return len(end) > 0 && bytes.Equal(end, readUpTo(shared, size, witness))
}
