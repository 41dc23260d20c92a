package storefs

import (
	"errors"
	"os"
	"testing"

	"github.com/gofrs/flock"
)

func TestOneWriterARoot(t *testing.T) {
	root := t.TempDir()
	for range 2 {
		unlock, err := Lock(root)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Remove(root + "/.lock"); err != nil {
			t.Fatal(err)
		}
		if _, err := Lock(root); !errors.Is(err, ErrLocked) {
			t.Errorf("a second writer got %v", err)
		}
		unlock()
	}
}

// So does version 0.1.0, and any where folders cannot be locked.
func TestAWriterThatLocksOnlyTheFile(t *testing.T) {
	root := t.TempDir()
	lockFile := func(root string) (func() error, error) {
		return lockBoth(flock.New(root+"/missing", flock.SetFlag(os.O_RDONLY)), flock.New(root+"/.lock"))
	}
	for _, order := range [][2]func(string) (func() error, error){{lockFile, Lock}, {Lock, lockFile}, {lockFile, lockFile}} {
		unlock, err := order[0](root)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := order[1](root); !errors.Is(err, ErrLocked) {
			t.Errorf("a second writer got %v", err)
		}
		if err := unlock(); err != nil {
			t.Error(err)
		}
	}
}
