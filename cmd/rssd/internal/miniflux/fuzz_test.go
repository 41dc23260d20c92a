package miniflux

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/internal/feed"
)

// FuzzAnswers wants that no one feed or article can stop an import.
func FuzzAnswers(f *testing.F) {
	proxied := "https://m.example/proxy/" + strings.Repeat("s", 43) + "=/aHR0cHM6Ly9hLmV4YW1wbGUvaS5wbmc="
	f.Add("A & B", "Tech", "EntryTitle=(?i)sale\nEntryContent=ads", "https://a.example/",
		`{"id":1,"hash":"9f","title":"A","url":"/a","comments_url":"#c","published_at":"2025-03-01T10:00:00.5+01:00","tags":["t"],`+
			`"content":"<img src='`+proxied+`'>","enclosures":[{"url":"`+proxied+`","size":3}]}`)
	f.Add("A", strings.Repeat("新聞", 50), "", "", "") // few letters, but many bytes
	f.Fuzz(func(t *testing.T, title, category, rules, site, answer string) {
		text := func(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, ""), "\x00", "") } // as its database holds it
		listed := object{
			"feed_url": "https://a.example/f?a=1&b=2", "title": text(title), "category": map[string]any{"title": text(category)},
			"block_filter_entry_rules": text(rules), "keeplist_rules": text(rules), "disabled": true,
		}
		list, err := rssd.ReadFeedList(strings.NewReader(asOPML(listed, object{})))
		if err != nil || len(list) != 1 || list[0].URL != listed["feed_url"] {
			t.Fatalf("the feed is read as %+v, %v", list, err)
		}
		var a article
		if json.Unmarshal([]byte(answer), &a) != nil {
			return
		}
		if _, err := feed.FromItem(a.kept(text(site)).Item); err != nil {
			t.Fatal(err)
		}
	})
}
