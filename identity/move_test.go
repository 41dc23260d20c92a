package identity_test

import (
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestAMoveTakesTheAddressesInABodyAlong(t *testing.T) {
	const before, after = "http://old.example", "https://new.example"
	post := func(site, path, words string, day int) entry.Item {
		return entry.Item{GUID: site + path, Link: site + path, Title: "Tides", Published: january(day), Body: paragraph(
			entry.Node{Kind: entry.Image, URL: site + "/chart.png"},
			entry.Node{Kind: entry.Link, URL: "https://other.example/", Children: []entry.Node{text(words)}},
		)}
	}
	for name, test := range map[string]struct {
		item entry.Item
		want string
	}{
		"moved":        {post(after, "/a", "x", 1), "~guid:" + before + "/a"},
		"other words":  {post(after, "/a", "y", 1), "+guid:" + after + "/a"},
		"another date": {post(after, "/a", "x", 2), "+guid:" + after + "/a"},
		"another path": {post(after, "/b", "x", 1), "+guid:" + after + "/b"},
	} {
		f := newFeed()
		f.pollItems(post(before, "/a", "x", 1))
		if got := describe(f.pollItems(test.item)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if again := describe(f.pollItems(test.item)); again != "" {
			t.Errorf("%s: a second poll plans %q", name, again)
		}
	}
}
