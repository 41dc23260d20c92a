package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

func (w *world) store(do func(*Store)) {
	w.Helper()
	w.engine(Options{}, func(e *Engine) { do(e.store) })
}

func (w *world) wantError(err error, words string) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		w.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestOpen(t *testing.T) {
	w := newWorld(t)
	if _, err := Open(w.path("typo")); !errors.Is(err, ErrNoRoot) || len(w.glob("typo")) > 0 {
		t.Errorf("a missing root: %v", err)
	}
	w.store(func(s *Store) {
		if _, err := Open(w.root); !errors.Is(err, ErrLocked) {
			t.Errorf("a second writer: %v", err)
		}
		w.must(s.Close())
		if _, err := s.Put(t.Context(), "notes"); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestOpenSweepsAndMends(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", nth(1))
	w.poll()
	want := w.glob("store/*/*/*")
	for _, folder := range []string{"store", "store/blog", "store/blog/entries"} {
		w.writeFile(folder+"/.rssd-tmp-1", "<")
	}
	w.remove("store/blog/entries/*-post-1.xml")
	w.store(func(*Store) {})
	w.equal("entries", w.glob("store/*/*/*"), want)
	w.equal("temp files", append(w.glob("store/.*"), w.glob("store/*/.*")...), []string{})
}

func TestPut(t *testing.T) {
	w := newWorld(t)
	put := func(want string, items ...entry.Item) {
		t.Helper()
		w.store(func(s *Store) {
			result, err := s.Put(t.Context(), "prices", items...)
			w.must(err)
			w.equal("result", summarize(result), want)
		})
	}
	price := func(text string) entry.Item {
		return entry.Item{GUID: "tea", Title: "Tea", Body: semantic.FromText(text)}
	}
	put("prices succeeded +1", price("3"))
	put("prices succeeded", price("3"))
	for take := range 10 { // no guard holds an edit back
		put("prices succeeded ~1", price(strings.Repeat("4", take+1)))
	}
	w.wantEntries("prices", "Tea r11")
	w.wantSettled()
	w.equal("feed", w.feed("prices").Feed, entry.Feed{Name: "prices", Title: "prices", State: entry.Active})
}

func TestPutCleansItems(t *testing.T) {
	w := newWorld(t)
	w.store(func(s *Store) {
		_, err := s.Put(t.Context(), "notes", entry.Item{
			GUID: " a\x00b ", Link: "https://example.org/a?utm_source=x", Title: "<b>\x1b  \xff", Authors: []string{" ", "A\nB"},
			Published:  time.Date(1999, 1, 1, 1, 0, 0, 5, time.FixedZone("", 3600)),
			Enclosures: []entry.Enclosure{{URL: "a.mp3"}},
			Body:       entry.Body{{Text: "loose  "}, {Kind: entry.Link, URL: "javascript:x", Children: []entry.Node{{Text: "text"}}}},
		})
		w.must(err)
	})
	w.equal("item", w.entries("notes")[0].Item, entry.Item{
		GUID: "ab", Link: "https://example.org/a", Title: "<b> \uFFFD", Authors: []string{"A B"},
		Published:  time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC),
		Enclosures: []entry.Enclosure{{URL: "https://example.org/a.mp3"}},
		Body:       semantic.FromText("loose text"), Origin: entry.OriginContent,
	})
}

func TestPutRefuses(t *testing.T) {
	w := newWorld(t)
	w.publish("retired", nth(1))
	w.poll()
	w.remove("feeds.d/retired.xml")
	w.subscribe("file", "<name>blog</name>")
	w.writeFile("feeds.d/broken.xml", "<")
	before := w.snapshot()
	w.store(func(s *Store) {
		for feed, want := range map[string]string{
			"blog": "feeds.d/file.xml", "broken": "feeds.d/broken.xml", "retired": "retired subscription", "../up": `but "up" can`, "": "cannot be",
		} {
			_, err := s.Put(t.Context(), feed, entry.Item{Title: "x"})
			w.wantError(err, want)
		}
		_, err := s.Put(t.Context(), "notes", entry.Item{Title: "x"}, entry.Item{Link: "/relative"})
		w.wantError(err, `item 2: the link "/relative"`)
	})
	w.equal("the store", w.snapshot(), before)
}

func TestPutsAtOnceStoreAnItemOnce(t *testing.T) {
	w := newWorld(t)
	w.store(func(s *Store) {
		var puts sync.WaitGroup
		for range 8 {
			puts.Go(func() {
				if _, err := s.Put(t.Context(), "notes", entry.Item{Title: "Same"}); err != nil {
					t.Error(err)
				}
			})
		}
		puts.Wait()
	})
	w.wantEntries("notes", "Same")
}

func TestRetireAndReturn(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", posts(2, 1)...)
		w.poll()
		w.remove("feeds.d/blog.xml")
		w.wantPoll("")
		w.wantEvents("feed.retired", FeedRetired)
		w.equal("state", []any{w.feed("blog").State, w.feed("blog").RetiredAt}, []any{entry.Retired, wallClock()})
		elapse(time.Minute)
		w.wantSettled()

		w.remove("store/blog/entries/*-post-1.*")
		w.poll()
		w.equal("count", w.feed("blog").Status.EntryCount, 1)

		w.subscribe("blog", "")
		w.equal("due", w.pollDue(), "blog succeeded +1")
		w.equal("state", []any{w.feed("blog").State, w.feed("blog").RetiredAt}, []any{entry.Active, time.Time{}})
	})
}

func TestPrune(t *testing.T) {
	w := newWorld(t)
	for _, feed := range []string{"active", "back", "old"} {
		w.publish(feed, nth(1))
	}
	w.poll()
	w.remove("feeds.d/[bo]*.xml")
	w.poll()
	w.subscribe("back", "")
	w.store(func(s *Store) {
		for feed, want := range map[string]string{"active": "not retired", "back": "subscribed to again", "nope": "not found", "../store/old": "not found"} {
			w.wantError(s.Prune(feed), want)
		}
		w.writeFile("feeds.d/broken.xml", "<")
		w.wantError(s.Prune("old"), "broken.xml")
		w.must(os.Remove(w.path("feeds.d/broken.xml")))
		w.must(s.Prune("old"))
	})
	w.equal("feeds", w.glob("store/*"), []string{"store/active", "store/back"})
}

func TestPutFeedDescribesTheFeed(t *testing.T) {
	w := newWorld(t)
	w.engine(Options{}, func(e *Engine) {
		about := entry.Feed{Name: "town", Title: "Town\nhall", Link: "https://town.example/", Tags: []string{"local"}}
		_, err := e.store.PutFeed(w.Context(), about, entry.Item{Title: "The pool"})
		w.must(err)
		_, err = e.store.Put(w.Context(), "town", entry.Item{Title: "The park"})
		w.must(err)
		about.Title, about.State = "Town hall", entry.Active
		w.equal("the feed", w.feed("town").Feed, about)

		_, err = e.store.Put(w.Context(), "town", entry.Item{Link: "/relative"})
		if invalid, ok := errors.AsType[*ItemError](err); !ok || invalid.Item.Link != "/relative" {
			t.Errorf("a relative link gave %v", err)
		}
	})
}

func TestPutReadsSubscriptionsOnlyWhenOneComesOrGoes(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	w.engine(Options{}, func(e *Engine) {
		refused := func() bool {
			_, err := e.store.Put(w.Context(), "town")
			return err != nil
		}
		w.equal("refused at first", refused(), false)
		w.subscribe("blog", "<name>town</name>") // in place, so the folder is as it was
		w.equal("refused with the folder unchanged", refused(), false)
		w.touch("feeds.d")
		w.equal("refused with the folder changed", refused(), true)
	})
}

func TestPutTakesGUIDsAtTheirWord(t *testing.T) {
	w := newWorld(t)
	w.store(func(s *Store) {
		for n := range 3 {
			ran := time.Date(1999, 1, 1, n, 0, 0, 0, time.UTC)
			_, err := s.Put(t.Context(), "jobs", entry.Item{GUID: fmt.Sprint("backup#", n), Title: "OK", Published: ran})
			w.must(err)
		}
	})
	w.wantEntries("jobs", "OK", "OK", "OK")
}

func TestWithoutTheCacheOnlyAChangedFolderHasItsSymlinksRead(t *testing.T) {
	for name, c := range map[string]struct {
		status time.Duration // how much newer status.xml is than the folder
		want   string
	}{"changed": {-time.Hour, ".r1.xml"}, "unchanged": {time.Hour, ".r2.xml"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.damaged = true
			for _, body := range []string{"First", "Second"} {
				w.publish("blog", nth(1).withBody(body))
				w.poll()
			}
			w.must(os.Remove(w.path(w.glob("store/blog/entries/*.r2.xml")[0])))
			w.must(os.Chtimes(w.path("store/blog/status.xml"), time.Time{}, time.Now().Add(c.status)))
			w.remove("var")
			w.engine(Options{}, func(*Engine) {})
			target, err := os.Readlink(w.path(w.glob("store/blog/entries/*post-1.xml")[0]))
			w.must(err)
			w.equal("the symlink leads to "+c.want, strings.HasSuffix(target, c.want), true)
		})
	}
}
