package rssd

import (
	"net/http"
	"testing"
	"time"
)

func TestAPagesRevisionWaitsLikeAnItems(t *testing.T) {
	for name, c := range map[string]struct {
		page string
		want []string
	}{
		"the page vanishes":      {"", []string{"Admitted r3"}},
		"the edit is taken back": {"Doubted", []string{"Doubted r2"}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.subscribe("blog", "<fulltext>true</fulltext><watch>12h</watch><max-revisions>1</max-revisions>")
				w.publish("blog", nth(1))
				for _, headline := range []string{"Denied", "Doubted", "Admitted"} {
					w.serve(nth(1).link, headlinedPage(headline, opening))
					w.poll("blog")
				}
				w.wantEntries("blog", "Doubted r2")
				if c.page != "" {
					w.serve(nth(1).link, headlinedPage(c.page, opening))
					w.poll("blog")
				}
				w.serve(nth(1).link, http.NotFound)
				w.publish("blog") // a poll of the feed must neither drop it nor store it early
				w.poll("blog")
				w.wantEntries("blog", "Doubted r2")
				for range 30 {
					time.Sleep(30 * time.Minute)
					w.poll()
				}
				w.wantEntries("blog", c.want...)
			})
		})
	}
}

func TestAPagesRevisionDoesNotOutwaitItsWatch(t *testing.T) {
	for name, end := range map[string]func(*world){
		"<watch> is taken out":  func(w *world) { w.subscribe("blog", "<fulltext>true</fulltext>") },
		"<fulltext> is":         func(w *world) { w.subscribe("blog", "<watch>12h</watch>") },
		"rssd is off meanwhile": func(*world) { time.Sleep(20 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.subscribe("blog", "<fulltext>true</fulltext><watch>12h</watch><max-revisions>1</max-revisions>")
				w.publish("blog", nth(1))
				for _, headline := range []string{"Denied", "Doubted", "Admitted"} {
					w.serve(nth(1).link, headlinedPage(headline, opening))
					w.poll("blog")
				}
				w.wantEntries("blog", "Doubted r2")
				end(w)
				w.wantPoll("blog succeeded ~1")
				w.wantEntries("blog", "Admitted r3")
				w.equal("what waits", len(w.glob("store/blog/.waiting")), 0)
				w.wantSettled()
			})
		})
	}
}
