package feed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// rootContent returns all from the root's start tag to its last end tag.
func rootContent(src string, root token) (string, error) {
	if root.kind == emptyTag {
		return "", nil
	}
	src, end := src[root.end:], -1
	for t := range tokens(src) {
		if t.kind == endTag && strings.EqualFold(t.name, root.name) {
			end = t.start
		}
	}
	if end < 0 {
		return "", errCutOff
	}
	return src[:end], nil
}

// An xmlFeed is an RSS or Atom document, taken apart.
type xmlFeed struct {
	skeleton
	scope       scope
	head, items []element
}

func parseXML(src string, root token, url string, newest Newest) (*Document, error) {
	f, err := splitXML(src, root, url)
	if err != nil {
		return nil, err
	}
	readHead := f.rssHead
	if f.isAtom {
		readHead = f.atomHead
	}
	b := newBuilder(url, entry.BasisGUID)
	b.Language = text{src: root.attrs.get("xml:lang")}.line()
	if err := readHead(b); err != nil {
		return nil, err
	}
	b.Items = slices.Grow(b.Items, len(f.items))
	b.know(newest(len(f.items)))
	for _, e := range f.items {
		in := f.scope.enter(e.attrs)
		source := []string{strings.TrimSpace(e.content), string(e.attrs), in.base}
		if err := b.addOrRecall(source, func() (draft, error) { return f.item(e, in) }); err != nil {
			return nil, err
		}
	}
	return &b.Document, nil
}

func (f *xmlFeed) item(e element, in scope) (draft, error) {
	fields, err := elements(e.content, 0)
	if err != nil {
		return draft{}, err
	}
	readItem := f.rssItem
	if f.isAtom {
		readItem = f.atomItem
	}
	d, err := readItem(fields, in)
	d.links = append(d.links, permalink(e.attrs.get("rdf:about")))
	return d, err
}

func splitXML(src string, root token, url string) (*xmlFeed, error) {
	name := strings.ToLower(root.name)
	_, kind := splitName(name)
	f := &xmlFeed{scope: scope{url: url}.enter(root.attrs)}
	f.isAtom, f.native = kind == "feed" || kind == "entry", f.scope.prefix(name)

	content, err := rootContent(src, root)
	if err != nil {
		return nil, err
	}
	depth := 1
	if kind == "rss" {
		depth++ // for its channel
	}
	children, err := elements(content, depth)
	if err != nil {
		return nil, err
	}
	if kind == "entry" {
		f.items = []element{{content: content}}
		return f, nil
	}
	channel := slices.IndexFunc(children, func(e element) bool { return e.role == channelRole })
	if channel >= 0 {
		f.scope = f.scope.enter(children[channel].attrs)
	}
	for _, e := range children {
		if e.role != itemRole {
			f.head = append(f.head, e)
		} else if name := f.name(e, f.scope.enter(e.attrs)); name == "item" || name == "entry" {
			f.items = append(f.items, e)
		}
	}
	switch {
	case len(f.items) > maxItems:
		return nil, errTooManyItems
	case kind == "rdf" && channel < 0 && len(f.items) == 0:
		return nil, fmt.Errorf("%w: it is RDF, but has no channel", ErrNotAFeed)
	}
	return f, nil
}
