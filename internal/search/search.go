// Package search finds words and phrases in entries, whatever their case and
// however their accents are composed. It does no I/O.
package search

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/entry"
)

// Terms are the words and phrases of a search.
type Terms []term

// A term is a word or a phrase.
type term struct {
	text     []byte // as searchable gives it
	excluded bool

	pieces []piece // of text, unless it is excluded
}

// A phrase that lacks its closing quote runs to the end.
var termPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-?)"([^"]*)"?|(-?)([^ ]+)`)
})

// Parse reads words, "quoted phrases", and either of them after a minus sign.
func Parse(text string) (s Terms) {
	if text == "" {
		return nil
	}
	for _, m := range termPattern().FindAllSubmatch(searchable(text), -1) {
		t := term{text: bytes.TrimSpace(m[2]), excluded: len(m[1])+len(m[3]) > 0}
		if m[4] != nil {
			t.text = m[4]
		}
		if !t.excluded {
			t.pieces = piecesOf(t.text)
		}
		if len(t.text) > 0 {
			s = append(s, t)
		}
	}
	return s
}

// searchable returns the form in which texts are compared: folded, and with one
// space for each run of white space.
func searchable(text string) []byte {
	raw := []byte(text)
	if !utf8.Valid(raw) {
		raw = bytes.ToValidUTF8(raw, []byte("\uFFFD"))
	}
	folded, _ := appendFolded(nil, raw)
	return squeezed(folded)
}

// squeezed puts one space for each run of white space. It overwrites text.
func squeezed(text []byte) []byte {
	n, afterSpace := 0, 0
	for at := 0; at < len(text); at++ {
		c := oneSpace[text[at]]
		if c >= 0xC2 && c <= 0xE3 { // no other byte starts a space outside ASCII
			if r, size := utf8.DecodeRune(text[at:]); unicode.IsSpace(r) {
				c, at = ' ', at+size-1
			}
		}
		// Spaces come too irregularly for a branch.
		isSpace := 0
		if c == ' ' {
			isSpace = 1
		}
		text[n] = c
		n, afterSpace = n+1-isSpace&afterSpace, isSpace
	}
	return text[:n]
}

// oneSpace maps the white space of ASCII to a space, and any other byte to itself.
var oneSpace = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
		if c < utf8.RuneSelf && unicode.IsSpace(rune(c)) {
			table[c] = ' '
		}
	}
	return table
}()

// Match reports whether the title and body of e hold each term that is asked
// for, and none that is excluded.
func (s Terms) Match(e *entry.Entry) bool {
	if len(s) == 0 {
		return true
	}
	title, body := searchable(e.Title), searchable(e.Body.PlainText())
	for _, t := range s {
		if found := bytes.Contains(title, t.text) || bytes.Contains(body, t.text); found == t.excluded {
			return false
		}
	}
	return true
}

// Spans returns where the terms stand in text: the start and end of each in
// bytes, in order, none overlapping.
func (s Terms) Spans(text string) [][2]int {
	return unfolded(text, s.foldedSpans(searchable(text)))
}

// Snippet returns a line of about 160 characters from text: around the first
// match or, if there is none, from the start.
func (s Terms) Snippet(text string) string {
	const before, length = 30, 160
	line := bytes.Trim(squeezed([]byte(text)), " ")
	text, match := string(line), s.firstMatch(line)

	start := match
	for n := 0; n < before && start > 0; n++ {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if space := strings.IndexByte(text[start:match], ' '); start > 0 && space >= 0 {
		start += space + 1
	}
	end := start
	for n := 0; n < length && end < len(text); n++ {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if space := strings.LastIndexByte(text[match:end], ' '); end < len(text) && space > length/2 {
		end = match + space
	}

	snippet := text[start:end]
	if start > 0 {
		snippet = "…" + snippet
	}
	if end < len(text) {
		snippet += "…"
	}
	return snippet
}

// firstMatch returns where the first term stands in a squeezed line, or else 0.
func (s Terms) firstMatch(line []byte) int {
	folded, simple := appendFolded(nil, line)
	if !simple {
		folded = searchable(string(line))
	}
	spans := s.foldedSpans(folded)
	if len(spans) == 0 {
		return 0
	}
	if !simple {
		return unfolded(string(line), spans[:1])[0][0]
	}
	// Each character has been folded to one.
	rest := line
	for range utf8.RuneCount(folded[:spans[0][0]]) {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(line) - len(rest)
}

func (s Terms) foldedSpans(folded []byte) [][2]int {
	var spans, joined [][2]int
	for _, t := range s {
		for at := 0; !t.excluded; {
			next := bytes.Index(folded[at:], t.text)
			if next < 0 {
				break
			}
			at += next + len(t.text)
			spans = append(spans, [2]int{at - len(t.text), at})
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range spans {
		joined = appendSpan(joined, span)
	}
	return joined
}

// appendSpan appends a span that starts no earlier than the last, and joins the
// two if they touch.
func appendSpan(spans [][2]int, span [2]int) [][2]int {
	if last := len(spans) - 1; last >= 0 && span[0] <= spans[last][1] {
		spans[last][1] = max(spans[last][1], span[1])
		return spans
	}
	return append(spans, span)
}

// unfolded turns spans of searchable(text) into spans of text. Folding changes
// lengths, so it folds text again, a character at a time.
func unfolded(text string, spans [][2]int) (result [][2]int) {
	at, afterSpace := 0, false // at is the place in the folded text
	for i := 0; i < len(text) && len(spans) > 0; {
		size := max(1, norm.NFC.NextBoundaryInString(text[i:], true))
		folded := []byte(text[i : i+size])
		if size > 1 || text[i] <= ' ' || text[i] >= utf8.RuneSelf {
			folded = searchable(text[i : i+size])
		}
		at += len(folded)
		if afterSpace && bytes.HasPrefix(folded, []byte(" ")) {
			at--
		}
		if at > spans[0][0] {
			result = appendSpan(result, [2]int{i, i + size})
		}
		for len(spans) > 0 && at >= spans[0][1] {
			spans = spans[1:]
		}
		i += size
		if len(folded) > 0 {
			afterSpace = bytes.HasSuffix(folded, []byte(" "))
		}
	}
	return result
}
