package entry

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Parse reads an entry's document. Elements and attributes that it does not
// know are ignored.
func Parse(doc []byte) (Entry, error) {
	return decode(doc, bytes.NewReader(doc), (*decoder).entry)
}

// ParseHead is like [Parse], but stops where the body begins, and so takes the
// same short time for any entry. It cannot see damage in the body.
func ParseHead(r io.Reader) (Entry, error) {
	buffered := bufio.NewReaderSize(r, usualHeadSize)
	if _, err := buffered.Peek(1); err != nil {
		return Entry{}, explain(err)
	}
	start, _ := buffered.Peek(buffered.Buffered())
	return decode(start, buffered, (*decoder).head)
}

const usualHeadSize = 2 << 10 // at most

func (d *decoder) entry() Entry {
	e := d.head()
	e.Body = d.nodes(0)
	for range d.children() {
		d.skip()
	}
	d.end()
	return e
}

// head reads up to the start tag of the content.
func (d *decoder) head() (e Entry) {
	root := d.root("entry")
	e.ID, e.Revision = root.attr("id"), int(d.number(root.attr("revision"), 32))
	e.FirstSeen, e.Updated = d.time(root.attr("first-seen")), d.time(root.attr("updated"))
	if e.ID == "" || e.Revision < 1 {
		d.fail(errors.New("the entry lacks its id or revision"))
	}
	for el := range d.children() {
		switch el.Name.Local {
		case "source":
			e.SourceHash, e.TextHash = el.attr("hash"), el.attr("text-hash")
			d.source(&e)
		case "title":
			e.Title = d.text()
		case "author":
			e.Authors = append(e.Authors, d.text())
		case "published":
			e.DateOrigin, e.Claimed = DateOrigin(el.attr("origin")), d.time(el.attr("claimed"))
			e.Published = d.time(d.text())
		case "categories":
			for child := range d.children() {
				if text := d.text(); child.Name.Local == "category" {
					e.Categories = append(e.Categories, text)
				}
			}
		case "enclosure":
			e.Enclosures = append(e.Enclosures, Enclosure{el.attr("href"), el.attr("type"), d.number(el.attr("length"), 64)})
			d.skip()
		case "content":
			e.Origin, e.ContentHash = Origin(el.attr("origin")), el.attr("hash")
			e.Degraded = el.attr("degraded") == "true"
			return e
		default:
			d.skip()
		}
	}
	d.fail(errors.New("the entry has no content element"))
	return e
}

func (d *decoder) source(e *Entry) {
	for el := range d.children() {
		switch text := d.text(); el.Name.Local {
		case "link":
			e.Link = text
		case "feed":
			e.FeedURL, e.Feed, e.FeedTitle = text, el.attr("name"), el.attr("title")
		case "guid":
			e.GUID, e.Basis = text, Basis(el.attr("basis"))
		}
	}
}

// maxDepth bounds the recursion of all that walks a body.
const maxDepth = 512

// nodes reads the content of an element of the body.
func (d *decoder) nodes(depth int) []Node {
	if depth > maxDepth {
		d.fail(fmt.Errorf("the body is nested more than %d deep", maxDepth))
	}
	var nodes []Node
	for {
		switch token := d.token().(type) {
		case xml.CharData:
			if last := len(nodes) - 1; last >= 0 && nodes[last].Kind == Text {
				nodes[last].Text += string(token)
			} else if len(token) > 0 {
				nodes = append(nodes, Node{Text: string(token)})
			}
		case xml.StartElement:
			if n, known := d.node(element(token)); known {
				n.Children = d.nodes(depth + 1)
				nodes = append(nodes, n)
			} else {
				d.skip()
			}
		case xml.EndElement, nil:
			return withoutIndentation(nodes, depth == 0)
		}
	}
}

// withoutIndentation drops the white space that stands between blocks.
func withoutIndentation(nodes []Node, blocks bool) []Node {
	if blocks || slices.ContainsFunc(nodes, func(n Node) bool { return n.Kind.IsBlock() }) {
		nodes = slices.DeleteFunc(nodes, func(n Node) bool { return n.Kind == Text && strings.TrimSpace(n.Text) == "" })
	}
	if len(nodes) == 0 {
		return nil
	}
	return nodes
}

// node makes the node that el starts, if el is of the vocabulary.
func (d *decoder) node(el element) (n Node, known bool) {
	kind := slices.Index(elementNames[:], el.Name.Local)
	if kind <= int(Text) || el.Name.Space != Namespace {
		return n, false
	}
	switch n.Kind = Kind(kind); n.Kind {
	case Link:
		n.URL = el.attr("href")
	case Image:
		n.URL, n.Text, n.Title = el.attr("src"), el.attr("alt"), el.attr("title")
	case Embed:
		n.URL = el.attr("src")
	case Heading:
		n.Level = int8(d.number(el.attr("level"), 8))
	case List:
		n.Ordered, n.Offset = el.attr("ordered") == "true", int32(d.number(cmp.Or(el.attr("start"), "1"), 32)-1)
	case Cell:
		n.Header = el.attr("header") == "true"
	case Code:
		if el.attr("block") == "true" {
			n.Kind, n.Language = CodeBlock, el.attr("language")
		}
	}
	return n, true
}
