package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func wantValues(t *testing.T, path string, want map[string]int) {
	t.Helper()
	c := Open[int](path)
	defer c.Close()
	got := map[string]int{}
	for _, key := range c.Keys() {
		got[key] = c.Get(key)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	snapshot := Read[int](os.DirFS(filepath.Dir(path)), filepath.Base(path))
	for _, key := range []string{"a", "b", "c", "d"} {
		wantValue, wantOK := want[key]
		if value, ok := snapshot.Get(key); value != wantValue || ok != wantOK {
			t.Errorf("a snapshot has %d, %t for %s", value, ok, key)
		}
	}
}

func TestTheLastChangeWinsAndTheFileStaysSmall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "var", "cache")
	c := Open[int](path)
	defer c.Close()
	for n := range 1000 {
		c.Put("a", n)
	}
	c.Put("b", 1)
	c.Put("c", 2)
	c.Delete("b")
	wantValues(t, path, map[string]int{"a": 999, "c": 2})
	if journal, _ := os.ReadFile(path); bytes.Count(journal, []byte("\n")) > 100 {
		t.Errorf("the file has %d bytes", len(journal))
	}
}

func TestDamageCostsOnlyItsLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache")
	os.WriteFile(path, []byte("a\t1\n\x00\xff\nb\t2\nb\t\"text\"\nc\t{"), 0o666)
	c := Open[int](path)
	defer c.Close()
	c.Put("d", 4)
	wantValues(t, path, map[string]int{"a": 1, "d": 4})
}

func TestADeletedFileIsWrittenAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "var", "cache")
	c := Open[int](path)
	defer c.Close()
	c.Put("a", 1)
	os.RemoveAll(filepath.Dir(path))
	c.Put("b", 2)
	wantValues(t, path, map[string]int{"a": 1, "b": 2})
}
