package xmltext

import (
	"encoding/xml"
	"testing"
)

var tests = []struct{ in, text, attr string }{
	{"plain é 🌊", "plain é 🌊", "plain é 🌊"},
	{`<a b="c's">&]]>`, `&lt;a b="c's"&gt;&amp;]]&gt;`, `&lt;a b=&quot;c's&quot;&gt;&amp;]]&gt;`},
	{"a\tb\r\n", "a\tb&#13;\n", "a&#9;b&#13;&#10;"},
	{"a\x00\x1b\uFFFE\uFFFFb", "ab", "ab"},
	{"a\xffb", "a\uFFFDb", "a\uFFFDb"},
}

func TestAppend(t *testing.T) {
	for _, tt := range tests {
		if got := string(AppendText([]byte(">"), tt.in)); got != ">"+tt.text {
			t.Errorf("AppendText(%q) = %q, want %q", tt.in, got, ">"+tt.text)
		}
		if got := string(AppendAttr(nil, tt.in)); got != tt.attr {
			t.Errorf("AppendAttr(%q) = %q, want %q", tt.in, got, tt.attr)
		}
	}
}

func FuzzAParserReadsItBack(f *testing.F) {
	for _, tt := range tests {
		f.Add(tt.in)
	}
	f.Fuzz(func(t *testing.T, s string) {
		doc := `<a b="` + string(AppendAttr(nil, s)) + `">` + string(AppendText(nil, s)) + "</a>"
		var got struct {
			Attr string `xml:"b,attr"`
			Text string `xml:",chardata"`
		}
		if err := xml.Unmarshal([]byte(doc), &got); err != nil || got.Attr != Clean(s) || got.Text != Clean(s) {
			t.Errorf("%q is read as %q, %v", doc, got, err)
		}
	})
}

func TestUnescape(t *testing.T) {
	for in, want := range map[string]string{
		"a &lt; b &amp;&amp; c":      "a < b && c",
		"&amp;lt;":                   "&lt;",
		"&eacute;&#233;&#xE9;&semi;": "ééé;",
		"?a=1&copy=2":                "?a=1&copy=2",
		"&copyright; &nosuch;":       "&copyright; &nosuch;",
		"&; &#; R&D &":               "&; &#; R&D &",
	} {
		if got := Unescape(in); got != want {
			t.Errorf("Unescape(%q) = %q, want %q", in, got, want)
		}
	}
}
