package feed

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/semantic"
)

// An xmlFeed is an RSS or Atom document, taken apart.
type xmlFeed struct {
	isAtom      bool
	native      string // the prefix of the root
	scope       scope
	head, items []element

	fieldsRead int // of the head, or of the item that is being read
}

func parseXML(src string, root token, url string) (*Document, error) {
	f, err := splitXML(src, root, url)
	if err != nil {
		return nil, err
	}
	head := f.fields(f.head, f.scope)
	if f.fieldsRead > maxFields {
		return nil, errTooManyFields
	}
	b := newBuilder(src, url, entry.BasisGUID)
	b.Language = text{src: root.attrs.get("xml:lang")}.line()
	if f.isAtom {
		atomHead(b, head)
	} else {
		rssHead(b, head)
	}
	b.boundHead()
	b.MovedTo = head.first("itunes:new-feed-url").raw().url("")
	b.Older = olderPage(head, b.url)
	for _, e := range f.items {
		b.unread = append(b.unread, func(known map[string]entry.Item) error {
			in := f.scope.enter(e.attrs)
			source := []string{strings.TrimSpace(e.content), string(e.attrs), in.base}
			return b.addUnlessKnown(known, source, func() (draft, error) { return f.item(e, in) })
		})
	}
	return &b.Document, nil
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
		} else if name := f.field(e, f.scope).name; name == "item" || name == "entry" {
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

// item reads an item's element, inside which the given scope holds.
func (f *xmlFeed) item(e element, in scope) (draft, error) {
	children, err := elements(e.content, 0)
	if err != nil {
		return draft{}, err
	}
	read := rssItem
	if f.isAtom {
		read = atomItem
	}
	f.fieldsRead = 0
	d := read(f.fields(children, in))
	d.links = append(d.links, permalink(e.attrs.get("rdf:about")))

	size := len(d.item.GUID)
	for _, name := range slices.Concat(d.item.Authors, d.item.Categories) {
		size += len(name)
	}
	switch {
	case f.fieldsRead > maxFields:
		return draft{}, errTooManyFields
	case size >= maxNames:
		return draft{}, errLongFields
	}
	return d, nil
}

// A field is an element of an item, of the feed's head, or of another field.
// The zero field stands for one that is missing, and all its values are empty.
type field struct {
	name    string // in lower case, with the usual prefix; with none if it is the format's own
	attrs   attrs
	content string // as written
	scope   scope  // inside it
	feed    *xmlFeed
}

func (f *xmlFeed) field(e element, outer scope) field {
	in := outer.enter(e.attrs)
	written, name := splitName(e.name)
	switch prefix := in.prefix(e.name); {
	case prefix == "" || prefix == f.native || prefix == "atom" && f.isAtom:
	case prefix == written:
		name = e.name
	default:
		name = prefix + ":" + name
	}
	return field{name, e.attrs, e.content, in, f}
}

// fields returns elements as fields, and counts them. Past the limit it
// returns none.
func (f *xmlFeed) fields(elements []element, outer scope) fields {
	list := make(fields, 0, len(elements))
	for _, e := range elements {
		if e.role == fieldRole {
			f.fieldsRead++
		}
		if f.fieldsRead > maxFields {
			return nil
		}
		list = append(list, f.field(e, outer))
	}
	return list
}

func (f field) children() fields {
	if f.content == "" {
		return nil
	}
	children, _ := elements(f.content, 0) // the scan of the item held them to the limits
	return f.feed.fields(children, f.scope)
}

// raw returns the content, whatever format it is declared to have.
func (f field) raw() text { return text{src: f.content, isXML: true, base: f.scope.base} }

// value returns the content as an id, a number or a code.
func (f field) value() string { return strings.TrimSpace(xmltext.Clean(f.raw().value())) }

// text returns the content in its declared format. Atom and Media RSS take it
// for plain text if there is none.
func (f field) text() text {
	if f.content == "" {
		return text{}
	}
	prefix, _ := splitName(f.name)
	return f.raw().declared(f.attrs, prefix == "" && f.feed.isAtom || prefix == "atom" || prefix == "media")
}

// prose is like text, for a body or a description.
func (f field) prose() text {
	t := f.text()
	switch {
	case strings.EqualFold(f.attr("type"), "application/octet-stream"):
		return f.raw().unpacked()
	case strings.HasPrefix(f.name, "media:") && t.isXML && t.format == plainFormat:
		t.format = escapedFormat
	}
	return t
}

func (f field) attr(name string) string { return xmltext.Clean(f.attrs.get(name)) }

// address returns an attribute that holds a URL.
func (f field) address(attr string) text { return text{src: f.attrs.get(attr), base: f.scope.base} }

// fields are in the order of the document.
type fields []field

// all yields the fields that have any of the names.
func (fs fields) all(names ...string) iter.Seq[field] {
	return func(yield func(field) bool) {
		for _, f := range fs {
			if slices.Contains(names, f.name) && !yield(f) {
				return
			}
		}
	}
}

// first tries the names in turn, and returns the first field that is not blank.
func (fs fields) first(names ...string) field {
	for _, name := range names {
		if i := fs.index(name); i >= 0 {
			return fs[i]
		}
	}
	return field{}
}

func (fs fields) index(name string) int {
	return slices.IndexFunc(fs, func(f field) bool { return f.name == name && !isBlank(f.content) })
}

// last returns the last field of a name, blank or not.
func (fs fields) last(name string) (last field) {
	for f := range fs.all(name) {
		last = f
	}
	return last
}

// lastToFirst sorts names by where their first fields stand, from the end.
func (fs fields) lastToFirst(names ...string) []string {
	slices.SortFunc(names, func(a, b string) int { return fs.index(b) - fs.index(a) })
	return names
}

// texts returns the first text of each name that has one.
func (fs fields) texts(names ...string) (texts []text) {
	for _, name := range names {
		if i := fs.index(name); i >= 0 {
			texts = append(texts, fs[i].prose())
		}
	}
	return texts
}

// date tries the names in turn, and returns the first date that can be read.
func (fs fields) date(names ...string) time.Time {
	for _, name := range names {
		for f := range fs.all(name) {
			if date := parseDate(f.raw().value()); !date.IsZero() {
				return date
			}
		}
	}
	return time.Time{}
}

// names returns the people or categories that such fields name.
func (fs fields) names(fieldNames ...string) (names []string) {
	for f := range fs.all(fieldNames...) {
		if name := strings.TrimSpace(xmltext.Clean(nameIn(f.content))); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// nameIn returns the <name> in an element's content, else the <email>, else
// the content itself.
func nameIn(content string) string {
	if !strings.Contains(content, "<") {
		return unescape(content)
	}
	children, _ := elements(content, 0)
	if !slices.ContainsFunc(children, func(e element) bool { return e.role != noRole }) {
		return fromXML(content, htmlFormat)
	}
	parts := map[string]string{}
	for _, e := range children {
		_, local := splitName(e.name)
		parts[local] = fromXML(e.content, htmlFormat)
	}
	return cmp.Or(parts["name"], parts["email"])
}

// A scope is what an element inherits from those around it.
type scope struct {
	url      string // of the feed
	base     string // xml:base, resolved; empty if there is none
	prefixes *prefixes
}

// prefixes maps those that one element declares to the usual ones.
type prefixes struct {
	usual map[string]string
	outer *prefixes
}

// enter returns the scope inside an element with these attributes.
func (s scope) enter(a attrs) scope {
	inner := s
	for name, value := range a.all {
		switch prefix, local := splitName(name); {
		case name == "xml:base" && value != "":
			if base := semantic.URL(value, cmp.Or(s.base, s.url)); base != "" && len(base) <= maxBase {
				inner.base = base
			}
		case name == "xmlns":
			local = ""
			fallthrough
		case prefix == "xmlns":
			if usual, known := usualPrefix(value); known {
				if inner.prefixes == s.prefixes {
					inner.prefixes = &prefixes{map[string]string{}, s.prefixes}
				}
				inner.prefixes.usual[local] = usual
			}
		}
	}
	return inner
}

// prefix returns the usual prefix for the namespace of an element. Where that
// is undeclared or mistyped, the prefix is taken at its word.
func (s scope) prefix(name string) string {
	written, _ := splitName(name)
	for p := s.prefixes; p != nil; p = p.outer {
		if usual, declared := p.usual[written]; declared {
			return usual
		}
	}
	return written
}

func usualPrefix(namespace string) (prefix string, known bool) {
	_, address, _ := strings.Cut(strings.ToLower(namespace), "://")
	switch strings.TrimRight(address, "/#") {
	case "purl.org/rss/1.0", "my.netscape.com/rdf/simple/0.9", "channel.netscape.com/rdf/simple/0.9":
		return "", true
	case "www.w3.org/2005/atom", "purl.org/atom/ns":
		return "atom", true
	case "purl.org/rss/1.0/modules/content":
		return "content", true
	case "purl.org/dc/elements/1.1", "purl.org/dc/terms":
		return "dc", true
	case "search.yahoo.com/mrss", "www.rssboard.org/media-rss":
		return "media", true
	case "www.itunes.com/dtds/podcast-1.0.dtd":
		return "itunes", true
	}
	return "", false
}
