// Package search finds words and phrases in entries, whatever their case and
// however their accents are composed. It keeps no index and does no I/O.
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
	folded, _ := appendFolded(nil, []byte(strings.ToValidUTF8(text, "\uFFFD")))
	afterSpace := false
	return bytes.Map(func(r rune) rune {
		wasSpace := afterSpace
		afterSpace = unicode.IsSpace(r)
		switch {
		case afterSpace && wasSpace:
			return -1
		case afterSpace:
			return ' '
		}
		return r
	}, folded)
}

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
	text = strings.Join(strings.Fields(text), " ")
	match := 0
	if spans := s.foldedSpans(searchable(text)); len(spans) > 0 {
		match = unfolded(text, spans[:1])[0][0]
	}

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
