package htmlcost

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestRepetitive(t *testing.T) {
	long, rows := strings.Repeat("a", 50_000), strings.Repeat(`<p class="row odd">Tides</p>`, 2000)
	for name, c := range map[string]struct {
		src  string
		want bool
	}{
		"many rows":                 {rows, false},
		"an app's data around them": {`<div data-page="` + strings.Repeat(long, 20) + `">` + rows, false},
		"a font that is left open":  {`<p><font face="Arial, Helvetica, sans-serif" size=2>` + rows, false},
		"a long link left open":     {`<p><a href="` + long + `">` + rows, true},
		"a long class around them":  {`<div class="` + long + `">` + rows, true},
		"a long id among them":      {`<p id="` + long + `">` + rows, true},
		"a long name around them":   {`<` + long + `>` + rows, true},
	} {
		root, err := html.Parse(strings.NewReader(c.src))
		if err != nil || Repetitive(root, len(c.src)) != c.want {
			t.Errorf("%s: want %t (%v)", name, c.want, err)
		}
	}
}
