package greader

import (
	"net/url"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func TestAFeedsAddressIsNeverSent(t *testing.T) {
	w := newWorld(t)
	const address = "https://example.org/feed?key=hush&x=1"
	w.Write(storefs.FeedFile("own"), (&entry.Feed{Name: "own", URL: address, Title: address, Link: address, Image: address}).XML())
	e := w.Post("own", 8, "Notes on "+address, `<p><a href="`+address+`#note">`+address+`</a></p><pre>`+address+`</pre>`)
	e.FeedURL, e.Link, e.Comments, e.Related = address, address+"#8", address, []string{address}
	e.Authors = []string{address}
	e.Enclosures = []entry.Enclosure{{URL: address}, {URL: "javascript:hush()"}, {URL: "https://example.org/8.mp3", Description: address}}
	w.Put(e)
	e.Link = address + "#eight"
	w.Edit(e, 9, `<p><a href="https://example.com/add?feed=`+url.QueryEscape(address)+`">Subscribe</a> to `+address+`.</p>`)

	for _, path := range []string{api + "subscription/list", api + "stream/contents/feed/own", "/reader/atom/feed/own"} {
		if _, body := w.request(path, ""); strings.Contains(body, "hush") || !strings.Contains(body, "feed/own") {
			t.Errorf("%s gave %s", path, body)
		}
	}
	w.same("the entry", "8", w.days("s=feed/own"))
}

func TestTheKeyOfARedirectIsNeverSent(t *testing.T) {
	w := newWorld(t)
	const moved = "https://example.org/feed?key=hush"
	w.Write(storefs.FeedFile("own"), (&entry.Feed{Name: "own", URL: "https://example.org/old", Link: moved, Image: moved + "&logo"}).XML())
	w.Write(storefs.StatusFile("own"), (&entry.Status{Name: "own", Health: entry.OK, MovedTo: moved}).XML())
	w.Put(w.Post("own", 8, "Notes", `<p><a href="https://example.org/feed?page=2&key=hush">More</a></p>`))

	for _, path := range []string{api + "subscription/list", api + "stream/contents/feed/own", "/reader/atom/feed/own"} {
		if _, body := w.request(path, ""); strings.Contains(body, "hush") || !strings.Contains(body, "HIDDEN-KEY") {
			t.Errorf("%s gave %s", path, body)
		}
	}
}
