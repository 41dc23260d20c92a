package feed

import (
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// FromPage makes a document of what was found on a web page, cleaned and bounded as a
// feed is. An item loses an address that cannot be used.
func FromPage(head Document, items []entry.Item) *Document {
	b := builder{Document: head}
	b.Title, b.Description, b.Language = semantic.Line(b.Title), semantic.Line(b.Description), semantic.Line(b.Language)
	b.Link = semantic.URL(b.Link, "")
	b.Image = semantic.URL(b.Image, b.Link)
	b.boundHead()
	for _, given := range items[:min(len(items), maxItems)] {
		given.Link, given.Image = semantic.URL(given.Link, b.Link), semantic.URL(given.Image, b.Link)
		if it, err := FromItem(given); err == nil {
			b.Items = append(b.Items, it)
		}
	}
	return &b.Document
}
