package semantic

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rssd-dev/rssd/entry"
)

// mathName returns the name of an element without its prefix, as in "mml:mi".
func mathName(n *html.Node) string {
	if n.Type != html.ElementNode {
		return ""
	}
	return n.Data[strings.IndexByte(n.Data, ':')+1:]
}

func isMath(n *html.Node) bool { return mathName(n) == "math" }

func startsWithMath(n *html.Node) bool {
	return startsWith(n, func(first *html.Node) bool { return isMath(first) && first.FirstChild != nil })
}

// isTeXScript reports whether n is a formula as MathJax 2 takes it.
func isTeXScript(n *html.Node) bool {
	return n != nil && n.DataAtom == atom.Script && strings.HasPrefix(attr(n, "type"), "math/tex")
}

// precedesTeXScript reports whether n is the preview or the picture of one.
func precedesTeXScript(n *html.Node) bool {
	next := after(n)
	return next != nil && (isTeXScript(next) || isTeXScript(after(next)))
}

// math maps MathML to its TeX, if it has that, or else to a line of text.
func (m *mapper) math(n *html.Node) {
	isDisplay := attr(n, "display") == "block"
	if source := texOf(n); source != "" {
		m.tex(source, isDisplay)
		return
	}
	if isDisplay {
		m.boundary()
		defer m.boundary()
	}
	text := cmp.Or(m.formula(n).text, attr(n, "alttext"))
	if unicode.IsDigit(firstRune(text)) && m.out.endsInDigit() { // 2¾ is not 23/4
		text = " " + text
	}
	m.out.text(text)
}

func texOf(math *html.Node) string {
	semantics := firstIn(math)
	if semantics == nil || mathName(semantics) != "semantics" || after(semantics) != nil {
		return ""
	}
	for n := range semantics.ChildNodes() {
		if encoding := strings.ToLower(attr(n, "encoding")); mathName(n) == "annotation" && strings.HasSuffix(encoding, "tex") {
			return firstText(n)
		}
	}
	return ""
}

// tex adds a formula as code, in which no renderer escapes anything.
func (m *mapper) tex(source string, isDisplay bool) {
	source = strings.TrimSpace(source)
	for _, wrapper := range [...][2]string{{"% <![CDATA[", "%]]>"}, {`{\displaystyle `, "}"}, {`{\textstyle `, "}"}} {
		if inner, found := strings.CutPrefix(source, wrapper[0]); found && strings.HasSuffix(inner, wrapper[1]) {
			source = strings.TrimSpace(strings.TrimSuffix(inner, wrapper[1]))
		}
	}
	if isDisplay {
		m.addCode(&codeText{text: []byte(source)}, "tex")
		return
	}
	outer := len(m.out.wanted)
	m.want(entry.Code)
	m.out.text(source)
	m.out.wanted = m.out.wanted[:outer]
}

// A formula is a part of some MathML, written in a line.
type formula struct {
	text  string
	shape shape
}

type shape int

const (
	single   shape = iota // a letter, number or sign, or something in brackets
	word                  // such as "sin"
	scripted              // such as "x^2"
	stacked               // a fraction or a root
	sequence
)

// operand returns f in brackets, if it is more complex than the given shape.
func (f formula) operand(most shape) string {
	if f.shape > most {
		return "(" + f.text + ")"
	}
	return f.text
}

// script returns f after the sign that raises or lowers it.
func (f formula) script(sign string) string {
	if strings.Trim(f.text, "′″‴'") == "" {
		return f.text
	}
	return sign + f.operand(word)
}

func (m *mapper) formula(n *html.Node) formula {
	if n.Type == html.TextNode {
		return token(n.Data)
	}
	var parts []formula
	for child := firstIn(n); child != nil && m.out.budget >= 0; child = after(child) {
		parts = append(parts, m.formula(child))
	}
	f := combine(n, parts)
	m.out.budget -= len(f.text) / 2 // each level copies what it holds
	return f
}

func token(text string) formula {
	const invisibleOperators = "\u2061\u2062\u2063\u2064"
	text = Line(strings.Trim(strings.TrimSpace(text), invisibleOperators))
	switch {
	case strings.Contains(text, " "):
		return formula{text, sequence}
	case utf8.RuneCountInString(text) > 1 && unicode.IsLetter(firstRune(text)):
		return formula{text, word}
	}
	return formula{text, single}
}

// combine writes an element of MathML, given its children.
func combine(n *html.Node, parts []formula) formula {
	switch name, count := mathName(n), len(parts); {
	case name == "annotation", name == "annotation-xml", name == "mphantom", isDropped(n.DataAtom):
		return formula{}
	case name == "mspace", name == "mtext" && count == 0:
		return formula{" " + row(parts).text, single}
	case name == "mglyph":
		return token(attr(n, "alt"))
	case name == "mtext":
		return formula{row(parts).text, max(word, row(parts).shape)}
	case name == "ms":
		return formula{`"` + row(parts).text + `"`, single}
	case name == "maction" && count > 0:
		return parts[0]
	case name == "mfrac" && count == 2 && isZero(attr(n, "linethickness")): // a binomial coefficient
		return formula{joined(parts, "; "), sequence}
	case name == "mfrac" && count == 2:
		return formula{parts[0].operand(scripted) + "/" + parts[1].operand(scripted), stacked}
	case name == "msqrt":
		return formula{"√" + row(parts).operand(word), stacked}
	case name == "mroot" && count == 2:
		return formula{parts[0].operand(word) + "^(1/" + parts[1].operand(word) + ")", stacked}
	case name == "mover" && count == 2 && accents[parts[1].text] != "" && utf8.RuneCountInString(parts[0].text) == 1:
		return formula{parts[0].text + accents[parts[1].text], single}
	case (name == "msup" || name == "mover") && count == 2:
		return formula{parts[0].operand(word) + parts[1].script("^"), scripted}
	case (name == "msub" || name == "munder") && count == 2:
		return formula{parts[0].operand(word) + parts[1].script("_"), scripted}
	case (name == "msubsup" || name == "munderover") && count == 3:
		return formula{parts[0].operand(word) + parts[1].script("_") + parts[2].script("^"), scripted}
	case name == "mmultiscripts" && count > 0:
		return multiscripts(n, parts)
	case name == "mfenced":
		return formula{attrOr(n, "open", "(") + joined(parts, separatorOf(n)) + attrOr(n, "close", ")"), single}
	case name == "mtable":
		return formula{joined(parts, "; "), sequence}
	case name == "mtr", name == "mlabeledtr":
		return formula{joined(parts, " "), sequence}
	}
	return row(parts)
}

// accents are the combining forms of the signs that stand over a letter.
var accents = map[string]string{
	"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "¯": "\u0304", "‾": "\u0304", "ˉ": "\u0304",
	"˙": "\u0307", "¨": "\u0308", "→": "\u20D7", "\u20D7": "\u20D7",
}

// separatorOf returns the first of the separators of an mfenced element.
func separatorOf(n *html.Node) string {
	if separators := strings.TrimSpace(attrOr(n, "separators", ",")); separators != "" {
		return string(firstRune(separators))
	}
	return " "
}

func isZero(length string) bool {
	return length != "" && strings.TrimRight(length, "0.emptx") == "" && length[0] == '0'
}

// multiscripts writes a base with pairs of a subscript and a superscript. Those
// that follow an mprescripts element stand before the base.
func multiscripts(n *html.Node, parts []formula) formula {
	var scripts [2]strings.Builder // after the base, and before it
	side, written := 0, 0
	child := firstIn(n)
	for _, part := range parts[1:] {
		child = after(child)
		if mathName(child) == "mprescripts" {
			side, written = 1, 0
			continue
		}
		scripts[side].WriteString(part.script([...]string{"_", "^"}[written%2]))
		written++
	}
	return formula{strings.TrimSpace(scripts[1].String() + " " + parts[0].operand(word) + scripts[0].String()), sequence}
}

func joined(parts []formula, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.text
	}
	return strings.Join(texts, separator)
}

// row writes parts side by side, with a space where two would run together.
func row(parts []formula) formula {
	var text strings.Builder
	var last formula
	count := 0
	for _, part := range parts {
		if part.text == "" {
			continue
		}
		if runTogether(last, part) {
			text.WriteByte(' ')
		}
		text.WriteString(part.text)
		last = part
		count++
	}
	switch all := text.String(); {
	case count <= 1:
		return last
	case all[0] == '(' && strings.IndexByte(all, ')') == len(all)-1:
		return formula{all, single}
	default:
		return formula{all, sequence}
	}
}

func runTogether(left, right formula) bool {
	end, start := lastRune(left.text), firstRune(right.text)
	if !unicode.In(end, unicode.L, unicode.N, unicode.Pe) || !unicode.In(start, unicode.L, unicode.N, unicode.Ps) {
		return false
	}
	switch {
	case left.shape == stacked || right.shape == stacked:
		return true
	case unicode.Is(unicode.Ps, start):
		return false
	}
	return left.shape != single || right.shape == word || right.shape == sequence || unicode.IsDigit(end) && unicode.IsDigit(start)
}
