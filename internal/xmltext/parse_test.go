package xmltext

import (
	"bytes"
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var sound = []string{
	`<a xmlns="b"><c xmlns="d">&amp;lt;&#13;&#9;</c><e/></a>`,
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

// rootTokens returns the tokens of a document's root element.
func rootTokens(next Tokens) (tokens []Token, err error) {
	for depth := 0; ; {
		var token Token
		if err := next(&token); err != nil {
			return tokens, err
		}
		if token.Kind == StartTag {
			depth++
		}
		if depth > 0 {
			tokens = append(tokens, token)
		}
		if token.Kind == EndTag {
			depth--
		}
	}
}

// The scanner passes all that this package writes, and reads what it passes
// just as encoding/xml does.
func FuzzScanner(f *testing.F) {
	for _, doc := range append(sound, flawed...) {
		f.Add([]byte(doc))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		got, err := rootTokens(OfOurs(input))
		if flaw := Verify(input); (flaw == nil) != (err == io.EOF) {
			t.Errorf("Verify says %v, but OfOurs %v", flaw, err)
		} else if flaw == nil && !bytes.Contains(input, []byte("<xmlns")) { // encoding/xml gives that name no namespace
			want, err := rootTokens(OfAny(bytes.NewReader(input)))
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || err != io.EOF {
				t.Errorf("encoding/xml ends with %v; tokens (-its +ours):\n%s", err, diff)
			}
		}
		doc := append(AppendAttr([]byte(`<a b="`), string(input)), `">`...)
		doc = append(AppendText(doc, string(input)), "</a>"...)
		if err := Verify(doc); err != nil {
			t.Errorf("%q: %v", doc, err)
		}
	})
}
