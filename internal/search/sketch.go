package search

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/entry"
)

// A Sketch shows that most words are not in an entry. It is a Bloom filter of
// the runs of a few bytes within the entry's words, so it also knows the words
// inside longer ones, and needs no notion of a word beyond the spaces.
// The empty Sketch rules out nothing.
type Sketch []byte

// SketchVersion changes when a stored Sketch would no longer be right: with
// [eachGram], with folding, with [entry.Body.PlainText] and with [entry.Item.MediaKinds].
const SketchVersion = "3 " + unicode.Version + " " + norm.Version + " " + cases.UnicodeVersion

// MaxSketch is the size of the largest Sketch.
const MaxSketch = 32 << 10

// NewSketch returns the sketch of the fields and the body of e, in room bytes at most.
func NewSketch(e *entry.Entry, room int) Sketch {
	const usualFields = 256 // bytes
	title, _ := folded(e.Title)
	body, _ := folded(e.Body.PlainText())
	s := make(Sketch, 1<<(bits.Len(uint(max(8, min(room, MaxSketch, usualFields+len(title)+len(body)))))-1))
	add := func(hash uint32) {
		at, bit := s.place(hash)
		s[at] |= bit
	}
	eachGram(TitleOrBody, title, add)
	eachGram(TitleOrBody, body, add)
	for field := Title; field <= Media; field++ {
		for _, value := range field.values(e) {
			eachGram(field, searchable(value), add)
		}
	}
	for len(s) > 8 && s.halfIsEnough() {
		half := len(s) / 2
		for i, b := range s[half:] {
			s[i] |= b
		}
		s = s[:half]
	}
	return s
}

// place takes the low bits of a hash, so that a Sketch can be folded in half.
func (s Sketch) place(hash uint32) (at int, bit byte) {
	return int(hash>>3) & (len(s) - 1), 1 << (hash & 7)
}

// halfIsEnough reports whether s would be at most half full at half its size.
func (s Sketch) halfIsEnough() bool {
	half, set := len(s)/2, 0
	for i := 0; i < half; i += 8 {
		set += bits.OnesCount64(binary.LittleEndian.Uint64(s[i:]) | binary.LittleEndian.Uint64(s[half+i:]))
	}
	return set <= 8*half/2
}

// eachGram hashes the runs of bytes that end with a character and have no space or
// control code: those of three twice, since a short word has few, and those of
// four. Outside ASCII the longer run has six, which is two or three characters.
// Each field has hashes of its own.
func eachGram(field Field, text []byte, see func(hash uint32)) {
	const scatter = 0x9E3779B97F4A7C15
	var run uint64
	salt := uint64(field) * 0xC2B2AE3D27D4EB4F
	length := 0
	for i, c := range text {
		run, length = run<<8|uint64(c), length+1
		long := 4
		if c <= ' ' {
			length = 0
		} else if c >= utf8.RuneSelf {
			if i+1 < len(text) && !utf8.RuneStart(text[i+1]) {
				continue
			}
			long = 6
		}
		if length >= 3 {
			hash := (run&(1<<24-1) + salt) * scatter
			see(uint32(hash >> 46))
			see(uint32(hash >> 28))
		}
		if length >= long {
			see(uint32((run&(1<<(8*long)-1) + salt) * scatter >> 46))
		}
	}
}

func (s Sketch) lacks(t *Term) bool {
	if len(s) == 0 {
		return false
	}
	for _, hash := range t.grams {
		if at, bit := s.place(hash); s[at]&bit == 0 {
			return true
		}
	}
	return false
}
