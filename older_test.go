package rssd

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// pageBefore serves a feed that names an older page.
func pageBefore(older string, items ...post) http.HandlerFunc {
	link := `<channel><atom:link xmlns:atom="http://www.w3.org/2005/Atom" rel="next" href="` + html.EscapeString(older) + `"/>`
	return document(strings.Replace(rss(items...), "<channel>", link, 1))
}

func (w *world) pollHistory(feed string) (h HistoryResult, err error) {
	w.engine(Options{}, func(e *Engine) { h, err = e.PollHistory(w.Context(), feed) })
	return h, err
}

func (w *world) wantHistory(feed string, pages, stored int) {
	w.Helper()
	h, err := w.pollHistory(feed)
	w.must(err)
	w.equal("older pages, and entries from them", []int{h.Pages, h.New}, []int{pages, stored})
}

func TestOlderPagesOnlyAddEntries(t *testing.T) {
	notice := func(n int) post { p := nth(n); p.title, p.body = "Closed", "No service today."; return p }
	sameLink := func(n int) post { p := nth(n); p.title, p.link = "Status", "https://site.example/status"; return p }
	noGUID := func(p post) post { p.guid = ""; return p }
	undated := func(n int) post { p := nth(n); p.date = ""; return p }
	for name, c := range map[string]struct {
		settings     string
		first, older []post
		want         []string
	}{
		"an overlap":         {"", posts(3, 2), posts(2, 1), []string{"Post 1", "Post 2", "Post 3"}},
		"an older copy":      {"", posts(2), []post{nth(2).withBody("Draft"), nth(1)}, []string{"Post 1", "Post 2"}},
		"a copy and no GUID": {"", []post{noGUID(nth(2))}, []post{noGUID(nth(2).withBody("Draft")), nth(1)}, []string{"Post 1", "Post 2"}},
		"repeated wording":   {"", []post{notice(2)}, []post{notice(1)}, []string{"Closed", "Closed"}},
		"one link":           {"", []post{nth(4), sameLink(3)}, []post{nth(4), sameLink(1)}, []string{"Status", "Status", "Post 4"}},
		"no dates":           {"", []post{undated(4), undated(3)}, []post{undated(2), undated(1)}, []string{"Post 1", "Post 2", "Post 3", "Post 4"}},
		"a filter":           {"<skip>Closed</skip><max-new>1</max-new>", posts(4), []post{nth(3), notice(2), nth(1)}, []string{"Post 1", "Post 3", "Post 4"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t)
				w.subscribe("blog", c.settings)
				w.serve(urlOf("blog"), pageBefore("/2", c.first...))
				w.serve("https://blog.example/2", pageBefore("/feed#top", c.older...))
				w.poll()
				w.wantHistory("blog", 1, len(c.want)-len(c.first))
				w.wantEntries("blog", c.want...)
				for _, ev := range w.events("entry.new") {
					w.equal("backlog of "+ev.Data.Title, ev.Data.Backlog, true)
				}
				before := w.snapshot()
				w.wantHistory("blog", 1, 0)
				w.equal("the store after a repeat", w.snapshot(), before)
				w.wantSettled()
			})
		})
	}
}

func TestOlderPagesLeaveEditsAndPruningAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.publish("blog", posts(3, 2)...)
		w.poll()
		w.prune("blog", "Post 2")
		w.serve(urlOf("blog"), pageBefore("/2", nth(4)))
		w.serve("https://blog.example/2", document(rss(nth(3).withBody("Draft"), nth(2), nth(1))))
		w.wantHistory("blog", 1, 1)
		w.publish("blog", posts(5, 4)...)
		w.poll()
		w.wantEntries("blog", "Post 1", "Post 3", "Post 4", "Post 5")
		for _, ev := range w.events("entry.new")[2:] {
			w.equal("backlog of "+ev.Data.Title, ev.Data.Backlog, ev.Data.Title == "Post 1")
		}
	})
}

func TestEndlessOlderPages(t *testing.T) {
	for last, want := range map[int]int{3: 3, 1000: maxOlderPages} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			w.serve(urlOf("blog"), func(rw http.ResponseWriter, req *http.Request) {
				n, _ := strconv.Atoi(req.FormValue("page"))
				pageBefore(fmt.Sprint("?page=", n+1), nth(300-min(n, last)))(rw, req)
			})
			began := time.Now()
			h, err := w.pollHistory("blog")
			w.must(err)
			w.equal("pages, entries, cut short", []any{h.Pages, h.New, h.NextPage != ""}, []any{want, want, want < last})
			w.equal("a second apart", time.Since(began) >= time.Duration(want)*time.Second, true)
		})
	}
}

func TestAnOlderPageFails(t *testing.T) {
	const key = "9f8e7d6c5b4a39281706"
	for status, next := range map[int]string{410: "blog unchanged", 429: "blog throttled"} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "<url>https://me:secret@blog.example/feed?token="+key+"</url>")
			w.serve(urlOf("blog"), pageBefore("https://cdn.example/2", nth(2)))
			w.serve("https://cdn.example/2", pageBefore("https://blog.example/3?token="+key, nth(1).withBody("Key "+key)))
			w.serve("https://blog.example/3", answer(status, "Retry-After", "3600"))
			h, err := w.pollHistory("blog")
			if err == nil || !strings.Contains(err.Error(), "blog.example/3") || strings.Contains(err.Error(), key) {
				t.Errorf("the error is %v", err)
			}
			for _, req := range w.requests {
				w.equal("a password for "+req.URL.Host, req.Header.Get("Authorization") != "", req.URL.Host == "blog.example")
			}
			w.equal("stored, health", []any{h.New, w.feed("blog").Status.Health}, []any{1, entry.OK})
			w.equal("the key is stored", strings.Contains(string(w.entries("blog")[0].XML()), key), false)
			w.wantPoll(next)
		})
	}
}

func TestAnOlderPageOnAPrivateAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t) // its web is in memory
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), pageBefore("http://localhost/2", nth(2)))
		w.serve("http://localhost/2", document(rss(nth(1))))
		_, err := w.pollHistory("blog")
		_, refused := errors.AsType[*entry.Failure](err)
		w.equal("refused", refused, true)
		w.equal("requests", w.requested(), []string{urlOf("blog"), urlOf("blog")})
	})
}

func TestAnOlderPostIsNotAnUnlistedEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		status := func(n int) post { p := nth(n); p.title, p.link = "Status", "https://site.example/status"; return p }
		w.publish("blog", nth(3), status(2))
		w.poll()
		w.serve(urlOf("blog"), pageBefore("/2", posts(4, 3)...))
		w.serve("https://blog.example/2", document(rss(status(1))))
		w.wantHistory("blog", 1, 1)
		w.wantEntries("blog", "Status", "Status", "Post 3", "Post 4")
	})
}
