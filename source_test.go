package rssd

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

var notices = []string{"", "The ferry runs again", "New hours at the pool", "Roadworks on Mill Lane", "A concert in the barn",
	"Bins are emptied on Monday", "The orchard needs helpers", "Swifts are back in town", "A vote on the old school"}

// noticeBoard writes a page with the notices of some numbers. In the format, § stands for
// the number and TITLE for the title.
func noticeBoard(format string, numbers ...int) string {
	page := `<!DOCTYPE html><html><title>Town</title><nav><a href="/">Home</a><a href="/about">About</a></nav><main>`
	for _, n := range numbers {
		page += strings.NewReplacer("TITLE", notices[n], "§", fmt.Sprint(n)).Replace(format)
	}
	return page + "</main></html>"
}

const (
	asCard    = `<div><h2><a href="/n/§">TITLE</a></h2><time datetime="1999-03-0§">§ March</time><img src="/§.jpg"><p>Notice § of the council. More is to come.</p></div>`
	asLine    = `<h3><a href="/n/§">TITLE</a></h3>`
	asSection = `<h2>TITLE</h2><p>§ March 1999</p><p>All about TITLE, in full.</p>`
)

func (w *world) showPage(html string) {
	w.serve(urlOf("town"), document(html, "Content-Type", "text/html"))
}

// edited returns the titles of the entries whose last revision is an edit.
func (w *world) edited(feed string) (titles []string) {
	for _, e := range w.entries(feed) {
		if e.Revision > 1 && e.Minor == "" {
			titles = append(titles, e.Title)
		}
	}
	return titles
}

func TestPageIsRedesigned(t *testing.T) {
	swap := strings.NewReplacer
	for name, c := range map[string]struct{ from, to string }{
		"summaries go":      {asCard, asLine},
		"summaries come":    {asLine, asCard},
		"other summaries":   {asCard, swap("Notice § of the council. More is to come.", "Filed by the clerk of ward §, for everyone.").Replace(asCard)},
		"a final slash":     {asCard, swap("/n/§", "/n/§/").Replace(asLine)},
		"other addresses":   {asLine, swap("/n/§", "/posts/p§.html").Replace(asCard)},
		"links come":        {asSection, asCard},
		"links go":          {asCard, asSection},
		"anchors come":      {asSection, swap("<h2>", `<h2 id="s§">`).Replace(asSection)},
		"nothing but boxes": {asSection, "<section>" + asSection + "</section>"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("town", "<page>list</page>")
			w.showPage(noticeBoard(c.from, 4, 3, 2, 1))
			w.wantPoll("town succeeded +4")
			w.showPage(noticeBoard(c.to, 5, 4, 3, 2))
			w.poll()
			w.showPage(noticeBoard(c.to, 7, 6, 5, 4))
			w.poll()
			w.equal("entries", len(w.entries("town")), 7)
			w.equal("edits", w.edited("town"), []string(nil))
			w.wantSettled()
		})
	}
}

func TestPageIsCorrected(t *testing.T) {
	for name, c := range map[string]struct{ from, to, was, is, edited string }{
		"a headline":               {asCard, asCard, ">New hours", ">Old hours", "Old hours at the pool"},
		"a headline in a redesign": {asCard, asLine, ">New hours", ">Old hours", "Old hours at the pool"},
		"a heading with no link":   {asSection, asSection, ">New hours", ">Old hours", "Old hours at the pool"},
		"a summary":                {asCard, asCard, "2 of the council", "2 of the mayor", notices[2]},
		"a section that grows":     {asSection, asSection, "pool, in full.", "pool, in full. It is cold.", notices[2]},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("town", "<page>list</page>")
			w.showPage(noticeBoard(c.from, 4, 3, 2, 1))
			w.poll()
			w.showPage(strings.Replace(noticeBoard(c.to, 4, 3, 2, 1), c.was, c.is, 1))
			w.wantPoll("town succeeded ~1")
			w.equal("edits", w.edited("town"), []string{c.edited})
		})
	}
}

func TestPageLosesItems(t *testing.T) {
	w := newWorld(t)
	w.subscribe("town", "<page>list</page>")
	w.showPage(noticeBoard(asCard, 8, 7, 6, 5, 4, 3, 2, 1))
	w.wantPoll("town succeeded +8")
	w.showPage(noticeBoard(asCard, 8, 6, 5, 4, 3, 2, 1))
	w.wantPoll("town succeeded")
	w.equal("withdrawals", len(w.glob("store/town/withdrawn.xml")), 0)
	w.showPage(noticeBoard("<p>We are closed while the roof is being mended, until May.</p>", 1))
	w.wantPoll("town failed not-a-feed")
	w.serve(urlOf("town"), document(rss(posts(1)...)))
	w.wantPoll("town failed not-a-feed")
	w.equal("entries", len(w.entries("town")), 8)
}

func TestPageIsAskedForHourly(t *testing.T) {
	w := newWorld(t)
	w.writeFile("defaults.xml", "<defaults><fulltext>true</fulltext></defaults>")
	w.subscribe("town", "<page>whole</page>")
	w.serve(urlOf("town"), func(rw http.ResponseWriter, req *http.Request) {
		w.equal("asked for HTML", strings.HasPrefix(req.Header.Get("Accept"), "text/html"), true)
		fmt.Fprint(rw, noticeBoard(asSection, 3, 2, 1))
	})
	var next time.Time
	w.engine(Options{OnResult: func(r Result) { next = r.Next }}, func(e *Engine) {
		_, err := e.Poll(t.Context(), "town")
		w.must(err)
	})
	w.equal("hours to the next poll", time.Until(next).Round(time.Hour), time.Hour)
	w.equal("requests", w.requested(), []string{urlOf("town")})
}

func TestPageIsOffered(t *testing.T) {
	w := newWorld(t)
	w.showPage(noticeBoard(asCard, 3, 2, 1))
	_, err := Discover(t.Context(), urlOf("town"), &Options{Transport: w})
	offer, ok := errors.AsType[*PageListError](err)
	if !ok || !errors.Is(err, ErrNotFound) {
		t.Fatalf("got %v, want an offer", err)
	}
	w.equal("offer", []any{offer.URL, offer.Page, offer.Items}, []any{urlOf("town"), PageList, 3})
	w.equal("first item", offer.Preview[0], PreviewItem{
		Title: notices[3], Link: "https://town.example/n/3", Image: "https://town.example/3.jpg",
		Text: "Notice 3 of the council. More is to come.", Published: time.Date(1999, 3, 3, 0, 0, 0, 0, time.UTC),
	})
}

func TestPageSurvivesOPML(t *testing.T) {
	sub := Subscription{URL: urlOf("town"), Page: PageList, Select: `main > a[href^="/n&"]`}
	var opml bytes.Buffer
	if err := WriteOPML(&opml, []Subscription{sub}, nil); err != nil {
		t.Fatal(err)
	}
	list, err := ReadFeedList(&opml)
	if err != nil || len(list) != 1 || !bytes.Equal(list[0].encode(), sub.encode()) {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestSelectorWithCurledQuotes(t *testing.T) {
	sub, err := asReadBack(Subscription{URL: urlOf("town"), Page: PageList, Select: "a[class=“x y”], p[id=‘z’]"})
	if want := `a[class="x y"], p[id="z"]`; err != nil || sub.Select != want {
		t.Errorf("got %q, %v; want %q", sub.Select, err, want)
	}
}

func TestPageSectionsNeedNoArticle(t *testing.T) {
	w := newWorld(t)
	w.subscribe("town", "<page>list</page><fulltext>true</fulltext>")
	w.showPage(noticeBoard(strings.Replace(asSection, "<h2>TITLE", `<h2 id="s§"><a href="#s§">TITLE</a>`, 1), 3, 2, 1))
	w.wantPoll("town succeeded +3")
	w.equal("requests", w.requested(), []string{urlOf("town")})
}

func TestTwoCorrectionsAreNoRedesign(t *testing.T) {
	for _, format := range []string{asCard, asSection} {
		w := newWorld(t)
		w.subscribe("town", "<page>list</page>")
		w.showPage(noticeBoard(format, 3, 2, 1))
		w.poll()
		correct := strings.NewReplacer("2 of the council", "2 of the mayor", "Notice 3", "Warning 3", "pool, in full", "pool, in part", "Lane, in full", "Road, in full")
		w.showPage(correct.Replace(noticeBoard(format, 3, 2, 1)))
		w.wantPoll("town succeeded ~2")
		w.equal("edits", len(w.edited("town")), 2)
	}
}

func TestPageUsesATitleAgain(t *testing.T) {
	for name, format := range map[string]string{
		"dated":   `<article><h2>Update</h2><p>1 March 199§</p><p>TITLE, as the council has made known to all who live in the town or come here to work.</p></article>`,
		"daily":   `<article><h2>Update</h2><p>§ March 1999</p><p>TITLE, as the council has made known to all who live in the town or come here to work.</p></article>`,
		"one day": `<article><h2>Update</h2><p>1 March 1999</p><p>TITLE, as the council has made known to all who live in the town or come here to work.</p></article>`,
		"undated": `<article><h2>Update</h2><p>TITLE, as the council has made known to all who live in the town or come here to work.</p></article>`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("town", "<page>list</page>")
			show := func(numbers ...int) {
				_, others, _ := strings.Cut(noticeBoard(strings.Replace(format, "Update", "TITLE", 1), 8, 7, 6), "<main>")
				w.showPage(strings.Replace(noticeBoard(format, numbers...), "</main></html>", others, 1))
			}
			show(1)
			w.wantPoll("town succeeded +4")
			show(2, 1)
			w.wantPoll("town succeeded +1")
			show(2)
			w.wantPoll("town succeeded")
			show(2, 1)
			w.wantPoll("town succeeded")
		})
	}
}
