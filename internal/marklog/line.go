// Package marklog keeps changes of marks in a folder of text files, one for each
// installation, and merges them. docs/marks.md describes the format.
//
// The format (line.go) and the merging (table.go) are pure. [Log] reads and
// appends.
package marklog

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A Verb says which mark a change turns on or off.
type Verb uint8

// The verbs. Of two changes of a mark at one instant, the higher verb wins.
const (
	Unread Verb = iota
	Read
	Unstar
	Star
)

var verbs = [...]string{Unread: "unread", Read: "read", Unstar: "unstar", Star: "star"}

// ParseVerb reports whether word is a verb.
func ParseVerb(word string) (Verb, bool) {
	i := slices.Index(verbs[:], word)
	return Verb(i), i >= 0
}

// ofStar tells the two marks apart, which are merged separately.
func (v Verb) ofStar() bool { return v >= Unstar }

// A Change is one line of a file:
//
//	2026-07-13T14:05:09.123456Z read 9f2c1a3b… 2 c0ffee12 20260713T000000Z-9f2c1a3b-crates-io-update
type Change struct {
	Time     time.Time
	Verb     Verb
	ID       string // the 64 digits of the entry's id
	Revision int    // that was marked, or 0 for a mark from the released file
	Content  uint32 // of that revision, from [Digits]
	Stem     string // of the entry's file, so that a listing can be matched with ids
}

const (
	timeLayout = "2006-01-02T15:04:05.000000Z"
	idLength   = 64
)

// Valid reports whether the line of c would be read back. Ids and file names
// come from a tree, which may be anyone's.
func (c Change) Valid() bool {
	return len(c.ID) == idLength && strings.Trim(c.ID, "0123456789abcdef") == "" &&
		c.Stem != "" && !strings.Contains(c.Stem, "\n")
}

func (c Change) appendLine(text []byte) []byte {
	text = c.Time.UTC().AppendFormat(text, timeLayout)
	return fmt.Appendf(text, " %s %s %d %08x %s\n", verbs[c.Verb], c.ID, c.Revision, c.Content, c.Stem)
}

func (c Change) record() Record {
	return Record{
		key: keyOf([]byte(c.ID)), micros: c.Time.UnixMicro(), stem: stemHash([]byte(c.Stem)),
		Content: c.Content, Revision: int32(c.Revision), Verb: c.Verb,
	}
}

// Digits returns the first 8 digits of a hash as a number, or 0 if there are none.
func Digits(hash string) uint32 { return digits([]byte(strings.TrimPrefix(hash, "sha256:"))) }

func digits(text []byte) uint32 {
	var number [4]byte
	hex.Decode(number[:], text[:min(len(text), 8)]) // what is no digit counts as 0
	return binary.BigEndian.Uint32(number[:])
}

// keyOf packs an id into the digits that a file name has, and a hash of the whole.
func keyOf(id []byte) uint64 { return uint64(digits(id))<<32 | xxhash.Sum64(id)>>32 }

func stemHash(stem []byte) uint32 { return uint32(xxhash.Sum64(stem)) }

// parseLine reports false for what is no change. A line that is cut off in its
// stem still is one: a wrong stem costs only time.
func parseLine(line []byte) (Record, bool) {
	var fields [5][]byte
	stem := bytes.TrimPrefix(line, []byte("\uFEFF"))
	for i := range fields {
		end := bytes.IndexByte(stem, ' ')
		if end < 0 {
			return Record{}, false
		}
		fields[i], stem = stem[:end], stem[end+1:]
	}
	var at time.Time
	timeErr := at.UnmarshalText(fields[0])
	verb, isVerb := ParseVerb(string(fields[1]))
	revision, revisionErr := strconv.Atoi(string(fields[3]))
	if timeErr != nil || !isVerb || len(fields[2]) != idLength || revisionErr != nil || revision < 0 {
		return Record{}, false
	}
	return Record{
		key: keyOf(fields[2]), micros: at.UnixMicro(), stem: stemHash(bytes.TrimSpace(stem)),
		Content: digits(fields[4]), Revision: int32(revision), Verb: verb,
	}, true
}

// latestLine returns the line that beats all others of text, or nil.
func latestLine(text []byte) (line []byte, latest Record) {
	for candidate := range bytes.Lines(text) {
		if r, ok := parseLine(candidate); ok && (line == nil || r.beats(latest)) {
			line, latest = candidate, r
		}
	}
	return bytes.TrimSpace(line), latest
}

// compacted returns text without the changes that others in it have overtaken.
// Lines that are no changes stay, since a later version may have written them.
func compacted(text []byte) (kept []byte) {
	var all, written table
	for line := range bytes.Lines(text) {
		if r, ok := parseLine(line); ok {
			all.add(r)
		}
	}
	var last []byte
	var latest Record
	for line := range bytes.Lines(text) {
		r, ok := parseLine(line)
		if ok {
			if winner, _ := all.get(r.key, r.Verb); winner != r {
				continue
			}
			isFirst := written.add(r)
			if !isFirst {
				continue
			}
		}
		if ok && (last == nil || r.beats(latest)) {
			line, last, latest = last, line, r // the latest is held back for the end
		}
		kept = append(kept, line...)
	}
	return append(kept, last...)
}

// parseReleased reads the one file in which version 0.1.0 kept all marks. That has
// no times, so each change gets the time at which the file was saved. The error
// names the first damaged line; the changes of the others come with it.
//
//	rss marks 1
//	rs 9f2c1a3b… 20260713T000000Z-9f2c1a3b-crates-io-update
func parseReleased(text string, saved time.Time) (changes []Change, err error) {
	spellings := map[string][]Verb{"--": {}, "r-": {Read}, "-s": {Star}, "rs": {Read, Star}}
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		number++
		line = strings.TrimSpace(line)
		if line == "" || line == "rss marks 1" {
			continue
		}
		c := Change{Time: saved}
		spelling, rest, _ := strings.Cut(line, " ")
		c.ID, c.Stem, _ = strings.Cut(rest, " ")
		marks, isSpelling := spellings[spelling]
		if isSpelling && c.Valid() {
			for _, c.Verb = range marks {
				changes = append(changes, c)
			}
		} else if err == nil {
			err = fmt.Errorf("line %d is damaged", number)
		}
	}
	return changes, err
}
