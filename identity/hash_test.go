package identity_test

import (
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// rich has every field of an item, and every kind of node.
func rich() entry.Item {
	node := func(kind entry.Kind, children ...entry.Node) entry.Node {
		return entry.Node{Kind: kind, Children: children}
	}
	words := []entry.Node{text("Größe")}
	return entry.Item{
		GUID: "a", Link: "https://example.org/a?page=2", Title: "Vec<T>", Authors: []string{"The core team", "The docs team"},
		Published: january(1), Categories: []string{"release"},
		Enclosures: []entry.Enclosure{{URL: "https://example.org/a.mp3", Type: "audio/mpeg", Length: 1234}},
		Body: entry.Body{
			{Kind: entry.Heading, Level: 2, Children: words},
			node(entry.Paragraph,
				entry.Node{Kind: entry.Link, URL: "https://example.org/b?id=1#top", Children: words},
				entry.Node{Kind: entry.Image, URL: "https://example.org/c.png", Text: "A chart", Title: "Sales"},
				node(entry.Emphasis, words...), node(entry.Strong, words...), node(entry.Strike, words...),
				node(entry.Sub, words...), node(entry.Sup, words...), node(entry.Code, words...), node(entry.Break), text("end")),
			{Kind: entry.List, Ordered: true, Offset: 2, Children: []entry.Node{node(entry.ListItem, words...)}},
			{Kind: entry.CodeBlock, Language: "go", Children: []entry.Node{text("x := 1\n")}},
			node(entry.Table, node(entry.Row, entry.Node{Kind: entry.Cell, Header: true, Children: words}, node(entry.Cell))),
			{Kind: entry.Embed, URL: "https://example.org/watch?v=1"},
			node(entry.Quote, node(entry.Paragraph, words...)), node(entry.Caption, words...), node(entry.Separator),
		},
	}
}

// Stored trees hold these values. None of them may ever change.
func TestGoldenHashes(t *testing.T) {
	textHash := identity.TextHash(rich().Title, rich().Body)
	contentValue := func(n int, items ...entry.Item) string { return newFeed().pollItems(items...).Writes[n].GUID }
	photo := func(query string) entry.Item {
		return entry.Item{Title: "A", Body: paragraph(entry.Node{Kind: entry.Image, URL: "/photo?" + query})}
	}
	for _, c := range []struct{ name, got, want string }{
		{"atom-id", identity.ID("blog", entry.BasisAtomID, "tag:example.org,2026:a"), "sha256:d550891e36314d096e505921f9afa7fe7dd2f42a468ab96562d2ce9e6c203355"},
		{"guid", identity.ID("blog", entry.BasisGUID, "größe"), "sha256:7e2cc3eabf256e7553e8e82c4f4421bbd6b7353e278213426c0ab945ea96157c"},
		{"link", identity.ID("blog", entry.BasisLink, "https://example.org/a"), "sha256:b7ab6ad9ebe875bb496b70ea038ca782fbf407246d73b167645a6a7db142c01c"},
		{"empty text", identity.TextHash("", nil), "sha256:7cdd93bb1a93dd4332a76b4f6e4168fd90f2287e8c8b46b799e7d008c1a2bcbb"},
		{"text", textHash, "sha256:46cf7740f14a1baa0393ba76ae0d4365ceb3fb94ec7543afb66da6ec0e03c0ac"},
		{"content", identity.ContentHash(rich(), textHash), "sha256:7def72364931d58c0433e3aad79badaa380900bfadf75d050b0522e84a014690"},
		{"id from text", contentValue(0, item("- - A x 1")), "sha256:e1cd573418b08b3951f7da0a8fefd2e0afe099a69e48725ffae3a9aea50e3e05"},
		{"id from text and date", contentValue(0, item("- - A x 2"), item("- - A x 1")), "sha256:890d12ab09c199574ff9534de6bfbda7139795c6ccb258f7cf93c159d20dba62"},
		{"id from enclosures too", contentValue(0, item("- - A x 1 2.mp3"), item("- - A x 1 1.mp3")), "sha256:591ca158928733e13dae1d29972a74868468607a3df85229018e91233e356e9f"},
		{"id with a counter", contentValue(1, photo("2"), photo("1")), "sha256:92325602760829bf3a1eaa768cf97864c1ea8257ae3e7d5053ec1092a5dc92b2"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, c.got, c.want)
		}
	}
}

func TestWhatIsAnEdit(t *testing.T) {
	link := func(it *entry.Item) *entry.Node { return &it.Body[1].Children[0] }
	image := func(it *entry.Item) *entry.Node { return &it.Body[1].Children[1] }
	for want, changes := range map[string]map[string]func(*entry.Item){
		"~guid:a": {
			"the title":           func(it *entry.Item) { it.Title += "!" },
			"an author":           func(it *entry.Item) { it.Authors[1] = "The release team" },
			"one author less":     func(it *entry.Item) { it.Authors = it.Authors[:1] },
			"the link":            func(it *entry.Item) { it.Link = "https://example.org/a?page=3" },
			"a longer parameter":  func(it *entry.Item) { it.Link += "&tokens=1" },
			"an enclosure":        func(it *entry.Item) { it.Enclosures[0].URL = "https://example.org/b.mp3" },
			"an enclosure's type": func(it *entry.Item) { it.Enclosures[0].Type = "audio/ogg" },
			"no enclosure":        func(it *entry.Item) { it.Enclosures = nil },
			"no body":             func(it *entry.Item) { it.Body = nil },
			"a word":              func(it *entry.Item) { it.Body[1].Children[9].Text = "End" },
			"emphasis":            func(it *entry.Item) { it.Body[1].Children[2].Kind = entry.Strong },
			"a link's target":     func(it *entry.Item) { link(it).URL = "https://example.org/b?id=2#top" },
			"a link's fragment":   func(it *entry.Item) { link(it).URL = "https://example.org/b?id=1#end" },
			"an image":            func(it *entry.Item) { image(it).URL = "https://example.org/d.png" },
			"an image's text":     func(it *entry.Item) { image(it).Text = "A graph" },
			"an image's title":    func(it *entry.Item) { image(it).Title = "Costs" },
			"a heading's level":   func(it *entry.Item) { it.Body[0].Level = 3 },
			"a list's start":      func(it *entry.Item) { it.Body[2].Offset = 0 },
			"a list's kind":       func(it *entry.Item) { it.Body[2].Ordered = false },
			"a language":          func(it *entry.Item) { it.Body[3].Language = "c" },
			"a header cell":       func(it *entry.Item) { it.Body[4].Children[0].Children[0].Header = false },
			"an embed's query":    func(it *entry.Item) { it.Body[5].URL = "https://example.org/watch?v=2" },
			"the nesting": func(it *entry.Item) {
				it.Body[6].Children, it.Body = append(it.Body[6].Children, it.Body[7:]...), it.Body[:7]
			},
		},
		"": {
			"the date":              func(it *entry.Item) { it.Published = january(2) },
			"the categories":        func(it *entry.Item) { it.Categories = nil },
			"an enclosure's length": func(it *entry.Item) { it.Enclosures[0].Length++ },
			"an enclosure's query":  func(it *entry.Item) { it.Enclosures[0].URL += "?listener=7" },
			"an image's query":      func(it *entry.Item) { image(it).URL += "?w=800" },
			"the link's tokens":     func(it *entry.Item) { it.Link += "&token=1&sig=2&Signature=3&Expires=4&nonce" },
			"a link's token":        func(it *entry.Item) { link(it).URL = "https://example.org/b?token=1&id=1#top" },
			"the body's origin":     func(it *entry.Item) { it.Origin = entry.OriginSummary },
		},
	} {
		for name, change := range changes {
			f, it := newFeed(), rich()
			f.pollItems(rich())
			change(&it)
			if got := describe(f.pollItems(it)); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}
