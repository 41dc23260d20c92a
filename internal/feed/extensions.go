package feed

import (
	ext "github.com/mmcdole/gofeed/extensions"
)

// extensions are the elements from other namespaces, by prefix and name.
type extensions ext.Extensions

// all returns the values of the elements with a name such as "dc:creator".
func (x extensions) all(name string) (values []string) {
	prefix, local := splitName(name)
	for _, e := range x[prefix][local] {
		if e.Value != "" {
			values = append(values, e.Value)
		}
	}
	return values
}

// first returns the first value that any of the names has.
func (x extensions) first(names ...string) string {
	for _, name := range names {
		if values := x.all(name); len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// addExtensions adds what Dublin Core, podcasts and Media RSS say of an item.
func (s *skeleton) addExtensions(d *draft, x extensions) {
	d.categories = append(d.categories, x.all("dc:subject")...)
	d.summaries = append(d.summaries, s.texts(x.first("dc:description"), x.first("itunes:summary"))...)
	s.addMedia(d, x["media"])
	d.summaries = append(d.summaries, s.texts(x.first("itunes:subtitle"))...)
}

// addMedia reads the Media RSS elements of an item, a group or a content.
func (s *skeleton) addMedia(d *draft, media map[string][]ext.Extension) {
	for _, e := range media["description"] {
		d.summaries = append(d.summaries, s.text(e.Value))
	}
	for _, e := range media["content"] {
		d.files = append(d.files, file{s.text(e.Attrs["url"]), e.Attrs["type"], e.Attrs["filesize"]})
		s.addMedia(d, e.Children)
	}
	for _, e := range media["group"] {
		s.addMedia(d, e.Children)
	}
}
