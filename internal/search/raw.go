package search

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A piece is a part of a term that XML has no other spelling for. A document
// that holds the term holds the piece, perhaps with tags inside it.
type piece struct {
	text   []byte
	anchor int // where text has its rarest byte
}

func piecesOf(term []byte) (pieces []piece) {
	// ≮ and ≯ can be composed of a bracket and a stroke.
	for text := range bytes.FieldsFuncSeq(term, func(r rune) bool { return strings.ContainsRune(` &<>"'≮≯`, r) }) {
		p := piece{text: text}
		for i, c := range text {
			if frequency(c) < frequency(text[p.anchor]) {
				p.anchor = i
			}
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// frequency ranks a byte by how common it is in documents, roughly.
func frequency(c byte) int {
	const rising = "zqjxvkwbyf.ugmcd/lhspnoirtae"
	if c >= utf8.RuneSelf && utf8.RuneStart(c) { // much of a script starts with the same
		return len(rising)
	}
	return strings.IndexByte(rising, c)
}

// foldBuffers spares an allocation for each document.
var foldBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Reject reports whether the bytes of an entry's document show that it cannot
// match, which is far quicker than to parse it. In doubt it does not reject.
func (s Terms) Reject(doc []byte) bool {
	_, doc, _ = bytes.Cut(bytes.TrimSpace(doc), []byte("<title"))
	if len(s) == 0 || !isPlain(doc) {
		return false
	}
	buf := foldBuffers.Get().(*[]byte)
	defer foldBuffers.Put(buf)
	folded, simple := appendFolded((*buf)[:0], doc)
	*buf = folded
	if !simple && partsAnAccent(doc) {
		return false
	}
	for _, t := range s {
		for _, p := range t.pieces {
			if !p.isIn(folded) {
				return true
			}
		}
	}
	return false
}

// isPlain reports whether the rest of an entry's document is whole, and spells
// its text in no way that needs a parser.
func isPlain(doc []byte) bool {
	for _, pair := range [...]string{"<!", "<?", "&#"} {
		for rest, found := doc, true; found; { // the second byte is the rarer
			var before []byte
			before, rest, found = bytes.Cut(rest, []byte(pair[1:]))
			if found && bytes.HasSuffix(before, []byte(pair[:1])) {
				return false
			}
		}
	}
	return bytes.Contains(doc, []byte("<content")) && bytes.HasSuffix(doc, []byte("</entry>"))
}

// partsAnAccent reports whether a tag stands before a character that may belong
// to the one before the tag. Such a document folds differently from its text.
func partsAnAccent(doc []byte) bool {
	for text := range bytes.SplitSeq(doc, []byte(">")) {
		if len(text) > 0 && !norm.NFC.Properties(text).BoundaryBefore() {
			return true
		}
	}
	return false
}

// isIn reports whether the text of a folded document, which ends in a tag, holds p.
func (p piece) isIn(doc []byte) bool {
	for at := 0; ; at++ {
		n := bytes.IndexByte(doc[at:], p.text[p.anchor])
		if n < 0 {
			return false
		}
		at += n
		if !textStartsWith(doc[at:], p.text[p.anchor:]) || !textEndsWith(doc[:at], p.text[:p.anchor]) {
			continue
		}
		at += bytes.IndexAny(doc[at:], "<>")
		if doc[at] == '<' { // or else it stood in a tag
			return true
		}
	}
}

func textStartsWith(doc, word []byte) bool {
	for _, c := range word {
		for len(doc) > 0 && doc[0] == '<' {
			_, doc, _ = bytes.Cut(doc, []byte(">"))
		}
		if len(doc) == 0 || doc[0] != c {
			return false
		}
		doc = doc[1:]
	}
	return true
}

func textEndsWith(doc, word []byte) bool {
	for i := len(word) - 1; i >= 0; i-- {
		for len(doc) > 0 && doc[len(doc)-1] == '>' {
			doc = doc[:max(bytes.LastIndexByte(doc, '<'), 0)]
		}
		if len(doc) == 0 || doc[len(doc)-1] != word[i] {
			return false
		}
		doc = doc[:len(doc)-1]
	}
	return true
}
