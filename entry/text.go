package entry

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"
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
	var list []string
	digits := len(strconv.Itoa(len(t.refs.list)))
	attached := map[string]attachment{}
	for _, a := range slices.Backward(it.attachments()) {
		attached[a.url] = a
	}
	for _, ref := range t.refs.list {
		line := t.markup(fmt.Sprintf("%-*s %s", digits+2, bracketed(ref.Number), ref.URL))
		a := attached[ref.URL]
		if a.label != "" {
			line += t.markup(" (" + a.label + ")")
		}
		list = append(list, line)
		if a.description != "" {
			list = append(list, t.withMargin(strings.Repeat(" ", digits+3), "", opts.limit(), func(width int) []string {
				return t.block(&Node{Kind: Caption, Children: []Node{{Text: a.description}}}, width)
			})...)
		}
	}
	return joinLines(appendApart(lines, list))
}

// DiffText returns all that counts in an edit, as text made for comparing by
// lines: the title, authors, link and enclosures, then the body. Nothing is
// wrapped or aligned, and addresses stand where they occur, so an edit changes
// only the lines that it touches.
func (it *Item) DiffText() string { return it.diffText("") }

// diffText has a further line, if that is not empty, on what became of the picture.
func (it *Item) diffText(picture string) string {
	var lines []string
	field := func(name, value string) {
		value = oneLine(value)
		if value != "" {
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
	field("Picture", picture)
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
		return t.withMargin(strings.Repeat("#", n.level())+" ", "", width, func(width int) []string {
			return t.wrap(t.inline(n.Children, StyleHeading), width)
		})
	case Quote:
		return t.withMargin("│ ", "│ ", width, func(width int) []string { return t.blocks(n.Children, width, false) })
	case CodeBlock:
		return t.withMargin("  ", "", width, func(width int) []string { return t.code(n, width) })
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
		lines = append(lines, t.withMargin(marker, "", width, func(width int) []string {
			return t.blocks(item.Children, width, tight)
		})...)
	}
	return lines
}

// withMargin sets content beside a margin that holds first on its first line
// and rest on the others. Where that would leave too little room, there is no
// margin.
func (t *typesetter) withMargin(first, rest string, width int, content func(width int) []string) []string {
	margin := len([]rune(first))
	if width-margin < narrowest {
		return content(width)
	}
	lines := content(width - margin)
	prefix := first
	for i, line := range lines {
		mark := strings.TrimRight(prefix, " ")
		lines[i] = t.markup(mark)
		if line != "" {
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
	for _, line := range n.codeLines() {
		line, lead := expandTabs(line), ""
		for room := width; ; room = width - 2 {
			size := fittingBytes(line, room)
			lines = append(lines, lead+t.painted(StyleCode, line[:size]))
			line, lead = line[size:], t.markup("↪")+" "
			if line == "" {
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

func bracketed(number int) string { return "[" + strconv.Itoa(number) + "]" }

const (
	gutter = 2 // columns of the terminal between those of a table

	// A column is squeezed no further than its longest word, and no further
	// than this, lest it hold one word a line.
	narrowestColumn = 10
	// A word that is longer than this, such as an address, may be cut.
	longestWord = 24
	// Past these, a table is no grid to the eye, however wide the screen.
	mostColumns = 40
	widestGrid  = 400
)

// table sets a table as a grid or, if none fits, as a record for each row.
func (t *typesetter) table(table *Node, width int) []string {
	rows := make([][]run, len(table.Children))
	for y, row := range table.Children {
		for _, cell := range row.Children {
			var style Style
			if cell.Header {
				style = StyleStrong
			}
			rows[y] = append(rows[y], t.inline(cell.Children, style))
		}
	}
	if t.forDiff {
		return t.unaligned(rows)
	}
	if widths, fits := columnWidths(rows, columnCount(table), min(width, widestGrid)); fits {
		return t.grid(rows, widths, hasHeader(table))
	}
	return t.records(rows, width, hasHeader(table))
}

// columnWidths gives each column the least that it needs, and shares the rest
// of width out evenly among those that can use it.
func columnWidths(rows [][]run, count, width int) (widths []int, fits bool) {
	if count > mostColumns {
		return nil, false
	}
	widths, wanted := make([]int, count), make([]int, count)
	for _, row := range rows {
		for x, cell := range row {
			for _, line := range cell.lines(unlimited) {
				wanted[x] = max(wanted[x], displaywidth.Bytes(line.text))
			}
			for _, word := range cell.words() {
				widths[x] = max(widths[x], min(displaywidth.String(strings.TrimSpace(word)), longestWord))
			}
		}
	}
	spare := width - gutter*(count-1)
	for x := range widths {
		widths[x] = min(wanted[x], max(widths[x], narrowestColumn))
		spare -= widths[x]
	}
	for spare > 0 && !slices.Equal(widths, wanted) {
		for x := range widths {
			if spare > 0 && widths[x] < wanted[x] {
				widths[x]++
				spare--
			}
		}
	}
	return widths, spare >= 0
}

func (t *typesetter) grid(rows [][]run, widths []int, header bool) (lines []string) {
	set := make([][]string, len(rows))
	tall := false // some row takes several lines, so all need a blank one between them
	for y, row := range rows {
		set[y] = t.gridRow(row, widths)
		tall = tall || len(set[y]) > 1 && (y > 0 || !header)
	}
	for y, row := range set {
		if y == 1 && header {
			rules := make([]string, len(widths))
			for x, width := range widths {
				rules[x] = strings.Repeat("─", width)
			}
			lines = append(lines, t.markup(strings.TrimRight(strings.Join(rules, strings.Repeat(" ", gutter)), " ")))
		} else if y > 0 && tall {
			lines = append(lines, "")
		}
		lines = append(lines, row...)
	}
	return lines
}

func (t *typesetter) gridRow(row []run, widths []int) (lines []string) {
	var used []int // of each line
	indent := 0
	for x, cell := range row {
		for i, line := range cell.lines(widths[x]) {
			if i == len(lines) {
				lines, used = append(lines, ""), append(used, 0)
			}
			if len(line.text) > 0 {
				lines[i] += strings.Repeat(" ", max(0, indent-used[i])) + t.paintRun(line)
				used[i] = indent + displaywidth.Bytes(line.text)
			}
		}
		indent += widths[x] + gutter
	}
	return lines
}

// records sets each cell on a line of its own, after the name of its column.
func (t *typesetter) records(rows [][]run, width int, header bool) (lines []string) {
	var names []run
	if header && len(rows) > 1 {
		names, rows = rows[0], rows[1:]
	}
	for _, row := range rows {
		var record []string
		for x, cell := range row {
			if len(cell.text) == 0 {
				continue
			}
			if x < len(names) && len(names[x].text) > 0 {
				cell = joinRuns([]run{names[x], cell}, ": ")
			}
			marker := "  "
			if record == nil {
				marker = "▸ "
			}
			record = append(record, t.withMargin(marker, "", width, func(width int) []string { return t.wrap(cell, width) })...)
		}
		lines = appendApart(lines, record)
	}
	return lines
}

func (t *typesetter) unaligned(rows [][]run) (lines []string) {
	for _, row := range rows {
		lines = append(lines, t.wrap(joinRuns(row, " | "), unlimited)...)
	}
	return lines
}

func joinRuns(runs []run, separator string) (joined run) {
	for i, r := range runs {
		if i > 0 {
			joined.add(0, separator)
		}
		joined.text, joined.styles = append(joined.text, r.text...), append(joined.styles, r.styles...)
	}
	return joined
}
