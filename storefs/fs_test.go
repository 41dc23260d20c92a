package storefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"testing"
)

func TestReadFile(t *testing.T) {
	root := t.TempDir()
	fsys := Dir(root)
	defer fsys.Close()
	if err := errors.Join(fsys.Mkdir("folder"), fsys.WriteFile("empty", nil), fsys.WriteFile("full", []byte("text")), fsys.Symlink("full", "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"full", "empty", "link", "folder", "missing", "folder/../full"} {
		got, err := fs.ReadFile(fsys, name)
		want, wantErr := fs.ReadFile(os.DirFS(root), name)
		if string(got) != string(want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%s: got %q, %v; want %q, %v", name, got, err, want, wantErr)
		}
	}
}

func TestNoWayOfRenamingReplacesAFile(t *testing.T) {
	for name, rename := range map[string]func(d *dir, from, to string) error{
		"the system's call": (*dir).RenameNoReplace,
		"a hard link":       (*dir).linkAndRemove,
		"a look first":      (*dir).lookAndRename,
	} {
		d := Dir(t.TempDir()).(*dir)
		defer d.Close()
		if err := errors.Join(d.WriteFile("a", []byte("first")), d.WriteFile("b", []byte("second")), rename(d, "a", "c")); err != nil {
			t.Fatal(name, err)
		}
		err := rename(d, "b", "c")
		content, _ := fs.ReadFile(d, "c")
		files, _ := fs.Glob(d, "*")
		if !errors.Is(err, fs.ErrExist) || string(content) != "first" || !slices.Equal(files, []string{"b", "c"}) {
			t.Errorf("%s: got %v, %q and %v", name, err, content, files)
		}
	}
}

func TestOneFlushServesADevice(t *testing.T) {
	paths, flushes := []string{t.TempDir(), t.TempDir(), t.TempDir()}, 0
	if err := syncWithOneFlush(paths, func(string) error { return syscall.EIO }); err != syscall.EIO {
		t.Errorf("a flush that fails: %v", err)
	}
	if err := syncWithOneFlush(paths, func(string) error { flushes++; return nil }); err != nil || flushes != 1 {
		t.Errorf("%d flushes, %v", flushes, err)
	}
	if err := syncWithOneFlush([]string{"missing", paths[0]}, fsync); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}
