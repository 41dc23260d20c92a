package fetch

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

func TestFilePath(t *testing.T) {
	for address, want := range map[string]string{
		"file:///a/b.xml":          "/a/b.xml",
		"FILE://localhost/a":       "/a",
		"file:///a b/caf%C3%A9+@é": "/a b/café+@é",
		"file:///100%25%3F%23":     "/100%?#",

		"file://a/b": "", "file://~/b": "", "file:a": "", "file:///": "", "file://me@/a": "", "https:///a": "",
		"file:///100%": "", "file:///a?b": "", "file:///a#b": "", "file:///a%00": "",
	} {
		if got, err := FilePath(address); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestReadFileRefuses(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large")
	if err := errors.Join(syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600), os.WriteFile(large, nil, 0o600), os.Truncate(large, maxBody+1)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"missing": entry.FailureFile, ".": entry.FailureFile, "pipe": entry.FailureFile, "large": entry.FailureTooLarge} {
		_, err := NewClient(nil, "", time.Second).ReadFile(t.Context(), "file://"+dir+"/"+name)
		if failure, ok := errors.AsType[*entry.Failure](err); !ok || failure.Kind != want {
			t.Errorf("%s: got %v, want the kind %s", name, err, want)
		}
	}
}
