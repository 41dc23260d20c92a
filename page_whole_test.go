package rssd

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWholePageIsOneEntryAndEachChangeAnEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.subscribe("shop", "<page>whole</page><identity>link</identity>")
		show := func(place, markup string) {
			time.Sleep(25 * time.Hour)
			w.serve(urlOf("shop"), answer(http.StatusFound, "Location", "https://shop.example/"+place))
			w.serve("https://shop.example/"+place, document(markup, "Content-Type", "text/html"))
			w.poll("shop")
		}
		show("a", "<h1>Plans</h1><p>Tea costs 3 euros.</p>")
		show("b", "<h1>Plans</h1><p>Tea costs 3 euros.</p><p>17 visits</p>")
		show("c", "<h1>Page not found</h1>")
		show("d", "<h1>Plans</h1><p>Tea costs 4 euros.</p>")
		show("e", "<h1>Plans</h1><p>Tea costs 3 euros.</p>")
		show("f", "<h1>Plans</h1><p>Tea costs 4 euros.</p>")
		show("g", "<h1>Farewell</h1><p>The shop has closed.</p>")

		all := w.entries("shop")
		w.equal("entries", len(all), 1)
		w.equal("revision", all[0].Revision, 5)
		w.equal("link", all[0].Link, urlOf("shop"))
		for _, ev := range w.events("entry.") {
			w.equal("minor", ev.Data.Minor, false)
		}
	})
}
