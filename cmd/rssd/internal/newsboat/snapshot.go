package newsboat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite/vfs"
)

// A snapshot is a copy of a database, and the [vfs.VFS] through which one connection
// reads it. A cache holds passwords, so the files have no names on disk: however the
// program ends, nothing is left of them.
type snapshot struct {
	dir   string
	files map[string]namelessFile // by the names that SQLite knows
}

// copyName is what SQLite calls the database.
const copyName = "cache.db"

// suffixes give the files that make up a database.
var suffixes = []string{"", "-journal", "-wal"}

// take copies a database, again if it was written to meanwhile.
func (s *snapshot) take(ctx context.Context, path string) error {
	path, err := filepath.EvalSymlinks(path) // the journal is beside the real file
	if err != nil {
		return err
	}
	for range 10 {
		s.clear()
		before := stamp(path)
		err := cmp.Or(ctx.Err(), os.MkdirAll(s.dir, 0o777))
		for _, suffix := range suffixes {
			if err == nil {
				err = s.copyIfThere(path+suffix, copyName+suffix)
			}
		}
		if err != nil || stamp(path) == before {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
	return errors.New("it keeps changing: wait until newsboat has reloaded its feeds, or quit it")
}

// stamp changes with each write to a database.
func stamp(path string) (text string) {
	for _, suffix := range suffixes {
		if info, err := os.Stat(path + suffix); err == nil {
			text += fmt.Sprintln(suffix, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text
}

func (s *snapshot) copyIfThere(path, name string) error {
	in, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	if err := s.create(name); err != nil {
		return err
	}
	_, err = io.Copy(s.files[name].File, in)
	return err
}

// create takes a new file's name away while it is still empty.
func (s *snapshot) create(name string) error {
	f, err := os.CreateTemp(s.dir, ".rssd-tmp-")
	if err != nil {
		return err
	}
	s.files[name] = namelessFile{f}
	return os.Remove(f.Name())
}

func (s *snapshot) clear() {
	for name := range s.files {
		s.Delete(name, false)
	}
}

func (s *snapshot) Open(name string, flags vfs.OpenFlag) (_ vfs.File, _ vfs.OpenFlag, err error) {
	if _, exists := s.files[name]; !exists {
		err = s.create(name)
	}
	return s.files[name], flags, err
}

func (s *snapshot) Delete(name string, _ bool) error {
	f, exists := s.files[name]
	if !exists {
		return fs.ErrNotExist
	}
	delete(s.files, name)
	return f.File.Close()
}

func (s *snapshot) Access(name string, _ vfs.AccessFlag) (bool, error) {
	_, exists := s.files[name]
	return exists, nil
}

func (s *snapshot) FullPathname(name string) (string, error) { return name, nil }

// A namelessFile stays open until it is deleted, since it cannot be opened again.
type namelessFile struct{ *os.File }

func (namelessFile) Close() error            { return nil }
func (namelessFile) Sync(vfs.SyncFlag) error { return nil }

func (f namelessFile) Size() (int64, error) { return f.Seek(0, io.SeekEnd) }
