package xmltext

import (
	"bytes"
	"encoding/xml"
	"io"
	"testing"
)

var sound = []string{
	"<a/>", "<a></a>\n", declaration + "\n<a b=\"\" c-d=\"&quot;'&#10;\">é\t&lt;&amp;&gt;\"\n<b/><c>\uFFFD</c></a>\n",
}

var flawed = []string{
	"", "text", "<", "<a", "<a>", "<a></b>", "<a></ab>", "<ab></a>", "</a>", "<a/><a/>", "<a/>text", "text<a/>", "<-a/>", "<></>",
	"<a>&nbsp;</a>", "<a>&</a>", "<a>&#0;</a>", "<a>&amp</a>", "<a>]]></a>", "<a><</a>",
	"<a>\x00</a>", "<a>\x1b</a>", "<a>\xff</a>", "<a>\xed\xa0\x80</a>", "<a>\uFFFE</a>", "<a>\uFFFF</a>",
	"<a b/>", "<a b=c/>", `<a b="c/>`, `<a b="<"/>`, `<a b="&"/>`, "<a b=\"\x01\"/>", `<a b="1"c="2"/>`, `<a b="1" b="2"/>`, `<a ="1"/>`,
	"<a/>" + declaration, "<a>" + declaration + "</a>",
}

func TestVerify(t *testing.T) {
	for _, doc := range sound {
		if err := Verify([]byte(doc)); err != nil {
			t.Errorf("%q: %v", doc, err)
		}
	}
	for _, doc := range flawed {
		if Verify([]byte(doc)) == nil {
			t.Errorf("%q passes", doc)
		}
	}
}

// Verify passes nothing that encoding/xml refuses, and all that this package writes.
func FuzzVerify(f *testing.F) {
	for _, doc := range append(sound, flawed...) {
		f.Add([]byte(doc))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if Verify(input) == nil {
			var err error
			for d := xml.NewDecoder(bytes.NewReader(input)); err == nil; {
				_, err = d.Token()
			}
			if err != io.EOF {
				t.Errorf("it passes, but encoding/xml says: %v", err)
			}
		}
		doc := append(AppendAttr([]byte(`<a b="`), string(input)), `">`...)
		doc = append(AppendText(doc, string(input)), "</a>"...)
		if err := Verify(doc); err != nil {
			t.Errorf("%q: %v", doc, err)
		}
	})
}
