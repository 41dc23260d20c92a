package rssd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/storefs"
)

// simulate runs a test in a world whose clock starts on 1 January 2000.
func simulate(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) { test(newWorld(t)) })
}

// elapse lets simulated time pass, and waits for what is due at its very end. A
// daemon that woke then would race with the test, and see files half written.
func elapse(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestFirstPollWritesTheTreeAndTheLog(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<tag>news</tag>")
		w.publish("blog", nth(1))
		w.wantPoll("blog succeeded +1")

		id := identity.ID("blog", entry.BasisGUID, "id-1")
		stem := "store/blog/entries/19990101T000000Z-" + id[7:15] + "-post-1"
		w.equal("files", w.glob("store/*/*/*"), []string{stem + ".r1.xml", stem + ".xml"})
		w.equal("feed", w.feed("blog"), FeedInfo{
			Latest: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), Polled: time.Now().UTC(), Due: w.feed("blog").Due,
			Feed:   entry.Feed{Name: "blog", URL: urlOf("blog"), Title: "Example", Tags: []string{"news"}, State: entry.Active, Reading: feed.Reading},
			Status: entry.Status{Name: "blog", Health: entry.OK, EntryCount: 1},
		})
		log, err := os.ReadFile(w.path("var/events.jsonl"))
		w.must(err)
		next := w.events("feed.poll")[0].Data.Next.Format(time.RFC3339)
		w.equal("log", string(log), strings.NewReplacer("ID", id, "STEM", stem, "NEXT", next, "TS", "2000-01-01T00:00:00.000Z").Replace(
			`{"v":1,"seq":1,"ts":"TS","event":"daemon.started","data":{"mode":"once"}}
{"v":1,"seq":2,"ts":"TS","event":"feed.created","feed":"blog","data":{}}
{"v":1,"seq":3,"ts":"TS","event":"entry.new","feed":"blog","data":{"id":"ID","path":"STEM.xml","title":"Post 1","link":"https://site.example/1","revision":1,"backlog":true}}
{"v":1,"seq":4,"ts":"TS","event":"feed.poll-succeeded","feed":"blog","data":{"next":"NEXT","new":1,"revised":0}}
{"v":1,"seq":5,"ts":"TS","event":"daemon.stopping","data":{"mode":"once"}}
`))
		w.wantSettled()
	})
}

func TestEditsLandBesideTheOriginal(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.poll()
	w.publish("blog", nth(3), nth(2).withBody("Corrected"))
	w.wantPoll("blog succeeded +1 ~1")
	w.publish("blog", posts(3, 2)...)
	w.wantPoll("blog succeeded ~1")
	w.wantEntries("blog", "Post 1", "Post 2 r3", "Post 3")
	w.wantEvents("entry.", EntryNew, EntryNew, EntryRevised, EntryNew, EntryRevised)
	w.wantSettled()
}

func TestTheTreeOutvotesTheCache(t *testing.T) {
	for name, pattern := range map[string]string{
		"an entry": "store/blog/entries/*-post-1.*", "a revision": "store/blog/entries/*-post-1.r1.xml", "a symlink": "store/blog/entries/*-post-1.xml",
		"the entries": "store/blog/entries", "feed.xml": "store/blog/feed.xml", "status.xml": "store/blog/status.xml",
		"the feed": "store/blog", "the store": "store",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.publish("blog", posts(2, 1)...)
			w.poll()
			w.remove(pattern)
			w.poll()
			w.wantEntries("blog", "Post 1", "Post 2")
			w.equal("title", w.feed("blog").Title, "Example")
		})
	}
}

func TestDamagedDocumentsOfAFeedAreRebuilt(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", nth(1))
	w.poll()
	want := w.feed("blog")
	for _, file := range []string{"store/blog/feed.xml", "store/blog/status.xml", "var/cache"} {
		w.writeFile(file, "<fee\x00")
		w.touch(file)
		w.poll()
		got := w.feed("blog")
		w.equal("feed after damage to "+file, []any{got.Feed, got.Status, got.Err}, []any{want.Feed, want.Status, nil})
	}
	w.wantEntries("blog", "Post 1")
}

func TestADamagedEntryIsStoredAgainAndNotOverwritten(t *testing.T) {
	w := newWorld(t)
	w.damaged = true
	w.publish("blog", posts(2, 1)...)
	w.poll()
	w.publish("blog", nth(2).withBody("Edited"), nth(1))
	w.poll()
	broken := append(w.glob("store/blog/entries/*-post-1.r1.xml"), w.glob("store/blog/entries/*-post-2.r2.xml")...)
	for _, file := range broken {
		w.writeFile(file, "<entry")
	}
	w.remove("var")
	w.wantPoll("blog succeeded ~2")
	w.wantEntries("blog", "Post 1 r2", "Post 2 r3")
	for _, file := range broken {
		doc, _ := os.ReadFile(w.path(file))
		w.equal(file, string(doc), "<entry")
	}
	w.wantSettled()
}

func TestIDsThatShareTheirFirstDigits(t *testing.T) {
	w := newWorld(t)
	a, b := nth(1), nth(1).withBody("Another, with the same title and date")
	b.link += "b"
	seen := map[string]string{}
	for n := 0; a.guid == b.guid; n++ {
		guid := fmt.Sprint(n)
		prefix := storefs.IDPrefix(identity.ID("blog", entry.BasisGUID, guid))
		if seen[prefix] != "" {
			a.guid, b.guid = seen[prefix], guid
		}
		seen[prefix] = guid
	}
	w.publish("blog", a)
	w.poll()
	w.publish("blog", b, a)
	w.wantPoll("blog succeeded +1")
	w.wantEntries("blog", "Post 1", "Post 1")
	w.wantSettled()
}

// countingFS counts the entries that are opened.
type countingFS struct {
	storefs.FS
	opened int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	if strings.Contains(name, "/entries/") {
		c.opened++
	}
	return c.FS.Open(name)
}

func TestAPollReadsNoWholeArchive(t *testing.T) {
	w := newWorld(t)
	var all []post
	for n := 200; n > 0; n-- {
		all = append(all, nth(n))
	}
	w.publish("blog", all[1:]...)
	w.poll()
	w.remove("var")
	w.publish("blog", all[:5]...)

	fsys := &countingFS{FS: storefs.Dir(w.root)}
	store, err := open(w.root, fsys)
	w.must(err)
	defer store.Close()
	w.equal("entries opened by a start", fsys.opened, 0)
	results, err := NewEngine(store, &Options{Transport: w}).Poll(t.Context(), "blog")
	w.must(err)
	w.equal("results", summarize(results...), "blog succeeded +1")
	w.equal("entries opened by a poll of 5 items, and its share of the lost catalog", fsys.opened, 14+64)
}

func TestAFloodDrainsThoughTheFeedIsUnchanged(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<max-new>2</max-new>")
	w.publish("blog", posts(3, 2, 1)...)
	w.wantPoll("blog succeeded +3")
	w.publish("blog", posts(8, 7, 6, 5, 4)...)
	w.wantPoll("blog succeeded +2 deferred 3")
	w.wantEntries("blog", "Post 1", "Post 2", "Post 3", "Post 7", "Post 8")
	w.wantPoll("blog succeeded +2 deferred 1")
	w.wantPoll("blog succeeded +1")
	w.wantPoll("blog unchanged")
	w.wantEvents("feed.anomaly", FeedAnomaly, FeedAnomaly)
}

func TestASuppressedEditLandsOnceThereIsRoom(t *testing.T) {
	simulate(t, func(w *world) {
		for take := range 10 {
			w.publish("blog", nth(1).withBody(fmt.Sprint("Take ", take)))
			w.poll()
			elapse(time.Hour)
		}
		w.remove("var")
		w.wantPoll("blog succeeded suppressed 1")
		w.wantEvents("entry.", EntryRevisionSuppressed)
		elapse(15 * time.Hour)
		w.wantPoll("blog succeeded ~1")
		w.wantEntries("blog", "Post 1 r10")
	})
}

func TestRotatingGUIDsPinTheFeed(t *testing.T) {
	w := newWorld(t)
	for turn := range 4 {
		items := posts(2, 1)
		for i := range items {
			items[i].guid += fmt.Sprint("-", turn)
			items[i].date = nth(10*turn + 10 - i).date
		}
		w.publish("blog", items...)
		w.poll()
	}
	w.wantEntries("blog", "Post 1", "Post 2")
	w.wantEvents("feed.identity", FeedIdentityDowngraded)
	w.equal("identity", w.feed("blog").Identity, entry.BasisContent)
	w.wantSettled()
}

func TestAChangedSubscriptionTakesEffectDespite304(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<skip>2</skip><title>Mine</title>")
	w.publish("blog", posts(2, 1)...)
	w.wantPoll("blog succeeded +1")
	w.equal("title", w.feed("blog").Title, "Mine")
	w.subscribe("blog", "")
	w.wantPoll("blog succeeded +1")
	w.equal("title", w.feed("blog").Title, "Example")
}

func TestABrokenFeedCostsNoOther(t *testing.T) {
	simulate(t, func(w *world) {
		for feed, page := range map[string]http.HandlerFunc{
			"deep":    document(strings.Replace(rss(), "<title>", strings.Repeat("<a>", 600), 1)),
			"loop":    answer(302, "Location", "/feed"),
			"missing": answer(404),
			"page":    document("<html><body>For sale</body></html>"),
			"slow":    func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() },
		} {
			w.subscribe(feed, "")
			w.serve(urlOf(feed), page)
		}
		w.subscribe("down", "")
		w.subscribe("unset", `<header name="X-Key" env="RSSD_TEST_UNSET"/>`)
		w.publish("blog", nth(1))
		w.wantPoll("blog succeeded +1, deep failed too-large, down failed network, loop failed redirect, missing failed http-404, " +
			"page failed not-a-feed, slow failed timeout, unset failed config")
		w.equal("status", w.feed("missing").Status, entry.Status{
			Name: "missing", Health: entry.Failing, LastError: &entry.Failure{Kind: "http-404", Since: wallClock().Add(-30 * time.Second), Message: "404 Not Found"},
		})
		w.wantSettled()
	})
}

func TestAnInvalidFileIsAResultAndRetiresNothing(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", nth(1))
	w.publish("other", nth(1))
	w.poll()
	w.remove("feeds.d/other.xml")
	w.writeFile("feeds.d/Bad One.xml", "<subscr")
	w.engine(Options{}, func(e *Engine) {
		results, err := e.Poll(t.Context())
		w.must(err)
		file, _ := errors.AsType[*FileError](results[0].Err)
		w.equal("results", []any{len(results), results[0].Feed, file.Path}, []any{2, "bad-one", "feeds.d/Bad One.xml"})
	})
	w.equal("state", w.feed("other").State, entry.Active)
	w.wantEvents("subscription.", SubscriptionInvalid)
}

func TestPollByName(t *testing.T) {
	w := newWorld(t)
	w.publish("a", nth(1))
	w.publish("b", nth(1))
	w.engine(Options{}, func(e *Engine) {
		if _, err := e.Poll(t.Context(), "a", "nope"); !errors.Is(err, ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	})
	w.wantPoll("b succeeded +1", "b", "b")
	w.equal("requests", w.requested(), []string{urlOf("b")})
}

func TestCallbacksGetWhatTheLogGets(t *testing.T) {
	w := newWorld(t)
	for n := range 8 {
		w.publish(fmt.Sprint("f", n), posts(2, 1)...)
	}
	var events []Event
	results := 0
	w.engine(Options{OnEvent: func(ev Event) { events = append(events, ev) }, OnResult: func(Result) { results++ }}, func(e *Engine) {
		_, err := e.Poll(t.Context())
		w.must(err)
	})
	w.equal("events", events, w.events(""))
	w.equal("results", results, 8)
}

func TestACancelledPollIsNoFailure(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	w.subscribe("blog", "")
	w.serve(urlOf("blog"), func(http.ResponseWriter, *http.Request) { cancel() })
	w.engine(Options{}, func(e *Engine) {
		if results, err := e.Poll(ctx); len(results) > 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, %v", results, err)
		}
	})
	w.wantEvents("", DaemonStarted, DaemonStopping)
}

func TestALogThatCannotBeWrittenLosesNoEntry(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", nth(1))
	w.writeFile("var", "not a folder")
	w.wantPoll("blog failed storage +1")
	w.wantEntries("blog", "Post 1")
}

func TestAMinorRevisionWaitsSilently(t *testing.T) {
	simulate(t, func(w *world) {
		publish := func(n int, headers ...string) {
			w.serve(urlOf("blog"), document(rss(nth(1).withBody(fmt.Sprintf(`<a href="/%d">Text</a>`, n))), headers...))
		}
		w.subscribe("blog", "")
		for n, want := range []string{"succeeded +1", "succeeded ~1 minor 1", "succeeded ~1 minor 1", "succeeded"} {
			publish(n)
			w.wantPoll("blog " + want)
		}
		w.wantEvents("entry.", EntryNew, EntryRevised, EntryRevised)
		w.equal("minor", w.events("entry.revised")[0].Data.Minor, true)

		elapse(time.Hour)
		w.wantPoll("blog unchanged") // by a 304
		publish(3, "ETag", "")
		w.wantPoll("blog succeeded ~1 minor 1")
	})
}

func TestAnOldStoryIsKnownWhenItIsRelisted(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	first, again := nth(1), nth(1)
	first.guid, again.guid, again.date = "story#2", "story#5", "1999-01-01T06:00:00Z"
	w.publish("blog", append(posts(5, 4, 3, 2), first)...)
	w.poll()
	w.publish("blog", again)
	w.poll()
	w.wantEntries("blog", "Post 1", "Post 2", "Post 3", "Post 4", "Post 5")
}

func TestAFeedInAFile(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("script", "<url>file://"+w.path("out%20%231.xml")+"</url><interval>5s</interval>")
		w.wantPoll("script failed file")

		doc := rss(posts(2, 1)...)
		for end := 0; end < len(doc); end += 23 {
			w.writeFile("out #1.xml", doc[:end])
			w.wantPoll("script failed not-a-feed")
		}
		w.writeFile("out #1.xml", doc)
		w.daemon(Options{}, func(bell) {
			elapse(6 * time.Second)
			w.wantEntries("script", "Post 1", "Post 2")
			w.writeFile("out #1.xml", rss(posts(3, 2, 1)...))
			elapse(6 * time.Second)
			w.wantEntries("script", "Post 1", "Post 2", "Post 3")
		})
		w.wantSettled()
	})
}

func TestLinksInAFile(t *testing.T) {
	for doc, want := range map[string]string{
		`<rss><channel><link>https://site.example/a/</link><item><title>A</title><link>1</link></item></channel></rss>`:                  "https://site.example/a/1",
		`{"version": "https://jsonfeed.org/version/1.1", "home_page_url": "https://site.example/", "items": [{"id": "1", "url": "/1"}]}`: "https://site.example/1",
		`<rss><channel><item><title>A</title><link>other.xml</link></item></channel></rss>`:                                              "",
		`<rss><channel><item><title>A</title><link>file:///other.xml</link></item></channel></rss>`:                                      "",
	} {
		w := newWorld(t)
		w.writeFile("out", doc)
		w.subscribe("script", "<url>file://"+w.path("out")+"</url>")
		w.wantPoll("script succeeded +1")
		w.equal(doc, w.entries("script")[0].Link, want)
		w.wantSettled()
	}
}

func TestOnlyTheUserNamesAFile(t *testing.T) {
	w := newWorld(t)
	file := "file://" + w.path("private.xml")
	w.writeFile("private.xml", rss(nth(9)))
	moving := func(to string) string {
		return `<rss xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"><channel><itunes:new-feed-url>` + to + `</itunes:new-feed-url></channel></rss>`
	}
	for feed, page := range map[string]http.HandlerFunc{
		"redirect": answer(301, "Location", file),
		"refresh":  document(`<html><head><meta http-equiv="refresh" content="0; url=` + file + `">`),
		"page":     document(`<html><head><link rel="alternate" type="application/rss+xml" href="` + file + `">`),
		"podcast":  document(moving(file)),
	} {
		w.subscribe(feed, "")
		w.serve(urlOf(feed), page)
		if found, _ := Discover(t.Context(), urlOf(feed), &Options{Transport: w}); found.Items > 0 {
			t.Errorf("%s: discovered %v", feed, found)
		}
	}
	w.serve(urlOf("elsewhere"), document(rss(nth(8))))
	w.writeFile("copy.xml", moving(urlOf("elsewhere")))
	w.subscribe("copy", "<url>file://"+w.path("copy.xml")+"</url>")
	w.wantPoll("copy succeeded, page failed not-a-feed, podcast succeeded, redirect failed redirect, refresh failed not-a-feed")

	if _, err := Discover(t.Context(), file, nil); err == nil {
		t.Error("Discover read a file")
	}
	list, err := ReadFeedList(strings.NewReader(`<opml><body><outline xmlUrl=" FILE` + file[4:] + `"/></body></opml>`))
	w.must(err)
	list, err = Import(w.root, append(list, ListedFeed{Subscription: Subscription{URL: "\x01" + file}}))
	w.must(err)
	w.equal("listed", len(list), 2)
	for _, f := range list {
		if _, refused := errors.AsType[*SubscriptionError](f.Err); !refused {
			t.Errorf("imported %q: %v", f.URL, f.Err)
		}
	}
}
