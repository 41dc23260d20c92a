package rssd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/watch"
)

func TestACallbackMayPoll(t *testing.T) {
	for _, callback := range []string{"OnEvent", "OnResult", "a goroutine of OnResult"} {
		t.Run(callback, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t)
				w.publish("a", nth(1))
				w.publish("b", nth(2))
				var engine *Engine
				var nested string
				var reported []string
				poll := func() {
					if nested == "" {
						results, err := engine.Poll(w.Context(), "a", "b")
						nested = fmt.Sprint(summarize(results...), ": ", err)
					}
				}
				opts := Options{
					OnEvent: func(ev Event) {
						if callback == "OnEvent" && ev.Kind == EntryNew {
							poll()
						}
					},
					OnResult: func(r Result) {
						reported = append(reported, r.Feed)
						var wg sync.WaitGroup
						if callback == "OnResult" {
							poll()
						} else if callback != "OnEvent" {
							wg.Go(poll)
						}
						wg.Wait()
					},
				}
				w.engine(opts, func(e *Engine) {
					engine = e
					_, err := e.Poll(w.Context(), "a")
					w.must(err)
				})
				w.equal("the nested poll", nested, "a unchanged, b succeeded +1: <nil>")
				w.equal("results reported", len(reported), 3)
				w.wantEvents("daemon.", DaemonStarted, DaemonStopping)
			})
		})
	}
}

func TestAPollBesideRunIsNoStartOrStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.publish("blog", nth(1))
		w.engine(Options{}, func(e *Engine) {
			e.watch = func(string) (watch.Watcher, error) { return make(bell), nil }
			w.runWhile(e, func() {
				synctest.Wait()
				_, err := e.Poll(w.Context())
				w.must(err)
				w.wantEvents("daemon.", DaemonStarted)
			})
		})
		w.wantEvents("daemon.", DaemonStarted, DaemonStopping)
	})
}

func TestClosingTheStoreEndsItsEngine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), hang)
		w.engine(Options{}, func(e *Engine) {
			e.watch = func(string) (watch.Watcher, error) { return make(bell), nil }
			ended := make(chan error)
			go func() { ended <- e.Run(w.Context()) }()
			synctest.Wait()
			start := time.Now()
			w.must(e.store.Close())
			runErr := <-ended
			_, pollErr := e.Poll(w.Context())
			if !errors.Is(runErr, fs.ErrClosed) || !errors.Is(pollErr, fs.ErrClosed) || time.Since(start) > 0 {
				t.Errorf("after %v, Run gave %v and Poll %v", time.Since(start), runErr, pollErr)
			}
		})
		w.wantEvents("", DaemonStarted)
	})
}

func TestBacklogIsTheFirstSuccessfulPoll(t *testing.T) {
	const fails, throttles, isEmpty, lists, forgets = 0, 1, 2, 3, 4
	for name, c := range map[string]struct {
		before []int
		want   bool
	}{
		"the first poll":             {nil, true},
		"after a failure":            {[]int{fails}, true},
		"after a pause":              {[]int{throttles}, true},
		"after a failure, no var":    {[]int{fails, forgets}, true},
		"the second poll":            {[]int{lists}, false},
		"the second poll, no var":    {[]int{lists, fails, forgets}, false},
		"after an empty feed":        {[]int{isEmpty, fails}, false},
		"after an empty one, no var": {[]int{isEmpty, forgets}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			pages := []http.HandlerFunc{answer(500), answer(503, "Retry-After", "60"), document(rss()), document(rss(nth(1)))}
			for _, step := range c.before {
				if step == forgets {
					w.remove("var")
					continue
				}
				w.serve(urlOf("blog"), pages[step])
				w.poll("blog")
			}
			w.publish("blog", nth(2))
			w.poll("blog")
			events := w.events("entry.new")
			w.equal("backlog", events[len(events)-1].Data.Backlog, c.want)
		})
	}
}

func TestRewriteChangesAndDropsItems(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<max-new>1</max-new>")
	calls := 0
	opts := Options{Rewrite: func(feed string, it *entry.Item) bool {
		calls++
		it.Title = fmt.Sprint(feed, "\n", it.Title, " #", calls)
		it.Link = fmt.Sprint("https://mirror.example/", calls)
		return !strings.Contains(it.Body.PlainText(), "Advert")
	}}
	poll := func(doc, want string) {
		t.Helper()
		w.serve(urlOf("blog"), document(doc))
		w.engine(opts, func(e *Engine) {
			results, err := e.Poll(w.Context())
			w.must(err)
			w.equal("results", summarize(results...), want)
		})
	}
	poll(rss(nth(1)), "blog succeeded +1")
	w.remove("var")
	poll(strings.Replace(rss(nth(1)), "</item>", "<comments>12</comments></item>", 1), "blog succeeded")
	poll(rss(nth(4).withBody("Advert"), nth(3), nth(2).withBody("Advert"), nth(1)), "blog succeeded +1")
	w.wantEntries("blog", "blog Post 1 #1", "blog Post 3 #3")
	poll(rss(nth(1).withBody("Corrected")), "blog succeeded ~1")
	w.wantEntries("blog", "blog Post 1 #5 r2", "blog Post 3 #3")

	opts.Rewrite = func(_ string, it *entry.Item) bool { it.Body = nil; return true }
	poll(rss(nth(5)), "blog succeeded +1")
	poll(rss(nth(5).withBody("What the hook takes out")), "blog succeeded")
}

func TestAFailureHasItsCause(t *testing.T) {
	refuse := roundTripper(func(*http.Request) (*http.Response, error) { return nil, syscall.ECONNREFUSED })
	spoil := func(_ string, it *entry.Item) bool { it.Link = "javascript:void(0)"; return true }
	for kind, c := range map[string]struct {
		opts Options
		page http.HandlerFunc
		is   func(error) bool
	}{
		entry.FailureNetwork: {Options{Transport: refuse}, nil, func(err error) bool { return errors.Is(err, syscall.ECONNREFUSED) }},
		entry.FailureTimeout: {Options{}, hang, func(err error) bool { return errors.Is(err, context.DeadlineExceeded) }},
		entry.FailureConfig: {Options{Rewrite: spoil}, document(rss(nth(1))), func(err error) bool {
			invalid, ok := errors.AsType[*ItemError](err)
			return ok && invalid.Item.Title == "Post 1"
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			w.serve(urlOf("blog"), c.page)
			w.engine(c.opts, func(e *Engine) {
				results, err := e.Poll(w.Context())
				w.must(err)
				if failure, _ := errors.AsType[*entry.Failure](results[0].Err); failure.Kind != kind || !c.is(failure) {
					t.Errorf("%s: got %#v", kind, failure)
				}
			})
		})
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestPassesThatOverlapStartAndStopOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), func(rw http.ResponseWriter, req *http.Request) {
			time.Sleep(2 * time.Second)
			document(rss(nth(1)))(rw, req)
		})
		w.engine(Options{}, func(e *Engine) {
			go e.Poll(w.Context())
			time.Sleep(time.Second)
			_, err := e.Poll(w.Context())
			w.must(err)
		})
		w.wantEvents("daemon.", DaemonStarted, DaemonStopping)
	})
}
