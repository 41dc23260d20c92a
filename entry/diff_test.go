package entry

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func withParagraphs(paragraphs ...string) *Entry {
	e := &Entry{}
	for _, p := range paragraphs {
		e.Body = append(e.Body, of(Paragraph, p))
	}
	return e
}

func TestCompare(t *testing.T) {
	got := Compare(withParagraphs("Far.", "Near.", "It costs five."), withParagraphs("Far.", "Near.", "It costs nine."))
	want := Diff{{FromLine: 3, ToLine: 3, Passages: []Passage{
		{Before: "Near.\n\n", After: "Near.\n\n"},
		{"It costs five.\n", "It costs nine.\n", []Piece{{"It costs ", "It costs "}, {"five", "nine"}, {".\n", ".\n"}}},
	}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDiffText(t *testing.T) {
	p := withParagraphs
	item := func(it Item) *Entry { return &Entry{Item: it} }
	file := func(url string) *Entry { return item(Item{Enclosures: []Enclosure{{URL: url, Type: "audio/mpeg"}}}) }
	for _, c := range []struct {
		from, to *Entry
		want     string
	}{
		{p("It took a few minutes, we think."), p("It took six whole hours, we think."), "It took [-a few minutes-][+six whole hours+], we think."},
		{p("It is safe."), p("It is not safe."), "It is[+ not+] safe."},
		{p("価格は五円です"), p("価格は九円です"), "価格は[-五-][+九+]円です"},
		{p("가격은 오천 원입니다"), p("가격은 구천 원입니다"), "가격은 [-오천-][+구천+] 원입니다"},
		{p("Nothing alike here"), p("Wholly other words"), "[-Nothing alike here-]\n[+Wholly other words+]"},
		{p("a b c d"), p("w x y z"), "[-a b c d-]\n[+w x y z+]"},
		{p("One thing. Another."), p("One thing.", "Another."), "One thing.[- -][+¶+]\nAnother."},
		{p(), p("First words."), "[+First words.+]"},
		{p(strings.Repeat("a", 99)), p(strings.Repeat("a", 99), "More."), strings.Repeat("a", 79) + "…\n[+More.+]"},
		{p("Pay 1.", "a", "b", "c", "Pay 3."), p("Pay 2.", "a", "b", "c", "Pay 4."), "Pay [-1-][+2+].\na\n…\nc\nPay [-3-][+4+]."},
		{item(Item{Title: "Ten hurt"}), item(Item{Title: "Two hurt"}), "Title: [-Ten-][+Two+] hurt"},
		{item(Item{Authors: []string{"News"}}), item(Item{Authors: []string{"News", "Sport"}}), "Author: News\n[+Author: Sport+]"},
		{item(Item{Link: "https://example.org/a"}), item(Item{Link: "https://example.org/b"}), "Link: https://example.org/[-a-][+b+]"},
		{item(Item{Title: "Ten hurt", Enclosures: []Enclosure{{URL: "https://example.org/1.jpg"}}}),
			item(Item{Title: "Two hurt", Enclosures: []Enclosure{{URL: "https://example.org/2.jpg"}}}), "Title: [-Ten-][+Two+] hurt\n[+Picture: changed+]"},
		{p("A long day at the hives [image] <https://example.org/1/a>"), p("A long day at the hives [image] <https://example.org/2/a>"),
			"A long day at the hives [image] [-<https://example.org/1/a>-][+<https://example.org/2/a>+]"},
		{file("https://example.org/1/a"), file("https://example.org/2/a"), "Enclosure: https://example.org/[-1-][+2+]/a (audio/mpeg)"},
	} {
		if diff := cmp.Diff(c.want+"\n", Compare(c.from, c.to).Text()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEmptyDiffGivesNothing(t *testing.T) {
	e := sample()
	d := Compare(&e, &e)
	if got := d.Text() + d.HTML() + d.Patch("a", "b"); len(d) > 0 || got != "" {
		t.Errorf("got %v, as %q", d, got)
	}
}

func TestPatch(t *testing.T) {
	p := withParagraphs
	for want, d := range map[string]Diff{
		"@@ -0,0 +1 @@\n+a\n": Compare(p(), p("a")),
		"@@ -1 +0,0 @@\n-a\n": Compare(p("a"), p()),
		"@@ -1,3 +1,3 @@\n-a\n+A\n \n b\n@@ -5,3 +5,3 @@\n c\n \n-d\n+D\n": Compare(p("a", "b", "c", "d"), p("A", "b", "c", "D")),
	} {
		if diff := cmp.Diff("--- old\n+++ new\n"+want, d.Patch("old", "new")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestDiffHTML(t *testing.T) {
	got := Compare(withParagraphs("<hr> & 5%s", "Write <b> here."), withParagraphs("<hr> & 5%s", "Write <script> here.\x1b")).HTML()
	want := `<div class="diff">
<p dir="auto">&lt;hr&gt; &amp; 5%s</p>
<p dir="auto">Write &lt;<del>b</del><ins>script</ins>&gt; here.</p>
</div>
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnyDiffIsTrueAndSafe(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", " ", " ", "語", "<i>", "</p>", "&amp;", "\xff", "\uffff", "\u202e"})
	paragraph := rapid.Map(rapid.SliceOf(word), func(words []string) string { return strings.Join(words, "") })
	revision := rapid.Map(rapid.SliceOf(paragraph), func(p []string) *Entry { return withParagraphs(p...) })
	rapid.Check(t, func(t *rapid.T) {
		from, to := revision.Draw(t, "from"), revision.Draw(t, "to")
		d := Compare(from, to)
		if got := applyDiff(d, from.DiffText()); got != to.DiffText() {
			t.Fatalf("the diff leads to %q, not %q", got, to.DiffText())
		}
		for z := html.NewTokenizer(strings.NewReader(d.HTML())); z.Next() != html.ErrorToken; {
			if tag := z.Token(); tag.Type != html.TextToken && !slices.Contains([]string{"div", "p", "ins", "del", "hr"}, tag.Data) {
				t.Fatalf("%s in %s", tag, d.HTML())
			}
		}
	})
}

// applyDiff returns text with the changes of d, by their pieces where they have any.
func applyDiff(d Diff, text string) string {
	lines := slices.Collect(strings.Lines(text))
	for _, hunk := range slices.Backward(d) {
		start, count, after := hunk.FromLine-1, 0, ""
		for _, p := range hunk.Passages {
			count += strings.Count(p.Before, "\n")
			for _, piece := range p.Pieces {
				after += piece.After
			}
			if p.Pieces == nil {
				after += p.After
			}
		}
		lines = slices.Replace(lines, start, start+count, after)
	}
	return strings.Join(lines, "")
}

// priceList returns paragraphs in which the price of each nth is raised.
func priceList(count, nth int) (before, after []string) {
	for i := range count {
		before = append(before, fmt.Sprintf("Item %d costs five euros.", i))
		after = append(after, before[i])
		if i%nth == 0 {
			after[i] = strings.Replace(after[i], "five", "nine", 1)
		}
	}
	return before, after
}

func TestManyChangesAreEachFound(t *testing.T) {
	for _, c := range []struct {
		nth   int
		joint string
	}{{5, "\n"}, {1, "\n"}, {5, " "}} {
		before, after := priceList(1000, c.nth)
		from := withParagraphs(strings.Split(strings.Join(before, c.joint), "\n")...)
		to := withParagraphs(strings.Split(strings.Join(after, c.joint), "\n")...)
		d, want := Compare(from, to), 1000/c.nth
		if text := d.Text(); strings.Count(text, "[-five-][+nine+]") != want || strings.Count(text, "[") != 2*want {
			t.Errorf("%+v: %d marks, want %d", c, strings.Count(text, "["), 2*want)
		}
		if applyDiff(d, from.DiffText()) != to.DiffText() {
			t.Errorf("%+v: the diff does not lead to the later revision", c)
		}
		if added, removed := WordCounts(from, to); added != want || removed != want {
			t.Errorf("%+v: counted +%d -%d words, want %d of each", c, added, removed, want)
		}
	}
}

func TestAnchorsKeepTheirOrder(t *testing.T) {
	got := anchors(strings.Fields("moved a twice b twice c gone"), strings.Fields("a twice b c moved"))
	if want := []place{{1, 0}, {3, 2}, {5, 3}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkCompare compares bodies of about 3 MB.
func BenchmarkCompare(b *testing.B) {
	before, after := priceList(100_000, 5)
	random := rand.New(rand.NewPCG(1, 1))
	shuffled := slices.Clone(before)
	random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	han := func() []string {
		text := make([]rune, 1_000_000)
		for i := range text {
			text[i] = '一' + random.Int32N(3000)
		}
		return []string{string(text)}
	}
	for name, pair := range map[string][2][]string{"scattered": {before, after}, "shuffled": {before, shuffled}, "han": {han(), han()}} {
		from, to := withParagraphs(pair[0]...), withParagraphs(pair[1]...)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Compare(from, to).HTML()
			}
		})
	}
}
