package entry

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown returns the body as GitHub Flavored Markdown. All text is escaped,
// and only http, https and mailto addresses stay. What Markdown cannot say,
// such as a subscript, is written in HTML.
func (b Body) Markdown() string { return joinLines(markdownBlocks(withBareLinks(b), false)) }

// withBareLinks returns nodes with each web address in their text as a link.
// GitHub's Markdown would make it one anyway, and take any backslash that stood
// in it or after it for a part of the address.
func withBareLinks(nodes []Node) (linked []Node) {
	for _, n := range nodes {
		switch n.Kind {
		case Text:
			linked = append(linked, splitAtAddresses(terminalSafe(n.Text))...)
		case Link, Code, CodeBlock:
			linked = append(linked, n)
		default:
			n.Children = withBareLinks(n.Children)
			linked = append(linked, n)
		}
	}
	return linked
}

// bareAddress leaves out white space, quotation marks, <, > and the backtick.
var bareAddress = regexp.MustCompile(`\b(?i:https?://|www\.)[\pL\pN][!#-;=?-_a-~\pL\pN\pM]*`)

func splitAtAddresses(text string) (nodes []Node) {
	done := 0
	for _, at := range bareAddress.FindAllStringIndex(text, -1) {
		if strings.HasSuffix(text[:at[0]], "@") { // the host of a mail address
			continue
		}
		if at[0] > done {
			nodes = append(nodes, Node{Text: text[done:at[0]]})
		}
		address := withoutClosingPunctuation(text[at[0]:at[1]])
		link := bareLink(address)
		if safeURL(address) == "" {
			link.URL = "http://" + address
		}
		nodes = append(nodes, link)
		done = at[0] + len(address)
	}
	if done < len(text) {
		nodes = append(nodes, Node{Text: text[done:]})
	}
	return nodes
}

// withoutClosingPunctuation takes from an address what belongs to its sentence.
func withoutClosingPunctuation(address string) string {
	closing := ".,:;!?*'"
	for _, pair := range [...]string{"()", "[]"} {
		if !strings.Contains(address, pair[:1]) {
			closing += pair[1:]
		}
	}
	address = strings.TrimRight(address, closing)
	if strings.Count(address, ")") > strings.Count(address, "(") {
		return strings.TrimSuffix(address, ")")
	}
	return address
}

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
		lines := n.codeLines()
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
		content := withTaskBox(markdownBlocks(item.Children, tight))
		lines = append(lines, indented(content, marker, strings.Repeat(" ", len(marker)))...)
	}
	return lines
}

// withTaskBox lets the "[x]" or "[ ]" that starts an item be that of a task list.
func withTaskBox(item []string) []string {
	for _, box := range [...]string{"[x] ", "[ ] "} {
		if escaped := escapeMarkdown(box); len(item) > 0 && strings.HasPrefix(item[0], escaped) {
			item[0] = box + item[0][len(escaped):]
		}
	}
	return item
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
		lines[i] = first + line
		if line == "" {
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

// markdownInline writes inline nodes, with lineBreak for each break.
func markdownInline(nodes []Node, lineBreak string) string {
	var out []byte
	nodes = asInline(nodes)
	for i, n := range nodes {
		switch url := safeURL(n.URL); {
		case n.Kind == Text, n.Kind == Image && url == "":
			out = append(out, escapeMarkdown(n.Text)...)
		case n.Kind == Break:
			if bytes.HasSuffix(out, []byte(`\`)) { // some parsers miscount a row of them
				out = append(out, ' ')
			}
			out = append(out, lineBreak...)
		case n.Kind == Image:
			out = append(out, "!["+escapeMarkdown(n.Text)+"]"+destination(url, n.Title)...)
		case url != "":
			if bytes.HasSuffix(out, []byte("!")) { // it would make the link an image
				out = append(out[:len(out)-1], `\!`...)
			}
			out = append(out, markdownLink(&n, url, lineBreak)...)
		case n.Kind == Code && isOnlyText(n.Children) && !bytes.HasSuffix(out, []byte("`")):
			out = append(out, codeSpan(terminalSafe(n.Children[0].Text))...)
		default:
			before, _ := utf8.DecodeLastRune(out)
			out = append(out, delimited(n.Kind, markdownInline(n.Children, lineBreak), before, firstRune(nodes[i+1:]))...)
		}
	}
	return string(out)
}

func markdownLink(n *Node, url, lineBreak string) string {
	isBare := n.Kind == Embed || isOnlyText(n.Children) && n.Children[0].Text == url
	switch {
	case isBare && escape(url, "<>") == url:
		return "<" + url + ">"
	case isBare:
		return "[" + escapeMarkdown(url) + "]" + destination(url, "")
	}
	return "[" + markdownInline(n.Children, lineBreak) + "]" + destination(url, "")
}

func destination(url, title string) string {
	title = oneLine(title)
	if title != "" {
		title = ` "` + escape(title, `\"`) + `"`
	}
	return "(" + escape(url, "\\()<>`") + title + ")"
}

func codeSpan(code string) string {
	if code == "" {
		return ""
	}
	fence := backticks(code, 1)
	if len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

// delimited marks text that stands between the characters before and after.
// Markdown's marks work only where they hug a word or face white space, so
// elsewhere it uses HTML.
func delimited(kind Kind, text string, before, after rune) string {
	if text == "" || int(kind) >= len(htmlNames) || htmlNames[kind] == "" {
		return text
	}
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	if markTakesEffect(before, first) && markTakesEffect(after, last) {
		switch kind {
		case Emphasis:
			return "*" + text + "*"
		case Strong:
			return "**" + text + "**"
		case Strike:
			return "~~" + text + "~~"
		}
	}
	return "<" + htmlNames[kind] + ">" + text + "</" + htmlNames[kind] + ">"
}

// markTakesEffect reports whether a mark takes effect between these characters,
// where utf8.RuneError is the edge of the text.
func markTakesEffect(outside, inside rune) bool {
	if unicode.IsSpace(inside) || strings.ContainsRune("*~", inside) || strings.ContainsRune("*~", outside) {
		return false
	}
	return isWordRune(inside) || outside == utf8.RuneError || unicode.IsSpace(outside) || unicode.IsPunct(outside)
}

func isOnlyText(nodes []Node) bool { return len(nodes) == 1 && nodes[0].Kind == Text }

func escapeMarkdown(text string) string { return escape(terminalSafe(text), "\\`*_[]<>~$") }

var entityStart = regexp.MustCompile(`^&#?\w+;`)

// escape puts a backslash before each of the special characters in text, and
// before each ampersand that would start an entity.
func escape(text, special string) string {
	var out strings.Builder
	for i, r := range text {
		if strings.ContainsRune(special, r) || r == '&' && entityStart.MatchString(text[i:]) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
