package search

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// RulesOut reports whether an entry's document lacks a word that the terms ask for.
// That is much quicker to see than to parse it. In doubt it reports false.
func (s Terms) RulesOut(doc []byte) bool {
	text, ok := skimmed(doc)
	for _, t := range s {
		for word := range bytes.FieldsFuncSeq(t.text, func(r rune) bool { return strings.ContainsRune(` &<>"'`, r) }) {
			if ok && !t.excluded && !bytes.Contains(text, word) {
				return true
			}
		}
	}
	return false
}

// skimmed returns a document folded and without its tags, unless it is cut off or
// takes a parser to read. An accent that stands alone does: it may join across a tag.
func skimmed(doc []byte) (text []byte, ok bool) {
	count := func(part string) int { return bytes.Count(doc, []byte(part)) }
	if !bytes.HasSuffix(doc, []byte("</entry>\n")) || !utf8.Valid(doc) || count("<") != count(">") ||
		count("&") != count("&amp;")+count("&lt;")+count("&gt;")+count("&quot;") {
		return nil, false
	}
	rest, ok := appendFolded(nil, doc)
	text = rest[:0]
	for ok {
		start, end := bytes.IndexByte(rest, '<'), bytes.IndexByte(rest, '>')
		if start < 0 {
			break
		}
		ok = start < end && rest[start+1] != '!'
		text, rest = append(text, rest[:start]...), rest[end+1:]
	}
	return text, ok
}
