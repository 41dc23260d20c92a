package entry

import (
	"strings"
	"unicode/utf8"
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
			r.add(style, inLine(n.Text))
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
	if url = safeURL(url); url == "" {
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
		return script("^", n)
	case n.Kind == Sub:
		return script("_", n)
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

// script marks raised or lowered text, so that 10² does not read as 102.
func script(mark string, n *Node) (before, after string) {
	text := Body(n.Children).PlainText()
	switch first, _ := utf8.DecodeRuneInString(text); {
	case strings.ContainsRune("[(*†‡®™", first), text == "st", text == "nd", text == "rd", text == "th":
		return "", ""
	case strings.Contains(text, " "):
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
