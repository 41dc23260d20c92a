package entry

import (
	"cmp"
	"strings"
)

// A Reference is an address that an item points to.
type Reference struct {
	Number int    // from 1, as it stands in brackets in the item's text
	Kind   string // "link", "image", "embed" or "enclosure"
	URL    string // http, https or mailto
	Text   string // a link's text, an image's description or an enclosure's type
}

// References returns the links, images and embeds of the body in the order of
// their numbers in [Item.Text], and then the enclosures. An address that
// occurs twice has one number.
func (it *Item) References() []Reference { return it.references().list }

func (it *Item) references() *references {
	refs := it.Body.references()
	for _, file := range it.Enclosures {
		refs.add("enclosure", file.URL, oneLine(file.Type))
	}
	return refs
}

func (b Body) references() *references {
	refs := &references{numbers: map[string]int{}}
	refs.collect(b)
	return refs
}

type references struct {
	list    []Reference
	numbers map[string]int // by address
}

func (r *references) collect(nodes []Node) {
	for i := range nodes {
		n := &nodes[i]
		r.collect(n.Children) // first, since a link's number follows its content
		switch n.Kind {
		case Link:
			r.add("link", n.URL, cmp.Or(oneLine(Body(n.Children).PlainText()), describe(n.Children)))
		case Image, Embed:
			r.add(n.Kind.String(), n.URL, n.description())
		}
	}
}

func (r *references) add(kind, url, text string) {
	url = safeURL(url)
	if number, known := r.numbers[url]; known {
		r.list[number-1].Text = cmp.Or(r.list[number-1].Text, text)
	} else if url != "" {
		r.list = append(r.list, Reference{len(r.list) + 1, kind, url, text})
		r.numbers[url] = len(r.list)
	}
}

// label names an enclosure by its type, such as "audio/mpeg".
func (e Enclosure) label() string {
	mediaType, _, _ := strings.Cut(oneLine(e.Type), ";")
	return cmp.Or(mediaType, "enclosure")
}
