package feed

import (
	"errors"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const (
	first = "<item><title>One</title><description><![CDATA[first]]></description></item>\n"
	third = "\n<item><title>Three</title><description><![CDATA[third<!-- more -->]]></description></item>"
)

// flawedItems are second items, and the "title: body" that each is read as.
var flawedItems = map[string]struct{ src, want string }{
	"control characters":       {"<item><title>T\x00w\x08o</title><description>a&#8;b&#x1F;</description></item>", "Two: ab"},
	"a byte that is not UTF-8": {"<item><title>Two</title><description>caf\xe9</description></item>", "Two: caf\ufffd"},
	"bare ampersands":          {"<item><title>R&D</title><description>Q & A &nil; &</description></item>", "R&D: Q & A &nil; &"},
	"HTML entities":            {"<item><title>caf&eacute;</title><description>a&nbsp;&hellip;</description></item>", "café: a …"},
	"bare brackets":            {"<item><title>Vec<T> a < b</title><description>1 <2 <3</description></item>", "Vec<T> a < b: 1 <2 <3"},
	"stray end tags":           {"</div><item></b><title>Two</title><description>a</p></description></p></item></item>", "Two: a"},
	"an early end":             {"</channel></rss><item><title>Two</title></item>", "Two: "},
	"stray start tags":         {"<div><item><br><b><title>Two</title></item>", "Two: "},
	"unescaped HTML":           {"<item><description><p>a <b>&lt;b&gt;</b><br><title></title></description><title>Two</title></item>", "Two: a <b>"},
	"an unescaped item tag":    {"<item><title>The <item> tag</title><description>a</description></item>", "The <item> tag: a"},
	"items inside an item":     {"<item><tags><item><title>No</title></item></tags><title>Two</title></item>", "Two: "},
	"a wrapper":                {"<items><item><title>Two</title></item></items>", "Two: "},
	"an unclosed item":         {"<item><title>Two</title><description>a</description>", "Two: a"},
	"an unclosed field":        {"<item><title>Two<description>a</description></item>", "Two: a"},
	"an item that breaks off":  {"<item><title>Two</title><description>a", "Two: a"},
	"a mistyped end tag":       {"<item><title>Two</titel><comments>x</comments><description>a</description></item>", "Two: a"},
	"mixed letter case":        {"<Item><TITLE>Two</title></ITEM >", "Two: "},
	"an unclosed quote":        {`<item><enclosure url="/a length="1"/><title>Two</title></item>`, "Two: "},
	"an unclosed tag":          {`<item><enclosure url="/a" <title>Two</title></item>`, "Two: "},
	"unclosed CDATA":           {"<item><title>Two</title><description><![CDATA[<p>a</p></description></item>", "Two: a"},
	"CDATA twice":              {"<item><title><![CDATA[<![CDATA[Two]]>]]></title><description>&lt;![CDATA[a]]&gt;</description></item>", "Two: a"},
	"CDATA that quotes tags":   {"<item><title><![CDATA[a]]]]><![CDATA[>b]]></title><description><![CDATA[a</item></rss>]]></description></item>", "a]]>b: a"},
	"an unclosed comment":      {"<item><title>Two</title><!-- a </item>", "Two: "},
	"an item in a comment":     {"<!-- <item><title>No</title></item> --><item><title>T<!-- - -- - -->wo</title></item>", "Two: "},
	"an unknown prefix":        {"<x:item><title>No</title></x:item><item><x:title>No</x:title><title>Two</title></item>", "Two: "},
	"a field twice":            {"<item><title/><title>Two</title><title>No</title></item>", "Two: "},
	"an empty item":            {"<item/><item> </item><item><title>Two</title></item>", "Two: "},
}

func outlineOf(t *testing.T, src string) (items []string) {
	t.Helper()
	for _, it := range parse(t, src).Items {
		items = append(items, it.Title+": "+it.Map().Body.PlainText())
	}
	return items
}

func TestAFlawCostsNoOtherItem(t *testing.T) {
	for name, test := range flawedItems {
		want := []string{"One: first", test.want, "Three: third"}
		if diff := cmp.Diff(want, outlineOf(t, rssDoc(first+test.src+third))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if diff := cmp.Diff(want[:2], outlineOf(t, rssDoc(first+test.src))); diff != "" {
			t.Errorf("%s, last: %s", name, diff)
		}
	}
}

func TestAFlawInJSON(t *testing.T) {
	for src, want := range map[string]string{
		`null, 7, "a", [], {}, {"title": "Two"}`:                      "Two: ",
		`{"title": "Two", "content_html": {}, "content_text": "a"}`:   "Two: a",
		`{"title": 2, "url": [], "date_published": 5, "id": false}`:   "2: ",
		"{\"title\": \"T\x08wo\", \"content_text\": \"a\nb\"}":        "Two: a\nb",
		`{"title": "it\'s", "content_text": "C:\users \\ \u00e9\"",}`: `it's: C:\users \ é"`,
		`{"title": "<rss version='2'>", "content_html": "<html>a"}`:   "<rss version='2'>: a",
	} {
		got := outlineOf(t, jsonDoc(`{"title": "One"},`+src+`,{"title": "Three"}`))
		if diff := cmp.Diff([]string{"One: ", want, "Three: "}, got); diff != "" {
			t.Errorf("%s: %s", src, diff)
		}
	}
}

func TestTextAroundTheDocument(t *testing.T) {
	for _, noise := range []string{
		"\n\n ", "\ufeff\ufeff", "\x00\x00", "<br />\n<b>Warning</b>: undefined index<br />", "<script>var a = 1 < 2;</script>",
		`<!DOCTYPE rss [<!ENTITY a "&b;&b;"><!ENTITY b SYSTEM "file:///b">]>`, `<!-- <rss version="1"> -->`,
	} {
		for _, src := range []string{
			inItem("<title>A</title>"), inEntry("<title>A</title>"), jsonDoc(`{"title": "A"}`),
			"<rss>\n<channel><item><title>A</title></item></channel></rss>",
		} {
			if doc, err := Parse([]byte(noise+src+noise), "", feedURL); err != nil || len(doc.Items) != 1 {
				t.Errorf("%q around %.40q: got %v, %v", noise, src, doc, err)
			}
		}
	}
}

func TestAnotherDocumentFirst(t *testing.T) {
	for _, noise := range []string{"<html><body>Deprecated</body></html>", `{"queries": 12}`} {
		if got := only(t, noise+inItem("<title>A</title>")).Title; got != "A" {
			t.Errorf("after %s: got %q", noise, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range flawedItems {
		f.Add(rssDoc(test.src))
	}
	for _, test := range fieldTests {
		f.Add(test.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		doc, err := Parse([]byte(src), "", feedURL)
		if err != nil {
			if !errors.Is(err, ErrNotAFeed) && !errors.Is(err, ErrTooLarge) {
				t.Fatal(err)
			}
			return
		}
		lines := []string{doc.Title, doc.Link, doc.Description, doc.Language}
		for _, lazy := range doc.Items {
			it := lazy.Map()
			lines = append(append(append(lines, it.Title, it.Link), it.Authors...), it.Categories...)
			if !utf8.ValidString(it.GUID + it.Body.PlainText()) {
				t.Errorf("not UTF-8: %+v", it)
			}
		}
		for _, line := range lines {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Errorf("not a line of text: %q", line)
			}
		}
	})
}

// checkNeighbours fails unless the items around one with this content are
// read exactly as they are without it.
func checkNeighbours(t rapid.TB, content string) {
	clean, _ := Parse([]byte(rssDoc(first+third)), "", feedURL)
	doc, err := Parse([]byte(rssDoc(first+"<item>"+content+"</item>"+third)), "", feedURL)
	switch {
	case errors.Is(err, ErrTooLarge):
	case err != nil:
		t.Fatal(err)
	case doc.Items[0].SourceHash != clean.Items[0].SourceHash, doc.Items[len(doc.Items)-1].SourceHash != clean.Items[1].SourceHash:
		t.Fatalf("%q changed or cost a neighbour", content)
	}
}

func TestNoMarkupReachesANeighbour(t *testing.T) {
	pieces := strings.Fields(`<item> </item> <entry> </entry> <title> </title> <description> </description> <channel> </channel> </rss>
		<x> </x> <p> </p> <media:group> <author> <name> <link href=" " ' < > /> & ; a <![CDATA[ ]]> <!-- -- --> <? ?>`)
	rapid.Check(t, func(t *rapid.T) {
		checkNeighbours(t, strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
	})
}

func FuzzNeighbours(f *testing.F) {
	for _, test := range flawedItems {
		f.Add(test.src)
	}
	f.Fuzz(func(t *testing.T, content string) { checkNeighbours(t, content) })
}
