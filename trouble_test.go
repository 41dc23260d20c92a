package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
)

// crowd subscribes to feeds f00, f01 and so on, of one host.
func (w *world) crowd(n int, page func(i int) http.HandlerFunc) {
	for i := range n {
		address := fmt.Sprint("https://crowd.example/", i)
		w.subscribe(fmt.Sprintf("f%02d", i), "<url>"+address+"</url>")
		w.serve(address, page(i))
	}
}

func (w *world) wantAtMost(what string, got, most int) {
	w.Helper()
	if got > most {
		w.Errorf("%d %s, want at most %d", got, what, most)
	}
}

func TestAHostThatStallsIsAskedAFewTimes(t *testing.T) {
	for name, c := range map[string]struct {
		page http.HandlerFunc
		kind string
	}{
		"no answer":     {hang, "timeout"},
		"a bare 429":    {answer(429), "http-429"},
		"an empty wait": {answer(429, "Retry-After", "0"), "http-429"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.crowd(20, func(int) http.HandlerFunc { return c.page })
				w.poll()
				w.wantAtMost("requests of a pass", len(w.requested()), 4)
				last := w.feed("f19")
				w.equal("error", []any{last.Status.LastError.Kind, strings.HasPrefix(last.Status.LastError.Message, "not asked")}, []any{c.kind, true})
				w.equal("wait", time.Until(last.Due), 5*time.Minute)

				w.daemon(Options{}, func(bell) {
					elapse(14 * time.Minute)
					w.wantAtMost("requests of the daemon", len(w.requested()), 8)
					w.crowd(20, func(int) http.HandlerFunc { return document(rss()) })
					elapse(5 * time.Minute)
				})
				w.equal("health", w.feed("f19").Status.Health, entry.OK)
			})
		})
	}
}

func TestFeedsThatHangStarveNoOther(t *testing.T) {
	crowd := func(w *world, hanging int) {
		w.crowd(hanging+5, func(i int) http.HandlerFunc {
			if i < hanging {
				return hang
			}
			return document(rss())
		})
	}
	simulate(t, func(w *world) {
		crowd(w, 1)
		w.equal("feeds read beside one that hangs", strings.Count(w.poll(), "succeeded"), 5)
	})
	simulate(t, func(w *world) {
		crowd(w, 4)
		w.poll()
		for range 3 {
			elapse(time.Minute)
			w.equal("feeds that fail beside four that hang", strings.Count(w.poll(), "failed"), 4)
		}
	})
	simulate(t, func(w *world) {
		crowd(w, 12)
		polls := 0
		count := func(r Result) {
			if r.Feed == "f16" && r.Err == nil {
				polls++
			}
		}
		w.daemon(Options{OnResult: count}, func(bell) { elapse(6 * time.Hour) })
		if polls < 16 {
			t.Errorf("a good feed was read %d times in 6 hours", polls)
		}
	})
}

func TestAHostOfArticlesIsGivenUpAcrossFeeds(t *testing.T) {
	simulate(t, func(w *world) {
		for n := 1; n <= 12; n++ {
			w.subscribe(fmt.Sprint("f", n), "<fulltext>true</fulltext>")
			w.publish(fmt.Sprint("f", n), nth(n))
			w.serve(nth(n).link, hang)
		}
		start := time.Now()
		w.equal("feeds stored", strings.Count(w.poll(), "succeeded +1"), 12)
		w.wantAtMost("requests for pages", len(w.requested())-12, 3)
		w.wantAtMost("seconds", int(time.Since(start).Seconds()), 60)

		for n := 1; n <= 12; n++ {
			w.serve(nth(n).link, document(`<meta http-equiv="refresh" content="0; url=/story">`))
		}
		w.serve("https://site.example/story", articlePage("Post, Body, and the story"))
		elapse(time.Hour)
		w.equal("articles stored", strings.Count(w.poll(), "~1"), 12)
	})
}

func TestFeedsAreDueWhenAnOutageEnds(t *testing.T) {
	feeds := []string{"a", "b", "c"}
	for name, page := range map[string]http.HandlerFunc{"no route": nil, "no answer": hang, "a portal": document("<html>Log in"), "a proxy": answer(502)} {
		prepare := func(w *world) {
			for _, feed := range feeds {
				w.subscribe(feed, "<interval>1d</interval>")
				w.publish(feed)
			}
			w.poll()
			elapse(time.Minute)
			for _, feed := range feeds {
				w.serve(urlOf(feed), page)
			}
			w.poll()
			elapse(time.Minute)
			for _, feed := range feeds {
				w.publish(feed, nth(1))
			}
		}
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				prepare(w)
				w.subscribe("local", "<url>http://localhost/</url>")
				w.serve("http://localhost/", document(rss()))
				w.equal("due at first", w.pollDue(), "local succeeded")
				w.equal("due after a local feed has worked", w.pollDue(), "")
				w.poll("a")
				w.equal("due after a public one has", w.pollDue(), "b succeeded +1, c succeeded +1")
			})
			simulate(t, func(w *world) {
				prepare(w)
				w.daemon(Options{}, func(b bell) { w.publish("new"); b.ring(time.Minute) })
				w.wantEntries("c", "Post 1")
			})
		})
	}
}

func TestBrokenFeedsAreNoOutage(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("good")
		for feed, page := range map[string]http.HandlerFunc{"a": nil, "b": nil, "x": hang, "y": hang} {
			w.subscribe(feed, "")
			w.serve(urlOf(feed), page)
		}
		for range 2 {
			w.poll()
			elapse(time.Second)
			w.poll("good")
			w.equal("due", w.pollDue(), "")
		}
	})
}

func TestARefreshByHandLengthensNoBackoff(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), answer(500))
		w.poll()
		due := w.feed("blog").Due
		for range 5 {
			w.poll("blog")
			w.poll()
		}
		if got := w.feed("blog").Due; got.After(due) {
			t.Errorf("due at %v, not %v", got, due)
		}
		elapse(time.Until(due))
		w.pollDue()
		w.wantAtMost("minutes after the second failure", int(time.Until(w.feed("blog").Due).Minutes()), 75)
	})
}

func TestPausesForADayAreAFailure(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), answer(503, "Retry-After", "43200"))
		for _, want := range []string{"throttled", "throttled", "failed http-503"} {
			elapse(12 * time.Hour)
			w.wantPoll("blog " + want)
		}
		w.wantPoll("blog throttled")
		w.equal("health and requests", []any{w.feed("blog").Status.Health, len(w.requested())}, []any{entry.Failing, 3})
		w.publish("blog")
		w.wantPoll("blog succeeded", "blog")
		w.equal("health", w.feed("blog").Status.Health, entry.OK)
	})
}

func TestAPauseOutlastsAStoreThatHasNoFolderForItsFeed(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	w.serve(urlOf("blog"), answer(503, "Retry-After", "3600"))
	w.poll()
	w.remove("store/blog") // as if it could not be made
	w.wantPoll("blog throttled")
	w.equal("requests", len(w.requested()), 1)
}

func TestAPauseOutlastsAnUpgrade(t *testing.T) {
	simulate(t, func(w *world) {
		w.crowd(2, func(int) http.HandlerFunc { return document(rss()) })
		w.poll()
		w.requested()
		w.writeFile("var/cache", "f00\t"+`{"polled":"2000-01-01T00:00:00Z","due":"2000-01-01T01:00:00Z",`+
			`"pause":{"until":"2000-01-01T01:00:00Z","host":"`+fetch.Host("https://crowd.example/")+`"}}`+"\n") // as 0.2.0 wrote it
		w.wantPoll("f00 throttled, f01 throttled")
		w.equal("requests", len(w.requested()), 0)
	})
}

func TestAReadOnlyRootAsksNobody(t *testing.T) {
	w := newWorld(t)
	w.publish("blog")
	w.poll()
	w.requested()
	for _, dir := range []string{"var", "store"} {
		w.must(os.Chmod(w.path(dir), 0o555))
		defer os.Chmod(w.path(dir), 0o755)
	}
	if os.Getuid() == 0 { // nothing is read-only to the superuser, and access(2) goes by the real user
		const nobody = 65534
		w.must(os.Chmod(filepath.Dir(w.root), 0o755))
		if err := syscall.Setreuid(nobody, -1); err != nil {
			t.Skip("there is no user but the superuser: ", err)
		}
		defer func() { w.must(syscall.Setreuid(0, -1)) }()
	}
	w.engine(Options{}, func(e *Engine) {
		_, err := e.Poll(w.Context())
		w.equal("refusal and requests", []any{errors.Is(err, fs.ErrPermission), len(w.requested())}, []any{true, 0})
	})
}

// movingTo serves a podcast that names a new address.
func movingTo(address string, items ...post) http.HandlerFunc {
	tag := `<i:new-feed-url xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"> ` + address + ` </i:new-feed-url>`
	return document(strings.Replace(rss(items...), "<title>", tag+"<title>", 1))
}

func TestAFeedThatNamesItsNewAddress(t *testing.T) {
	old, next, last := urlOf("blog"), urlOf("next"), urlOf("last")
	for name, c := range map[string]struct {
		names   string
		page    http.HandlerFunc
		movedTo string
	}{
		"it works":            {next, document(rss(nth(2))), next},
		"it names itself":     {next, movingTo(next, nth(2)), next},
		"it names a third":    {next, movingTo(last, nth(3)), last},
		"it names a dead one": {next, movingTo(urlOf("dead"), nth(2)), next},
		"it redirects":        {next, answer(301, "Location", last), last},
		"it names the old":    {next, movingTo(old, nth(2)), ""},
		"it redirects back":   {next, answer(301, "Location", old), ""},
		"it is gone":          {next, answer(410), ""},
		"it is a page":        {next, document("<html>For sale"), ""},
		"it is empty":         {next, document(rss()), ""},
		"it is private":       {"http://10.0.0.1/", document(rss(nth(2))), ""},
		"it is the old, bare": {"http://blog.example/feed", document(rss(nth(2))), ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "<url>https://ann:pw@blog.example/feed</url>")
			w.serve(old, movingTo(c.names, nth(1)))
			w.serve(c.names, c.page)
			w.serve(last, document(rss(nth(2))))
			if c.movedTo == "" {
				w.wantPoll("blog succeeded +1")
			} else {
				w.wantPoll("blog succeeded +2")
				w.equal("backlog", w.events("entry.new")[1].Data.Backlog, true)
			}
			w.equal("moved-to", w.feed("blog").Status.MovedTo, c.movedTo)
			w.wantSettled()
			for _, req := range w.requests {
				w.equal("a password for "+req.URL.String(), req.Header.Get("Authorization") != "", req.URL.String() == old)
			}
		})
	}
}

func TestANewAddressIsTriedAgainThoughTheFeedIsUnchanged(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), movingTo(urlOf("next"), nth(1)))
		w.wantPoll("blog succeeded +1")
		w.serve(urlOf("next"), document(rss(posts(2, 1)...)))
		for _, want := range []string{"blog unchanged", "blog succeeded +1", "blog unchanged"} {
			elapse(40 * time.Minute)
			w.equal("results", w.pollDue(), want)
		}
		w.wantEvents("feed.redirected", FeedRedirected)
	})
}

func TestAPageThatRefreshesMovesTheFeed(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	w.serve(urlOf("blog"), document(`<meta http-equiv="refresh" content="0;url=`+urlOf("next")+`">`))
	w.serve(urlOf("next"), document(rss(nth(1))))
	w.wantPoll("blog succeeded +1")
	w.wantPoll("blog unchanged")
	w.equal("requests", w.requested(), []string{urlOf("blog"), urlOf("next"), urlOf("next")})
}
