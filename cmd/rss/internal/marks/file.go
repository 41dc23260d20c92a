package marks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A File is the path at which marks are kept.
type File string

// Load reads the marks. A file that is missing holds none.
func (f File) Load() (Set, error) {
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return Set{}, nil
	} else if err != nil {
		return Set{}, fmt.Errorf("cannot read the marks: %w", err)
	}
	set, err := parse(string(text))
	if err != nil {
		return Set{}, fmt.Errorf("cannot read the marks in %s: %w; mend the file or move it away", f, err)
	}
	return set, nil
}

// Update applies changes to the marks as they are on disk, and returns the
// result once it is durable. Writers take turns, a reader sees the old file or
// the new, and a file that cannot be read is left as it is.
func (f File) Update(changes ...Change) (Set, error) {
	for _, c := range changes {
		if err := c.check(); err != nil {
			return Set{}, err
		}
	}
	if target, err := filepath.EvalSymlinks(string(f)); err == nil {
		f = File(target) // a rename would replace the user's link
	}
	lock := flock.New(string(f) + ".lock")
	if err := makeDir(filepath.Dir(string(f))); err != nil {
		return Set{}, notSaved(err)
	}
	if err := lock.Lock(); err != nil {
		return Set{}, notSaved(err)
	}
	defer lock.Close()

	before, err := f.Load()
	if err != nil {
		return Set{}, err
	}
	after := before.With(changes...)
	if !after.Equal(before) {
		if err := f.replace(after); err != nil {
			return Set{}, notSaved(err)
		}
	}
	return after, nil
}

func notSaved(err error) error { return fmt.Errorf("cannot save the marks: %w", err) }

// replace needs the lock, which is why one name does for the temp file.
func (f File) replace(set Set) error {
	temp, err := os.OpenFile(string(f)+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(set.write(temp), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), string(f)); err != nil {
		return err
	}
	return syncDir(filepath.Dir(string(f)))
}

// makeDir is os.MkdirAll, made durable.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
