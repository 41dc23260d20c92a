package rssd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

// subRoot makes a root with the given files.
func subRoot(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	err := os.Mkdir(filepath.Join(root, "feeds.d"), 0o777)
	for name, content := range files {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func subFile(url, more string) string {
	return "<subscription><url>" + url + "</url>" + more + "</subscription>"
}

func TestSubscriptionsOfAFolder(t *testing.T) {
	root := subRoot(t, map[string]string{
		"feeds.d/My Blog.XML":   subFile("http://a/", ""),
		"feeds.d/z.xml":         subFile("http://b/", "<name>go.dev</name>"),
		"feeds.d/twin.xml":      subFile("http://c/", ""),
		"feeds.d/copy.xml":      subFile("http://d/", "<name>twin</name>"),
		"feeds.d/bad.xml":       "<subscription/>",
		"feeds.d/.hidden.xml":   "junk",
		"feeds.d/z.xml~":        "junk",
		"feeds.d/old.xml/a.xml": "junk",
		"dotfile":               subFile("http://e/", ""),
	})
	for link, target := range map[string]string{"linked.xml": "../dotfile", "dangling.xml": "../unmounted"} {
		if err := os.Symlink(target, filepath.Join(root, "feeds.d", link)); err != nil {
			t.Fatal(err)
		}
	}
	valid, invalid, err := Subscriptions(root)
	var got []string
	for _, sub := range valid {
		got = append(got, sub.Name+" in "+sub.File)
	}
	for _, fault := range invalid {
		got = append(got, fault.Error())
	}
	want := []string{
		"go.dev in z.xml", "linked in linked.xml", "my-blog in My Blog.XML",
		"feeds.d/bad.xml: no <url>: a subscription needs the URL of its feed",
		`feeds.d/copy.xml: the name "twin" is claimed by twin.xml too`,
		"feeds.d/dangling.xml: a link to ../unmounted, which does not exist",
		`feeds.d/twin.xml: the name "twin" is claimed by copy.xml too`,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, _, err := Subscriptions(t.TempDir()); !errors.Is(err, ErrNoRoot) {
		t.Errorf("a folder with no feeds.d: %v", err)
	}
}

func TestSubscribeChoosesNames(t *testing.T) {
	root := subRoot(t, map[string]string{
		"feeds.d/News.xml":    subFile("https://example.org/news", ""),
		"feeds.d/broken.xml":  "<subscr",
		"store/old/feed.xml":  string((&entry.Feed{Name: "old", URL: "http://example.org/old"}).XML()),
		"store/kept/feed.xml": string((&entry.Feed{Name: "kept", URL: "http://example.org/kept"}).XML()),
	})
	for _, tc := range []struct {
		sub  Subscription
		want string // a name, or an error
	}{
		{Subscription{URL: "http://www.Example.org/a"}, "example.org"},
		{Subscription{URL: "http://example.org/b", Title: "News"}, "news-2"},
		{Subscription{URL: "http://example.org/c", Title: "Mine", NameHint: "News!"}, "news-3"},
		{Subscription{URL: "http://example.org/d", Title: "Broken"}, "broken-2"},
		{Subscription{URL: "http://example.org/e", Title: "Kept"}, "kept-2"},
		{Subscription{URL: "http://example.org/f", Name: "../My Name"}, "my-name"},
		{Subscription{URL: "https://example.org/old", Title: "Renamed"}, "old"},
		{Subscription{URL: "http://example.org/g", Name: "news"}, `the name "news" is in use by feeds.d/News.xml`},
		{Subscription{URL: "http://ann:pw@EXAMPLE.org:80/news#top"}, "already subscribed as news"},
		{Subscription{URL: "gopher://example.org/"}, "the URL must start with http:// or https://"},
	} {
		sub, err := Subscribe(root, tc.sub)
		got := sub.Name
		if err != nil {
			got = err.Error()
		} else if file, _ := os.ReadFile(filepath.Join(root, "feeds.d", sub.File)); !strings.Contains(string(file), "<name>"+got+"<") {
			t.Errorf("%s holds %s", sub.File, file)
		}
		if got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.sub.URL, got, tc.want)
		}
	}
}

func TestSubscribeKeepsSecretsToTheOwner(t *testing.T) {
	root := subRoot(t, nil)
	for _, sub := range []Subscription{
		{URL: "https://ann:s3cret@example.org/a"},
		{URL: "https://example.org/b", Headers: []Header{{Name: "X-Key", Value: "s3cret"}}},
	} {
		sub, err := Subscribe(root, sub)
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(filepath.Join(root, "feeds.d", sub.File)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", sub.File, info, err)
		}
	}
}

func TestSubscribeAtOnceAddsOnce(t *testing.T) {
	root := subRoot(t, nil)
	var callers sync.WaitGroup
	for _, title := range []string{"a", "b", "c", "d"} {
		callers.Go(func() { Subscribe(root, Subscription{URL: "https://example.org/", Title: title}) })
	}
	callers.Wait()
	if files, _ := os.ReadDir(filepath.Join(root, "feeds.d")); len(files) != 1 {
		t.Errorf("feeds.d holds %v", files)
	}
}
