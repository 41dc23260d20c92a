package entry

import (
	"slices"
	"strconv"
	"strings"
)

// Markdown returns the body as GitHub Flavored Markdown. All text is escaped,
// and only http, https and mailto addresses stay. What Markdown cannot say,
// such as a subscript, is written in HTML.
func (b Body) Markdown() string { return joinLines(markdownBlocks(b, false)) }

func markdownBlocks(nodes []Node, tight bool) (lines []string) {
	blocks := asBlocks(nodes)
	for i, n := range blocks {
		block := markdownBlock(&n)
		if i > 0 && n.Kind == List && blocks[i-1].Kind == List && blocks[i-1].Ordered == n.Ordered {
			lines = append(lines, "", "<!-- -->") // or the two would be one
		}
		// Only a list that starts at 1 can follow a paragraph directly.
		if tight && n.firstNumber() == 1 {
			lines = append(lines, block...)
		} else {
			lines = appendApart(lines, block)
		}
	}
	return lines
}

func markdownBlock(n *Node) []string {
	switch n.Kind {
	case Paragraph:
		return markdownParagraph(n.Children)
	case Caption:
		return markdownParagraph([]Node{{Kind: Emphasis, Children: n.Children}})
	case Embed:
		return markdownParagraph([]Node{*n})
	case Heading:
		text := strings.TrimSpace(markdownInline(n.Children, "<br>"))
		if strings.HasSuffix(text, "#") { // it would be taken for a closing mark
			text = text[:len(text)-1] + `\#`
		}
		return []string{strings.Repeat("#", n.level()) + " " + text}
	case Quote:
		return indented(markdownBlocks(n.Children, false), "> ", "> ")
	case CodeBlock:
		lines := n.listing()
		fence := backticks(strings.Join(lines, "\n"), 3)
		return slices.Concat([]string{fence + strings.ReplaceAll(n.language(), "`", "")}, lines, []string{fence})
	case List:
		return markdownList(n)
	case Table:
		return markdownTable(n)
	case Separator:
		return []string{"***"}
	}
	return markdownBlocks(n.Children, false)
}

func markdownParagraph(content []Node) (lines []string) {
	for line := range strings.Lines(strings.TrimSpace(markdownInline(content, "\\\n"))) {
		lines = append(lines, escapeLineStart(strings.TrimSpace(line)))
	}
	return lines
}

// escapeLineStart keeps a line of text from being read as the start of a block.
func escapeLineStart(line string) string {
	rest := strings.TrimLeft(line, "0123456789")
	digits := line[:len(line)-len(rest)]
	switch {
	case rest == "":
	case digits == "" && strings.ContainsRune("#+-=:|", rune(rest[0])),
		digits != "" && strings.ContainsRune(".)", rune(rest[0])) && (len(rest) == 1 || rest[1] == ' '):
		return digits + `\` + rest
	}
	return line
}

func markdownList(list *Node) (lines []string) {
	tight := isTight(list)
	for i, item := range list.Children {
		marker := "- "
		if list.Ordered {
			marker = strconv.Itoa(max(0, list.firstNumber()+i)) + ". "
		}
		if !tight && i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, indented(markdownBlocks(item.Children, tight), marker, strings.Repeat(" ", len(marker)))...)
	}
	return lines
}

// markdownTable writes an empty header if the table has none: Markdown needs one.
func markdownTable(table *Node) (lines []string) {
	columns := columnCount(table)
	if columns == 0 {
		return nil
	}
	rows, header := table.Children, make([]Node, columns)
	if hasHeader(table) {
		copy(header, rows[0].Children)
		rows = rows[1:]
	}
	lines = append(lines, markdownRow(header), strings.Repeat("| --- ", columns)+"|")
	for _, row := range rows {
		lines = append(lines, markdownRow(row.Children))
	}
	return lines
}

func markdownRow(cells []Node) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = strings.ReplaceAll(markdownInline(cell.Children, "<br>"), "|", `\|`)
	}
	return "| " + strings.Join(texts, " | ") + " |"
}

// indented puts first before the first of lines, and rest before the others.
func indented(lines []string, first, rest string) []string {
	for i, line := range lines {
		if lines[i] = first + line; line == "" {
			lines[i] = strings.TrimRight(first, " ")
		}
		first = rest
	}
	return lines
}

// backticks returns more backticks than code has in a row, and at least so many.
func backticks(code string, least int) string {
	for row := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '`' }) {
		least = max(least, len(row)+1)
	}
	return strings.Repeat("`", least)
}
