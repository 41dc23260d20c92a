package search

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// asTyped returns what a person types for r, or -1 if it cannot be seen.
func asTyped(r rune) rune {
	switch r {
	case '‘', '’':
		return '\''
	case '“', '”':
		return '"'
	case '\u2010', '\u2011': // hyphen, non-breaking hyphen
		return '-'
	case 'İ', 'ı': // in Turkish the other case of i and I, which folding leaves apart
		return 'i'
	case '\u00AD', '\u200B', '\u2060': // soft hyphen, zero-width space, word joiner
		return -1
	}
	return r
}

// appendFolded appends text composed, as typed and with its case folded, so that
// "STRASSE" equals "Straße". A search passes the whole archive through here, so
// only what has no simple folding goes to the Unicode tables, which are slow.
// simple reports that nothing did.
func appendFolded(out, text []byte) (_ []byte, simple bool) {
	simple = true
	var lastIn, lastOut int // the sizes of the last character in text and in out
	for at := 0; at < len(text); {
		if text[at] < utf8.RuneSelf {
			out = slices.Grow(out, len(text)-at)
			n := lowerASCII(out[len(out):cap(out)], text[at:])
			out, at, lastIn, lastOut = out[:len(out)+n], at+n, 1, 1
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		if folded := simpleFolding(r); folded != notSimple {
			out, at, lastIn, lastOut = utf8.AppendRune(out, folded), at+size, size, utf8.RuneLen(folded)
			continue
		}
		// An accent may belong to the character before it, so that one goes along.
		start := at - lastIn
		simple = false
		for ; at < len(text) && simpleFolding(r) == notSimple; r, size = utf8.DecodeRune(text[at:]) {
			at += size
		}
		out, _, _ = transform.Append(caseFolder, out[:len(out)-lastOut], bytes.Map(asTyped, norm.NFC.Bytes(text[start:at])))
	}
	return out, simple
}

const notSimple = -1

// simpleFoldings remembers the answers of simpleFolding; 0 is none yet.
var simpleFoldings [1 << 16]atomic.Int32

// simpleFolding returns the one character that r folds to wherever it stands.
func simpleFolding(r rune) rune {
	if int(r) >= len(simpleFoldings) {
		return notSimple
	}
	folded := simpleFoldings[r].Load()
	if folded == 0 {
		folded = lookUpFolding(r)
		simpleFoldings[r].Store(folded)
	}
	return folded
}

func lookUpFolding(r rune) rune {
	r = asTyped(r)
	if r < 0 {
		return notSimple
	}
	char := string(r)
	text, _, _ := transform.String(caseFolder, char)
	folded, size := utf8.DecodeRuneInString(text)
	if size < len(text) || !norm.NFC.IsNormalString(char) || !norm.NFC.PropertiesString(char).BoundaryBefore() {
		return notSimple
	}
	return folded
}

// Unlike the other casers, this one has no state and may be shared.
var caseFolder transform.Transformer = cases.Fold()

// lowerASCII copies text to out in lower case, as far as it is ASCII, and
// returns how far that is.
func lowerASCII(out, text []byte) (n int) {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		if word&high != 0 {
			break
		}
		// Each sum sets a byte's high bit: the first from 'A' on, the second past 'Z'.
		upper := (word + ones*(0x80-'A')) &^ (word + ones*(0x7f-'Z')) & high
		binary.LittleEndian.PutUint64(out[n:], word|upper>>2)
	}
	for ; n < len(text) && text[n] < utf8.RuneSelf; n++ {
		out[n] = text[n]
		if 'A' <= out[n] && out[n] <= 'Z' {
			out[n] += 'a' - 'A'
		}
	}
	return n
}

// AsTyped returns text folded as for a search, with one space between its words.
func AsTyped(text string) string {
	out, _ := appendFolded(nil, []byte(text))
	return strings.Join(strings.Fields(string(out)), " ")
}
