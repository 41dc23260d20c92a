package rssd

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/semantic"
)

// Trees hold ids that were made from such a link as a path.
func TestALinkWithNoSchemeKeepsItsID(t *testing.T) {
	const doc = "<rss><channel><item><title>Tides</title><link>www.tides.example/a</link></item></channel></rss>"
	w := newWorld(t)
	w.subscribe("blog", "")
	w.serve(urlOf("blog"), document(doc))
	w.wantPoll("blog succeeded +1")
	e := w.entries("blog")[0]
	w.equal("the link", e.Link, "https://www.tides.example/a")
	w.equal("the id", e.ID, identity.ID("blog", entry.BasisLink, semantic.URL("./www.tides.example/a", urlOf("blog"))))

	w.serve(urlOf("blog"), document(strings.Replace(doc, "Tides", "Currents", 1)))
	w.wantPoll("blog succeeded ~1")
}
