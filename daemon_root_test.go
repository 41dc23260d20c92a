package rssd

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

func TestARootThatGoesAwayAndComesBack(t *testing.T) {
	for name, bringBack := range map[string]func(from, to string) error{
		"itself":    os.Rename,
		"as a copy": func(from, to string) error { return os.CopyFS(to, os.DirFS(from)) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				var told []EventKind
				listen := func(ev Event) {
					told = append(told, ev.Kind)
					if ev.Time.IsZero() {
						t.Errorf("%s has no time", ev.Kind)
					}
				}
				w.publish("blog", nth(1))
				w.daemon(Options{OnEvent: listen}, func(b bell) {
					w.publish("blog", posts(2, 1)...)
					told = nil
					away := t.TempDir() + "/away"
					w.must(os.Rename(w.root, away))
					b.ring(20 * time.Minute)
					w.equal("events meanwhile", told, []EventKind{SubscriptionsUnreadable})

					w.must(bringBack(away, w.root))
					time.Sleep(2 * time.Second) // and nothing tells the daemon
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
				time.Sleep(2 * time.Second)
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
