package rssd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/watch"
)

// A bell is a watcher that the test rings.
type bell chan struct{}

func (b bell) Changes() <-chan struct{} { return b }
func (b bell) Renew()                   {}
func (b bell) Close()                   {}

// ring tells the daemon of a change, and lets some time pass.
func (b bell) ring(wait time.Duration) {
	b <- struct{}{}
	elapse(wait)
}

// daemon runs a daemon on the simulated clock for as long as during takes.
func (w *world) daemon(opts Options, during func(bell)) {
	w.Helper()
	b := make(bell)
	w.engine(opts, func(e *Engine) {
		e.watch = func(string) (watch.Watcher, error) { return b, nil }
		e.jitter = func() float64 { return 0.5 }
		w.runWhile(e, func() { synctest.Wait(); during(b) })
	})
}

func (w *world) runWhile(e *Engine, during func()) {
	ctx, cancel := context.WithCancel(w.Context())
	ended := make(chan error)
	go func() { ended <- e.Run(ctx) }()
	defer func() { cancel(); w.must(<-ended) }()
	during()
}

func hang(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() }

func TestDropInEditAndTakeOut(t *testing.T) {
	simulate(t, func(w *world) {
		w.daemon(Options{}, func(b bell) {
			w.publish("blog", nth(1))
			b.ring(time.Second)
			w.wantEntries("blog", "Post 1")

			w.serve(urlOf("hung"), hang)
			w.subscribe("blog", "<url>"+urlOf("hung")+"</url>")
			b.ring(time.Second)
			w.publish("blog", posts(2, 1)...)
			w.subscribe("blog", "")
			b.ring(time.Second)
			w.wantEntries("blog", "Post 1", "Post 2")

			w.remove("feeds.d/blog.xml")
			w.requested()
			b.ring(2 * time.Second)
			w.equal("state", w.feed("blog").State, entry.Retired)
			elapse(24 * time.Hour)
			w.equal("requests", w.requested(), []string{})
		})
		w.wantEvents("subscription.", SubscriptionAdded, SubscriptionChanged, SubscriptionChanged, SubscriptionRemoved)
		w.wantEvents("feed.poll-failed")
	})
}

func TestEditorsDoNoHarm(t *testing.T) {
	for name, c := range map[string]struct {
		save   func(*world, bell)
		events []EventKind
	}{
		"delete and create": {save: func(w *world, b bell) { w.remove("feeds.d/blog.xml"); b.ring(time.Second) }},
		"a replaced folder": {save: func(w *world, b bell) { w.remove("feeds.d"); b.ring(time.Second); w.must(Init(w.root)) }},
		"a new file name": {save: func(w *world, b bell) {
			w.must(os.Rename(w.path("feeds.d/blog.xml"), w.path("feeds.d/Blog.xml")))
			b.ring(time.Minute)
			w.remove("feeds.d/Blog.xml")
		}},
		"half typed": {func(w *world, b bell) {
			w.writeFile("feeds.d/blog.xml", "<subscription><url>")
			b.ring(time.Minute)
			b.ring(time.Minute)
		}, []EventKind{SubscriptionInvalid}},
		"a copy with the same name": {func(w *world, b bell) {
			w.subscribe("copy", "<name>blog</name>")
			b.ring(time.Minute)
			w.remove("feeds.d/copy.xml")
		}, []EventKind{SubscriptionInvalid, SubscriptionInvalid}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.publish("blog", nth(1))
				w.daemon(Options{}, func(b bell) {
					c.save(w, b)
					w.subscribe("blog", "")
					b.ring(time.Minute)
					w.equal("requests", len(w.requested()), 1)
					elapse(16 * time.Minute)
					w.equal("later requests", len(w.requested()), 1)
				})
				w.wantEvents("subscription.", c.events...)
				w.wantEvents("feed.retired")
			})
		})
	}
}

func TestTheLastGoodVersionIsPolled(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			w.writeFile("feeds.d/blog.xml", "<subscription><url>")
			w.publish("blog", posts(2, 1)...)
			b.ring(time.Hour)
		})
		w.wantEntries("blog", "Post 1", "Post 2")
	})
}

func TestTheSlowRescanSeesWhatNoNotificationToldOf(t *testing.T) {
	simulate(t, func(w *world) {
		w.daemon(Options{}, func(bell) {
			w.publish("blog", nth(1))
			elapse(rescanEvery + time.Second)
		})
		w.wantEntries("blog", "Post 1")
	})
}

func TestARestartPollsWhatIsDueLongestWaitingFirst(t *testing.T) {
	simulate(t, func(w *world) {
		for feed, interval := range map[string]string{"a": "30m", "b": "1d", "c": "5m"} {
			w.subscribe(feed, "<interval>"+interval+"</interval>")
			w.publish(feed)
		}
		w.poll()
		w.publish("new")
		elapse(time.Hour)
		for pollNow, want := range []map[string]time.Duration{{"new": 0, "c": 1, "a": 2}, {"new": 0, "a": 0, "b": 0, "c": 0}} {
			start, polled := time.Now(), map[string]time.Duration{}
			opts := Options{PollNow: pollNow == 1, OnResult: func(r Result) { polled[r.Feed] = time.Since(start) / time.Second }}
			w.daemon(opts, func(bell) { elapse(time.Minute) })
			w.equal("seconds until each poll", polled, want)
		}
	})
}

func TestAClockThatIsSetBackLengthensNoWait(t *testing.T) {
	now := wallClock()
	f := &daemonFeed{}
	d := &daemon{feeds: map[string]*daemonFeed{"blog": f}}
	d.schedule(f, now.Add(time.Minute))
	d.moveBack(time.Hour)
	if want := now.Add(-59 * time.Minute); len(d.agenda) != 1 || !d.agenda[0].due.Equal(want) || !f.due.Equal(want) {
		t.Errorf("the agenda is %v, want %v", d.agenda, want)
	}
}

func TestRequestPoll(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			ask := func(want string) {
				t.Helper()
				time.AfterFunc(time.Millisecond, func() { b <- struct{}{} })
				result, err := RequestPoll(w.Context(), w.root, "blog")
				w.must(err)
				w.equal("result", summarize(result), want)
			}
			w.publish("blog", posts(2, 1)...)
			ask("blog succeeded +1")
			w.serve(urlOf("blog"), answer(410))
			ask("blog failed http-410")
			w.remove("var")
			ask("blog failed http-410")
			if _, err := RequestPoll(w.Context(), w.root, "../nope"); !errors.Is(err, ErrNotFound) {
				t.Errorf("an unknown feed: %v", err)
			}
		})
		w.store(func(*Store) {
			if _, err := RequestPoll(w.Context(), w.root, "blog"); !errors.Is(err, ErrLocked) || len(w.glob("var/poll/*")) > 0 {
				t.Errorf("with no daemon: %v", err)
			}
		})
	})
}

func TestRequestPollEndsWithTheDaemon(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		time.AfterFunc(time.Second, func() { watch.Forced.Take(w.root) }) // and is killed
		if _, err := RequestPoll(w.Context(), w.root, "blog"); err != errDaemonEnded {
			t.Errorf("got %v", err)
		}
	})
}

func TestFollowResumesAndOutlivesVar(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.poll()
		last, err := w.reader.LastEvent()
		w.must(err)
		ctx, cancel := context.WithCancel(w.Context())
		var got, want []Event
		go func() {
			for ev, err := range w.reader.Follow(ctx, last) {
				w.equal("error", err, nil)
				got = append(got, ev)
			}
		}()
		for n, skip := range []int64{last.Seq, 0, 0} {
			w.publish("blog", nth(n+2))
			elapse(time.Second)
			w.poll()
			want = append(want, w.events("")[skip:]...)
			elapse(time.Second)
			w.remove("var")
		}
		cancel()
		synctest.Wait()
		w.equal("events", got, want)
	})
}

// This one runs on the real clock, since it waits for the kernel.
func TestTheWatcherSeesEachKindOfChange(t *testing.T) {
	w := newWorld(t)
	polled := make(chan Result, 100)
	dotfile := filepath.Join(t.TempDir(), "linked.xml")
	edit := func() {
		w.must(os.WriteFile(dotfile, fmt.Appendf(nil, "<subscription><url>%s?%d</url></subscription>", urlOf("a"), len(w.events(""))), 0o666))
	}
	next := func(want string) string {
		select {
		case r := <-polled:
			if _, invalid := errors.AsType[*FileError](r.Err); invalid {
				return "invalid " + r.Feed
			}
			return r.Feed
		case <-time.After(time.Minute):
			t.Fatalf("%s was not polled", want)
			return ""
		}
	}
	w.engine(Options{OnResult: func(r Result) { polled <- r }}, func(e *Engine) {
		w.runWhile(e, func() {
			for _, step := range []struct {
				change func()
				feed   string
			}{
				{func() { w.publish("a") }, "a"},
				{func() { w.must(os.Rename(w.path("feeds.d"), w.path("old"))); w.must(Init(w.root)); w.publish("b") }, "b"},
				{func() { w.publish("c") }, "c"},
				{func() {
					w.must(os.Rename(w.path("var"), w.path("old/var")))
					w.must(request(t.Context(), w.root, watch.Forced, map[string][]string{"c": nil}))
				}, "c"},
				{func() { w.writeFile("var/refresh/c", "") }, "c"},
				{func() { w.writeFile("var/poll/b", "") }, "b"},
				{func() { edit(); w.must(os.Symlink(dotfile, w.path("feeds.d/linked.xml"))) }, "linked"},
				{edit, "linked"},
				{func() { w.must(os.Remove(dotfile)) }, "invalid linked"},
				{edit, "linked"},
			} {
				step.change()
				got := next(step.feed)
				for got == "invalid "+step.feed { // its file was read in mid-write
					got = next(step.feed)
				}
				w.equal("polled", got, step.feed)
			}
		})
	})
}

// TestHalfADay runs the daemon for 12 hours, with a restart every fourth, against
// publishers who post in each of the first four. Package schedule has the whole month.
func TestHalfADay(t *testing.T) {
	simulate(t, func(w *world) {
		start := time.Now()
		hour := func() int { return 1 + int(time.Since(start)/time.Hour) }
		blog := func(headers ...string) http.HandlerFunc {
			return func(rw http.ResponseWriter, req *http.Request) {
				var window []post
				for n := min(hour(), 4); n > 0; n-- {
					window = append(window, nth(n))
				}
				document(rss(window...), headers...)(rw, req)
			}
		}
		unless := func(when func() bool, trouble http.HandlerFunc) http.HandlerFunc {
			return func(rw http.ResponseWriter, req *http.Request) {
				if when() {
					trouble(rw, req)
				} else {
					blog()(rw, req)
				}
			}
		}
		w.serve(urlOf("new-home"), blog())

		// With the jitter fixed at its middle, a healthy feed is polled every 15¾ minutes.
		feeds := map[string]struct {
			page     http.HandlerFunc
			requests int
			posts    int
			failures int // events
		}{
			"healthy":    {blog(), 46, 4, 0},
			"bare":       {blog("ETag", ""), 23, 4, 0},
			"cached":     {blog("Cache-Control", "max-age=86400"), 2, 4, 0},
			"flapping":   {unless(func() bool { return hour()%6 == 0 }, answer(500)), 41, 4, 2},
			"throttling": {unless(func() bool { return hour() == 2 }, answer(429, "Retry-After", "14400")), 31, 4, 0},
			"moved":      {unless(func() bool { return hour() > 1 }, answer(301, "Location", urlOf("new-home"))), 5, 4, 0},
			"dead":       {unless(func() bool { return hour() > 2 }, answer(410)), 9, 2, 1},
		}
		for name, feed := range feeds {
			w.subscribe(name, "")
			w.serve(urlOf(name), feed.page)
		}

		events := map[string]int{}
		count := func(ev Event) { events[fmt.Sprint(ev.Feed, " ", ev.Kind)]++ }
		for range 3 {
			w.daemon(Options{OnEvent: count}, func(bell) { elapse(4*time.Hour - time.Second) })
		}

		requests := map[string]int{}
		for _, address := range w.requested() {
			requests[address]++
		}
		for name, feed := range feeds {
			if n := requests[urlOf(name)]; n != feed.requests {
				t.Errorf("%s got %d requests, want %d", name, n, feed.requests)
			}
			var want []string
			for n := 1; n <= feed.posts; n++ {
				want = append(want, nth(n).title)
			}
			w.wantEntries(name, want...)
			w.equal("entry.new of "+name, events[name+" entry.new"], feed.posts)
			w.equal("feed.poll-failed of "+name, events[name+" feed.poll-failed"], feed.failures)
		}
		for i, ev := range w.events("") {
			if ev.Seq != int64(i+1) {
				t.Fatalf("event %d has seq %d", i+1, ev.Seq)
			}
		}
	})
}

func TestARootThatGoesAwayAndComesBack(t *testing.T) {
	for name, bringBack := range map[string]func(from, to string) error{
		"itself":    os.Rename,
		"as a copy": func(from, to string) error { return os.CopyFS(to, os.DirFS(from)) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				var mu sync.Mutex // the race detector does not know that the simulated clock keeps turns
				var told []EventKind
				listen := func(ev Event) {
					mu.Lock()
					defer mu.Unlock()
					told = append(told, ev.Kind)
					if ev.Time.IsZero() {
						t.Errorf("%s has no time", ev.Kind)
					}
				}
				news := func() (kinds []EventKind) {
					mu.Lock()
					defer mu.Unlock()
					kinds, told = told, nil
					return kinds
				}
				w.publish("blog", nth(1))
				w.daemon(Options{OnEvent: listen}, func(b bell) {
					w.publish("blog", posts(2, 1)...)
					news()
					away := t.TempDir() + "/away"
					w.must(os.Rename(w.root, away))
					b.ring(20 * time.Minute)
					w.equal("events meanwhile", news(), []EventKind{SubscriptionsUnreadable})

					w.must(bringBack(away, w.root))
					elapse(2 * time.Second) // and nothing tells the daemon
					w.wantEntries("blog", "Post 1", "Post 2")
					if _, err := Open(w.root); !errors.Is(err, ErrLocked) {
						t.Errorf("a second writer got %v", err)
					}
				})
				w.wantEvents("subscription.")
			})
		})
	}
}

func TestUnreadableSubscriptionsAreReportedOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			for range 2 {
				w.must(os.Rename(w.path("feeds.d"), w.path("aside")))
				w.must(os.Symlink("feeds.d", w.path("feeds.d"))) // not even root can read a loop
				b.ring(time.Minute)
				w.must(os.Remove(w.path("feeds.d")))
				w.must(os.Rename(w.path("aside"), w.path("feeds.d")))
				elapse(2 * time.Second)
			}
		})
		w.wantEvents("subscription", SubscriptionsUnreadable, SubscriptionsUnreadable)
		w.equal("state", w.feed("blog").State, entry.Active)
	})
}

func TestRequestPollEndsIfItsAnswerIsLost(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			ask := func() error {
				time.AfterFunc(time.Millisecond, func() { b <- struct{}{} })
				_, err := RequestPoll(w.Context(), w.root, "blog")
				return err
			}
			log, aside := w.path("var/events.jsonl"), w.path("aside")
			w.must(os.Rename(log, aside))
			w.must(os.Symlink("nowhere/events", log))
			if err := ask(); err != errAnswerLost {
				t.Errorf("got %v", err)
			}
			w.must(os.Rename(aside, log))
			w.must(ask()) // the gap is from before this request
		})
	})
}

func TestRequestPollOutlastsAnOlderGap(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", nth(1))
		w.daemon(Options{}, func(b bell) {
			away := t.TempDir() + "/away"
			w.must(os.Rename(w.root, away))
			b.ring(time.Minute) // its report is lost, and no file can say so
			w.must(os.Rename(away, w.root))
			w.publish("blog", posts(2, 1)...)
			result, err := RequestPoll(w.Context(), w.root, "blog")
			w.must(err)
			w.equal("result", summarize(result), "blog succeeded +1")
		})
	})
}
