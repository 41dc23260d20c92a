package newsboat

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
)

func TestStatedGUID(t *testing.T) {
	const link = "https://a.example/1"
	for guid, isStated := range map[string]bool{
		"id-1": true, link: true, link + "#part:2": true, "2001-01-01T10:00:00Z": true, "Title": true,
		link + "Mon, 01 Jan 2001 10:00:00 +0000": false, link + "2001-01-01T10:00:00Z": false,
	} {
		if got := statedGUID(row{"guid": guid, "url": link, "title": "Title"}); (got == guid) != isStated {
			t.Errorf("%q: got %q", guid, got)
		}
	}
}

func TestRelativeLinks(t *testing.T) {
	for _, c := range []struct{ guid, link, want string }{
		{" /p/1 ", "https://site.example/p/1", "https://feed.example/p/1"},
		{"../p/1/", "https://site.example/p/1/", "https://feed.example/p/1/"},
		{"p/é", "https://site.example/p/%C3%A9", "https://feed.example/blog/p/é"},
		{"?p=1", "https://site.example/?p=1", "https://feed.example/blog/rss?p=1"},
		{"//b.example/1", "http://b.example/1", "https://b.example/1"},
		{"1Mon, 01 Jan 2001 10:00:00 +0000", "https://site.example/1", "https://feed.example/blog/1"},
		{"123", "https://site.example/123", "123"},
		{"site.example/1", "https://site.example/1", "site.example/1"},
		{"/p/12", "https://site.example/p/1", "/p/12"},
	} {
		got := article(row{"guid": c.guid, "url": c.link, "feedurl": "https://me:secret@feed.example/blog/rss"}).Item
		if got.GUID != c.want || got.Link != c.link {
			t.Errorf("%v: got the GUID %q and the link %q", c, got.GUID, got.Link)
		}
	}
	deleted := article(row{"guid": "/1", "url": "https://site.example/1", "feedurl": "https://feed.example/rss", "deleted": "1"})
	if deleted.Item.Link != "https://feed.example/1" {
		t.Errorf("a poll would not know the deleted %s", deleted.Item.Link)
	}
}

func TestBodies(t *testing.T) {
	for want, r := range map[string]row{
		"a &lt;b&gt; c":                 {"content": "a <b> c", "content_mime_type": "text/plain"},
		"one two":                       {"content": "one\ntwo", "content_mime_type": "text/html"},
		"<p>two</p>":                    {"content": "<ituneshack>one\n\ntwo</ituneshack>", "content_mime_type": "text/html"},
		`"https://b.example/post/x"`:    {"content": `<a href="x">x</a>`, "url": "https://b.example/post/1"},
		`"https://feed.example/base/x"`: {"content": `<a href="x">x</a>`, "url": "https://b.example/post/1", "base": "/base/"},
		`"https://feed.example/x"`:      {"content": `<a href="x">x</a>`, "url": "gemini://b.example/1"},
	} {
		r["feedurl"] = "https://me:secret@feed.example/rss"
		if got := article(r).Item.Body.HTML(); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %s in it", r, got, want)
		}
	}
}

func TestBatches(t *testing.T) {
	file := filepath.Join(t.TempDir(), "cache.db")
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.Exec(`CREATE TABLE rss_feed (rssurl, title);
		CREATE TABLE rss_item (id INTEGER PRIMARY KEY, feedurl, title, content, pubDate);
		INSERT INTO rss_item VALUES (1, 'f', 'c', '', 20), (2, 'f', 'a', '', 30), (3, 'f', 'd', '', 10), (4, 'f', 'b', ?, 20), (5, 'g', 'e', '', 40)`,
		strings.Repeat("x", batchText))
	if err != nil {
		t.Fatal(err)
	}
	cache, err := Open(t.Context(), file, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer cache.Close()
	got := ""
	for batch, err := range cache.Articles(t.Context(), Feed{URL: "f"}) {
		if err != nil {
			t.Fatal(err)
		}
		for _, kept := range batch {
			got += kept.Item.Title
		}
		got += "|"
	}
	if want := "ab|cd|"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The writer has committed one article, and is in the middle of deleting it.
func TestBesideAWriter(t *testing.T) {
	for _, mode := range []string{"delete", "wal"} {
		t.Run(mode, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			dir, elsewhere := t.TempDir(), t.TempDir()
			writer, err := sql.Open("sqlite", filepath.Join(dir, "cache.db"))
			must(err)
			defer writer.Close()
			writer.SetMaxOpenConns(1)
			_, err = writer.Exec(`PRAGMA journal_mode = ` + mode + `; PRAGMA cache_size = 1;
				CREATE TABLE rss_feed (rssurl, title);
				CREATE TABLE rss_item (id, feedurl, title, content, pubDate);
				INSERT INTO rss_item VALUES (1, 'feed', 'Kept', '', 0);
				BEGIN; DELETE FROM rss_item; INSERT INTO rss_feed VALUES ('', zeroblob(1000000))`)
			must(err)
			link := filepath.Join(elsewhere, "link")
			must(os.Symlink(filepath.Join(dir, "cache.db"), link))
			before := stamp(filepath.Join(dir, "cache.db"))

			scratch := filepath.Join(elsewhere, "odd ?#%41")
			cache, err := Open(t.Context(), link, scratch)
			must(err)
			defer cache.Close()
			var articles []rssd.KeptItem
			for batch, err := range cache.Articles(t.Context(), Feed{URL: "feed"}) {
				must(err)
				articles = append(articles, batch...)
			}
			if len(articles) != 1 || articles[0].Item.Title != "Kept" {
				t.Errorf("got %v", articles)
			}
			if diff := cmp.Diff(before, stamp(filepath.Join(dir, "cache.db"))); diff != "" {
				t.Errorf("the files have changed:\n%s", diff)
			}
			if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
				t.Errorf("a kill would leave %v, %v", left, err)
			}
			_, err = writer.Exec("COMMIT")
			must(err)
		})
	}
}
