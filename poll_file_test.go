package rssd

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAFeedInAFile(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("script", "<url>file://"+w.path("out%20%231.xml")+"</url><interval>5s</interval>")
		w.wantPoll("script failed file")

		doc := rss(posts(2, 1)...)
		for end := 0; end < len(doc); end += 23 {
			w.writeFile("out #1.xml", doc[:end])
			w.wantPoll("script failed not-a-feed")
		}
		w.writeFile("out #1.xml", doc)
		w.daemon(Options{}, func(bell) {
			time.Sleep(6 * time.Second)
			w.wantEntries("script", "Post 1", "Post 2")
			w.writeFile("out #1.xml", rss(posts(3, 2, 1)...))
			time.Sleep(6 * time.Second)
			w.wantEntries("script", "Post 1", "Post 2", "Post 3")
		})
		w.wantSettled()
	})
}

func TestLinksInAFile(t *testing.T) {
	for doc, want := range map[string]string{
		`<rss><channel><link>https://site.example/a/</link><item><title>A</title><link>1</link></item></channel></rss>`:                  "https://site.example/a/1",
		`{"version": "https://jsonfeed.org/version/1.1", "home_page_url": "https://site.example/", "items": [{"id": "1", "url": "/1"}]}`: "https://site.example/1",
		`<rss><channel><item><title>A</title><link>other.xml</link></item></channel></rss>`:                                              "",
		`<rss><channel><item><title>A</title><link>file:///other.xml</link></item></channel></rss>`:                                      "",
	} {
		w := newWorld(t)
		w.writeFile("out", doc)
		w.subscribe("script", "<url>file://"+w.path("out")+"</url>")
		w.wantPoll("script succeeded +1")
		w.equal(doc, w.entries("script")[0].Link, want)
		w.wantSettled()
	}
}

func TestOnlyTheUserNamesAFile(t *testing.T) {
	w := newWorld(t)
	file := "file://" + w.path("private.xml")
	w.writeFile("private.xml", rss(nth(9)))
	moving := func(to string) string {
		return `<rss xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"><channel><itunes:new-feed-url>` + to + `</itunes:new-feed-url></channel></rss>`
	}
	for feed, page := range map[string]http.HandlerFunc{
		"redirect": answer(301, "Location", file),
		"refresh":  document(`<html><head><meta http-equiv="refresh" content="0; url=` + file + `">`),
		"page":     document(`<html><head><link rel="alternate" type="application/rss+xml" href="` + file + `">`),
		"podcast":  document(moving(file)),
	} {
		w.subscribe(feed, "")
		w.serve(urlOf(feed), page)
		if found, _ := Discover(t.Context(), urlOf(feed), &Options{Transport: w}); found.Items > 0 {
			t.Errorf("%s: discovered %v", feed, found)
		}
	}
	w.serve(urlOf("elsewhere"), document(rss(nth(8))))
	w.writeFile("copy.xml", moving(urlOf("elsewhere")))
	w.subscribe("copy", "<url>file://"+w.path("copy.xml")+"</url>")
	w.wantPoll("copy succeeded, page failed not-a-feed, podcast succeeded, redirect failed redirect, refresh failed not-a-feed")

	if _, err := Discover(t.Context(), file, nil); err == nil {
		t.Error("Discover read a file")
	}
	list, err := ReadFeedList(strings.NewReader(`<opml><body><outline xmlUrl=" FILE` + file[4:] + `"/></body></opml>`))
	w.must(err)
	list, err = Import(w.root, append(list, ListedFeed{Subscription: Subscription{URL: "\x01" + file}}))
	w.must(err)
	w.equal("listed", len(list), 2)
	for _, f := range list {
		if _, refused := errors.AsType[*SubscriptionError](f.Err); !refused {
			t.Errorf("imported %q: %v", f.URL, f.Err)
		}
	}
}
