package search

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Spans returns where the terms stand in text: the start and end of each in
// bytes, in order, none overlapping.
func (s Terms) Spans(text string) [][2]int {
	return unfolded(text, s.foldedSpans(searchable(text)))
}

// Snippet returns a line of about 160 characters from text: around the first
// match or, if there is none, from the start.
func (s Terms) Snippet(text string) string {
	const before, length = 30, 160
	match := s.firstMatch(text)
	head, tail := lastWords(text[:match], before), firstWords(text[match:], length)
	if head == "" || strings.HasSuffix(head, " ") {
		tail = strings.TrimPrefix(tail, " ")
	}
	text, match = head+tail, len(head)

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

// firstMatch returns where the first term stands in text, or else 0.
func (s Terms) firstMatch(text string) int {
	if slices.ContainsFunc(s, Term.isPhrase) {
		return s.firstIn(text)
	}
	// A word stands within a line, and to find its place in one line is less work.
	var raw, lower []byte
	at := 0
	for line := range strings.Lines(text) {
		raw = append(raw[:0], line...)
		lower, _ = appendFolded(lower[:0], raw)
		if len(s.foldedSpans(lower)) > 0 {
			return at + s.firstIn(line)
		}
		at += len(line)
	}
	return 0
}

func (s Terms) firstIn(text string) int {
	all, simple := folded(text)
	if !simple || slices.ContainsFunc(s, Term.isPhrase) {
		all, simple = squeezed(all), false
	}
	spans := s.foldedSpans(all)
	if len(spans) == 0 {
		return 0
	}
	if !simple {
		return unfolded(text, spans[:1])[0][0]
	}
	count := utf8.RuneCount(all[:spans[0][0]])
	for at := range text {
		if count == 0 {
			return at
		}
		count--
	}
	return 0
}

// firstWords returns the start of text, squeezed and with no space at its end: more
// than n characters, if it has so many.
func firstWords(text string, n int) string {
	for size := 2 * n; ; size *= 2 {
		part := bytes.TrimSuffix(squeezed([]byte(text[:min(size, len(text))])), []byte(" "))
		if size >= len(text) || utf8.RuneCount(part) > n+utf8.UTFMax {
			return string(part)
		}
	}
}

// lastWords is like [firstWords], for the end of text.
func lastWords(text string, n int) string {
	for size := 2 * n; ; size *= 2 {
		part := bytes.TrimPrefix(squeezed([]byte(text[max(0, len(text)-size):])), []byte(" "))
		if size >= len(text) || utf8.RuneCount(part) > n+utf8.UTFMax {
			return string(part)
		}
	}
}

func (s Terms) foldedSpans(text []byte) [][2]int {
	var spans, joined [][2]int
	for _, t := range s {
		for at := t.index(text, 0); at >= 0 && len(t.text) > 0; at = t.index(text, at+len(t.text)) {
			spans = append(spans, [2]int{at, at + len(t.text)})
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
		size := 1
		if text[i] >= utf8.RuneSelf || i+1 < len(text) && text[i+1] >= utf8.RuneSelf {
			size = max(1, norm.NFC.NextBoundaryInString(text[i:], true))
		}
		char := []byte(text[i : i+size])
		if size > 1 || text[i] <= ' ' || text[i] >= utf8.RuneSelf {
			char = searchable(text[i : i+size])
		}
		at += len(char)
		if afterSpace && bytes.HasPrefix(char, []byte(" ")) {
			at--
		}
		if at > spans[0][0] {
			result = appendSpan(result, [2]int{i, i + size})
		}
		for len(spans) > 0 && at >= spans[0][1] {
			spans = spans[1:]
		}
		i += size
		if len(char) > 0 {
			afterSpace = bytes.HasSuffix(char, []byte(" "))
		}
	}
	return result
}
