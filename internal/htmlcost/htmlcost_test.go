package htmlcost

import (
	"fmt"
	"strings"
	"testing"
)

// numbered returns format n times, each with its number.
func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestExcessive(t *testing.T) {
	paragraphs := strings.Repeat("<p>x", 20_000)
	tests := []struct {
		name, src string
		want      bool
	}{
		{"nothing", "", false},
		{"many paragraphs", paragraphs, false},
		{"many links around images", numbered(`<p><a href="/%d"><img src="a.png"></a>`, 20_000), false},
		{"many elements that hold only text", numbered(`<p><code id="%d">x</code>`, 20_000), false},
		{"one font left open many times", strings.Repeat(`<tr><td><font size=2><b>A cell of a table`, 5000), false},
		{"too many paragraphs", strings.Repeat("<p>x", maxElements+1), true},
		{"many elements left open", "<p>" + numbered("<b id=%d>", 400) + paragraphs, true},
		{"the same in noscript", "<noscript><p>" + numbered("<b id=%d>", 400) + paragraphs, true},
		{"a link with many attributes left open", "<p><a" + numbered(" a%d", 5000) + ">" + paragraphs, true},
	}
	for _, tt := range tests {
		if got := Excessive(tt.src); got != tt.want {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}
