// Package search finds words and phrases in entries, whatever their case and
// however their accents are composed. It does no I/O.
//
// [Text.Has] decides. A [Sketch] only spares opening most of the entries that do
// not match. A word of under three bytes rules out none.
package search

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/entry"
)

// A Field is where a term is looked for.
type Field uint32

// The fields. Stored sketches depend on their numbers.
const (
	TitleOrBody Field = iota
	Title
	Author
	Link
	Category
	Media // "audio", "video" and "image", if the entry has such
)

// values returns those of a field, less the body's words.
func (f Field) values(e *entry.Entry) []string {
	switch f {
	case Author:
		return e.Authors
	case Link:
		return []string{e.Link}
	case Category:
		return e.Categories
	case Media:
		return e.MediaKinds()
	}
	return []string{e.Title}
}

// A Term is a word or a phrase in a field.
type Term struct {
	Field Field
	Key   string // the same for terms that match the same
	text  []byte // as searchable gives it
	whole bool
	grams []uint32 // what the sketch of each entry with the term has
}

// Terms are the words and phrases of a search.
type Terms []Term

// NewTerm takes a text that is not blank. If whole is set, the term matches no part of
// a longer word. That makes no difference in scripts that have no spaces.
func NewTerm(field Field, text string, whole bool) Term {
	t := Term{Field: field, text: bytes.TrimSpace(searchable(text)), whole: whole}
	t.Key = fmt.Sprintf("%d %t %s", field, whole, t.text)
	eachGram(field, t.text, func(hash uint32) { t.grams = append(t.grams, hash) })
	return t
}

// index returns the first place of t in a folded text, from a place on, or -1.
func (t *Term) index(text []byte, from int) int {
	for {
		next := bytes.Index(text[from:], t.text)
		if from += next; next < 0 {
			return -1
		} else if !t.whole || !isInWord(text, from) && !isInWord(text, from+len(t.text)) {
			return from
		}
		from++
	}
}

// isInWord reports whether the characters on both sides of a place belong to one word.
func isInWord(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return makesWords(before) && makesWords(after)
}

func makesWords(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && (r < 0xE00 || r != 'ー' && !unicode.In(r, unicode.Variation_Selector,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// A Text is what is known of the words of a revision. The zero Text is nothing.
type Text struct {
	Recall  func(*Term) (found, sure bool) // what earlier searches found
	Sketch  Sketch
	Skim    Skim
	Entry   *entry.Entry
	HasBody bool // Entry is more than a head

	body     []byte // folded, once that is needed
	squeezed bool
}

// Has looks for a term, and reports whether enough is known to be sure.
func (x *Text) Has(t *Term) (found, sure bool) {
	if x.Recall != nil {
		return x.Recall(t)
	} else if x.Entry == nil {
		return false, x.Sketch.lacks(t) || x.Skim.lacks(t)
	}
	if slices.ContainsFunc(t.Field.values(x.Entry), func(value string) bool { return t.index(searchable(value), 0) >= 0 }) {
		return true, true
	}
	if t.Field != TitleOrBody || !x.HasBody {
		return false, x.HasBody || t.Field != TitleOrBody && t.Field != Media
	}
	if x.body == nil {
		x.body, _ = folded(x.Entry.Body.PlainText())
	}
	if !x.squeezed && t.isPhrase() {
		x.body, x.squeezed = squeezed(x.body), true
	}
	return t.index(x.body, 0) >= 0, true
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

// isPhrase reports whether white space matters to the term.
func (t Term) isPhrase() bool { return slices.Contains(t.text, ' ') }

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
