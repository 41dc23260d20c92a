package search

import "testing"

func TestRulesOutOnlyWhatCannotMatch(t *testing.T) {
	for _, c := range []struct {
		terms, body string
		want        bool
	}{
		{"go", "<p>Rust</p>", true},
		{"go rust", "<p>Rust &amp; C</p>", true},
		{"go", `<link href="go">Rust</link>`, true},
		{"-go", "<p>Rust</p>", false},
		{"go", `G<link href="x">O</link>`, false},
		{"été", "ÉTÉ", false},
		{`"a b"`, "<p>a</p><p>b</p>", false},
		{"r&d a<b it's", "R&amp;D a&lt;b it’s", false},
		{"go", "g&#111;", false},
		{"go", "g<![CDATA[o]]>", false},
		{"go", "g<!-- <p> -->o", false},
		{"go", `g<link href="a>b">o</link>`, false},
		{"go", "g\u00ADo", false},
		{"ss", "ß", false},
		{"é", "e<em>\u0301</em>", false},
		{"e", "e<br/>\u0301", false},
		{"go", "\xff", false},
		{"go", "> <", false},
	} {
		doc := "<?xml version=\"1.0\"?>\n<entry>" + c.body + "</entry>\n"
		if got := Parse(c.terms).RulesOut([]byte(doc)); got != c.want {
			t.Errorf("%q rules out %q: %v", c.terms, c.body, got)
		}
		if Parse(c.terms).RulesOut([]byte(doc[:len(doc)-3])) {
			t.Errorf("%q rules out %q when it is cut off, which hides the damage", c.terms, c.body)
		}
	}
}
