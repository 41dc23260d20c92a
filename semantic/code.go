package semantic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

func (m *mapper) codeBlock(pre *html.Node) {
	var code codeText
	code.read(pre)
	m.addCode(&code, language(pre))
}

func (m *mapper) addCode(code *codeText, language string) {
	if text := printable(withLineFeeds(string(code.text))); strings.TrimSpace(text) != "" {
		m.out.block(entry.Node{Kind: entry.CodeBlock, Language: language, Children: []entry.Node{{Text: text}}})
	}
	m.out.endLine()
	for _, n := range code.media {
		m.node(n)
	}
	m.out.endLine()
}

// A codeText gathers what a pre element holds, or a table of code.
type codeText struct {
	text    []byte
	newLine bool         // an element that makes a line has begun or ended
	media   []*html.Node // a code block cannot hold these, so they follow it
	inTable bool         // not in a pre, so only elements make lines
}

func (c *codeText) read(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch a := n.DataAtom; {
		case n.Type == html.TextNode:
			c.writeText(n.Data)
		case n.Type != html.ElementNode || isUnseen(n) || a == atom.Button || isGutter(n):
		case a == atom.Td && isUnmarkedGutter(n):
		case a == atom.Br:
			c.write("\n")
		case a == atom.Img && emojiOf(n, attr(n, "src")) != "":
			c.write(attr(n, "alt"))
		case a == atom.Img || a == atom.Iframe || a == atom.Video || a == atom.Audio:
			c.media = append(c.media, n)
		default:
			c.newLine = c.newLine || isBlock(a)
			c.read(n)
			c.newLine = c.newLine || isBlock(a)
		}
	}
}

func (c *codeText) writeText(text string) {
	if !c.inTable {
		c.write(text)
	} else if !strings.Contains(text, "\n") || strings.Trim(text, " \t\n") != "" {
		c.write(strings.ReplaceAll(text, "\u00A0", " "))
	}
}

func (c *codeText) write(text string) {
	if end := len(c.text); c.newLine && end > 0 && c.text[end-1] != '\n' && !strings.HasPrefix(text, "\n") {
		c.text = append(c.text, '\n')
	}
	c.text, c.newLine = append(c.text, text...), false
}

// isGutter reports whether n holds the numbers of lines, if it stands in code
// or beside it. Highlighters give those a class, or keep them from being copied.
func isGutter(n *html.Node) bool {
	if first := n.FirstChild; first != nil && first.Type == html.TextNode && !isNumbers(first.Data) {
		return false // the quick way, for most of the elements in highlighted code
	}
	// Some put such a class on the code that is to be numbered.
	if n.DataAtom == atom.Code || hasClass(n, "line", "code-line") || !hasOnlyNumbers(n) {
		return false
	}
	return gutterClass.MatchString(attr(n, "class")) || isAriaHidden(n) ||
		style(n, "user-select") == "none" || style(n, "-webkit-user-select") == "none"
}

// gutterClass matches such as "lnt", "LineNr", "line-numbers-wrapper" and "rouge-gutter".
var gutterClass = regexp.MustCompile(`(?i)(^|\s)((rouge-)?gutter|blob-num|(crayon|urvanov-syntax-highlighter)-nums|` +
	`(\S+[_-])?(lnt?|ln-numbers|line[_-]?(no|nr|num|number)s?(div|-wrapper)?))(\s|$)`)

// isUnmarkedGutter reports whether a cell within a pre holds the number of the line beside it.
func isUnmarkedGutter(td *html.Node) bool {
	code := after(td)
	return before(td) == nil && code != nil && after(code) == nil && hasOnlyNumbers(td)
}

func hasOnlyNumbers(n *html.Node) bool {
	for text := range texts(n) {
		if !isNumbers(text) {
			return false
		}
	}
	return true
}

func isNumbers(text string) bool {
	if unicode.IsDigit(firstRune(text)) {
		text = strings.TrimRight(text, ":| ") // as in "12: "
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) && !unicode.IsSpace(r) })
}

func startsWithPre(n *html.Node) bool {
	return startsWith(n, func(first *html.Node) bool { return first.DataAtom == atom.Pre })
}

// isCodeTable reports whether a table sets code beside the numbers of its lines.
func isCodeTable(rows [][]*html.Node) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(cells []*html.Node) bool { return !isCodeRow(cells) })
}

func isCodeRow(cells []*html.Node) bool {
	if len(cells) != 2 {
		return false
	}
	numbers, code := cells[0], cells[1]
	if isGutter(numbers) {
		isCode := func(n *html.Node) bool { return n.DataAtom == atom.Pre || n.DataAtom == atom.Code && after(n) == nil }
		return startsWith(code, isCode) || hasClass(code, "code", "blob-code", "hljs-ln-code", "crayon-code", "urvanov-syntax-highlighter-code")
	}
	// A sanitizer may have taken the classes.
	return startsWithPre(code) && startsWithPre(numbers) && hasOnlyNumbers(numbers) && countsLines(firstText(numbers))
}

func countsLines(numbers string) bool { return strings.HasPrefix(Line(numbers)+" ", "1 2 ") }

// codeTable maps the code in such a table.
func (m *mapper) codeTable(rows [][]*html.Node) {
	if len(rows) == 1 && startsWithPre(rows[0][1]) {
		m.unwrap(rows[0][1])
		return
	}
	code := codeText{inTable: true}
	for i, cells := range rows {
		if i > 0 {
			code.write("\n")
		}
		code.read(cells[1])
	}
	m.addCode(&code, "")
}

// language finds the language-* class of a pre element. Highlighters put it on
// the code inside, on the element itself, or on one of two wrappers around it.
func language(pre *html.Node) (name string) {
	for n := range pre.ChildNodes() {
		if n.DataAtom == atom.Code {
			name = cmp.Or(name, languageClass(n))
		}
	}
	name = cmp.Or(name, languageClass(pre))
	for n, wrappers := pre, 0; wrappers < 2 && n.Parent != nil && isFirst(n); wrappers++ {
		n = n.Parent
		name = cmp.Or(name, languageClass(n))
	}
	return name
}

// isFirst reports whether nothing but indentation stands before n in its parent.
func isFirst(n *html.Node) bool {
	before := n.PrevSibling
	return before == nil || before.PrevSibling == nil && before.Type == html.TextNode && strings.TrimSpace(before.Data) == ""
}

func languageClass(n *html.Node) string {
	for class := range strings.FieldsSeq(printable(attr(n, "class"))) {
		if name, ok := strings.CutPrefix(class, "language-"); ok {
			return name
		}
	}
	return ""
}
