package rssd

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestWhatWaitsIsNotLost(t *testing.T) {
	link := func(n int) string { return fmt.Sprintf(`<a href="/%d">Body 1</a>`, n) }
	for kind, c := range map[string]struct {
		bodies []string // of which the last must wait
		minor  bool
	}{
		"an edit":          {[]string{"ash", "elm", "fir"}, false},
		"a minor revision": {[]string{link(1), link(2), link(3), link(4)}, true},
	} {
		for name, end := range map[string]func(*world){
			"its item leaves":   func(w *world) { w.publish("blog", nth(2)) },
			"var is lost first": func(w *world) { w.remove("var"); w.publish("blog", nth(2)) },
			"the feed is gone":  func(w *world) { w.serve(urlOf("blog"), answer(http.StatusGone)) },
			"it is unsubscribed": func(w *world) {
				w.remove("feeds.d/blog.xml")
				w.publish("other", nth(3))
			},
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				simulate(t, func(w *world) {
					w.subscribe("blog", "<max-revisions>1</max-revisions>")
					for _, body := range c.bodies {
						time.Sleep(time.Minute)
						w.publish("blog", nth(2), nth(1).withBody(body))
						w.poll()
					}
					last := len(c.bodies)
					w.wantEntries("blog", fmt.Sprint("Post 1 r", last-1), "Post 2")
					w.wantSettled()

					time.Sleep(time.Minute)
					end(w)
					w.poll()
					w.wantEntries("blog", fmt.Sprint("Post 1 r", last), "Post 2")
					e := w.entries("blog")[0]
					w.equal("body", e.Body, nth(1).withBody(c.bodies[last-1]).asItem().Body)
					w.equal("minor", e.Minor != "", c.minor)
					w.equal("stored just now", time.Since(e.Updated) < time.Minute, true)
					w.equal("what waits", len(w.glob("store/blog/.waiting")), 0)
					w.wantSettled()
				})
			})
		}
	}
}

func TestWhatWaitsIsDropped(t *testing.T) {
	for name, then := range map[string]func(*world){
		"the item changes back": func(w *world) { w.publish("blog", nth(1).withBody("elm")); w.poll() },
		"the file is damaged":   func(w *world) { w.writeFile("store/blog/.waiting", "<waiting><rev") },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.subscribe("blog", "<max-revisions>1</max-revisions>")
				for _, body := range []string{"ash", "elm", "fir"} {
					w.publish("blog", nth(1).withBody(body))
					w.poll()
				}
				then(w)
				w.publish("blog", nth(2))
				w.wantPoll("blog succeeded +1")
				w.wantEntries("blog", "Post 1 r2", "Post 2")
			})
		})
	}
}

func TestWhatWaitsDoesNotBringBackAPrunedEntry(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<max-revisions>1</max-revisions>")
		for _, body := range []string{"ash", "elm", "fir"} {
			w.publish("blog", nth(1).withBody(body))
			w.poll()
		}
		w.equal("what waits", len(w.glob("store/blog/.waiting")), 1)
		w.prune("blog", "Post 1")
		w.publish("blog", nth(2))
		w.poll()
		w.wantEntries("blog", "Post 2")
		w.wantSettled()
	})
}

func TestUndatedPostsThatDifferInAQuery(t *testing.T) {
	simulate(t, func(w *world) {
		comic := func(path string, n int) post {
			link := fmt.Sprint("https://site.example/", path, n)
			return post{guid: link, link: link, title: "Today", body: fmt.Sprintf(`<img src="/comic.php?id=%d">`, n)}
		}
		for n := range 4 {
			time.Sleep(time.Hour)
			w.publish("blog", comic("", n))
			w.wantPoll("blog succeeded +1")
		}
		w.publish("blog", comic("moved/", 2))
		w.wantPoll("blog succeeded ~1 minor 1")
		w.wantEntries("blog", "Today", "Today", "Today r2", "Today")
	})
}
