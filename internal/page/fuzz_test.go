package page

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

// checkItem wants text that can be stored, and no address that could run a script.
func checkItem(t *testing.T, it entry.Item) {
	addresses := []string{it.Link, it.Image}
	for n := range it.Body.All() {
		addresses = append(addresses, n.URL)
	}
	for _, address := range addresses {
		if scheme, _, _ := strings.Cut(address, ":"); address != "" && scheme != "http" && scheme != "https" && scheme != "mailto" {
			t.Fatalf("the address %q", address)
		}
	}
	if text := it.Title + "\n" + it.Body.PlainText(); !utf8.ValidString(text) {
		t.Fatalf("not UTF-8: %q", text)
	}
}

func FuzzList(f *testing.F) {
	f.Add(each(card, 3, 2, 1), "")
	f.Add(each(card, 2, 1), "h2 > a")
	f.Add(each("<dt>0#/04/2025<dd><h2>v1.# (# comments)</h2><a href=/#>@</a>", 3, 2, 1), "dd, html")
	f.Add("<nav><a href=/>Home</a></nav><table>"+each(`<tr><td># March 2025<td><a href="/news/#">@</a><td># hours ago`, 3, 2, 1), "")
	f.Add("<base href=/b/>"+each(`<h3>2025年3月#日</h3><p><b>@</b><p><img src=#.png width=80>Café — # views<ul><li>Fixed</ul>`, 3, 2, 1), "")
	f.Add("<h2><a href=/n/9>The lead story of today</a></h2>"+each(`<li><span class=title>@</span><span>May #</span> <a href=/n/#>Read more</a>`, 3, 2, 1), "")
	f.Fuzz(func(t *testing.T, markup, css string) {
		options := Options{Select: css, Known: func(key string) bool { return len(key)%2 == 0 }}
		p, err := List([]byte(markup), "text/html", town, options)
		if (err == nil) == (len(p.Items) == 0) {
			t.Fatalf("%d items, and the error %v", len(p.Items), err)
		}
		seen := map[string]bool{}
		for _, it := range p.Items {
			if it.Title == "" || (it.Link == "") != (it.GUID == it.Title) || it.Link != "" && (seen[it.Link] || !strings.HasPrefix(it.Link, "http")) {
				t.Fatalf("the item %+v", it)
			}
			seen[it.Link] = true
			checkItem(t, it)
		}
		if again, _ := List([]byte(markup), "text/html", town, options); !reflect.DeepEqual(p, again) {
			t.Fatalf("a second reading differs: %s", cmp.Diff(p, again))
		}
	})
}

func FuzzWhole(f *testing.F) {
	f.Add(`<title>Shop</title><nav><a href=/>Home</a></nav><main><h1>Plans</h1><form><button>Tea, 3 €</button></form><p>Open daily. 12 visits</main><footer>©`, "")
	f.Add(`<div class=cookie-bar>Cookies <button>OK</button></div><p><a href="/a;jsessionid=1?sid=2&b=3">Terms</a><noscript>No JavaScript</noscript>`, "")
	f.Add(`<div id=app><template id=B:1></template></div><div hidden id=S:1><h1>Late</h1><template id=P:2></template></div><p id=S:2>Later<script></script>`, "")
	f.Add(`<meta charset=latin1><table><tr><td>Caf`+"\xe9"+`<tr><td><img src=a.png></table><ul><li>Milk</ul>`, "tr, li")
	f.Fuzz(func(t *testing.T, markup, css string) {
		p, err := Whole([]byte(markup), "text/html", town, Options{Select: css})
		if err != nil {
			return
		} else if len(p.Items) != 1 || len(p.Items[0].Body) == 0 {
			t.Fatalf("the items %+v", p.Items)
		}
		checkItem(t, p.Items[0])
		if again, _ := Whole([]byte(markup), "text/html", town, Options{Select: css}); !reflect.DeepEqual(p, again) {
			t.Fatalf("a second reading differs: %s", cmp.Diff(p, again))
		}
	})
}
