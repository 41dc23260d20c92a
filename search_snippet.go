package rssd

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/entry"
)

// Matches returns where the words and phrases of q.Text stand in text, for
// highlighting: the start and end of each in bytes, in order, none overlapping.
func (q Query) Matches(text string) [][2]int { return parseSearch(q.Text).spans(text) }

// Snippet returns a line of about 160 characters from the body of e: around the
// first match of q.Text or, if only the title matches, from the start.
func (q Query) Snippet(e *entry.Entry) string {
	const before, length = 30, 160
	text := strings.Join(strings.Fields(e.Body.PlainText()), " ")
	match := parseSearch(q.Text).firstIn(text)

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

// firstIn returns where the first match starts in text, or 0 if there is none.
func (s search) firstIn(text string) int {
	spans := s.foldedSpans(searchable(text))
	if len(spans) == 0 {
		return 0
	}
	return unfolded(text, spans[:1])[0][0]
}

func (s search) spans(text string) [][2]int {
	return unfolded(text, s.foldedSpans(searchable(text)))
}

func (s search) foldedSpans(folded []byte) [][2]int {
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
		if at += len(folded); afterSpace && bytes.HasPrefix(folded, []byte(" ")) {
			at--
		}
		if at > spans[0][0] {
			result = appendSpan(result, [2]int{i, i + size})
		}
		for len(spans) > 0 && at >= spans[0][1] {
			spans = spans[1:]
		}
		if i += size; len(folded) > 0 {
			afterSpace = bytes.HasSuffix(folded, []byte(" "))
		}
	}
	return result
}
