package feed

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/mmcdole/gofeed"
	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// On well-formed RSS and Atom, our scanner gives the fields that gofeed gives.
func TestGofeedAgrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := rapid.SampledFrom([]func(author) string{author.rss, author.atom}).Draw(t, "format")(author{t})
		want, err := gofeed.NewParser().ParseString(src)
		if err != nil {
			t.Fatalf("gofeed: %v\n%s", err, src)
		}
		doc, err := Parse([]byte(src), "", feedURL)
		if err != nil {
			t.Fatalf("%v\n%s", err, src)
		}
		var theirs, ours []entry.Item
		for _, it := range want.Items {
			theirs = append(theirs, itemOf(it))
		}
		for _, it := range doc.Items {
			ours = append(ours, it.Map())
		}
		diff := cmp.Diff([]string{want.Title, want.Link, want.Description}, []string{doc.Title, doc.Link, doc.Description}) +
			cmp.Diff(theirs, ours, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(entry.Item{}, "Origin"))
		if diff != "" {
			t.Fatalf("-gofeed +ours:\n%s\n%s", diff, src)
		}
	})
}

func itemOf(it *gofeed.Item) entry.Item {
	item := entry.Item{GUID: it.GUID, Link: it.Link, Title: it.Title, Categories: it.Categories}
	if it.Content == "" {
		it.Content = it.Description
	}
	item.Body, _ = semantic.FromHTML(it.Content, it.Link)
	if it.PublishedParsed != nil {
		item.Published = *it.PublishedParsed
	}
	for _, person := range it.Authors {
		item.Authors = append(item.Authors, person.Name)
	}
	for _, file := range it.Enclosures {
		length, _ := strconv.ParseInt(file.Length, 10, 64)
		item.Enclosures = append(item.Enclosures, entry.Enclosure{URL: file.URL, Type: file.Type, Length: length})
	}
	return item
}

// An author writes well-formed feeds, in the many ways in which XML can say one thing.
type author struct{ t *rapid.T }

func (a author) oneOf(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(a.t, "choice")
}

func (a author) words() string {
	word := rapid.SampledFrom([]string{"news", "Café", "R&D", "1 < 2", "a > b", `"so"`, "it's", "日本語", "🦀", "100%"})
	return strings.Join(rapid.SliceOfN(word, 1, 4).Draw(a.t, "words"), " ")
}

func (a author) html() string {
	return fmt.Sprintf(`<p>%s <a href="%s">more</a></p><pre>%s</pre>`, escaped(a.words()), escaped(a.address()), escaped(a.words()))
}

func (a author) address() string {
	return "https://example.org/" + a.oneOf("a", "b/c.html", "?p=1&q=2", "d%20e#f")
}

func (a author) date(layouts ...string) string {
	zone := time.FixedZone("", 1800*rapid.IntRange(-22, 26).Draw(a.t, "zone"))
	return time.Unix(rapid.Int64Range(1e9, 17e8).Draw(a.t, "date"), 0).In(zone).Format(a.oneOf(layouts...))
}

func escaped(text string) string {
	var b strings.Builder
	xml.EscapeText(&b, []byte(text))
	return b.String()
}

// element writes a text with entities, with numbers, or as CDATA.
func (a author) element(tag, text string) string {
	var numbered string
	for _, r := range text {
		numbered += fmt.Sprintf("&#x%x;", r)
	}
	name, _, _ := strings.Cut(tag, " ")
	space := a.oneOf("", "\n  ")
	return "<" + tag + space + ">" + space + a.oneOf(escaped(text), numbered, "<![CDATA["+text+"]]>") + space + "</" + name + ">"
}

func (a author) attr(name, value string) string {
	quote := a.oneOf(`"`, "'")
	return " " + name + a.oneOf("=", " = ") + quote + escaped(value) + quote
}

// items writes some items, each with its fields in any order. Only the first is in all.
func (a author) items(name string, fields func(id string) []string) (src string) {
	for i := range rapid.IntRange(0, 4).Draw(a.t, "items") {
		all := fields(fmt.Sprint("tag:example.org,2026:", i))
		src += "<" + name + ">"
		for _, field := range rapid.Permutation(all).Draw(a.t, "order") {
			if field == all[0] || rapid.IntRange(0, 3).Draw(a.t, "absent") < 3 {
				src += field + a.oneOf("", "\r\n", "<!-- <title>no</title> -->", "<?pi ?>", "<unknown><x/></unknown>")
			}
		}
		src += "</" + name + ">"
	}
	return src
}

func (a author) rss() string {
	return `<?xml version="1.0"?><rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>` +
		a.element("title", a.words()) + a.element("link", a.address()) + a.element("description", a.words()) +
		a.items("item", func(id string) []string {
			return []string{
				a.element("title", a.words()), a.element(`guid isPermaLink="false"`, id), a.element("link", a.address()),
				a.element("pubDate", a.date(time.RFC1123Z, "Mon, 2 Jan 2006 15:04:05 -0700")),
				a.element("author", "ed@example.org (The Editor)"),
				a.element("category", "a "+a.words()), a.element("category", "b "+a.words()),
				a.element("description", a.html()), a.element("content:encoded", a.html()),
				"<enclosure" + a.attr("url", a.address()) + a.attr("type", "audio/mpeg") + a.attr("length", "1234") + "/>",
			}
		}) + "</channel></rss>"
}

func (a author) atom() string {
	return `<feed xmlns="http://www.w3.org/2005/Atom">` +
		a.element("title", a.words()) + "<link" + a.attr("href", a.address()) + "/>" + a.element("subtitle", a.words()) +
		a.items("entry", func(id string) []string {
			return []string{
				a.element("title", a.words()), a.element("id", id),
				"<link" + a.oneOf("", ` rel="alternate"`) + a.attr("href", a.address()) + "/>",
				a.element("published", a.date(time.RFC3339)), a.element("updated", a.date(time.RFC3339)),
				"<author>" + a.element("name", a.words()) + "</author>",
				"<category" + a.attr("term", "a "+a.words()) + "/>", "<category" + a.attr("term", "b "+a.words()) + "></category>",
				a.element(`summary type="html"`, a.html()), a.element(`content type="html"`, a.html()),
				`<link rel="enclosure"` + a.attr("href", a.address()) + a.attr("type", "audio/mpeg") + a.attr("length", "1234") + "/>",
			}
		}) + "</feed>"
}
