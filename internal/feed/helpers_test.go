package feed

import (
	"flag"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // unless the command line gives another
	m.Run()
}

const feedURL = "https://feeds.example.net/news/feed.xml"

func rssDoc(items string) string {
	return `<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel><title>Example</title><link>https://example.org/</link>
` + items + "\n</channel></rss>\n"
}

func atomDoc(entries string) string {
	return `<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title>Example</title>` + entries + "</feed>\n"
}

func jsonDoc(items string) string {
	return `{"version": "https://jsonfeed.org/version/1.1", "title": "Example", "items": [` + items + "]}"
}

func inItem(fields string) string  { return rssDoc("<item>" + fields + "</item>") }
func inEntry(fields string) string { return atomDoc("<entry>" + fields + "</entry>") }

func parse(t *testing.T, src string) *Document {
	t.Helper()
	doc, err := Parse([]byte(src), "", feedURL)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// only returns the one item of a document, with its body.
func only(t *testing.T, src string) entry.Item {
	t.Helper()
	items := parse(t, src).Items
	if len(items) != 1 {
		t.Fatalf("got %d items, want 1", len(items))
	}
	return items[0].Map()
}
