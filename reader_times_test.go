package rssd

import (
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// withoutEntries is a tree whose folders of entries can be seen, but not opened.
type withoutEntries struct{ fs.StatFS }

func (tree withoutEntries) Open(name string) (fs.File, error) {
	if strings.Contains(name, "/entries") {
		return nil, fs.ErrPermission
	}
	return tree.StatFS.Open(name)
}

func TestTheNewestEntryOfAFeed(t *testing.T) {
	w := newWorld(t)
	want := func(when string, r *Reader, day int) {
		t.Helper()
		info, err := r.Feed("blog")
		w.must(err)
		w.equal(when, info.Latest, time.Date(1999, 1, day, 0, 0, 0, 0, time.UTC))
	}
	cached := NewReader(withoutEntries{os.DirFS(w.root).(fs.StatFS)})

	w.publish("blog")
	w.poll()
	w.equal("with no entries", w.feed("blog").Latest, time.Time{})
	w.publish("blog", posts(3, 5)...)
	w.poll()
	want("after a poll", cached, 5)
	w.publish("blog", nth(1), nth(3).withBody("Edited"))
	w.poll()
	want("after a late post and an edit", cached, 5)
	w.remove("store/blog/entries/19990105*")
	want("after the newest was deleted", w.reader, 3)
	w.remove("var")
	want("without var", w.reader, 3)
	w.serve(urlOf("blog"), answer(http.StatusNotFound))
	w.poll()
	want("after a failed poll", cached, 3)
}

func TestWhenAFeedWasPolledAndIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		for _, feed := range []string{"blog", "gone", "retired"} {
			w.publish(feed, nth(1))
		}
		w.poll()
		elapse(time.Hour)
		w.serve(urlOf("gone"), answer(http.StatusGone))
		w.remove("feeds.d/retired.xml")
		var next time.Time
		w.engine(Options{}, func(e *Engine) {
			results, err := e.Poll(w.Context())
			w.must(err)
			next = results[0].Next
		})
		times := func(feed string) [2]time.Time { return [2]time.Time{w.feed(feed).Polled, w.feed(feed).Due} }
		now := time.Now()
		w.equal("a live feed", times("blog"), [2]time.Time{now, next})
		w.equal("it is due later", next.After(now), true)
		w.equal("a feed that is gone", times("gone"), [2]time.Time{now, {}})
		w.equal("a retired feed", w.feed("retired").Due, time.Time{})

		w.writeFile(cacheFile, "blog\t{\"polled\":")
		w.equal("with a damaged cache", times("blog"), [2]time.Time{})
	})
}
