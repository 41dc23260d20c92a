package identity

import (
	"fmt"
	"path"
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
	lastLink       string // its text
	details        []detail
	pictures       []*entry.Node // only of a body with no words
}

// A detail is what the lines do not tell: the white space of code, the columns of
// a row, or the caption of a picture. It counts only where two revisions both
// have the thing that it is of.
type detail struct{ of, says string }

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
			code := strings.Trim(without(entry.Body(n.Children).PlainText()), "\n")
			w.details = append(w.details, detail{"code " + words(code), code})
		case entry.Row:
			var cells []string
			for _, cell := range n.Children {
				cells = append(cells, words(without(string(appendText(nil, cell.Children, true)))))
			}
			row := strings.TrimRight(strings.Join(cells, "\t"), "\t")
			w.details = append(w.details, detail{"row " + words(row), row})
		case entry.Link:
			lastLink = n.Children
		case entry.Image, entry.Embed:
			if len(w.lines) == 0 {
				w.pictures = append(w.pictures, n)
			}
			for i, caption := range []string{n.Text, n.Title} {
				if caption = words(without(caption)); caption != "" {
					w.details = append(w.details, detail{fmt.Sprint("caption ", i, path.Base(steadyURL(n))), caption})
				}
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
// any two, and with all quotes alike and all dashes alike. A prime, or a single
// quote that stands for one after a number, is no quote: 6′ is not 6″.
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
		case r == '′' || lastClass == inNumber && strings.ContainsRune("'‘’`´", r):
			r = '′'
		case unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune("`´″", r):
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
	fields := []string{w.title, w.authors, w.body()}
	for _, d := range w.details {
		fields = append(fields, d.says)
	}
	for _, n := range w.pictures {
		fields = append(fields, steadyURL(n), n.Text, n.Title)
	}
	return hashOf(fields...)
}

// saysTheSame reports whether two wordings differ in form at most.
func saysTheSame(a, b wording) bool {
	return a.title == b.title && a.authors == b.authors && sameWords(a.lines, b.lines) && showsTheSame(a, b) && changedDetails(a, b) == ""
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

// changedDetails lists the details that b gives otherwise than a. Several of one
// thing are compared in order, unless one has come or gone.
func changedDetails(a, b wording) string {
	was, had, count := map[string][]string{}, map[detail]bool{}, map[string]int{}
	for _, d := range a.details {
		was[d.of], had[d] = append(was[d.of], d.says), true
	}
	for _, d := range b.details {
		count[d.of]++
	}
	var changed []string
	place := map[string]int{}
	for _, d := range b.details {
		before := was[d.of]
		if len(before) > 0 && !had[d] || len(before) == count[d.of] && before[place[d.of]] != d.says {
			changed = append(changed, d.of+"\n"+d.says)
		}
		place[d.of]++
	}
	return strings.Join(changed, "\n")
}

// showsTheSame compares pictures that stand alone.
func showsTheSame(a, b wording) bool {
	return len(a.lines)+len(b.lines) > 0 || slices.EqualFunc(a.pictures, b.pictures, isSamePicture)
}

// isSamePicture allows for a move to another host, or into a folder there.
func isSamePicture(a, b *entry.Node) bool {
	_, pathA := cutSite(steadyURL(a))
	_, pathB := cutSite(steadyURL(b))
	samePath := strings.HasSuffix(pathA, pathB) || strings.HasSuffix(pathB, pathA)
	return samePath && words(a.Text) == words(b.Text) && words(a.Title) == words(b.Title)
}
