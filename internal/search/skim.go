package search

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A Skim is the text of an entry's document. That it lacks a word is much quicker to
// see than to parse the document. The nil Skim rules out nothing.
type Skim []byte

func (s Skim) lacks(t *Term) bool {
	if s == nil || t.Field == Media {
		return false
	}
	for word := range bytes.FieldsFuncSeq(t.text, func(r rune) bool { return strings.ContainsRune(` &<>"'`, r) }) {
		if !bytes.Contains(s, word) {
			return true
		}
	}
	return false
}

// NewSkim returns a document folded and without its tags, or nil if it is cut off or
// takes a parser to read. An accent that stands alone does: it may join across a tag.
func NewSkim(doc []byte) Skim {
	count := func(part string) int { return bytes.Count(doc, []byte(part)) }
	if !bytes.HasSuffix(doc, []byte("</entry>\n")) || !utf8.Valid(doc) || count("<") != count(">") ||
		count("&") != count("&amp;")+count("&lt;")+count("&gt;")+count("&quot;") {
		return nil
	}
	rest, ok := appendFolded(nil, doc)
	text := rest[:0]
	for ok {
		start, end := bytes.IndexByte(rest, '<'), bytes.IndexByte(rest, '>')
		if start < 0 {
			break
		}
		ok = start < end && rest[start+1] != '!'
		text, rest = append(text, rest[:start]...), rest[end+1:]
	}
	if !ok {
		return nil
	}
	return text
}
