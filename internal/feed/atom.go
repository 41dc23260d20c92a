package feed

import (
	"cmp"
	"strings"

	"github.com/mmcdole/gofeed/atom"

	"github.com/rssd-dev/rssd/entry"
)

func (f *xmlFeed) atomHead(b *builder) error {
	feed, err := read(&f.skeleton, new(atom.Parser).Parse, f.head, f.scope, "feed")
	if err != nil {
		return err
	}
	b.GUIDBasis = entry.BasisAtomID
	b.Title = f.text(feed.Title).line()
	b.Description = f.text(feed.Subtitle).line()
	b.Link, _ = firstURL(f.alternates(feed.Links), b.url)
	b.authors = lines(names(feed.Authors))
	return nil
}

func (f *xmlFeed) atomItem(fields []element, in scope) (draft, error) {
	parsed, err := read(&f.skeleton, new(atom.Parser).Parse, fields, in, "feed", "entry")
	if err != nil {
		return draft{}, err
	}
	e := parsed.Entries[0]
	ext := extensions(e.Extensions)
	d := draft{
		guid:      f.text(e.ID).value(),
		title:     f.text(cmp.Or(e.Title, ext.first("dc:title"))),
		published: cmp.Or(e.Published, ext.first("dc:issued", "dc:date")),
		updated:   e.Updated,
		summaries: f.texts(e.Summary),
		authors:   names(e.Authors),
	}
	d.links = append(f.alternates(e.Links), permalink(d.guid))
	if e.Content != nil {
		d.contents = f.texts(e.Content.Value)
	}
	d.contents = append(d.contents, f.texts(ext.first("content:encoded"))...)
	if len(d.authors) == 0 {
		d.authors = ext.all("dc:creator")
	}
	if len(d.authors) == 0 && e.Source != nil {
		d.authors = names(e.Source.Authors)
	}
	for _, category := range e.Categories {
		d.categories = append(d.categories, cmp.Or(category.Label, category.Term))
	}
	for _, link := range e.Links {
		if strings.EqualFold(link.Rel, "enclosure") {
			d.files = append(d.files, file{f.text(link.Href), link.Type, link.Length})
		}
	}
	f.addExtensions(&d, ext)
	return d, nil
}

// alternates returns the addresses of the thing itself, web pages first.
func (f *xmlFeed) alternates(links []*atom.Link) []text {
	var pages, others []text
	for _, link := range links {
		switch {
		case !strings.EqualFold(link.Rel, "alternate"):
		case link.Type == "" || strings.Contains(link.Type, "html"):
			pages = append(pages, f.text(link.Href))
		default:
			others = append(others, f.text(link.Href))
		}
	}
	return append(pages, others...)
}

func names(people []*atom.Person) (names []string) {
	for _, person := range people {
		if person.Name != "" {
			names = append(names, person.Name)
		}
	}
	return names
}
