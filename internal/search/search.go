// Package search finds words and phrases in entries, whatever their case and
// however their accents are composed. It does no I/O.
//
// [Terms.Match] decides. A [Sketch] only spares opening most of the entries that do
// not match. A word of under three bytes, or one after a minus sign, rules out none.
package search

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/entry"
)

// Terms are the words and phrases of a search.
type Terms []term

// A term is a word or a phrase.
type term struct {
	text     []byte // as searchable gives it
	excluded bool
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
		if len(t.text) > 0 {
			s = append(s, t)
		}
	}
	return s
}

// searchable returns the form in which texts are compared: folded, and with one
// space for each run of white space.
func searchable(text string) []byte {
	all, _ := folded(text)
	return squeezed(all)
}

// folded also reports whether each character has become exactly one.
func folded(text string) (_ []byte, simple bool) {
	raw := []byte(text)
	if !utf8.Valid(raw) {
		all, _ := appendFolded(nil, bytes.ToValidUTF8(raw, []byte("\uFFFD")))
		return all, false
	}
	return appendFolded(nil, raw)
}

// hasPhrase reports whether white space matters to the terms.
func (s Terms) hasPhrase() bool {
	return slices.ContainsFunc(s, func(t term) bool { return slices.Contains(t.text, ' ') })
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
	title := searchable(e.Title)
	body, _ := folded(e.Body.PlainText())
	if s.hasPhrase() {
		body = squeezed(body)
	}
	for _, t := range s {
		if found := bytes.Contains(title, t.text) || bytes.Contains(body, t.text); found == t.excluded {
			return false
		}
	}
	return true
}
