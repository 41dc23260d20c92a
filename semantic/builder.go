package semantic

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/entry"
)

// A builder makes a body from a stream of text and of changes in style.
//
// It is lazy, and that is what makes a body canonical. A space, a break, an
// inline element or a paragraph comes into being only when content follows
// that needs it. So nothing is empty, no white space stands at an edge, and
// equal elements that touch become one.
type builder struct {
	nodes     []entry.Node // finished nodes that wait for their parent to end
	lineStart int          // where in nodes the inline content of the current block starts
	lineKind  entry.Kind   // what that block will be: Paragraph, Heading or Caption
	level     int8         // of the Heading

	wanted []mark     // the inline elements that the next content belongs in
	open   []openMark // those that the last content is in
	space  bool       // white space has followed the last content
	breaks int        // so many breaks have
	lines  int        // how often plainLineEnd was called

	chars     strings.Builder // all text so far, which the Text nodes share
	textStart int             // where in chars the text that has no node yet starts

	// budget is the number of bytes left for what can outgrow the source, such
	// as a long link around many paragraphs. Below zero, the body is given up.
	budget int
}

// A mark is an inline element that holds others.
type mark struct {
	kind entry.Kind
	url  string
}

type openMark struct {
	mark
	start int // where in nodes its children start
}

func newBuilder(sourceSize int) *builder {
	b := &builder{lineKind: entry.Paragraph, budget: 1<<20 + 8*sourceSize}
	b.nodes = make([]entry.Node, 0, min(4+sourceSize/256, 32))
	b.chars.Grow(min(sourceSize, 64<<10))
	return b
}

func (b *builder) body() entry.Body {
	b.endLine()
	return b.take(0)
}

// text adds s, with its white space collapsed.
func (b *builder) text(s string) {
	s = withoutFiller(s)
	for s != "" {
		size := cleanPrefix(s)
		if size > 0 {
			b.beginContent()
			b.chars.WriteString(s[:size])
		} else {
			var r rune
			r, size = utf8.DecodeRuneInString(s)
			if unicode.IsSpace(r) {
				b.closeUnwanted()
				b.space = true
			} else if r == utf8.RuneError {
				b.beginContent()
				b.chars.WriteRune(r)
			}
		}
		s = s[size:]
	}
}

// endsInDigit reports whether the text so far does.
func (b *builder) endsInDigit() bool { return unicode.IsDigit(lastRune(b.chars.String())) }

func (b *builder) lineBreak() {
	b.closeUnwanted()
	b.breaks++
}

// maxLines is how many lines of plain text are kept apart. A line may take two
// bytes to write, and takes two hundred in a body.
const maxLines = 1 << 18

// plainLineEnd ends a line of plain text, or its paragraph. Past maxLines it
// adds a space instead.
func (b *builder) plainLineEnd(endsParagraph bool) {
	b.lines++
	switch {
	case b.lines > maxLines:
		b.space = true
	case endsParagraph:
		b.endLine()
	default:
		b.lineBreak()
	}
}

// inline adds an inline node that holds no others.
func (b *builder) inline(n entry.Node) {
	b.beginContent()
	b.push(n)
}

// block adds a finished block.
func (b *builder) block(n entry.Node) {
	b.endLine()
	b.push(n)
	b.lineStart = len(b.nodes)
}

// collect returns the blocks that add adds, and leaves them out of the body.
func (b *builder) collect(add func()) []entry.Node {
	b.endLine()
	start, kind := len(b.nodes), b.lineKind
	b.lineKind = entry.Paragraph
	add()
	b.endLine()
	b.lineStart, b.lineKind = start, kind
	return b.take(start)
}

// endLine makes a block of the inline content so far, if there is any.
func (b *builder) endLine() {
	b.closeTo(0)
	b.endText()
	content := b.take(b.lineStart)
	if content != nil {
		n := entry.Node{Kind: b.lineKind, Children: content}
		if n.Kind == entry.Heading {
			n.Level = b.level
		}
		b.push(n)
	}
	b.lineStart = len(b.nodes)
}

// beginContent adds what has been waiting for content to follow.
func (b *builder) beginContent() {
	b.closeUnwanted()
	if midLine := len(b.nodes) > b.lineStart || b.chars.Len() > b.textStart; midLine {
		for range b.breaks {
			b.push(entry.Node{Kind: entry.Break})
		}
		if b.space && b.breaks == 0 {
			b.chars.WriteByte(' ')
		}
	}
	b.space, b.breaks = false, 0
	for _, m := range b.wanted[len(b.open):] {
		b.endText()
		b.open = append(b.open, openMark{m, len(b.nodes)})
		b.budget -= len(m.url)
	}
}

func (b *builder) closeUnwanted() {
	kept := 0
	for kept < min(len(b.open), len(b.wanted)) && b.open[kept].mark == b.wanted[kept] {
		kept++
	}
	b.closeTo(kept)
}

// closeTo ends all open marks but the outermost n.
func (b *builder) closeTo(n int) {
	for i, m := range slices.Backward(b.open[n:]) {
		b.endText()
		node := entry.Node{Kind: m.kind, URL: m.url, Children: b.take(m.start)}
		if m.start > b.lineStart && isNoteMark(&node, &b.nodes[m.start-1], b.open[:n+i]) {
			node.Children = []entry.Node{{Kind: entry.Sup, Children: node.Children}}
		}
		b.push(node)
	}
	b.open = b.open[:n]
}

func (b *builder) push(n entry.Node) {
	b.endText()
	b.nodes = append(b.nodes, n)
}

func (b *builder) endText() {
	if text := b.chars.String()[b.textStart:]; text != "" {
		b.nodes = append(b.nodes, entry.Node{Text: text})
		b.textStart = b.chars.Len()
	}
}

// take removes the nodes from start on, and returns them, or nil for none.
func (b *builder) take(start int) []entry.Node {
	taken := append([]entry.Node(nil), b.nodes[start:]...)
	b.nodes = b.nodes[:start]
	return taken
}
