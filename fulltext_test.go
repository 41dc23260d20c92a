package rssd

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func articlePage(words string) http.HandlerFunc {
	paragraph := "<p>" + words + ". " + strings.Repeat("This sentence takes the story a little further, as they do. ", 6) + "</p>"
	return document("<html><body><nav>Menu</nav><article>"+strings.Repeat(paragraph, 4)+"</article></body></html>", "Content-Type", "text/html")
}

func (w *world) wantBody(feed string, origin entry.Origin, start string) {
	w.Helper()
	if e := w.entries(feed)[0]; e.Origin != origin || !strings.HasPrefix(e.Body.PlainText(), start) {
		w.Errorf("the body is %s %.40q, want %s %q", e.Origin, e.Body.PlainText(), origin, start)
	}
}

func TestAPageIsFetchedOnlyForANewOrEditedItem(t *testing.T) {
	w := newWorld(t)
	p := nth(1)
	w.subscribe("blog", "<fulltext>true</fulltext>")
	w.serve(p.link, articlePage("The story"))
	w.publish("blog", p)
	w.wantPoll("blog succeeded +1")
	w.wantBody("blog", "fulltext:readability", "The story")

	w.serve(p.link, articlePage("The corrected story"))
	w.publish("blog", p.withBody(`<p class="other">Body 1</p>`))
	w.wantSettled()
	w.equal("requests", w.requested(), []string{urlOf("blog"), p.link, urlOf("blog"), urlOf("blog")})

	w.publish("blog", p.withBody("Edited"))
	w.wantPoll("blog succeeded ~1")
	w.wantBody("blog", "fulltext:readability", "The corrected story")

	w.serve(p.link, answer(500))
	w.publish("blog", p.withBody("Edited again"))
	w.wantPoll("blog succeeded ~1")
	w.wantBody("blog", "fulltext:readability", "The corrected story")
	w.wantEvents("fulltext.", FullTextError)
}

func TestAPageThatFailsLeavesTheFeedsOwnBody(t *testing.T) {
	for name, c := range map[string]struct {
		link string
		page http.HandlerFunc
	}{
		"missing":   {"https://site.example/1", answer(404)},
		"throttled": {"https://site.example/1", answer(429, "Retry-After", "60")},
		"no HTML":   {"https://site.example/1", document("%PDF-1.7", "Content-Type", "application/pdf")},
		"too large": {"https://site.example/1", articlePage(strings.Repeat("long ", 300_000))},
		"private":   {"http://192.168.0.1/", articlePage("The router")},
		"mail":      {"mailto:team@example.org", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p := nth(1)
			p.link = c.link
			w.subscribe("blog", "<fulltext>true</fulltext>")
			w.serve(c.link, c.page)
			w.publish("blog", p)
			w.wantPoll("blog succeeded +1")
			w.wantBody("blog", entry.OriginSummary, "Body 1")
			w.wantEvents("fulltext.", FullTextError)
		})
	}
}

func TestAStopStoresNoItemWithoutItsArticle(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	w.subscribe("blog", "<fulltext>true</fulltext>")
	w.serve(nth(1).link, func(http.ResponseWriter, *http.Request) { cancel() })
	w.publish("blog", nth(1))
	w.engine(Options{}, func(e *Engine) { e.Poll(ctx) })
	w.serve(nth(1).link, articlePage("The story"))
	w.wantPoll("blog succeeded +1")
	w.wantBody("blog", "fulltext:readability", "The story")
}
