package rssd

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

const opening = "Twelve were hurt when the bridge gave way on Monday"

func headlinedPage(headline, words string) http.HandlerFunc {
	paragraph := "<p>" + words + ". " + strings.Repeat("This sentence takes the story a little further, as they do. ", 6) + "</p>"
	return document("<html><body><article><h1>"+headline+"</h1>"+strings.Repeat(paragraph, 4)+"</article></body></html>", "Content-Type", "text/html")
}

// wantAbove checks what the first entry quotes above its article.
func (w *world) wantAbove(feed, want string) {
	w.Helper()
	got := ""
	if body := w.entries(feed)[0].Body; body[0].Kind == entry.Quote {
		got = body[:1].PlainText()
	}
	w.equal("the words above the article", got, want)
}

func TestTheFeedsNewWordsStandAboveTheArticle(t *testing.T) {
	const edit, minor = "blog succeeded ~1", "blog succeeded ~1 minor 1"
	type step struct{ summary, poll, above string }
	for name, steps := range map[string][]step{
		"retracted, twice and back": {
			{summary: opening},
			{"Retracted: nobody was hurt.", edit, "Retracted: nobody was hurt."},
			{"Retracted: <b>nobody</b> was hurt.", minor, "Retracted: nobody was hurt."},
			{"Retracted: one was hurt.", edit, "Retracted: one was hurt."},
			{opening, edit, ""},
		},
		"cut elsewhere":      {{summary: "Twelve were hurt when the bri…"}, {opening + ". This sentence […] Read more", minor, ""}},
		"before the opening": {{summary: opening}, {"We were wrong. " + opening, edit, "We were wrong."}},
		"a summary of its own": {
			{summary: "A bad day. The town asks why."},
			{"A <i>bad</i> day. The town…", minor, ""},
			{"A sad day.", edit, "A sad day."},
			{"A bad day.", edit, "A bad day."},
		},
	} {
		for page, later := range map[string]http.HandlerFunc{"unchanged": articlePage(opening), "gone": answer(404)} {
			t.Run(name+"/"+page, func(t *testing.T) {
				w := newWorld(t)
				w.subscribe("blog", "<fulltext>true</fulltext>")
				w.serve(nth(1).link, articlePage(opening))
				steps[0].poll = "blog succeeded +1"
				for _, s := range steps {
					w.publish("blog", nth(1).withBody(s.summary))
					w.wantPoll(s.poll)
					w.wantAbove("blog", s.above)
					w.serve(nth(1).link, later)
					w.remove("var")
				}
			})
		}
	}
}

func TestCountersBesideFullTextAreMinor(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<fulltext>true</fulltext>")
	for votes, want := range []string{"blog succeeded +5", "blog succeeded ~5 minor 5"} {
		list := posts(5, 4, 3, 2, 1)
		for i, p := range list {
			w.serve(p.link, articlePage("The story"))
			list[i] = p.withBody(fmt.Sprint("Votes: ", 10*i+votes))
		}
		w.publish("blog", list...)
		w.wantPoll(want)
	}
}

func TestTheFeedsWordsOutlastChangesOfThePage(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<fulltext>true</fulltext><watch>3d</watch>")
	w.serve(nth(1).link, answer(503))
	w.publish("blog", nth(1))
	w.poll()
	w.publish("blog", nth(1).withBody("Retracted."))
	w.poll()
	for _, words := range []string{opening, opening + " night"} {
		w.serve(nth(1).link, articlePage(words))
		w.poll("blog")
		w.wantBody("blog", "fulltext:readability", "Retracted.\n"+words)
		w.wantPoll("blog unchanged", "blog")
	}
}

func TestTheFeedsWordsDoNotWaitForAPageThatIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<fulltext>true</fulltext>"+ignoreVotes)
	w.serve(nth(1).link, articlePage("The story"))
	for votes := range 4 {
		w.publish("blog", nth(1).withBody(fmt.Sprint("Votes: ", votes)))
		w.poll()
	}
	w.publish("blog", nth(1).withBody("Retracted."))
	w.wantPoll("blog succeeded ~1")
	w.wantAbove("blog", "Retracted.")
}

func TestAPagesNewHeadlineIsAnEdit(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<fulltext>true</fulltext><watch>3d</watch>")
	w.serve(nth(1).link, headlinedPage("Mayor denies the deal", opening))
	w.publish("blog", nth(1))
	w.poll()
	w.remove("var")
	w.poll("blog")
	w.wantEntries("blog", "Post 1")

	w.serve(nth(1).link, headlinedPage("Mayor admits the deal", opening))
	w.remove("var")
	w.wantPoll("blog succeeded ~1", "blog")
	w.wantEntries("blog", "Mayor admits the deal r2")

	w.publish("blog", nth(1).withBody("<b>Body</b> 1"))
	w.wantPoll("blog succeeded ~1 minor 1")
	w.wantEntries("blog", "Mayor admits the deal r3")

	retitled := nth(1)
	retitled.title = "The deal is off"
	w.publish("blog", retitled)
	w.wantPoll("blog succeeded ~1")
	w.poll("blog")
	w.wantEntries("blog", "The deal is off r4")
}

// Version 0.2.0 recorded neither the headline nor the feed's words.
func TestAnEntryWithNoRecordOfItsPage(t *testing.T) {
	for name, c := range map[string]struct{ headline, summary, poll, above string }{
		"nothing changes": {"Denied", "Body 1", "blog succeeded", ""},
		"the markup":      {"Denied", "<b>Body</b> 1", "blog succeeded ~1 minor 1", "Body 1"},
		"a retraction":    {"Denied", "Retracted.", "blog succeeded ~1", "Retracted."},
		"the headline":    {"Admitted", "Body 1", "blog succeeded ~1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "<fulltext>true</fulltext><watch>3d</watch>")
			w.serve(nth(1).link, headlinedPage("Denied", opening))
			w.publish("blog", nth(1))
			w.poll()
			e := w.entries("blog")[0]
			e.FullText = entry.FullText{}
			w.writeFile(e.Path, string(e.XML()))
			w.remove("var")
			w.wantPoll("blog succeeded", "blog")

			w.serve(nth(1).link, headlinedPage(c.headline, opening))
			w.publish("blog", nth(1).withBody(c.summary))
			w.wantPoll(c.poll, "blog")
			w.wantAbove("blog", c.above)
		})
	}
}

func TestAWatchEndsWithWhatItHeldBack(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<fulltext>true</fulltext><watch>12h</watch><max-revisions>1</max-revisions>")
		w.publish("blog", nth(1))
		for _, headline := range []string{"Denied", "Doubted", "Admitted"} {
			w.serve(nth(1).link, headlinedPage(headline, opening))
			w.poll("blog")
		}
		w.wantEntries("blog", "Doubted r2")
		for range 30 {
			time.Sleep(30 * time.Minute)
			w.poll()
		}
		w.wantEntries("blog", "Admitted r3")
	})
}
