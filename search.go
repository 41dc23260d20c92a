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

	pieces []piece // of text, unless it is excluded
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
