package storefs

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rssd-dev/rssd/entry"
)

func TestWhichFoldersAreFeeds(t *testing.T) {
	feed := func(name string) string { return string((&entry.Feed{Name: name}).XML()) }
	status := func(name string) string { return string((&entry.Status{Name: name}).XML()) }
	type files = map[string]string
	for _, c := range []struct {
		folder string
		files  files
		isFeed bool
	}{
		{"news.bak", files{"feed.xml": feed("news.bak")}, true},
		{"news.bak", files{"feed.xml": "<fe", "status.xml": status("news.bak")}, true},
		{"日記", files{"feed.xml": feed("日記")}, true},
		{"torn", files{"feed.xml": "<fe"}, true},
		{"bare", files{"entries/x": ""}, true},
		{"begun", files{tempPrefix + "1": ""}, true},
		{"renamed", files{"feed.xml": feed("gone")}, true},
		{"My Diary", files{"feed.xml": feed("gone")}, true},
		{"subscribed", files{"feed.xml": feed("news")}, true},

		{"news.bak", files{"feed.xml": feed("news")}, false},
		{"news.bak", files{"status.xml": status("news")}, false},
		{"backup", files{"feed.xml": feed("news")}, false},
		{"backup", files{"news/feed.xml": feed("news")}, false},
		{"gone.bak", files{"feed.xml": feed("gone")}, false},
		{"gone (1)", files{"feed.xml": feed("gone")}, false},
		{"lost+found", files{"#12": ""}, false},
		{"@eaDir", files{"entries/x": ""}, false},
	} {
		tree := fstest.MapFS{FeedFile("news"): {Data: []byte(feed("news"))}, "feeds.d/subscribed.xml": {}}
		for name, content := range c.files {
			tree[FeedDir(c.folder)+"/"+name] = &fstest.MapFile{Data: []byte(content)}
		}
		feeds, err := Feeds(tree)
		if err != nil || !slices.Contains(feeds, "news") || slices.Contains(feeds, c.folder) != c.isFeed || IsFeed(tree, c.folder) != c.isFeed {
			t.Errorf("%s with %v: the feeds are %v, %v", c.folder, c.files, feeds, err)
		}
	}
}

// A guardedFS fails a test that opens anything inside a feed's folder.
type guardedFS struct {
	*testing.T
	fs.FS
}

func (g guardedFS) Open(name string) (fs.File, error) {
	if strings.HasPrefix(name, StoreDir+"/") {
		g.Errorf("%s is opened", name)
	}
	return g.FS.Open(name)
}

func TestSubscribedFeedsAreListedWithoutALookInside(t *testing.T) {
	feeds, err := Feeds(guardedFS{t, fstest.MapFS{FeedFile("news"): {}, "feeds.d/news.xml": {}}})
	if err != nil || !slices.Equal(feeds, []string{"news"}) {
		t.Errorf("got %v, %v", feeds, err)
	}
}
