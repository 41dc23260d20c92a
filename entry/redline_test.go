package entry

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func redlineOf(from, to Body) Body {
	_, body := Redline(&Entry{Item: Item{Body: from}}, &Entry{Item: Item{Body: to}})
	return body
}

func TestRedline(t *testing.T) {
	p := func(texts ...string) Body { return withParagraphs(texts...).Body }
	in := func(nodes ...Node) Body { return Body{el(Paragraph, nodes...)} }
	list := func(items ...string) Body {
		n := el(List)
		for _, item := range items {
			n.Children = append(n.Children, of(ListItem, item))
		}
		return Body{n}
	}
	row := func(cells ...string) Node {
		n := el(Row)
		for _, cell := range cells {
			n.Children = append(n.Children, of(Cell, cell))
		}
		return n
	}
	picture := func(name string) Node { return Node{Kind: Image, URL: "http://x/" + name} }
	for _, c := range []struct {
		from, to Body
		want     string
	}{
		{p("Same."), p("Same."), "<p>Same.</p>"},
		{p("It took a few minutes, we think."), p("It took six whole hours, we think."), "<p>It took <del>a few minutes</del><ins>six whole hours</ins>, we think.</p>"},
		{p("価格は五円です"), p("価格は九円です"), "<p>価格は<del>五</del><ins>九</ins>円です</p>"},
		{p("Nothing alike"), p("Other words"), "<p><del>Nothing alike</del></p><p><ins>Other words</ins></p>"},
		{p("It costs five euros."), p("It is an update.", "It costs nine euros."), "<p><ins>It is an update.</ins></p><p>It costs <del>five</del><ins>nine</ins> euros.</p>"},
		{p("Write <b> here"), p("Write <script> here"), "<p>Write &lt;<del>b</del><ins>script</ins>&gt; here</p>"},
		{p("Now bold"), Body{{Kind: Heading, Level: 2, Children: []Node{text("Now "), of(Strong, "bold")}}}, "<h2>Now <strong>bold</strong></h2>"},
		{in(link("http://x/", text("the old page"))), in(link("http://x/", text("the new page"))), `<p><a href="http://x/">the <del>old</del><ins>new</ins> page</a></p>`},
		{in(text("See "), link("http://x/", text("it"))), in(text("See "), link("http://y/", text("it"))), `<p>See <a href="http://x/"><del>it</del></a><a href="http://y/"><ins>it</ins></a></p>`},
		{in(of(Strike, "Wrong")), in(of(Strike, "Wrong"), text(" Right")), "<p><s>Wrong</s><ins> Right</ins></p>"},
		{list("Two eggs", "Salt"), list("Six eggs", "Flour"), "<ul><li><del>Two</del><ins>Six</ins> eggs</li><li><del>Salt</del></li><li><ins>Flour</ins></li></ul>"},
		{Body{{Kind: List, Ordered: true, Children: list("Mix", "Bake")[0].Children}}, Body{{Kind: List, Ordered: true, Children: list("Bake")[0].Children}},
			`<ol><li value="1"><del>Mix</del></li><li value="1">Bake</li></ol>`},
		{Body{el(Table, row("Bees", "1", "2"))}, Body{el(Table, row("Bees", "2", "3"), row("Ants"))},
			"<table><tr><td>Bees</td><td><del>1</del><ins>2</ins></td><td><del>2</del><ins>3</ins></td></tr><tr><td><ins>Ants</ins></td></tr></table>"},
		{Body{of(CodeBlock, "a = 1\nb = 2")}, Body{of(CodeBlock, "a = 1\nb = 3")}, "<pre><code>a = 1b = <del>2</del><ins>3</ins></code></pre>"},
		{in(picture("a")), in(picture("b")), `<p><del><img src="/copy/a"></del></p><p><ins><img src="/copy/b"></ins></p>`},
		{Body{el(Separator)}, Body{{Kind: Embed, URL: "http://x/a.mp3"}}, `<del><hr></del><ins><audio src="/copy/a.mp3" controls="controls" preload="none"></audio></ins>`},
	} {
		got := redlineOf(c.from, c.to).HTMLWith(func(kind Kind, address string) string {
			if kind == Link {
				return ""
			}
			return strings.Replace(address, "http://x", "/copy", 1)
		})
		if diff := cmp.Diff(c.want, strings.ReplaceAll(got, "\n", "")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRedlineOfTheTitle(t *testing.T) {
	got, _ := Redline(&Entry{Item: Item{Title: "Ten <b> hurt"}}, &Entry{Item: Item{Title: "Two <b> hurt"}})
	if want := "<del>Ten</del><ins>Two</ins> &lt;b&gt; hurt"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRedlineFindsEachOfManyChanges(t *testing.T) {
	for _, nth := range []int{1, 5} {
		before, after := priceList(1000, nth)
		got := redlineOf(withParagraphs(before...).Body, withParagraphs(after...).Body).HTML()
		if n := strings.Count(got, "<del>five</del><ins>nine</ins>"); n != 1000/nth || n != strings.Count(got, "<del>") {
			t.Errorf("every %d: %d changes found", nth, n)
		}
	}
}

func TestAnyRedlineHoldsBothRevisions(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c", " ", " ", "語", "<del>", "&"})
	address := rapid.SampledFrom([]string{"http://x/1", "http://x/2", "javascript:go()"})
	holds := map[Kind][]Kind{
		Quote: {Paragraph, Paragraph, Heading, List, Table, CodeBlock, Quote, Embed, Separator},
		List:  {ListItem}, Table: {Row}, Row: {Cell}, CodeBlock: {Text},
	}
	var draw func(t *rapid.T, parent Kind, depth int) []Node
	draw = func(t *rapid.T, parent Kind, depth int) (nodes []Node) {
		kinds := holds[parent]
		if (parent == ListItem || parent == Cell) && rapid.Bool().Draw(t, "blocks") {
			kinds = holds[Quote]
		} else if kinds == nil {
			kinds = []Kind{Text, Text, Text, Link, Strong, Strike, Image, Break}
		}
		for range rapid.IntRange(0, min(depth, 3)).Draw(t, "count") {
			n := Node{Kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
			if n.Kind == Link || n.Kind == Image || n.Kind == Embed {
				n.URL = address.Draw(t, "address")
			}
			if n.Kind == Text {
				n.Text = strings.Join(rapid.SliceOf(word).Draw(t, "words"), "")
			} else if !isAtom(&n) {
				n.Children = draw(t, n.Kind, depth-1)
			}
			nodes = append(nodes, n)
		}
		return nodes
	}
	// reading is the text, with each picture and the like, less what is marked so.
	var reading func(nodes []Node, dropped string) string
	reading = func(nodes []Node, dropped string) (s string) {
		for _, n := range nodes {
			if isAtom(&n) {
				s += "[" + n.Kind.String() + n.URL + "]"
			} else if redlineNames[n.Kind] != dropped {
				s += n.Text + reading(n.Children, dropped)
			}
		}
		return s
	}
	marks := regexp.MustCompile("<(del|ins)")
	rapid.Check(t, func(t *rapid.T) {
		from, to := Body(draw(t, Quote, 5)), Body(draw(t, Quote, 5))
		was, is := from.HTML(), to.HTML()
		got := redlineOf(from, to)
		if diff := cmp.Diff([]string{reading(from, "ins"), reading(to, "del")}, []string{reading(got, "ins"), reading(got, "del")}); diff != "" {
			t.Fatal(diff)
		}
		if strings.Contains(got.HTML(), "javascript") || marks.MatchString(redlineOf(to, to).HTML()) {
			t.Fatalf("a script, or a change where there is none: %s", got.HTML())
		}
		if from.HTML() != was || to.HTML() != is {
			t.Fatal("a revision was written to")
		}
	})
}

// BenchmarkRedline compares bodies of about 3 MB in which every paragraph changed.
func BenchmarkRedline(b *testing.B) {
	before, after := priceList(100_000, 1)
	from, to := withParagraphs(before...).Body, withParagraphs(after...).Body
	for b.Loop() {
		redlineOf(from, to).HTML()
	}
}
