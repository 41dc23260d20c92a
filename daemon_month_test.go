package rssd

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

// TestAMonth runs the daemon for 30 days, with a restart every third, against
// publishers who each post once a day and list their last ten posts.
func TestAMonth(t *testing.T) {
	simulate(t, func(w *world) {
		const day = 24 * time.Hour
		start := time.Now()
		today := func() int { return 1 + int(time.Since(start)/day) }
		blog := func(headers ...string) http.HandlerFunc {
			return func(rw http.ResponseWriter, req *http.Request) {
				var window []post
				for n := min(today(), 29); n > max(today()-10, 0); n-- {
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

		// With the jitter fixed at its middle, a healthy feed is polled every 15¾ minutes: 91.4 times a day.
		feeds := map[string]struct {
			page     http.HandlerFunc
			requests int
			posts    int
			failures int // events
		}{
			"healthy": {blog(), 2743, 29, 0},
			"bare":    {blog("ETag", ""), 1372, 29, 0},
			"cached":  {blog("Cache-Control", "max-age=86400"), 115, 29, 0},
			// Out for each fourth day, seven in all, and seen to be back up to 6 hours late.
			"flapping": {unless(func() bool { return today()%4 == 0 }, answer(500)), 2112, 29, 7},
			// Days 10 to 16, soon at one request in 6 hours.
			"down":       {unless(func() bool { return today() >= 10 && today() < 17 }, answer(502)), 2129, 29, 1},
			"throttling": {unless(func() bool { return today()%2 == 0 && today() < 30 }, answer(429, "Retry-After", "14400")), 1483, 29, 0},
			"moved":      {unless(func() bool { return today() > 1 }, answer(301, "Location", urlOf("new-home"))), 93, 29, 0},
			"dead":       {unless(func() bool { return today() > 2 }, answer(410)), 184, 2, 1},
			// It answers 304 to any validator, so its posts arrive once a week, the last on day 29.
			"stuck": {blog("ETag", "same"), 2743, 29, 0},
		}
		for name, feed := range feeds {
			w.subscribe(name, "")
			w.serve(urlOf(name), feed.page)
		}

		events := map[string]int{}
		count := func(ev Event) { events[fmt.Sprint(ev.Feed, " ", ev.Kind)]++ }
		for range 10 {
			w.daemon(Options{OnEvent: count}, func(bell) { time.Sleep(3*day - time.Second) })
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
