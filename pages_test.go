package rssd

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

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
				w.subscribe("blog", "<fulltext>true</fulltext>")
				w.serve(nth(1).link, articlePage("The story"))
				for votes := range 1 + c.minors {
					w.publish("blog", nth(1).withBody(fmt.Sprint("Votes: ", votes)))
					w.poll()
				}
				w.serve(nth(1).link, c.page)
				w.publish("blog", nth(1).withBody("Corrected"))
				w.poll()

				times := w.timesOf(nth(1).link, func() http.HandlerFunc { return articlePage("The corrected story") })
				w.daemon(Options{}, func(bell) { time.Sleep(5 * time.Hour) })
				w.wantBody("blog", "fulltext:readability", "The corrected story")
				w.equal("requests for the page", len(*times), 1)
			})
		})
	}
}
