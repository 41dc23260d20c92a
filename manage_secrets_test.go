package rssd

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rssd-dev/rssd/entry"
)

func TestNoSpellingOfAFileIsDiscovered(t *testing.T) {
	file := filepath.Join(t.TempDir(), "own.xml")
	if err := os.WriteFile(file, []byte("<rss><channel><title>Own</title></channel></rss>"), 0o600); err != nil {
		t.Fatal(err)
	}
	if found, err := DiscoverFile(t.Context(), "file://"+file); found.Title != "Own" {
		t.Fatalf("its owner's preview: %+v, %v", found, err)
	}
	for _, start := range []string{"file://", "FILE://", " file://", "feed:file://", "feed://file://", "\u200bfile://"} {
		if found, err := Discover(t.Context(), start+file, &Options{Transport: noTransport{}}); err == nil {
			t.Errorf("%q gave %+v", start, found)
		}
		// A caller that refuses what starts with file: must not be given one in another spelling.
		found, err := Preview(t.Context(), Subscription{URL: start + file}, &Options{Transport: noTransport{}})
		if (err == nil) != strings.EqualFold(start, "file://") {
			t.Errorf("the preview of %q gave %+v, %v", start, found, err)
		}
	}
}

func TestATitleShowsNoSecretOfItsAddress(t *testing.T) {
	root := t.TempDir()
	if err := Init(root); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{"https://example.org/a?token=hush1234", "https://me:hush1234@example.org/b"} {
		if _, err := Subscribe(root, Subscription{URL: address, Title: address}); err != nil {
			t.Fatal(err)
		}
	}
	feeds, err := NewReader(os.DirFS(root)).Feeds()
	if shown := fmt.Sprintf("%+v", feeds); len(feeds) != 2 || strings.Contains(shown, "hush") {
		t.Errorf("got %s, %v", shown, err)
	}
}

func TestAnOldFailureShowsNoKey(t *testing.T) {
	feed := entry.Feed{Name: "a", URL: "https://example.org/a?token=hush1234", State: entry.Active}
	status := entry.Status{Name: "a", Health: entry.Failing, LastError: &entry.Failure{Kind: entry.FailureNetwork, Message: "no /a?token=hush1234"}}
	info, err := NewReader(fstest.MapFS{"store/a/feed.xml": {Data: feed.XML()}, "store/a/status.xml": {Data: status.XML()}}).Feed("a")
	if failure := info.Status.LastError; failure == nil || failure.Message != "no /a?token=HIDDEN-KEY" {
		t.Errorf("got %v, %v, %v", failure, info.Err, err)
	}
}

type noTransport struct{}

func (noTransport) RoundTrip(*http.Request) (*http.Response, error) { return nil, os.ErrNotExist }
