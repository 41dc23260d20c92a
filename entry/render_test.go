package entry

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func table(header bool, rows ...string) Node {
	t := el(Table)
	for y, line := range rows {
		row := el(Row)
		for cell := range strings.SplitSeq(line, ";") {
			row.Children = append(row.Children, Node{Kind: Cell, Header: header && y == 0, Children: []Node{text(cell)}})
		}
		t.Children = append(t.Children, row)
	}
	return t
}

func TestSampleInEachForm(t *testing.T) {
	e := sample()
	for name, got := range map[string]string{
		"entry.txt": e.Text(TextOptions{Width: 40}), "entry.diff.txt": e.DiffText(), "entry.md": e.Markdown(), "entry.html": e.HTML(),
	} {
		if diff := cmp.Diff(golden(t, name), got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestText(t *testing.T) {
	const url = "https://example.org/"
	ports := table(true, "Port;Note", "Hythe;dries out at low water", "Rye;open")
	tests := []struct {
		name  string
		width int
		block Node
		want  string
	}{
		{"words", 12, of(Paragraph, "the tide is out for now"), "the tide is\nout for now"},
		{"no width", 0, of(Paragraph, "the tide is out for now"), "the tide is out for now"},
		{"a long word", 5, of(Paragraph, "a breakwaters b"), "a\nbreak\nwater\ns b"},
		{"an address stays whole", 24, of(Paragraph, "see https://a.example/b-c?d now"), "see\nhttps://a.example/b-c?d\nnow"},
		{"flags and dates stay whole", 12, of(Paragraph, "pass the --dry flag on 2025-01-06"), "pass the\n--dry flag\non\n2025-01-06"},
		{"no line starts with a full stop", 8, of(Paragraph, "潮が引く。満ちる"), "潮が引\nく。満ち\nる"},
		{"emoji stay whole", 5, of(Paragraph, "👩‍👩‍👧🇫🇮🌊"), "👩‍👩‍👧🇫🇮\n🌊"},
		{"accents take no room", 5, of(Paragraph, "e\u0301e\u0301 e\u0301e\u0301"), "e\u0301e\u0301 e\u0301e\u0301"},
		{"a reference stays with its link", 9, el(Paragraph, text("see "), link(url, text("this."))), "see\nthis.[1]"},
		{"an image that links to itself", 0, el(Paragraph, link(url, Node{Kind: Image, URL: url})), "[image][1]"},
		{"images stand apart from words", 0, el(Paragraph, text("a"), el(Image), el(Image), text("b ("), el(Image), text(")")), "a [image] [image] b ([image])"},
		{"an unsafe link", 0, el(Paragraph, link("javascript:x()", text("a"))), "a"},
		{"raised text", 0, el(Paragraph, text("10"), of(Sup, "2"), text(" 1"), of(Sup, "st"), text(" e"), of(Sup, "a b")), "10^2 1st e^(a b)"},
		{"a raised sum", 0, el(Paragraph, text("2"), of(Sup, "n+1"), text(" 10"), of(Sup, "-3"), text(" Ca"), of(Sup, "2+")), "2^(n+1) 10^-3 Ca^2+"},
		{"escape sequences", 0, of(Paragraph, "a\x1b[2J\u009b\u202Eb\rc"), "a[2Jb c"},
		{"numbers line up", 16, Node{Kind: List, Ordered: true, Offset: 8, Children: []Node{of(ListItem, "cast off the lines"), of(ListItem, "go")}},
			" 9. cast off the\n    lines\n10. go"},
		{"a loose list", 0, el(List, el(ListItem, of(Paragraph, "a"), of(Paragraph, "b")), of(ListItem, "c")), "• a\n\n  b\n\n• c"},
		{"a quote", 14, el(Quote, of(Paragraph, "the tide is out"), of(Paragraph, "now")), "│ the tide is\n│ out\n│\n│ now"},
		{"nesting leaves room", 14, el(Quote, el(Quote, el(Quote, of(Paragraph, "deep")))), "│ deep"},
		{"code", 14, of(CodeBlock, "\na\tb\n\n\tlong_long_line\n"), "  a   b\n\n      long_lon\n  ↪ g_line"},
		{"a table with room", 200, ports, "Port   Note\n─────  ──────────────────────\nHythe  dries out at low water\nRye    open"},
		{"a squeezed table", 20, ports, "Port   Note\n─────  ─────────────\nHythe  dries out at\n       low water\n\nRye    open"},
		{"a table that cannot fit", 16, ports, "▸ Port: Hythe\n  Note: dries\n  out at low\n  water\n\n▸ Port: Rye\n  Note: open"},
		{"wide characters in a table", 0, table(false, "東京;1", "Rye;2"), "東京  1\nRye   2"},
	}
	for _, tt := range tests {
		if diff := cmp.Diff(tt.want+"\n", Body{tt.block}.Text(TextOptions{Width: tt.width})); diff != "" {
			t.Errorf("%s: -want +got:\n%s", tt.name, diff)
		}
	}
}

func TestPaintTakesNoRoom(t *testing.T) {
	body := Body{el(Paragraph, link("https://example.org/", text("a b "), of(Strong, "c")), text(" "), of(Code, "d"))}
	got := body.Text(TextOptions{Width: 6, Paint: func(s Style, text string) string { return fmt.Sprintf("<%d %s>", s, text) }})
	want := fmt.Sprintf("<%d a b>\n<%d c><%d [1]> <%d d>\n", StyleLink, StyleLink|StyleStrong, StyleMarkup, StyleCode)
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReferences(t *testing.T) {
	it := Item{
		Body: Body{
			el(Paragraph, link("https://a.example", Node{Kind: Image, URL: "https://b.example", Text: "A gull"}),
				link("https://a.example", text("again")), link("file:///etc/passwd", text("unsafe")), link("mailto:c@example.org\x1b", text("Write\x07"))),
			{Kind: Embed, URL: "https://d.example"},
		},
		Enclosures: []Enclosure{{URL: "https://d.example", Type: "video/mp4"}, {URL: "https://e.example"}},
	}
	want := []Reference{
		{1, "image", "https://b.example", "A gull"}, {2, "link", "https://a.example", "A gull"}, {3, "link", "mailto:c@example.org", "Write"},
		{4, "embed", "https://d.example", "video/mp4"}, {5, "enclosure", "https://e.example", ""},
	}
	if diff := cmp.Diff(want, it.References()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if got, want := it.Body.Text(TextOptions{}), "[image: A gull][1][2] again[2]unsafeWrite[3]\n\n[embed][4]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLabel(t *testing.T) {
	for want, it := range map[string]Item{
		"":        {},
		"A title": {Title: "A\ntitle\x1b", Body: Body{of(Paragraph, "a")}},
		"One two": {Title: " ", Body: Body{of(Paragraph, "One"), of(Paragraph, "two")}},
		"A gull":  {Body: Body{el(Paragraph, Node{Kind: Image, Text: "A gull"})}},
		strings.Repeat("waves ", 12) + "waves…": {Body: Body{of(Paragraph, strings.Repeat("waves ", 30))}},
		strings.Repeat("波", 39) + "…":           {Body: Body{of(Paragraph, strings.Repeat("波", 50))}},
	} {
		if got := it.Label(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	tests := []struct {
		body Body
		want string
	}{
		{Body{of(Paragraph, `*a* _b_ <c> [d](e) \ &amp; R&D`)}, `\*a\* \_b\_ \<c\> \[d\](e) \\ \&amp; R&D`},
		{Body{el(Paragraph, text("# a"), el(Break), text("1. b"), el(Break), text("3.14"), el(Break), text("    ---"))}, "\\# a\\\n1\\. b\\\n3.14\\\n\\---"},
		{Body{el(Paragraph, text("Go!"), link("https://example.org/a_(b)", text("c")))}, `Go\![c](https://example.org/a_\(b\))`},
		{Body{el(Paragraph, link("javascript:x()", text("a")), Node{Kind: Image, URL: "data:,", Text: "b"})}, "ab"},
		{Body{el(Paragraph, of(Strong, "Note:"), text("a "), of(Strong, "b:"), text(" c"))}, "<strong>Note:</strong>a **b:** c"},
		{Body{el(Paragraph, of(Code, "`a`"), text(" "), of(Code, "<b>"))}, "`` `a` `` `<b>`"},
		{Body{of(CodeBlock, "```\n<b>")}, "````\n```\n<b>\n````"},
		{Body{el(Paragraph, text(`a\`), el(Break), text("b"))}, `a\\ \` + "\nb"},
		{Body{of(Paragraph, "a_b https://example.org/~a_b?c[]=1&d=*2.")}, `a\_b <https://example.org/~a_b?c[]=1&d=*2>.`},
		{Body{of(Paragraph, "(https://example.org/a_(b)), [https://example.org/c]")}, `(<https://example.org/a_(b)>), \[<https://example.org/c>\]`},
		{Body{el(Paragraph, text("https://example.org/a"), el(Break), text("b"))}, "<https://example.org/a>\\\nb"},
		{Body{of(Paragraph, "https://example.org/<b>`c`")}, "<https://example.org/>\\<b\\>\\`c\\`"},
		{Body{of(Paragraph, "https://example.org/?a&copy;b")}, `[https://example.org/?a\&copy;b](https://example.org/?a\&copy;b)`},
		{Body{of(Paragraph, "www.example.org/a_b, desk@www.example.org")}, `[www.example.org/a\_b](http://www.example.org/a_b), desk@www.example.org`},
		{Body{el(Paragraph, link("https://a.example", text("https://b.example/_")), of(Code, "https://c.example"))}, "[https://b.example/\\_](https://a.example)`https://c.example`"},
		{Body{el(List, of(ListItem, "[x] a [x] b"), of(ListItem, "[ ] c"), of(ListItem, "[x](d)"))}, "- [x] a \\[x\\] b\n- [ ] c\n- \\[x\\](d)"},
		{Body{of(Heading, "C #")}, `# C \#`},
		{Body{el(Paragraph, text("a"), el(Break), text("|-"))}, "a\\\n\\|-"},
		{Body{table(false, "a|b;c")}, "|  |  |\n| --- | --- |\n| a\\|b | c |"},
		{Body{el(List, of(ListItem, "a")), el(List, of(ListItem, "b"))}, "- a\n\n<!-- -->\n\n- b"},
	}
	for _, tt := range tests {
		if diff := cmp.Diff(tt.want+"\n", tt.body.Markdown()); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestHTML(t *testing.T) {
	embed := func(url string) Node { return Node{Kind: Embed, URL: url} }
	tests := []struct {
		block Node
		want  string
	}{
		{of(Paragraph, "潮"), "<p>潮</p>"},
		{el(Paragraph, of(Strong, "גאות")), `<p dir="auto"><strong>גאות</strong></p>`},
		{el(List, of(ListItem, "مد")), "<ul dir=\"auto\">\n<li>مد</li>\n</ul>"},
		{of(CodeBlock, "مد"), "<pre><code>مد</code></pre>"},
		{embed("https://example.org/a.MP4?b"), `<video src="https://example.org/a.MP4?b" controls="controls" preload="none"></video>`},
		{embed("https://example.org/a.mp3"), `<audio src="https://example.org/a.mp3" controls="controls" preload="none"></audio>`},
		{embed("https://player.vimeo.com/video/1"), `<iframe src="https://player.vimeo.com/video/1" ` +
			`sandbox="allow-scripts allow-same-origin allow-popups allow-popups-to-escape-sandbox" ` +
			`allow="fullscreen; encrypted-media; picture-in-picture" referrerpolicy="strict-origin-when-cross-origin" loading="lazy"></iframe>`},
		{embed("https://player.vimeo.com@example.org/"), `<iframe src="https://player.vimeo.com@example.org/" sandbox="allow-scripts" loading="lazy"></iframe>`},
	}
	for _, tt := range tests {
		if diff := cmp.Diff(tt.want+"\n", Body{tt.block}.HTML()); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

// checkRendering holds any item to what the renderers promise.
func checkRendering(t interface{ Fatalf(string, ...any) }, it *Item, width int) {
	for _, out := range []string{it.Label(), it.Text(TextOptions{Width: width}), it.DiffText(), it.Markdown(), it.HTML()} {
		if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("not printable: %q", out)
		}
	}
	for line := range strings.Lines(it.Body.Text(TextOptions{Width: width})) {
		if displaywidth.String(line) > width {
			t.Fatalf("wider than %d: %q", width, line)
		}
	}
	for z := html.NewTokenizer(strings.NewReader(it.HTML())); z.Next() != html.ErrorToken; {
		tag := z.Token()
		if tag.Type == html.StartTagToken && tag.Data == "script" {
			t.Fatalf("a script in %s", it.HTML())
		}
		for _, a := range tag.Attr {
			if isAddress := a.Key == "href" || a.Key == "src"; strings.HasPrefix(a.Key, "on") || isAddress && a.Val != safeURL(a.Val) {
				t.Fatalf("%s=%q in %s", a.Key, a.Val, it.HTML())
			}
		}
	}
}

func TestAnyTreeRenders(t *testing.T) {
	words := rapid.SampledFrom([]string{"", "a", "high water ", "潮が引く。", "🌊", strings.Repeat("x", 50), "\x1b]0;\a\u009b", "\t\r\n", "\xff",
		"<script>", `" onload="`, "javascript:x()", "https://example.org/", "https://example.org/\"><script>\x1b"})
	var nodes func(t *rapid.T, depth int) []Node
	nodes = func(t *rapid.T, depth int) []Node {
		return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Node {
			return Node{
				Kind: Kind(rapid.IntRange(0, int(Separator)+1).Draw(t, "kind")), Level: rapid.Int8().Draw(t, "level"),
				Ordered: rapid.Bool().Draw(t, "ordered"), Header: rapid.Bool().Draw(t, "header"), Offset: rapid.Int32().Draw(t, "offset"),
				Text: words.Draw(t, "text"), URL: words.Draw(t, "url"), Title: words.Draw(t, "title"), Language: words.Draw(t, "language"),
				Children: nodes(t, depth-1),
			}
		}), 0, depth).Draw(t, "nodes")
	}
	rapid.Check(t, func(t *rapid.T) {
		s := words.Draw(t, "field")
		it := Item{Title: s, Link: s, Authors: []string{s}, Enclosures: []Enclosure{{URL: s, Type: s}}, Body: nodes(t, 5)}
		checkRendering(t, &it, rapid.IntRange(4, 60).Draw(t, "width"))
	})
}
