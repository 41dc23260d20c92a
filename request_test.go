package rssd

import (
	"errors"
	"testing"
	"time"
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
			if _, err := PollRoot(w.Context(), w.root, nil); !errors.Is(err, ErrLocked) {
				t.Errorf("a whole pass beside a daemon: %v", err)
			}
		})
	})
}
