package rssd

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

// movingTo serves a podcast that names a new address.
func movingTo(address string, items ...post) http.HandlerFunc {
	tag := `<i:new-feed-url xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"> ` + address + ` </i:new-feed-url>`
	return document(strings.Replace(rss(items...), "<title>", tag+"<title>", 1))
}

func TestAFeedThatNamesItsNewAddress(t *testing.T) {
	old, next, last := urlOf("blog"), urlOf("next"), urlOf("last")
	for name, c := range map[string]struct {
		names   string
		page    http.HandlerFunc
		movedTo string
	}{
		"it works":            {next, document(rss(nth(2))), next},
		"it names itself":     {next, movingTo(next, nth(2)), next},
		"it names a third":    {next, movingTo(last, nth(3)), last},
		"it names a dead one": {next, movingTo(urlOf("dead"), nth(2)), next},
		"it redirects":        {next, answer(301, "Location", last), last},
		"it names the old":    {next, movingTo(old, nth(2)), ""},
		"it redirects back":   {next, answer(301, "Location", old), ""},
		"it is gone":          {next, answer(410), ""},
		"it is a page":        {next, document("<html>For sale"), ""},
		"it is empty":         {next, document(rss()), ""},
		"it is private":       {"http://10.0.0.1/", document(rss(nth(2))), ""},
		"it is the old, bare": {"http://blog.example/feed", document(rss(nth(2))), ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "<url>https://ann:pw@blog.example/feed</url>")
			w.serve(old, movingTo(c.names, nth(1)))
			w.serve(c.names, c.page)
			w.serve(last, document(rss(nth(2))))
			if c.movedTo == "" {
				w.wantPoll("blog succeeded +1")
			} else {
				w.wantPoll("blog succeeded +2")
				w.equal("backlog", w.events("entry.new")[1].Data.Backlog, true)
			}
			w.equal("moved-to", w.feed("blog").Status.MovedTo, c.movedTo)
			w.wantSettled()
			for _, req := range w.requests {
				w.equal("a password for "+req.URL.String(), req.Header.Get("Authorization") != "", req.URL.String() == old)
			}
		})
	}
}

func TestANewAddressIsTriedAgainThoughTheFeedIsUnchanged(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		w.serve(urlOf("blog"), movingTo(urlOf("next"), nth(1)))
		w.wantPoll("blog succeeded +1")
		w.serve(urlOf("next"), document(rss(posts(2, 1)...)))
		for _, want := range []string{"blog unchanged", "blog succeeded +1", "blog unchanged"} {
			time.Sleep(40 * time.Minute)
			w.equal("results", w.pollDue(), want)
		}
		w.wantEvents("feed.redirected", FeedRedirected)
	})
}

func TestAPageThatRefreshesMovesTheFeed(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	w.serve(urlOf("blog"), document(`<meta http-equiv="refresh" content="0;url=`+urlOf("next")+`">`))
	w.serve(urlOf("next"), document(rss(nth(1))))
	w.wantPoll("blog succeeded +1")
	w.wantPoll("blog unchanged")
	w.equal("requests", w.requested(), []string{urlOf("blog"), urlOf("next"), urlOf("next")})
}
