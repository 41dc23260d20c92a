package entry

import (
	"strings"
	"time"
)

// Markdown returns the whole item as by [Body.Markdown]: its title, a byline
// with its link, the body and the enclosures.
func (it *Item) Markdown() string { return it.article().Markdown() }

// HTML returns the whole item as an article element, as by [Body.HTML]: its
// title, a byline with its link, the body and the enclosures.
func (it *Item) HTML() string { return "<article>\n" + it.article().HTML() + "</article>\n" }

func (it *Item) article() (article Body) {
	if title := oneLine(it.Title); title != "" {
		article = append(article, Node{Kind: Heading, Level: 1, Children: []Node{{Text: title}}})
	}
	if byline := it.byline(); byline != nil {
		article = append(article, Node{Kind: Paragraph, Children: byline})
	}
	article = append(article, it.Body...)
	var files []Node
	for _, file := range it.Enclosures {
		if url := safeURL(file.URL); url != "" {
			files = append(files, Node{Kind: ListItem, Children: []Node{bareLink(url), {Text: " (" + file.label() + ")"}}})
		}
	}
	if files != nil {
		article = append(article, Node{Kind: List, Children: files})
	}
	return article
}

func (it *Item) byline() (parts []Node) {
	add := func(n Node) {
		if parts != nil {
			parts = append(parts, Node{Text: " · "})
		}
		parts = append(parts, n)
	}
	if authors := oneLine(strings.Join(it.Authors, ", ")); authors != "" {
		add(Node{Text: authors})
	}
	if !it.Published.IsZero() {
		add(Node{Text: it.Published.UTC().Format(time.DateOnly)})
	}
	if url := safeURL(it.Link); url != "" {
		add(bareLink(url))
	}
	return parts
}

func bareLink(url string) Node { return Node{Kind: Link, URL: url, Children: []Node{{Text: url}}} }
