package entry

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// TextOptions say how to lay out text. The zero value gives plain lines of any
// length.
type TextOptions struct {
	// Width is the number of terminal columns to wrap at, or 0 for no limit.
	Width int

	// Paint, if set, is given each piece of text that has a style, and returns
	// it as it is to be printed, usually between escape sequences. A piece
	// lies within one line. Without Paint, `code` and ~~struck text~~ are
	// marked by punctuation.
	Paint func(style Style, text string) string
}

// A Style is a set of the roles that a piece of text has.
type Style uint16

// The roles of text.
const (
	StyleEmphasis Style = 1 << iota
	StyleStrong         // also the header of a table
	StyleStrike
	StyleCode
	StyleLink
	StyleHeading
	StyleCaption // also what stands for an image or embed
	StyleMarkup  // not the publisher's words: bullets, bars, rules and references
)

// Text lays the body out for a terminal, with a line feed after each line. A
// number in brackets follows each link, image and embed; see
// [Item.References]. There is no other control character, but for those that
// opts.Paint adds.
func (b Body) Text(opts TextOptions) string {
	t := typesetter{paint: opts.Paint, refs: b.references()}
	return joinLines(t.blocks(b, opts.limit(), false))
}

// Text is like [Body.Text], followed by a list of the item's references. Their
// addresses are never wrapped, so that they can be clicked and copied.
func (it *Item) Text(opts TextOptions) string {
	t := typesetter{paint: opts.Paint, refs: it.references()}
	lines := t.blocks(it.Body, opts.limit(), false)
	if len(lines) > 0 && len(t.refs.list) > 0 {
		lines = append(lines, "")
	}
	digits := len(strconv.Itoa(len(t.refs.list)))
	for _, ref := range t.refs.list {
		line := t.markup(fmt.Sprintf("%-*s %s", digits+2, bracketed(ref.Number), ref.URL))
		if ref.Kind == "enclosure" {
			line += t.markup(" (" + Enclosure{Type: ref.Text}.label() + ")")
		}
		lines = append(lines, line)
	}
	return joinLines(lines)
}

// DiffText returns all that counts in an edit, as text made for comparing by
// lines: the title, authors, link and enclosures, then the body. Nothing is
// wrapped or aligned, and addresses stand where they occur, so an edit changes
// only the lines that it touches.
func (it *Item) DiffText() string {
	var lines []string
	field := func(name, value string) {
		if value = oneLine(value); value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	field("Title", it.Title)
	for _, author := range it.Authors {
		field("Author", author)
	}
	field("Link", it.Link)
	for _, file := range it.Enclosures {
		field("Enclosure", file.URL+" ("+file.label()+")")
	}
	t := typesetter{forDiff: true}
	return joinLines(appendApart(lines, t.blocks(it.Body, unlimited, false)))
}

const (
	unlimited = math.MaxInt32
	narrowest = 12 // columns that nesting leaves to the text
	ruleWidth = 24
)

func (o TextOptions) limit() int {
	if o.Width <= 0 {
		return unlimited
	}
	return o.Width
}

// A typesetter turns nodes into lines of text.
type typesetter struct {
	paint   func(Style, string) string
	refs    *references
	forDiff bool
}

// blocks sets nodes one below the other, with blank lines unless they are tight.
func (t *typesetter) blocks(nodes []Node, width int, tight bool) (lines []string) {
	for _, n := range asBlocks(nodes) {
		if tight {
			lines = append(lines, t.block(&n, width)...)
		} else {
			lines = appendApart(lines, t.block(&n, width))
		}
	}
	return lines
}

func (t *typesetter) block(n *Node, width int) []string {
	switch n.Kind {
	case Paragraph:
		return t.wrap(t.inline(n.Children, 0), width)
	case Caption:
		return t.wrap(t.inline(n.Children, StyleCaption), width)
	case Embed:
		return t.wrap(t.inline([]Node{*n}, 0), width)
	case Heading:
		return t.hang(strings.Repeat("#", n.level())+" ", "", width, func(width int) []string {
			return t.wrap(t.inline(n.Children, StyleHeading), width)
		})
	case Quote:
		return t.hang("│ ", "│ ", width, func(width int) []string { return t.blocks(n.Children, width, false) })
	case CodeBlock:
		return t.hang("  ", "", width, func(width int) []string { return t.code(n, width) })
	case List:
		return t.list(n, width)
	case Table:
		return t.table(n, width)
	case Separator:
		return []string{t.markup(strings.Repeat("─", min(width, ruleWidth)))}
	}
	return t.blocks(n.Children, width, false)
}

func (t *typesetter) list(list *Node, width int) (lines []string) {
	tight := isTight(list)
	first := list.firstNumber()
	digits := max(len(strconv.Itoa(first)), len(strconv.Itoa(first+len(list.Children)-1)))
	if t.forDiff {
		digits = 0
	}
	for i, item := range list.Children {
		marker := "• "
		if list.Ordered {
			marker = fmt.Sprintf("%*d. ", digits, first+i)
		}
		if !tight && i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, t.hang(marker, "", width, func(width int) []string {
			return t.blocks(item.Children, width, tight)
		})...)
	}
	return lines
}

// hang sets content beside a margin that holds first on its first line and rest
// on the others. Where that would leave too little room, there is no margin.
func (t *typesetter) hang(first, rest string, width int, content func(width int) []string) []string {
	margin := len([]rune(first))
	if width-margin < narrowest {
		return content(width)
	}
	lines := content(width - margin)
	prefix := first
	for i, line := range lines {
		mark := strings.TrimRight(prefix, " ")
		if lines[i] = t.markup(mark); line != "" {
			lines[i] += strings.Repeat(" ", margin-len([]rune(mark))) + line
		}
		prefix = rest
	}
	return lines
}

// code sets a code block. A line that is too long goes on after an arrow.
func (t *typesetter) code(n *Node, width int) (lines []string) {
	if t.forDiff && n.language() != "" {
		lines = append(lines, "("+n.language()+")")
	}
	for _, line := range n.listing() {
		line, lead := expandTabs(line), ""
		for room := width; ; room = width - 2 {
			size := fit(line, room)
			lines = append(lines, lead+t.painted(StyleCode, line[:size]))
			if line, lead = line[size:], t.markup("↪")+" "; line == "" {
				break
			}
		}
	}
	return lines
}

func (t *typesetter) markup(text string) string { return t.painted(StyleMarkup, text) }

func (t *typesetter) painted(style Style, text string) string {
	if t.paint == nil || style == 0 || text == "" {
		return text
	}
	return t.paint(style, text)
}

// appendApart appends block to lines, with a blank line between them.
func appendApart(lines, block []string) []string {
	if len(lines) > 0 && len(block) > 0 {
		lines = append(lines, "")
	}
	return append(lines, block...)
}

func joinLines(lines []string) string { return strings.Join(append(lines, ""), "\n") }

func bracketed(number int) string { return "[" + strconv.Itoa(number) + "]" }
