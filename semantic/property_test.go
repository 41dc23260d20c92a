package semantic_test

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the same cases in each run, unless the command line says otherwise
	m.Run()
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkBody holds a body to what the package promises of all that it returns.
func checkBody(t failer, body entry.Body) {
	t.Helper()
	checkNodes(t, &entry.Node{Kind: entry.Quote, Children: body}, 0)
	e := entry.Entry{ID: "sha256:0", Revision: 1, Item: entry.Item{Body: body}}
	parsed, err := entry.Parse(e.XML())
	if err != nil || !reflect.DeepEqual(body, parsed.Body) { // go-cmp takes exponential time on deep trees
		t.Fatalf("%s is read back as %s, %v", xmlOf(body), xmlOf(parsed.Body), err)
	}
}

func checkNodes(t failer, parent *entry.Node, depth int) {
	if depth > 100 {
		t.Fatalf("nested more than 100 deep")
	}
	for i, n := range parent.Children {
		mayBeEmpty := slices.Contains([]entry.Kind{entry.Break, entry.Image, entry.Cell, entry.Embed, entry.Separator}, n.Kind)
		atEdge := i == 0 && strings.HasPrefix(n.Text, " ") || i == len(parent.Children)-1 && strings.HasSuffix(n.Text, " ")
		switch {
		case !mayHold(parent.Kind, n.Kind) || n.Kind.IsBlock() != parent.Children[0].Kind.IsBlock():
			t.Fatalf("%v in %v", n.Kind, parent.Kind)
		case !mayBeEmpty && n.Text == "" && n.Children == nil:
			t.Fatalf("an empty %v", n.Kind)
		case parent.Kind != entry.CodeBlock && (!isLine(n.Text+n.Title) || atEdge):
			t.Fatalf("untidy text in %v: %q", parent.Kind, n.Text)
		case n.URL != semantic.URL(n.URL, ""):
			t.Fatalf("the address %q is not clean", n.URL)
		}
		checkNodes(t, &n, depth+1)
	}
}

func mayHold(parent, child entry.Kind) bool {
	only := map[entry.Kind]entry.Kind{entry.List: entry.ListItem, entry.Table: entry.Row, entry.Row: entry.Cell, entry.CodeBlock: entry.Text}
	if want, ok := only[parent]; ok {
		return child == want
	} else if child == entry.ListItem || child == entry.Row || child == entry.Cell {
		return false
	}
	return parent == entry.ListItem || parent == entry.Cell || child.IsBlock() == (parent == entry.Quote)
}

func isLine(s string) bool {
	return utf8.ValidString(s) && !strings.Contains(s, "  ") &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && (unicode.IsSpace(r) || unicode.IsControl(r)) })
}

func checkHTML(t failer, src string) {
	body, _ := semantic.FromHTML(src, base)
	checkBody(t, body)
	if again, _ := semantic.FromHTML(body.HTML(), ""); !reflect.DeepEqual(body, again) {
		t.Fatalf("mapped again from its HTML, %s is %s", xmlOf(body), xmlOf(again))
	}
}

func TestAnyHTML(t *testing.T) {
	pieces := []string{"a", "b c", " ", "\n", "&nbsp;", "&#x200B;", "&lt;", "\x00", "\xff", "<br>", "<hr>", `<a href="/1">`, `<a href="/2">`, "</a>",
		`<img src="/i">`, `<iframe src="/e"></iframe>`, "<td colspan=2>", "<table><tr><td>x<td>y<tr><td>",
		"1", "מ", `<a href="/#n">`, `<a href="/#n" role="doc-noteref">`, "<ol reversed>", "<ol type=a>", "<li value=5>", "<dl><dt>t<dd>", "<span hidden>",
		`<input type="checkbox">`, `<img alt="🌊" src="/1f30a.png">`, `<img alt="🌊" src="/i">`, `<video src="/v.mp4"></video>`, "<math><mfrac>", squared,
		`<div style="white-space:pre-line">`, `<b style="text-decoration:line-through">`}
	for name := range strings.FieldsSeq("p div b i code sup h1 h2 figcaption blockquote ul ol li pre table tr td th noscript form dl dt dd q rt span button") {
		pieces = append(pieces, "<"+name+">", "</"+name+">")
	}
	rapid.Check(t, func(t *rapid.T) {
		checkHTML(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 60).Draw(t, "pieces"), ""))
	})
}

func FuzzFromHTML(f *testing.F) {
	for _, tt := range mappings {
		f.Add(tt.html)
	}
	f.Fuzz(func(t *testing.T, src string) { checkHTML(t, src) })
}

func FuzzText(f *testing.F) {
	f.Add("<b>Vec<T></b> &amp;#8217;\r\n\r\n<!-- a -->\x1b")
	f.Fuzz(func(t *testing.T, src string) {
		checkBody(t, semantic.FromText(src))
		body, _ := semantic.FromDescription(src, base)
		checkBody(t, body)
		for _, line := range []string{semantic.Line(src), semantic.Title(src), semantic.TitleFromHTML(src)} {
			if !isLine(line) || line != strings.TrimSpace(line) {
				t.Fatalf("%q is no tidy line", line)
			}
		}
	})
}

func FuzzURL(f *testing.F) {
	for ref := range addresses {
		f.Add(ref, base)
	}
	f.Fuzz(func(t *testing.T, ref, base string) {
		url := semantic.URL(ref, base)
		scheme, _, _ := strings.Cut(url, ":")
		if !slices.Contains([]string{"", "http", "https", "mailto"}, scheme) || !isLine(url) || strings.Contains(url, " ") {
			t.Fatalf("%q is not safe", url)
		}
		if again := semantic.URL(url, ""); again != url {
			t.Fatalf("%q is %q when cleaned again", url, again)
		}
	})
}
