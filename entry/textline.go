package entry

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/rivo/uniseg"
)

// A run is inline content as text, with a line feed for each break.
type run struct {
	text   []byte
	styles []Style // of each byte

	afterImage bool // the last content was an image, so a word must not touch it
}

func (r *run) add(style Style, text string) {
	r.text = append(r.text, text...)
	for range len(text) {
		r.styles = append(r.styles, style)
	}
}

// separate adds a space if the run ends with a word or a reference.
func (r *run) separate() {
	if last, _ := utf8.DecodeLastRune(r.text); isWordRune(last) || last == ']' || last == '>' {
		r.add(0, " ")
	}
}

func (r run) slice(from, to int) run { return run{text: r.text[from:to], styles: r.styles[from:to]} }

func (t *typesetter) inline(nodes []Node, style Style) (r run) {
	t.addInline(&r, nodes, style)
	return r
}

func (t *typesetter) addInline(r *run, nodes []Node, style Style) {
	for _, n := range asInline(nodes) {
		switch n.Kind {
		case Text:
			if r.afterImage && isWordRune(firstRune([]Node{n})) {
				r.separate()
			}
			r.add(style, terminalSafe(n.Text))
			r.afterImage = false
		case Break:
			r.add(0, "\n")
		case Image, Embed:
			r.separate()
			r.add(style|StyleCaption, placeholder(&n))
			r.afterImage = true
			t.addReference(r, n.URL)
		case Link:
			t.addInline(r, n.Children, style|StyleLink)
			t.addReference(r, n.URL)
		default:
			before, after := t.punctuation(&n)
			r.add(style, before)
			t.addInline(r, n.Children, style|styleOf(n.Kind))
			r.add(style, after)
		}
	}
}

// addReference adds the number of an address, unless the text ends with it, as
// it does after an image that links to itself.
func (t *typesetter) addReference(r *run, url string) {
	url = safeURL(url)
	if url == "" {
		return
	}
	mark := " <" + url + ">"
	if !t.forDiff {
		mark = bracketed(t.refs.numbers[url])
	}
	if start := len(r.text) - len(mark); start < 0 || r.styles[start] != StyleMarkup || string(r.text[start:]) != mark {
		r.add(StyleMarkup, mark)
	}
}

// placeholder returns what stands for an image or embed. The title of an image
// is shown too: in a comic it is half the joke.
func placeholder(n *Node) string {
	text := n.description()
	if title := oneLine(n.Title); title != "" && title != text {
		text += " — " + title
	}
	if text == "" {
		return "[" + n.Kind.String() + "]"
	}
	return "[" + n.Kind.String() + ": " + text + "]"
}

func styleOf(kind Kind) Style {
	switch kind {
	case Emphasis:
		return StyleEmphasis
	case Strong:
		return StyleStrong
	case Strike:
		return StyleStrike
	case Code:
		return StyleCode
	}
	return 0
}

// punctuation returns what marks an inline element where no style does.
func (t *typesetter) punctuation(n *Node) (before, after string) {
	switch {
	case n.Kind == Sup:
		return scriptMarks("^", n)
	case n.Kind == Sub:
		return scriptMarks("_", n)
	case n.Kind == Code && t.paint == nil:
		return "`", "`"
	case n.Kind == Strike && t.paint == nil:
		return "~~", "~~"
	case n.Kind == Emphasis && t.forDiff:
		return "*", "*"
	case n.Kind == Strong && t.forDiff:
		return "**", "**"
	}
	return "", ""
}

// scriptMarks marks raised or lowered text, so that 10² does not read as 102.
func scriptMarks(mark string, n *Node) (before, after string) {
	text := Body(n.Children).PlainText()
	switch first, size := utf8.DecodeRuneInString(text); {
	case strings.ContainsRune("[(*†‡®™", first), text == "st", text == "nd", text == "rd", text == "th":
		return "", ""
	case strings.ContainsAny(strings.TrimRight(text[size:], "+-−"), " +-−/="):
		return mark + "(", ")"
	}
	return mark, ""
}

// paintRun returns a run as it is to be printed.
func (t *typesetter) paintRun(r run) string {
	var line strings.Builder
	for from, to := 0, 0; from < len(r.text); from = to {
		for to < len(r.text) && r.styles[to] == r.styles[from] {
			to++
		}
		line.WriteString(t.painted(r.styles[from], string(r.text[from:to])))
	}
	return line.String()
}

const tabWidth = 4

func (t *typesetter) wrap(r run, width int) (lines []string) {
	for _, line := range r.lines(width) {
		lines = append(lines, t.paintRun(line))
	}
	return lines
}

// lines breaks a run into lines of at most width columns. A word that is wider
// than that is cut.
func (r run) lines(width int) (lines []run) {
	start, used := 0, 0
	endLine := func(end int) {
		line := r.slice(start, end)
		lines = append(lines, line.slice(0, len(bytes.TrimRight(line.text, " \n"))))
		start, used = end, 0
	}
	for at, word := range r.words() {
		visible := strings.TrimRight(word, " \n")
		size := displaywidth.String(visible)
		if used > 0 && used+size > width {
			endLine(at)
		}
		for rest := visible; size > width; {
			cut := fittingBytes(rest, width)
			if cut == len(rest) {
				break
			}
			size -= displaywidth.String(rest[:cut])
			rest = rest[cut:]
			endLine(at + len(visible) - len(rest))
		}
		used += size + len(word) - len(visible)
		if strings.HasSuffix(word, "\n") {
			endLine(at + len(word))
		}
	}
	if start < len(r.text) {
		endLine(len(r.text))
	}
	return lines
}

// words yields the pieces between which a line may break, each with its offset
// and the white space after it. The rules are Unicode's, except that a
// reference stays with what it follows, and that ASCII breaks only at spaces:
// an address, a date or a --flag is of no use in two halves.
func (r run) words() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text := string(r.text)
		for start, rest, state := 0, text, -1; rest != ""; {
			_, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
			end := len(text) - len(rest)
			if rest != "" && text[end-1] != '\n' && (r.styles[end] == StyleMarkup || isVisibleASCII(text[end-1]) && isVisibleASCII(text[end])) {
				continue
			}
			if !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

func isVisibleASCII(b byte) bool { return ' ' < b && b <= '~' }

// fittingBytes returns how many bytes of text fit in width columns: at least
// those of one character.
func fittingBytes(text string, width int) (size int) {
	for g := displaywidth.StringGraphemes(text); g.Next(); size += len(g.Value()) {
		width -= g.Width()
		if width < 0 && size > 0 {
			break
		}
	}
	return size
}

// expandTabs returns a line of code with spaces up to each tab stop.
func expandTabs(line string) string {
	var out strings.Builder
	for piece := range strings.SplitSeq(line, "\t") {
		piece = terminalSafe(piece)
		out.WriteString(piece + strings.Repeat(" ", tabWidth-displaywidth.String(piece)%tabWidth))
	}
	return strings.TrimRight(out.String(), " ")
}
