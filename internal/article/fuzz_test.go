package article

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// FuzzExtract takes § for a long sentence, so that a short input can be a whole article.
func FuzzExtract(f *testing.F) {
	f.Add(`<title>Tides | Harbour</title><main><h1>Tides</h1><p class=lead>Low water comes at noon today, says the harbour office.</p>`+
		row("<p>§§<p>§§", "<p>Ask")+"<div class=row><h2>Later</h2></div>"+row("<p>Then §", "<aside>More</aside>"), "<p>The tide came in… <a href=/p>Read more</a>")
	f.Add(`<base href=/b/><article><div class=t>§<br>§§</div><div class=t>§<img src=a-80x60.png></div><ul><li><input type=checkbox>Pack</ul>`+
		`<script type=math/tex>a<b</script><section id=related-work><h2>Work</h2><p>§</section></article>`, "<img src=a.jpg><img src=b.jpg>Update: it is late.")
	f.Fuzz(func(t *testing.T, markup, summary string) {
		page := []byte(strings.Replace(markup, "§", strings.Repeat("The tide came in, and then it went out again. ", 3), 20))
		a, err := Extract(page, "text/html", address)
		if err != nil {
			if strings.Contains(err.Error(), "extractor failed") {
				t.Fatal(err)
			}
			return
		}
		if again, _ := Extract(page, "text/html", address); !reflect.DeepEqual(a, again) {
			t.Fatalf("a second reading differs: %s", cmp.Diff(a.Body, again.Body))
		}
		e := &entry.Entry{ID: "sha256:00", Revision: 1}
		e.Body, _ = semantic.FromHTML(summary, address)
		_ = a.Check(Expectation{Title: "Tides", Summary: e.Body}) // either answer may be right
		Compose(e, &entry.Entry{}, a)
		stored, err := entry.Parse(e.XML())
		if err != nil {
			t.Fatal(err)
		}
		if got := Of(&stored); got.Body.HTML() != a.Body.HTML() || Revise(&stored, a, "") {
			t.Fatalf("the article %s was stored as %s", a.Body.HTML(), e.XML())
		}
	})
}
