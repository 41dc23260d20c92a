package identity

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/entry"
)

// A wording is what a reader would notice of a revision. Its title, authors and
// lines are as [words] returns them.
type wording struct {
	title, authors string
	lines          []string
	lastLink       string        // its text
	code           []string      // as written, since white space counts there
	pictures       []*entry.Node // only of a body with no words
}

// wordingOf leaves out whatever one of the patterns matches.
func wordingOf(it *entry.Item, ignore []*regexp.Regexp) wording {
	without := func(text string) string {
		for _, pattern := range ignore {
			text = pattern.ReplaceAllLiteralString(text, " ")
		}
		return text
	}
	var authors []string
	for _, author := range it.Authors {
		authors = append(authors, without(author))
	}
	w := wording{title: words(without(it.Title)), authors: words(strings.Join(authors, " "))}

	text := appendText(nil, it.Body, false)
	for line := range strings.Lines(without(string(text))) {
		line = words(without(strings.TrimSpace(line))) // again, for the patterns with ^ or $
		if line != "" {
			w.lines = append(w.lines, line)
		}
	}
	var lastLink []entry.Node
	for n := range it.Body.All() {
		switch n.Kind {
		case entry.Code, entry.CodeBlock:
			w.code = append(w.code, strings.Trim(without(entry.Body(n.Children).PlainText()), "\n"))
		case entry.Link:
			lastLink = n.Children
		case entry.Image, entry.Embed:
			if len(w.lines) == 0 {
				w.pictures = append(w.pictures, n)
			}
		}
	}
	w.lastLink = words(string(appendText(nil, lastLink, false)))
	return w
}

// struck stands at both ends of struck words. No document can hold it.
const struck = '\x01'

// appendText appends the text of nodes, with a line for each block or table row.
func appendText(text []byte, nodes []entry.Node, inRow bool) []byte {
	for i := range nodes {
		n := &nodes[i]
		var border byte
		switch {
		case n.Kind == entry.Text:
			text = append(text, n.Text...)
		case n.Kind == entry.Strike:
			border = struck
		case n.Kind == entry.Sup || n.Kind == entry.Sub:
			border = ' ' // 10² is not 102
		case n.Kind.IsBlock() || n.Kind == entry.Break:
			border = '\n'
			if inRow {
				border = ' '
			}
		}
		if border == 0 {
			text = appendText(text, n.Children, inRow)
		} else {
			text = append(appendText(append(text, border), n.Children, inRow || n.Kind == entry.Row), border)
		}
	}
	return text
}

// plainSpelling undoes what a site may change in all its texts at once.
var plainSpelling = strings.NewReplacer(
	"[…]", "...", "[...]", "...", "(…)", "...", "(...)", "...", "……", "...", "…", "...", "ʼ", "'",
	"https://www.", "", "http://www.", "", "https://", "", "http://", "",
)

// words returns the words, numbers and signs of a text with one space between
// any two, and with all quotes alike and all dashes alike.
func words(text string) string {
	const alone, inWord, inNumber = 0, 1, 2
	var out strings.Builder
	last, lastClass := ' ', alone
	for _, r := range norm.NFC.String(plainSpelling.Replace(text)) {
		class := alone
		switch {
		case unicode.IsSpace(r):
			last, lastClass = r, alone
			continue
		case unicode.IsDigit(r):
			class = inNumber
		case unicode.IsLetter(r):
			if r < utf8.RuneSelf || !unicode.In(r, unspaced...) {
				class = inWord
			}
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector): // invisible
			continue
		case unicode.IsMark(r):
			class = lastClass
		case unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune("`´′″", r):
			r = '"'
		case unicode.Is(unicode.Dash, r):
			r = '-'
			if last == '-' {
				continue
			}
		}
		if out.Len() > 0 && (class == alone || class != lastClass) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last, lastClass = r, class
	}
	return out.String()
}

// unspaced are the scripts that put no spaces between words.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func (w wording) body() string { return strings.Join(w.lines, " ") }

// key is the same for two wordings that are exactly alike.
func (w wording) key() string {
	fields := slices.Concat([]string{w.title, w.authors, w.body()}, w.code)
	for _, n := range w.pictures {
		fields = append(fields, steadyURL(n), n.Text, n.Title)
	}
	return hashOf(fields...)
}

// saysTheSame reports whether two wordings differ in form at most.
func saysTheSame(a, b wording) bool {
	return a.title == b.title && a.authors == b.authors && sameWords(a.lines, b.lines) && showsTheSame(a, b)
}

// sameWords compares two bodies, wherever their lines end. Two words may run
// together there, as they do when a site strips its tags; two numbers may not.
func sameWords(linesA, linesB []string) bool {
	a, b := strings.Join(linesA, "\n"), strings.Join(linesB, "\n")
	for a != "" && b != "" {
		if b[0] == '\n' {
			a, b = b, a
		}
		switch {
		case a[0] == b[0], a[0] == '\n' && b[0] == ' ':
			a, b = a[1:], b[1:]
		case a[0] == '\n' && !unicode.IsDigit(rune(b[0])):
			a = a[1:]
		default:
			return false
		}
	}
	return a == b
}

// showsTheSame compares what words do not tell: the layout of code, and pictures
// that stand alone. Code that only one side has is a matter of words or markup.
func showsTheSame(a, b wording) bool {
	hasLayout, hasWords := map[string]bool{}, map[string]bool{}
	for _, code := range a.code {
		hasLayout[code], hasWords[words(code)] = true, true
	}
	for _, code := range b.code {
		if !hasLayout[code] && hasWords[words(code)] {
			return false
		}
	}
	return len(a.lines)+len(b.lines) > 0 || slices.EqualFunc(a.pictures, b.pictures, isSamePicture)
}

// isSamePicture allows for a move to another host, or into a folder there.
func isSamePicture(a, b *entry.Node) bool {
	_, pathA := cutSite(steadyURL(a))
	_, pathB := cutSite(steadyURL(b))
	samePath := strings.HasSuffix(pathA, pathB) || strings.HasSuffix(pathB, pathA)
	return samePath && words(a.Text) == words(b.Text) && words(a.Title) == words(b.Title)
}

// figure matches a number such as 1,234, 1.2k or the -3 of "Score: -3", and the
// word that follows it, whose ending may change with the number.
var figure = regexp.MustCompile(`(?:(: )- )?\p{Nd}+(?: [.,] \p{Nd}+)*(?: [kKM]\b)?(?:( [a-zA-Z]+?)(?:ies|y|ys|s)\b)?`)

// shape returns a line with its figures blanked, or "" if it has no figure or
// nothing else: nothing says what a bare figure counts.
func shape(line string) string {
	if !strings.ContainsFunc(line, unicode.IsDigit) {
		return ""
	}
	blanked := figure.ReplaceAllString(line, "${1}0$2")
	if strings.Trim(blanked, "0 ") == "" {
		return ""
	}
	return blanked
}

// changesData reports whether two lines of one shape differ in more figures than
// counters or a footer have, as a corrected row of results or of tides does.
func changesData(before, after string) bool {
	const mostCounters = 10
	was, is := figure.FindAllString(before, -1), figure.FindAllString(after, -1)
	changed := 0
	for i := range min(len(was), len(is)) {
		if was[i] != is[i] {
			changed++
		}
	}
	return changed > mostCounters
}
