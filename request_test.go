package rssd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/storefs"
)

func TestPollRootWithAndWithoutADaemon(t *testing.T) {
	simulate(t, func(w *world) {
		poll := func(feeds ...string) {
			t.Helper()
			results, err := PollRoot(w.Context(), w.root, &Options{Transport: w}, feeds...)
			w.must(err)
			w.equal("results", len(results), 1)
			w.equal("result", summarize(results[0]), "blog succeeded +1")
		}
		w.publish("blog", nth(1))
		poll()
		w.daemon(Options{}, func(b bell) {
			w.publish("blog", posts(2, 1)...)
			time.AfterFunc(time.Millisecond, func() { b <- struct{}{} })
			poll("blog", "blog")
			w.publish("blog", posts(3, 2, 1)...)
			time.AfterFunc(time.Millisecond, func() { b <- struct{}{} })
			poll()
		})
	})
}

// The watch on the daemon tries the root's lock, and so could keep the caller from opening it.
func TestARequestStopsWatchingTheDaemonBeforeItReturns(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			stacks := make([]byte, 1<<20)
			for range 20 {
				time.AfterFunc(time.Millisecond, func() { b <- struct{}{} })
				_, err := RequestPoll(w.Context(), w.root, "blog")
				w.must(err)
				if bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("rssd.converse")) {
					w.Fatal("the watch is still running")
				}
			}
		})
	})
}

func TestARequestEndsWhenItsDaemonIsKilledAndReplacedAtOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		kill, err := storefs.Lock(w.root)
		w.must(err)
		ctx, cancel := context.WithTimeout(w.Context(), time.Hour)
		defer cancel()
		ended := make(chan error)
		go func() {
			_, err := RequestPoll(ctx, w.root, "blog")
			ended <- err
		}()
		elapse(10 * time.Millisecond)
		watch.Forced.Take(w.root)
		elapse(1500 * time.Millisecond) // between two looks at the lock
		w.must(kill())
		w.daemon(Options{}, func(bell) {
			if err := <-ended; err != errDaemonEnded {
				t.Errorf("got %v", err)
			}
		})
	})
}

func TestARequestIsAnsweredByADaemonThatStartsAfterIt(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		ended := make(chan string)
		go func() {
			result, err := RequestPoll(w.Context(), w.root, "blog")
			ended <- fmt.Sprint(summarize(result), " ", err)
		}()
		elapse(10 * time.Millisecond)
		w.daemon(Options{}, func(bell) { w.equal("result", <-ended, "blog succeeded +1 <nil>") })
	})
}

func TestAPassIsTheSameBesideADaemon(t *testing.T) {
	type pass func(w *world, opts *Options) ([]Result, error)
	for name, tt := range map[string]struct {
		pass      pass
		want      string
		requested []string
	}{
		"all": {
			func(w *world, opts *Options) ([]Result, error) { return PollRoot(w.Context(), w.root, opts) },
			"blog succeeded +1, broken failed storage, busy throttled, down failed http-404, gone gone, resting paused",
			[]string{urlOf("blog"), urlOf("down")},
		},
		"tagged": {
			func(w *world, opts *Options) ([]Result, error) { return PollTagged(w.Context(), w.root, opts, "NEWS") },
			"blog succeeded +1, busy throttled",
			[]string{urlOf("blog")},
		},
	} {
		for _, beside := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", beside), func(t *testing.T) {
				simulate(t, func(w *world) {
					w.subscribe("blog", "<tag>news</tag>")
					w.subscribe("busy", "<tag>News</tag>")
					w.subscribe("resting", "<paused>true</paused>")
					w.subscribe("down", "")
					w.subscribe("gone", "")
					w.subscribe("broken", "<interval>often</interval>")
					w.publish("blog", nth(1))
					w.serve(urlOf("busy"), answer(429, "Retry-After", "600"))
					w.serve(urlOf("down"), answer(404))
					w.serve(urlOf("gone"), answer(410))
					w.poll()
					check := func() {
						w.publish("blog", posts(2, 1)...)
						w.requested()
						var told []Result
						results, err := tt.pass(w, &Options{Transport: w, OnResult: func(r Result) { told = append(told, r) }})
						w.must(err)
						w.equal("results", summarize(results...), tt.want)
						w.equal("progress", summarize(sortedByFeed(told)...), tt.want)
						w.equal("requests", slices.Sorted(slices.Values(w.requested())), tt.requested)
					}
					if !beside {
						check()
						return
					}
					w.daemon(Options{}, func(b bell) {
						time.AfterFunc(time.Millisecond, func() { b <- struct{}{} })
						check()
					})
				})
			})
		}
	}
}

func TestAnUnknownTagPollsNothing(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<tag>news</tag>")
	if _, err := PollTagged(t.Context(), w.root, &Options{Transport: w}, "news", "nwes"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
	w.equal("requests", w.requested(), []string{})
}

func TestAPausedFeedIsPolledOnlyByName(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			w.publish("blog", posts(2, 1)...)
			w.subscribe("blog", "<paused>yes</paused>")
			w.requested()
			b.ring(48 * time.Hour)
		})
		w.daemon(Options{PollNow: true}, func(bell) { elapse(time.Hour) })
		w.wantPoll("blog paused")
		w.engine(Options{}, func(e *Engine) {
			results, err := e.PollDue(w.Context())
			w.must(err)
			w.equal("due", summarize(results...), "")
		})
		w.equal("requests", w.requested(), []string{})
		w.wantSettled()

		w.wantPoll("blog succeeded +1", "blog")
		w.equal("state", w.feed("blog").State, entry.Paused)
		w.equal("due", w.feed("blog").Due, time.Time{})

		w.publish("blog", posts(3, 2, 1)...)
		w.daemon(Options{}, func(b bell) {
			w.subscribe("blog", "")
			b.ring(time.Second)
		})
		w.wantEntries("blog", "Post 1", "Post 2", "Post 3")
		w.equal("state", w.feed("blog").State, entry.Active)
	})
}
