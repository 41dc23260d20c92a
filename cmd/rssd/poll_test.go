package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOnlyTheNamedStreamIsTheJournal(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var stat syscall.Stat_t
	if err := syscall.Stat(f.Name(), &stat); err != nil {
		t.Fatal(err)
	}
	for stream, want := range map[string]bool{
		fmt.Sprint(stat.Dev, ":", stat.Ino):   true,
		fmt.Sprint(stat.Dev, ":", stat.Ino+1): false,
		fmt.Sprint(stat.Dev+1, ":", stat.Ino): false,
		"":                                    false,
	} {
		t.Setenv("JOURNAL_STREAM", stream)
		if got := isJournal(f); got != want {
			t.Errorf("JOURNAL_STREAM=%s: got %t", stream, got)
		}
	}
}
