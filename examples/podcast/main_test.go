package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/examples/internal/testsite"
	"github.com/rssd-dev/rssd/storefs"
)

func item(title, url string) string {
	return fmt.Sprintf(`<guid>%s</guid><title>%[1]s</title><enclosure url="%s" type="audio/mpeg"/>`, title, url)
}

// wantFiles compares all but the lock and the ledger, without dates and ids.
func wantFiles(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	got, fsys := map[string]string{}, os.DirFS(folder)
	testsite.Must(t, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && name != ".lock" && name != ".fetched" {
			content, _ := fs.ReadFile(fsys, name)
			got[regexp.MustCompile(`\d{8}T\d{6}Z-[0-9a-f]{8}-`).ReplaceAllString(name, "")] = string(content)
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFetchesNothingTwice(t *testing.T) {
	site, folder := testsite.New(t), filepath.Join(t.TempDir(), "new")
	root := site.NewRoot(t)
	fetch := func(want ...string) {
		t.Helper()
		testsite.Poll(t, root)
		site.Requested()
		testsite.Must(t, run(io.Discard, root, folder))
		if diff := cmp.Diff(want, site.Requested()); diff != "" {
			t.Error(diff)
		}
	}
	site.Serve("/1.sh", "one")
	site.Serve("/2", "two")
	site.Publish(item("../../-rf $(one)", "/1.sh"), item("Old", "/0")+"<pubDate>2020-01-01T00:00:00Z</pubDate>", "<title>No audio</title>")
	fetch("/1.sh")
	wantFiles(t, folder, map[string]string{"site/rf-one.mp3": "one"})

	// The file tells, if the ledger does not; the ledger, if the file is gone.
	testsite.Must(t, os.Remove(filepath.Join(folder, ".fetched")))
	fetch()
	testsite.Must(t, os.RemoveAll(filepath.Join(folder, "site")))
	fetch()

	site.Publish(item("Two", "/2"), item("Two again", "/2"), item("Rerun", "/1.sh"), item("../../-rf $(one)", "/moved"))
	fetch("/2")
	wantFiles(t, folder, map[string]string{"site/two.mp3": "two"})
}

func TestLeavesNoHalfFile(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"missing":    http.NotFound,
		"a web page": func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<html>Please log in") },
		"cut off": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			io.WriteString(w, "half")
		},
	} {
		t.Run(name, func(t *testing.T) {
			site, folder := testsite.New(t), t.TempDir()
			root := site.NewRoot(t)
			site.Publish(item("Bad", "/bad"), item("Good", "/good"))
			site.Handle("/bad", answer)
			site.Serve("/good", "good")
			testsite.Poll(t, root)
			if run(io.Discard, root, folder) == nil {
				t.Error("the failure is not reported")
			}
			wantFiles(t, folder, map[string]string{"site/good.mp3": "good"})

			site.Serve("/bad", "mended")
			testsite.Must(t, run(io.Discard, root, folder))
			wantFiles(t, folder, map[string]string{"site/good.mp3": "good", "site/bad.mp3": "mended"})
		})
	}
}

func TestOneRunAtATime(t *testing.T) {
	folder := t.TempDir()
	unlock, err := storefs.Lock(folder)
	testsite.Must(t, err)
	defer unlock()
	if err := run(io.Discard, testsite.New(t).NewRoot(t), folder); !errors.Is(err, storefs.ErrLocked) {
		t.Errorf("got %v, want ErrLocked", err)
	}
}

func TestEpisode(t *testing.T) {
	cover := entry.Enclosure{URL: "https://site.example/cover.jpg", Type: "image/jpeg"}
	for file, want := range map[entry.Enclosure]string{
		{URL: "https://site.example/get", Type: "Audio/Ogg; codecs=opus"}:          ".ogg",
		{URL: "https://site.example/A.M4A?at=1", Type: "application/octet-stream"}: ".m4a",
		{URL: "https://site.example/a.exe"}:                                        "",
	} {
		if _, got := episode([]entry.Enclosure{cover, file}); got != want {
			t.Errorf("%v: got %q, want %q", file, got, want)
		}
	}
}
