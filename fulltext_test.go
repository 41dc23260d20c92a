package rssd

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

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
	w.wantBody("blog", "fulltext:readability", "Edited\nThe corrected story")

	w.serve(p.link, answer(500))
	w.publish("blog", p.withBody("Edited again"))
	w.wantPoll("blog succeeded ~1")
	w.wantBody("blog", "fulltext:readability", "Edited again\nThe corrected story")
	w.wantEvents("fulltext.", FullTextError)

	w.serve(p.link, articlePage("The story once more"))
	w.wantPoll("blog succeeded ~1", "blog")
	w.wantBody("blog", "fulltext:readability", "Edited again\nThe story once more")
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
		"a wall":    {"https://site.example/1", document("<html><p>Please enable JavaScript and cookies to go on.")},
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

func TestAStopKeepsTheArticlesSoFar(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	w.subscribe("blog", "<fulltext>true</fulltext>")
	w.serve(nth(2).link, articlePage("The second story"))
	w.serve(nth(1).link, func(http.ResponseWriter, *http.Request) { cancel() })
	w.publish("blog", posts(2, 1)...)
	w.engine(Options{}, func(e *Engine) { e.Poll(ctx) })
	w.wantEntries("blog", "Post 1", "Post 2")

	w.requested()
	w.serve(nth(1).link, articlePage("The story"))
	w.wantPoll("blog succeeded ~1 minor 1")
	w.wantBody("blog", "fulltext:readability", "The story")
	w.equal("requests", w.requested(), []string{urlOf("blog"), nth(1).link})
}

// timesOf serves a page, and notes how long after the call it is asked for.
func (w *world) timesOf(address string, page func() http.HandlerFunc) *[]time.Duration {
	start, times := time.Now(), new([]time.Duration)
	w.serve(address, func(rw http.ResponseWriter, req *http.Request) {
		*times = append(*times, time.Since(start))
		page()(rw, req)
	})
	return times
}

func TestAPassingFailureIsTriedAgainForThreeDays(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<fulltext>true</fulltext><interval>30d</interval>")
		w.publish("blog", nth(1))
		times := w.timesOf(nth(1).link, func() http.HandlerFunc { return answer(503) })
		w.daemon(Options{}, func(bell) { elapse(10 * 24 * time.Hour) })
		want := []time.Duration{0, 10, 20, 40, 80, 160, 320, 640, 1280, 2560, 4000}
		for i := range want {
			want[i] *= time.Minute
		}
		w.equal("times", *times, want)
		w.wantEvents("feed.", FeedCreated, FeedPollSucceeded)
	})
}

func TestAnArticleArrivesLate(t *testing.T) {
	for name, c := range map[string]struct {
		page http.HandlerFunc
		want string
	}{
		"503":     {answer(503), "blog succeeded ~1 minor 1"},
		"429":     {answer(429), "blog succeeded ~1 minor 1"},
		"timeout": {hang, "blog succeeded ~1 minor 1"},
		"404":     {answer(404), "blog succeeded"},
		"PDF":     {document("%PDF-1.7", "Content-Type", "application/pdf"), "blog succeeded"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.subscribe("blog", "<fulltext>true</fulltext>")
				w.serve(nth(1).link, c.page)
				w.publish("blog", nth(1))
				w.wantPoll("blog succeeded +1")
				w.remove("var")
				w.publish("blog") // it has left the feed
				w.serve(nth(1).link, articlePage("The story"))
				w.wantPoll(c.want)
				if e := w.entries("blog")[0]; e.Revision > 1 && (e.Minor != entry.MinorFullText || e.AwaitsArticle) {
					t.Errorf("the revision is %q, and awaits its article: %v", e.Minor, e.AwaitsArticle)
				}
				w.wantSettled()
			})
		})
	}
}

func TestAHostThatHangsIsAskedOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<fulltext>true</fulltext>")
		w.publish("blog", posts(3, 2, 1)...)
		for _, p := range posts(3, 2, 1) {
			w.serve(p.link, hang)
		}
		w.wantPoll("blog succeeded +3")
		w.equal("requests", w.requested(), []string{urlOf("blog"), nth(3).link})
	})
}

func TestAWatchedPageIsFetchedAtGrowingGaps(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<fulltext>true</fulltext><watch>3d</watch><interval>30d</interval>")
		w.publish("blog", nth(1))
		start := time.Now()
		times := w.timesOf(nth(1).link, func() http.HandlerFunc {
			switch age := time.Since(start); {
			case age < 3*time.Hour:
				return articlePage("The story costs two")
			case age < 5*time.Hour:
				return answer(500)
			}
			return articlePage("The story costs six")
		})
		w.daemon(Options{}, func(bell) { elapse(10 * 24 * time.Hour) })
		want := []time.Duration{0, 1, 2, 4, 8, 16, 32, 56}
		for i := range want {
			want[i] *= time.Hour
		}
		w.equal("times", *times, want)
		w.equal("the last edit", w.entries("blog")[0].LastEdit(), entry.Edit{Revision: 2, Time: start.Add(8 * time.Hour).UTC()})
		if last := w.requests[len(w.requests)-1]; last.Header.Get("If-None-Match") == "" {
			t.Error("the last request was not conditional")
		}
		w.wantSettled()
	})
}

const ignoreVotes = `<ignore>Votes: \d+</ignore>`

func TestCountersDoNotFetchAPageAtEveryPoll(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<fulltext>true</fulltext>"+ignoreVotes)
		times := w.timesOf(nth(1).link, func() http.HandlerFunc { return articlePage("The story") })
		for votes := range 6 {
			w.publish("blog", nth(1).withBody(fmt.Sprint("Votes: ", votes)))
			w.poll()
		}
		w.equal("requests for the page", len(*times), 4)
		w.wantEntries("blog", "Post 1 r3")
	})
}

func TestAWatchedPageMayBeRetractedButNotWalledOff(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<fulltext>true</fulltext><watch>3d</watch>")
	w.serve(nth(1).link, articlePage("The story"))
	w.publish("blog", nth(1))
	w.wantPoll("blog succeeded +1")

	w.serve(nth(1).link, document("<html><p>We use cookies. Accept all of them to go on."))
	w.poll("blog")
	w.wantEntries("blog", "Post 1")
	w.wantEvents("fulltext.", FullTextError)

	w.serve(nth(1).link, document("<html><p>We have retracted this report."))
	w.wantPoll("blog succeeded ~1", "blog")
}

// The feed does not change again, and so is never sent again.
func TestAnEditOfAPageDoesNotWaitBehindMinorRevisions(t *testing.T) {
	for name, c := range map[string]struct {
		minors int
		page   http.HandlerFunc // when the item is edited
	}{
		"the page is being left alone": {3, articlePage("The corrected story")},
		"the page fails":               {2, answer(503)},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.subscribe("blog", "<fulltext>true</fulltext>"+ignoreVotes)
				w.serve(nth(1).link, articlePage("The story"))
				for votes := range 1 + c.minors {
					w.publish("blog", nth(1).withBody(fmt.Sprint("Votes: ", votes)))
					w.poll()
				}
				w.serve(nth(1).link, c.page)
				w.publish("blog", nth(1).withBody("Votes: 9"))
				w.poll()

				times := w.timesOf(nth(1).link, func() http.HandlerFunc { return articlePage("The corrected story") })
				w.daemon(Options{}, func(bell) { elapse(5 * time.Hour) })
				w.wantBody("blog", "fulltext:readability", "Votes: 2\nThe corrected story")
				w.equal("requests for the page", len(*times), 1)
			})
		})
	}
}
