package page

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestListsThatRepeatWhatIsHuge(t *testing.T) {
	long, posts := strings.Repeat("a", 50_000), strings.Repeat(each(card, 3, 2, 1), 500)
	for name, c := range map[string]struct {
		markup string
		want   error
	}{
		"a class": {"<div class=" + long + ">" + posts, errTooComplex},
		"a base":  {"<base href=/" + long + "/>" + posts, errLongBase},
		"a link":  {each("<p><a href=/#"+long+">@</a>", 3, 2, 1), ErrNoList},
	} {
		if _, err := List([]byte(c.markup), "text/html", town, Options{}); err != c.want {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestStreamedPartsNestOnlySoDeep(t *testing.T) {
	markup := "<p><template id=B:0></template></p>"
	for i := range 2 * maxDepth {
		markup += fmt.Sprintf("<div id=S:%d><template id=B:%d></template></div>", i, i+1)
	}
	root, _ := html.Parse(strings.NewReader(markup))
	placeStreamed(root)
	for n := range root.Descendants() {
		depth := 0
		for range n.Ancestors() {
			depth++
		}
		if depth > maxDepth+1 {
			t.Fatalf("an element stands %d deep", depth)
		}
	}
}
