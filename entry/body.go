package entry

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/internal/xmltext"
)

// A Body is the content of an entry: a sequence of blocks.
type Body []Node

// A Node is a block, an inline element or a run of text.
//
// The children of a node are all blocks or all inline. A [Quote] holds blocks,
// a [List] holds items, a [Table] rows and a [Row] cells. A [ListItem] or
// [Cell] holds blocks, or the content of its only paragraph. A [CodeBlock]
// holds one [Text]. All others hold inline nodes, or nothing.
type Node struct {
	Kind     Kind
	Ordered  bool   // List: its items are numbered
	Header   bool   // Cell: it heads a row or column
	Level    int8   // Heading: 1 to 6
	Offset   int32  // ordered List: its first number, less one
	Text     string // Text: the text; Image: the alternative text
	URL      string // Link, Image, Embed
	Title    string // Image
	Language string // CodeBlock
	Children []Node
}

// A Kind is a word of the body vocabulary.
type Kind uint8

// The inline kinds, then the blocks.
const (
	Text Kind = iota
	Link
	Emphasis
	Strong
	Strike
	Sub
	Sup
	Code
	Break
	Image

	Paragraph
	Heading
	List
	ListItem
	Quote
	CodeBlock
	Table
	Row
	Cell
	Caption
	Embed
	Separator
)

var elementNames = [...]string{
	Text: "text", Link: "link", Emphasis: "emphasis", Strong: "strong", Strike: "strike",
	Sub: "sub", Sup: "sup", Code: "code", Break: "break", Image: "image",
	Paragraph: "paragraph", Heading: "heading", List: "list", ListItem: "item", Quote: "quote",
	CodeBlock: "code", Table: "table", Row: "row", Cell: "cell", Caption: "caption",
	Embed: "embed", Separator: "separator",
}

// String returns the name of the kind's XML element, or "text".
func (k Kind) String() string {
	if int(k) >= len(elementNames) {
		return "unknown"
	}
	return elementNames[k]
}

// IsBlock reports whether nodes of this kind stand on lines of their own.
func (k Kind) IsBlock() bool { return k >= Paragraph && k < deleted }

// All yields every node of the body in document order, parents first.
func (b Body) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { walk(b, yield) }
}

func walk(nodes []Node, yield func(*Node) bool) bool {
	for i := range nodes {
		if !yield(&nodes[i]) || !walk(nodes[i].Children, yield) {
			return false
		}
	}
	return true
}

// PlainText returns the words of the body without any markup, each block and
// each break starting a new line.
func (b Body) PlainText() string {
	size := 0
	for n := range b.All() {
		size += len(n.Text) + 1
	}
	var text strings.Builder
	text.Grow(size)
	newLine := false
	for n := range b.All() {
		switch {
		case n.Kind.IsBlock() || n.Kind == Break:
			newLine = text.Len() > 0
		case n.Kind == Text:
			if newLine {
				text.WriteByte('\n')
			}
			text.WriteString(n.Text)
			newLine = false
		}
	}
	return text.String()
}

// block writes an element of the body, and all that it holds.
func (w *writer) block(name string, attrs []string, content []Node) {
	if len(content) == 0 || !content[0].Kind.IsBlock() {
		w.line(name, attrs, content)
		return
	}
	w.open(name, attrs...)
	for i := range content {
		n := &content[i]
		w.block(n.Kind.String(), n.attrs(), n.Children)
	}
	w.close(name)
}

// attrs returns the node's attributes as pairs of name and value.
func (n *Node) attrs() []string {
	switch n.Kind {
	case Link:
		return []string{"href", n.URL}
	case Image:
		return []string{"src", n.URL, "alt", n.Text, "title", n.Title}
	case Embed:
		return []string{"src", n.URL}
	case Heading:
		return []string{"level", number(int64(n.Level))}
	case List:
		return []string{"ordered", boolean(n.Ordered), "start", n.start()}
	case CodeBlock:
		return []string{"block", "true", "language", n.Language}
	case Cell:
		return []string{"header", boolean(n.Header)}
	}
	return nil
}

// start returns the first number of a list, or nothing for the usual 1.
func (n *Node) start() string {
	if n.Offset == 0 {
		return ""
	}
	return strconv.Itoa(n.firstNumber())
}

// maxDepth bounds the recursion of all that walks a body.
const maxDepth = 512

func (d *decoder) body() Body {
	d.stack = make([]Node, 0, 64)
	return d.nodes(0)
}

// words reads a body for [ParseWords].
func (d *decoder) words(size int) (media Body) {
	var text strings.Builder
	text.Grow(size)
	for depth := 0; depth >= 0 && d.err == nil; {
		switch token := d.token(); token.Kind {
		case xmltext.Text:
			text.WriteString(token.Text)
		case xmltext.EndTag:
			depth--
		case xmltext.StartTag:
			n, known := d.node(element(token.StartElement))
			if !known {
				d.skip()
				continue
			}
			depth++
			if n.Kind.IsBlock() || n.Kind == Break {
				text.WriteByte('\n')
			}
			if n.Kind == Image || n.Kind == Embed {
				media = append(media, n)
			}
		}
	}
	if words := strings.TrimSpace(text.String()); words != "" {
		return append(Body{{Kind: Paragraph, Children: []Node{{Text: words}}}}, media...)
	}
	return media
}

// nodes reads the content of an element of the body.
func (d *decoder) nodes(depth int) []Node {
	if depth > maxDepth {
		d.fail(fmt.Errorf("the body is nested more than %d deep", maxDepth))
	}
	first := len(d.stack)
	for {
		switch token := d.token(); token.Kind {
		case xmltext.Text:
			if last := len(d.stack) - 1; last >= first && d.stack[last].Kind == Text {
				d.stack[last].Text += token.Text
			} else if token.Text != "" {
				d.stack = append(d.stack, Node{Text: token.Text})
			}
		case xmltext.StartTag:
			n, known := d.node(element(token.StartElement))
			if known {
				n.Children = d.nodes(depth + 1)
				d.stack = append(d.stack, n)
			} else {
				d.skip()
			}
		default:
			nodes := withoutIndentation(d.stack[first:], depth == 0)
			d.stack = d.stack[:first]
			return append([]Node(nil), nodes...)
		}
	}
}

// withoutIndentation drops the white space that stands between blocks.
func withoutIndentation(nodes []Node, blocks bool) []Node {
	if !blocks && !slices.ContainsFunc(nodes, isBlock) {
		return nodes
	}
	return slices.DeleteFunc(nodes, func(n Node) bool { return n.Kind == Text && strings.TrimSpace(n.Text) == "" })
}

// node makes the node that el starts, if el is of the vocabulary.
func (d *decoder) node(el element) (n Node, known bool) {
	kind := slices.Index(elementNames[:], el.Name.Local)
	if kind <= int(Text) || el.Name.Space != Namespace {
		return n, false
	}
	n.Kind = Kind(kind)
	switch n.Kind {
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
