package rssd

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/rssd-dev/rssd/entry"
)

// A search is the parsed form of [Query.Text].
type search []term

// A term is a word or a phrase.
type term struct {
	text     []byte // as searchable gives it
	excluded bool

	// pieces are the parts of text that XML has no other spelling for. Every
	// document that holds the term holds them, once its tags are taken out.
	pieces [][]byte
}

// A phrase that lacks its closing quote runs to the end.
var termPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-?)"([^"]*)"?|(-?)([^ ]+)`)
})

func parseSearch(text string) (s search) {
	if text == "" {
		return nil
	}
	for _, m := range termPattern().FindAllSubmatch(searchable(text), -1) {
		t := term{text: bytes.TrimSpace(m[2]), excluded: len(m[1])+len(m[3]) > 0}
		if m[4] != nil {
			t.text = m[4]
		}
		if !t.excluded {
			// ≮ and ≯ can be composed of a bracket and a stroke.
			t.pieces = bytes.FieldsFunc(t.text, func(r rune) bool { return strings.ContainsRune(` &<>"'≮≯`, r) })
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
	folded := appendFolded(nil, []byte(strings.ToValidUTF8(text, "\uFFFD")))
	afterSpace := false
	return bytes.Map(func(r rune) rune {
		wasSpace := afterSpace
		switch afterSpace = unicode.IsSpace(r); {
		case afterSpace && wasSpace:
			return -1
		case afterSpace:
			return ' '
		}
		return r
	}, folded)
}

func (s search) matches(e *entry.Entry) bool {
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

// rejects reports whether the bytes of buf.doc show that it cannot match,
// which takes a fiftieth of the time of parsing it. In doubt it does not reject.
func (s search) rejects(buf *scratch) bool {
	if len(s) == 0 {
		return false
	}
	var plain bool
	if buf.text, plain = appendUntagged(buf.text[:0], buf.doc.Bytes()); !plain {
		return false
	}
	buf.folded = appendFolded(buf.folded[:0], buf.text)
	for _, t := range s {
		for _, piece := range t.pieces {
			if !bytes.Contains(buf.folded, piece) {
				return true
			}
		}
	}
	return false
}

// appendUntagged appends an entry's document from the title on, without its
// tags, so that a word that markup splits is whole again. It reports false for
// a document that is cut off, or that spells text in ways that need a parser.
func appendUntagged(text, doc []byte) (_ []byte, plain bool) {
	title := bytes.Index(doc, []byte("<title"))
	if title < 0 || !bytes.Contains(doc[title:], []byte("<content")) || !bytes.HasSuffix(bytes.TrimSpace(doc), []byte("</entry>")) {
		return text, false
	}
	for doc = doc[title:]; ; {
		open := bytes.IndexByte(doc, '<')
		if open < 0 {
			return text, !bytes.Contains(text, []byte("&#"))
		}
		text, doc = append(text, doc[:open]...), doc[open+1:]
		if doc[0] == '!' || doc[0] == '?' {
			return text, false
		}
		doc = doc[bytes.IndexByte(doc, '>')+1:]
	}
}
