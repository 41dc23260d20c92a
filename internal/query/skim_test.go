package query

import (
	"slices"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
)

// mixesBlocksAndText reports what the schema forbids. It is unclear where a word ends there.
func mixesBlocksAndText(nodes []entry.Node) bool {
	return slices.ContainsFunc(nodes, func(n entry.Node) bool {
		return n.Kind.IsBlock() != nodes[0].Kind.IsBlock() || mixesBlocksAndText(n.Children)
	})
}

// FuzzSkim changes the document itself, as another program may have written it.
func FuzzSkim(f *testing.F) {
	e := searchedEntry("R&D <now>", "The quick ", "br", "own fox")
	e.Link, e.Categories = "https://example.org/a?b=1&c=2", []string{"Café"}
	e.Body = append(e.Body, entry.Node{Kind: entry.List, Ordered: true, Children: []entry.Node{{Kind: entry.ListItem, Children: []entry.Node{
		{Text: "one"}, {Kind: entry.Break}, {Kind: entry.Image, URL: "https://example.org/i.png", Text: "a curve"}, {Kind: entry.Sup, Children: []entry.Node{{Text: "2"}}},
	}}}})
	f.Add(e.XML())
	f.Fuzz(func(t *testing.T, doc []byte) {
		e, err := entry.Parse(doc)
		if err != nil || mixesBlocksAndText(e.Body) {
			return
		}
		skim := search.Text{Skim: search.NewSkim(doc)}
		fields := map[string][]string{"": {e.Title, e.Body.PlainText()}, "link:": {e.Link}, "author:": e.Authors, "category:": e.Categories}
		for field, texts := range fields {
			for _, text := range texts {
				query := field + `"` + text + `"`
				if s := words(query); s != nil && answer(s, search.Text{Entry: &e, HasBody: true}) == Yes && answer(s, skim) == No {
					t.Fatalf("%q matches %s, but not its skim", query, doc)
				}
			}
		}
	})
}
