package feed

import "testing"

func TestOlderPage(t *testing.T) {
	atom := func(head string) string { return `<feed xmlns="http://www.w3.org/2005/Atom">` + head + `</feed>` }
	for src, want := range map[string]string{
		atom(`<link rel="next" href="?page=2&amp;n=5"/>`):                                                             "https://example.org/feed?page=2&n=5",
		atom(`<link rel="next" href="/2"/><link rel="prev-archive" href="/2024"/>`):                                   "https://example.org/2024",
		atom(`<link rel="previous" href="/1"/><link rel="next-archive" href="/2026"/>`):                               "",
		atom(`<link rel="next" href=""/>`):                                                                            "",
		atom(`<link rel="next" href="file:///feed.xml"/>`):                                                            "",
		atom(`<entry><id>1</id><link rel="next" href="/post/2"/></entry>`):                                            "",
		`<rss xmlns:a10="http://www.w3.org/2005/Atom"><channel><a10:link rel="next" href="/2"/></channel></rss>`:      "https://example.org/2",
		`{"version": "https://jsonfeed.org/version/1.1", "next_url": "https://example.org/feed?page=2", "items": []}`: "https://example.org/feed?page=2",
	} {
		doc, err := Parse([]byte(src), "", "https://example.org/feed")
		if err != nil || doc.Older != want {
			t.Errorf("%s: got %+v, %v; want %q", src, doc, err, want)
		}
	}
}
