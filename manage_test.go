package rssd

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestPublicOnlyReachesNoLoopbackServer(t *testing.T) {
	w := newWorld(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(rw, rss(nth(1)))
	}))
	defer server.Close()
	w.writeFile("own.xml", rss(nth(1)))
	strict := &Options{PublicOnly: true}
	for _, address := range []string{server.URL, "file://" + w.path("own.xml")} {
		_, discover := Discover(t.Context(), address, strict)
		_, preview := Preview(t.Context(), Subscription{URL: address}, strict)
		_, own := Preview(t.Context(), Subscription{URL: address, PublicOnly: true}, nil)
		if discover == nil || preview == nil || own == nil {
			t.Errorf("%s: %v, %v, %v", address, discover, preview, own)
		}
	}
	_, err := Subscribe(w.root, Subscription{URL: server.URL, PublicOnly: true})
	w.must(err)
	results, err := PollRoot(t.Context(), w.root, nil)
	w.must(err)
	if !strings.Contains(fmt.Sprint(results[0].Err), "public-only") || requests.Load() != 0 {
		t.Errorf("%d requests, and %v", requests.Load(), results[0].Err)
	}
}

func TestPublicOnlyHoldsAtLaterPolls(t *testing.T) {
	w := newWorld(t)
	w.serve(urlOf("blog"), document(rss(nth(1))))
	sub, err := Subscribe(w.root, Subscription{URL: urlOf("blog"), Name: "blog", PublicOnly: true})
	w.must(err)
	w.equal("the file says so", sub.PublicOnly, true)
	for _, private := range []string{"http://10.0.0.1/feed", "http://printer/feed", "http://nas.local/feed", "http://127.1/feed"} {
		w.requested()
		w.serve(private, document(rss(nth(2)))) // the world is a transport, and dials nothing
		w.serve(urlOf("blog"), answer(http.StatusMovedPermanently, "Location", private))
		w.poll("blog")
		w.equal(private, w.requested(), []string{urlOf("blog")})
	}
}

func TestReadersFollowSubscriptionsAtOnce(t *testing.T) {
	w := newWorld(t)
	for _, feed := range []string{"a", "b"} {
		w.subscribe(feed, "<title>"+feed+"</title><tag>Old</tag><tag>"+feed+"</tag>")
		w.publish(feed, nth(1))
	}
	w.poll()
	want := func(want ...string) {
		t.Helper()
		feeds, err := w.reader.Feeds()
		w.must(err)
		var got []string
		for _, f := range feeds {
			got = append(got, fmt.Sprintf("%s %v %s", f.Title, f.Tags, f.State))
		}
		w.equal("the feeds", got, want)
	}

	w.must(RenameTag(w.root, "old", "b"))
	want("a [b a] active", "b [b] active")
	counts, err := w.reader.Count(Query{Tag: "b"})
	w.must(err)
	w.equal("the entries with the new tag", counts["a"].Entries, 1)
	if err := RenameTag(w.root, "old", "c"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a tag that none has: %v", err)
	}

	w.must(RenameTag(w.root, "b", ""))
	_, err = ChangeSubscription(w.root, "a", func(s *Subscription) { s.Title, s.Paused = "Mine", true })
	w.must(err)
	w.must(Unsubscribe(w.root, "b"))
	want("Mine [a] paused", "b [Old b] retired")
	prunable, err := Prunable(w.root, Pruning{})
	w.must(err)
	w.equal("what the store has not retired may be pruned", len(prunable), 0)

	w.writeFile("feeds.d/broken.xml", "<subscription>") // it may be that of b
	want("Mine [a] paused", "b [Old b] active")
}
