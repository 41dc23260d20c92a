package identity

import (
	"strings"
	"unicode"
)

// isReworded reports whether the title has changed, or words of the body were
// replaced by others. It is the test of an edit where two revisions were not read
// in the same way: one reading may have more of a text than the other, and other
// signs, but it does not have other words.
func isReworded(a, b wording) bool {
	if a.title != b.title && a.title != "" && b.title != "" {
		return true
	}
	return !sameWords(a.lines, b.lines) && !isPartOf(a, b) && !isPartOf(b, a)
}

// isPartOf reports whether whole has all the words of part, in their order. An
// excerpt may stop within a word at its ellipsis, and end in a link to the rest.
func isPartOf(part, whole wording) bool {
	text, rest := part.body(), strings.Fields(whole.body())
	if before, tail, isCut := cutEllipsis(text); isCut && strings.TrimSpace(tail) == part.lastLink {
		text = before + " " + ellipsis
	}
	for text != "" {
		var word string
		word, text, _ = strings.Cut(text, " ")
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		isCut := strings.HasPrefix(text, ellipsis)
		for len(rest) > 0 && rest[0] != word && !(isCut && strings.HasPrefix(rest[0], word)) {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return false
		}
		rest = rest[1:]
	}
	return true
}
