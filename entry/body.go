package entry

import (
	"iter"
	"strings"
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
func (k Kind) IsBlock() bool { return k >= Paragraph }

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
	var text strings.Builder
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
