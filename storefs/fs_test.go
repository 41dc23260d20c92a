package storefs

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestAppendFile(t *testing.T) {
	d := Dir(t.TempDir()).(*dir)
	defer d.Close()
	long := strings.Repeat("0123456789", 3000)
	if err := errors.Join(d.WriteFile("long", []byte(long)), d.WriteFile("empty", nil), d.Mkdir("folder")); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, want string
		err        error
	}{{"long", long, nil}, {"empty", "", nil}, {"missing", "", fs.ErrNotExist}, {"folder", "", syscall.EISDIR}} {
		if got, err := d.AppendFile([]byte("+"), test.name); string(got) != "+"+test.want || !errors.Is(err, test.err) {
			t.Errorf("%s: got %d bytes and %v; want %d and %v", test.name, len(got), err, 1+len(test.want), test.err)
		}
	}
}

func TestOneWriterARoot(t *testing.T) {
	root := t.TempDir()
	for range 2 {
		unlock, err := Lock(root)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Lock(root); !errors.Is(err, ErrLocked) {
			t.Errorf("a second writer got %v", err)
		}
		unlock()
	}
}
