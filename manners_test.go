package rssd

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

func (w *world) pollDue() (summary string) {
	w.Helper()
	w.engine(Options{}, func(e *Engine) {
		results, err := e.PollDue(w.Context())
		w.must(err)
		summary = summarize(results...)
	})
	return summary
}

func (w *world) lastHeader(name string) string { return w.requests[len(w.requests)-1].Header.Get(name) }

func TestValidatorsGoBackAsLastReceived(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		for i, step := range []struct {
			after      time.Duration
			page       http.HandlerFunc
			sent, want string
		}{
			{0, document(rss(), "ETag", `W/"a"`, "Last-Modified", "then"), "|", "succeeded"},
			{0, document(rss(), "ETag", "Latin-1 \xe9%"), `W/"a"|then`, "unchanged"},
			{0, answer(304, "ETag", "c"), "Latin-1 \xe9%|", "unchanged"},
			{0, document("<html>", "ETag", "d"), "c|", "failed not-a-feed"},
			{6 * 24 * time.Hour, answer(304), "c|", "unchanged"},
			{24 * time.Hour, document(rss(nth(1)), "ETag", "c"), "|", "succeeded +1"},
			{0, answer(304), "c|", "unchanged"},
		} {
			elapse(step.after)
			w.serve(urlOf("blog"), step.page)
			w.wantPoll("blog " + step.want)
			w.equal(fmt.Sprint("validators of request ", i), w.lastHeader("If-None-Match")+"|"+w.lastHeader("If-Modified-Since"), step.sent)
		}
	})
}

func TestOnlyWhatIsDue(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("usual")
		for feed, page := range map[string]http.HandlerFunc{
			"bare": document(rss(), "ETag", ""),
			"cached": func(rw http.ResponseWriter, req *http.Request) {
				rw.Header()["Cache-Control"] = []string{"public", "max-age=7200"}
				document(rss())(rw, req)
			},
			"ttl": document(strings.Replace(rss(), "<title>", "<ttl>60</ttl><title>", 1)),
		} {
			w.subscribe(feed, "")
			w.serve(urlOf(feed), page)
		}
		w.poll()
		w.poll() // the hints outlast a 304
		start := time.Now()
		for _, step := range []struct {
			minutes time.Duration
			want    string
		}{
			{14, ""}, {17, "usual unchanged"}, {29, ""}, {34, "bare unchanged, usual unchanged"},
			{59, "usual unchanged"}, {68, "bare unchanged, ttl unchanged"}, {119, "bare unchanged, usual unchanged"},
		} {
			elapse(time.Until(start.Add(step.minutes * time.Minute)))
			w.equal(fmt.Sprint("due after ", step.minutes*time.Minute), w.pollDue(), step.want)
		}
		w.subscribe("cached", "<tag>changed</tag>")
		w.publish("new")
		w.equal("due after a change", w.pollDue(), "cached succeeded, new succeeded")
	})
}

func TestAFailureIsReportedWhenItStartsOrChanges(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), answer(500))
		w.poll()
		before := w.snapshot()
		elapse(time.Hour)
		w.wantPoll("blog failed http-500")
		w.equal("the store", w.snapshot(), before)
		w.poll("blog")
		w.serve(urlOf("blog"), answer(404))
		w.poll()
		w.publish("blog")
		w.poll()
		w.wantEvents("feed.", FeedCreated, FeedHealthChanged, FeedPollFailed, FeedPollFailed, FeedPollFailed, FeedHealthChanged, FeedPollSucceeded)
		w.equal("status", w.feed("blog").Status, entry.Status{Name: "blog", Health: entry.OK})
	})
}

func TestA429HoldsTheHostAcrossRuns(t *testing.T) {
	simulate(t, func(w *world) {
		for _, feed := range []string{"a", "b"} {
			w.subscribe(feed, "<url>https://shared.example/?"+feed+"</url>")
		}
		w.publish("elsewhere")
		w.serve("https://shared.example/", answer(429, "Retry-After", "7200"))
		w.wantPoll("a throttled", "a")
		w.serve("https://shared.example/", document(rss()))
		elapse(time.Hour)
		w.wantPoll("a throttled, b throttled, elsewhere succeeded")
		w.equal("requests", w.requested(), []string{"https://shared.example/?a", urlOf("elsewhere")})
		w.equal("health", w.feed("a").Status.Health, entry.OK)
		w.wantPoll("b succeeded", "b")
		elapse(time.Hour)
		w.wantPoll("a succeeded, b unchanged, elsewhere unchanged")
	})
}

func TestGone(t *testing.T) {
	for name, revive := range map[string]func(*world) string{
		"by name":      func(w *world) string { return w.poll("blog") },
		"by a new URL": func(w *world) string { w.subscribe("blog", "<url>"+urlOf("blog")+"?new</url>"); return w.poll() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			w.serve(urlOf("blog"), answer(410))
			w.wantPoll("blog failed http-410")
			w.publish("blog", nth(1))
			w.remove("var")
			w.subscribe("blog", "<title>Mine</title>")
			w.wantPoll("blog gone")
			w.equal("title and requests", []any{w.feed("blog").Title, len(w.requested())}, []any{"Mine", 1})
			w.equal("revived", revive(w), "blog succeeded +1")
		})
	}
}

func TestAPermanentRedirectHoldsUntilItFails(t *testing.T) {
	w := newWorld(t)
	old, moved := urlOf("blog"), urlOf("moved")
	w.subscribe("blog", "")
	w.serve(old, answer(301, "Location", moved))
	for _, step := range []struct {
		page          http.HandlerFunc
		want, movedTo string
		requests      []string
	}{
		{document("<html>For sale"), "failed not-a-feed", "", []string{old, moved}},
		{document(rss()), "succeeded", moved, []string{old, moved}},
		{document(rss()), "unchanged", moved, []string{moved}},
		{answer(410), "failed http-410", "", []string{moved}},
		{answer(410), "failed http-410", "", []string{old, moved}},
		{answer(410), "gone", "", nil},
	} {
		w.serve(moved, step.page)
		w.wantPoll("blog " + step.want)
		w.equal("requests", w.requested(), step.requests)
		w.equal("moved-to", w.feed("blog").Status.MovedTo, step.movedTo)
	}
	w.wantEvents("feed.redirected", FeedRedirected)
}

func TestAMoveCannotLeadToAPrivateAddress(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", nth(1))
	w.poll()
	w.requested()
	status := entry.Status{Name: "blog", Health: entry.OK, EntryCount: 1, MovedTo: "http://10.0.0.1/feed"}
	w.writeFile("store/blog/status.xml", string(status.XML()))
	w.wantPoll("blog unchanged")
	w.equal("requests", w.requested(), []string{urlOf("blog")})
}

func TestABusyHostHoldsUpNoOther(t *testing.T) {
	simulate(t, func(w *world) {
		w.serve("https://slow.example/", func(rw http.ResponseWriter, req *http.Request) {
			time.Sleep(10 * time.Second)
			document(rss())(rw, req)
		})
		for n := range 6 {
			w.subscribe(fmt.Sprint("a", n), "<url>https://slow.example/</url>")
			w.publish(fmt.Sprint("b", n))
		}
		start, ended := time.Now(), map[time.Duration]int{}
		w.engine(Options{Workers: 3, OnResult: func(Result) { ended[time.Since(start)/time.Second]++ }}, func(e *Engine) {
			_, err := e.Poll(w.Context())
			w.must(err)
		})
		w.equal("polls that ended, by second", ended, map[time.Duration]int{0: 6, 10: 2, 20: 2, 30: 2})
	})
}

func TestFeedsWithoutNewsAreAskedManyAtOnce(t *testing.T) {
	simulate(t, func(w *world) {
		for n := range 200 {
			name := fmt.Sprint("f", n)
			w.subscribe(name, "")
			w.serve(urlOf(name), func(rw http.ResponseWriter, req *http.Request) {
				time.Sleep(time.Second)
				rw.Header().Set("ETag", `"1"`)
				if req.Header.Get("If-None-Match") != "" {
					rw.WriteHeader(http.StatusNotModified)
					return
				}
				document(rss())(rw, req)
			})
		}
		var took []time.Duration
		for _, workers := range []int{0, 0, 50} {
			w.engine(Options{Workers: workers}, func(e *Engine) {
				start := time.Now()
				_, err := e.Poll(w.Context())
				w.must(err)
				took = append(took, time.Since(start)/time.Second)
			})
		}
		w.equal("seconds for a first pass, an idle one, and one with 50 workers", took, []time.Duration{7, 2, 4})
	})
}

func TestSecretsStayOutOfTheTree(t *testing.T) {
	t.Setenv("RSSD_TEST_KEY", "s3cret-key\n")
	w := newWorld(t)
	w.subscribe("blog", `<url>https://ann:s3cret@blog.example/feed</url><header name="X-Key" env="RSSD_TEST_KEY"/>`)
	w.publish("blog", post{link: "/relative", title: "Post"})
	w.wantPoll("blog succeeded +1")
	w.equal("headers", w.lastHeader("Authorization")+" "+w.lastHeader("X-Key"), "Basic YW5uOnMzY3JldA== s3cret-key")
	w.serve(urlOf("blog"), answer(302, "Location", "/feed"))
	w.wantPoll("blog failed redirect")
	for _, pattern := range []string{"var/*", "store/*/*.xml", "store/*/*/*"} {
		for _, file := range w.glob(pattern) {
			if content, _ := fs.ReadFile(os.DirFS(w.root), file); strings.Contains(string(content), "s3cret") {
				t.Errorf("%s has a secret", file)
			}
		}
	}

	w.subscribe("blog", `<url>https://ann:other@blog.example/feed</url><header name="X-Key" env="RSSD_TEST_KEY"/>`)
	w.touch("feeds.d/blog.xml")
	w.equal("due with a new password", w.pollDue(), "blog failed redirect")
}

func TestAFeedIsDueOnceItsVariableIsSet(t *testing.T) {
	t.Setenv("RSSD_TEST_KEY", "")
	w := newWorld(t)
	w.subscribe("blog", `<header name="X-Key" env="RSSD_TEST_KEY"/>`)
	w.publish("blog", nth(1))
	w.equal("due at first", w.pollDue(), "blog failed config")
	w.equal("due while it is unset", w.pollDue(), "")
	t.Setenv("RSSD_TEST_KEY", "key")
	w.equal("due once it is set", w.pollDue(), "blog succeeded +1")
}
