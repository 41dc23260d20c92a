package rssd

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// appendFolded appends text in composed form and with its case folded, so that
// "STRASSE" equals "Straße". A search passes the whole archive through here, so
// only what is not ASCII goes to the Unicode tables.
func appendFolded(out, text []byte) []byte {
	for len(text) > 0 {
		out = slices.Grow(out, len(text))
		ascii := lowerASCII(out[len(out):len(out)+len(text)], text)
		if ascii == len(text) {
			return out[:len(out)+ascii]
		}
		// An accent may belong to the letter before it, so that one goes along.
		start, end := max(ascii-1, 0), ascii
		for end < len(text) && (text[end] >= utf8.RuneSelf || end+1 < len(text) && text[end+1] >= utf8.RuneSelf) {
			end++
		}
		out, _, _ = transform.Append(caseFolder, out[:len(out)+start], norm.NFC.Bytes(text[start:end]))
		text = text[end:]
	}
	return out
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
		if out[n] = text[n]; 'A' <= out[n] && out[n] <= 'Z' {
			out[n] += 'a' - 'A'
		}
	}
	return n
}
