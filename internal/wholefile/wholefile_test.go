package wholefile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReplacingLeavesOnlyTheFile(t *testing.T) {
	dir := t.TempDir()
	path, other := filepath.Join(dir, "place"), filepath.Join(t.TempDir(), "other")
	os.WriteFile(path, []byte("the longer old text"), 0o644)
	os.WriteFile(other, []byte("other"), 0o644)
	os.Symlink(other, filepath.Join(dir, ".place.tmp"))
	if err := ReplaceDurably(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{path: "new", other: "other"} {
		if got, _ := os.ReadFile(file); string(got) != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
	if info, _ := os.Stat(path); info.Mode() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}

	os.Mkdir(filepath.Join(dir, "folder"), 0o777)
	if err := Replace(filepath.Join(dir, "folder"), nil); err == nil {
		t.Error("a folder was replaced")
	}
	if left, _ := filepath.Glob(filepath.Join(dir, ".*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}
