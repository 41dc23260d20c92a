package rssd

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestAWatchedPageThatReadsFullerIsNotEdited(t *testing.T) {
	box := func(n int) string {
		paragraph := "<p>" + strings.Repeat("This sentence takes the story a little further, as they do. ", 4) + "</p>"
		return `<div class="row"><div class="col"><div class="text">` + strings.Repeat(paragraph, n) + `</div></div><div class="col">Side</div></div>`
	}
	w := newWorld(t)
	w.subscribe("blog", "<fulltext>true</fulltext><watch>3d</watch>")
	w.serve(nth(1).link, document(box(9), "Content-Type", "text/html"))
	w.publish("blog", nth(1))
	w.poll()
	e := w.entries("blog")[0]
	e.FullText = entry.FullText{} // as 0.2.0 stored it, with the best box alone
	w.writeFile(e.Path, string(e.XML()))
	w.remove("var")

	w.serve(nth(1).link, document(box(9)+box(2), "Content-Type", "text/html"))
	w.wantPoll("blog succeeded ~1 minor 1", "blog")
	if got := w.entries("blog")[0].Minor; got != entry.MinorUpgrade {
		t.Errorf("minor is %q, want upgrade", got)
	}
	w.serve(nth(1).link, document(box(9)+box(2)+box(1), "Content-Type", "text/html"))
	w.wantPoll("blog succeeded ~1", "blog")
}
