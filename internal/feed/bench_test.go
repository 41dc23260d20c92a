package feed

import (
	"fmt"
	"html"
	"strings"
	"testing"
)

// benchFeeds returns feeds of n items, with articles of about 6 KB.
func benchFeeds(n int) map[string]string {
	const paragraph = `<p>The tide tables for the “north” quay were <em>revised</em> in spring, and the harbour office has
<a href="https://example.org/tables?year=2025&amp;quay=north">published them</a> together with notes on how the gauges are read.</p>`
	article := strings.Repeat(paragraph, 6000/len(paragraph))
	const rssItem = `<item><title>Post %[1]d</title><link>https://example.org/%[1]d</link><guid isPermaLink="false">id-%[1]d</guid>
<pubDate>Thu, 04 Sep 2025 10:30:00 GMT</pubDate><dc:creator>Harbour office</dc:creator><category>tides</category>%[2]s</item>`
	const atomEntry = `<entry><title>Post %[1]d</title><link href="https://example.org/%[1]d"/><id>urn:post:%[1]d</id>
<updated>2025-09-04T10:30:00Z</updated><author><name>Harbour office</name></author><category term="tides"/>%[2]s</entry>`
	items := func(format, body string) string {
		var all strings.Builder
		for i := range n {
			fmt.Fprintf(&all, format, i, body)
		}
		return all.String()
	}
	summary := "<description>" + html.EscapeString(paragraph) + "</description>"
	return map[string]string{
		"atom":      atomDoc(items(atomEntry, `<content type="html">`+html.EscapeString(article)+"</content>")),
		"encoded":   rssDoc(items(rssItem, summary+"<content:encoded><![CDATA["+article+"]]></content:encoded>")),
		"summaries": rssDoc(items(rssItem, summary)),
		"json":      jsonDoc(strings.TrimSuffix(items(`{"id":"%[1]d","url":"https://example.org/%[1]d","title":"Post %[1]d","content_html":%[2]q},`, article), ",")),
	}
}

// BenchmarkParse is the cost of a feed whose items are all stored already.
func BenchmarkParse(b *testing.B) {
	for _, n := range []int{25, 4000} {
		feeds := benchFeeds(n)
		for _, kind := range []string{"atom", "encoded", "summaries", "json"} {
			b.Run(fmt.Sprint(kind, "/", n), func(b *testing.B) {
				body := []byte(feeds[kind])
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Parse(body, "", feedURL); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
