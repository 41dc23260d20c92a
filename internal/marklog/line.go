// Package marklog keeps changes of marks in a folder of text files, one for each
// installation, and merges them. docs/marks.md describes the format.
//
// The format (line.go) and the merging (table.go) are pure. [Log] reads and
// appends, and an installation sees to it that no sync tool or backup undoes that.
//
// The order of lines does not matter for the result, but a writer keeps the latest
// change of its file at the end, so that the next has to read only the ends of the
// files. Each time that its file doubles, from 256 KiB on, it drops the changes that
// later ones in it have overtaken, if they make up half of it.
//
// # Merging
//
//   - For each entry, the latest change of read wins, and so does the latest change of star,
//     separately. A mark that is taken off stays off.
//   - A change always wins over those that were in the folder when it was made. If the clock is behind
//     one of them, the change is dated a microsecond after it. Between changes that two machines made
//     before they synced, the clocks decide.
//   - A torn line is passed over, and the next change starts on a line of its own. A conflict copy is
//     read like any other file.
//   - After a backup is restored or a disk is cloned, an installation starts another file, so that it
//     overwrites nothing on other machines. On Linux it does so after each boot, since the disk may be
//     an earlier image.
//
// # Costs
//
//   - A change takes about 170 bytes in the folder and as much in the copy, and a mark about 50 bytes
//     in memory.
//   - A running program keeps the changes that it has read, even if you delete their lines or files.
//   - If an entry has another file name here than where it was marked, each list opens its file to
//     learn its id. That happens when machines that poll by themselves first see an item with
//     different titles, or one with no date.
package marklog

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rssd-dev/rssd/internal/stemkey"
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
	Revision int    // that was marked, or 0 for a mark from the released file or another reader
	Content  uint32 // of that revision, from [Digits]
	Stem     string // of the entry's file, so that a listing can be matched with ids
}

const (
	timeLayout = "2006-01-02T15:04:05.000000Z"
	idLength   = 64
	maxStem    = 255
	maxLine    = 1024
)

// Valid reports whether the line of c would be read back. Ids and file names
// come from a tree, which may be anyone's.
func (c Change) Valid() bool {
	return len(c.ID) == idLength && strings.Trim(c.ID, "0123456789abcdef") == "" &&
		c.Stem != "" && len(c.Stem) <= maxStem && !strings.Contains(c.Stem, "\n")
}

func (c Change) appendLine(text []byte) []byte {
	text = c.Time.UTC().AppendFormat(text, timeLayout)
	return fmt.Appendf(text, " %s %s %d %08x %s\n", verbs[c.Verb], c.ID, c.Revision, c.Content, c.Stem)
}

func linesOf(changes []Change) (lines []byte) {
	for _, c := range changes {
		lines = c.appendLine(lines)
	}
	return lines
}

func (c Change) record() Record {
	return Record{
		key: keyOf([]byte(c.ID)), micros: c.Time.UnixMicro(), stem: stemkey.Hash(c.Stem),
		Content: c.Content, Revision: int32(c.Revision), Verb: c.Verb,
	}
}

// Digits returns the first 8 digits of a hash as a number, or 0 if it has none.
func Digits(hash string) uint32 { return stemkey.Prefix(strings.TrimPrefix(hash, "sha256:")) }

// keyOf packs an id into the digits that a file name has, and a hash of the whole.
func keyOf(id []byte) uint64 { return uint64(stemkey.Prefix(id))<<32 | xxhash.Sum64(id)>>32 }

// wholeLines cuts a block of a file down to the lines that start and end in it.
func wholeLines(block []byte, isFirst, isLast bool) []byte {
	if !isFirst {
		_, block, _ = bytes.Cut(block, []byte("\n"))
	}
	if !isLast {
		block = block[:bytes.LastIndexByte(block, '\n')+1]
	}
	return block
}

func appendRecords(records []Record, text []byte) []Record {
	var p parser
	for line := range bytes.Lines(text) {
		if r, ok := p.parse(line); ok {
			records = append(records, r)
		}
	}
	return records
}

// A parser remembers how the last line began, since most lines of a large file
// come from marking many entries at once, and so have one time and verb.
type parser struct {
	start  []byte // up to the id
	micros int64
	verb   Verb
}

// parse reports false for what is no change. A line that is cut off in its stem
// still is one: a wrong stem costs only time.
func (p *parser) parse(line []byte) (Record, bool) {
	if p.start == nil || !bytes.HasPrefix(line, p.start) {
		*p = parseStart(line)
	}
	rest := line[len(p.start):]
	if p.start == nil || len(rest) <= idLength || rest[idLength] != ' ' {
		return Record{}, false
	}
	number, rest, _ := cutField(rest[idLength+1:])
	content, stem, hasStem := cutField(rest)
	revision, err := strconv.Atoi(string(number))
	return Record{
		key: keyOf(line[len(p.start):][:idLength]), micros: p.micros, stem: uint32(xxhash.Sum64(bytes.TrimSpace(stem))),
		Content: stemkey.Prefix(content), Revision: int32(revision), Verb: p.verb,
	}, hasStem && err == nil && revision >= 0
}

// parseStart returns the zero parser if line does not start as a change does.
func parseStart(line []byte) parser {
	stamp, rest, _ := cutField(bytes.TrimPrefix(line, []byte("\uFEFF")))
	word, rest, hasMore := cutField(rest)
	verb, isVerb := ParseVerb(string(word))
	var at time.Time
	err := at.UnmarshalText(stamp)
	if err != nil || !isVerb || !hasMore {
		return parser{}
	}
	return parser{line[:len(line)-len(rest)], at.UnixMicro(), verb}
}

// cutField is [bytes.Cut] at a space, but faster.
func cutField(text []byte) (field, rest []byte, found bool) {
	for i, b := range text {
		if b == ' ' {
			return text[:i], text[i+1:], true
		}
	}
	return text, nil, false
}

// latestLine returns the line that beats all others of text, or nil.
func latestLine(text []byte) (line []byte, latest Record) {
	var p parser
	for candidate := range bytes.Lines(text) {
		if r, ok := p.parse(candidate); ok && (line == nil || r.beats(latest)) {
			line, latest = candidate, r
		}
	}
	return bytes.TrimSpace(line), latest
}

// endInLatest returns what to write after the end of a file to add lines to it. If
// the last of them is not the latest change of the file, it repeats the one that is.
func endInLatest(end, lines []byte) []byte {
	if !bytes.HasSuffix(lines, []byte("\n")) {
		lines = append(lines, '\n') // or a torn line would swallow the next change
	}
	_, last := latestLine(lines[bytes.LastIndexByte(lines[:len(lines)-1], '\n')+1:])
	for _, text := range [][]byte{lines, end} {
		if line, latest := latestLine(text); latest.Revision > 0 && latest.rank() > last.rank() {
			lines, last = fmt.Appendf(lines, "%s\n", line), latest
		}
	}
	return lines
}

// sharedStart returns the length of the lines with which both texts start.
func sharedStart(a, b []byte) (length int) {
	for line := range bytes.Lines(a) {
		if !bytes.HasPrefix(b[length:], line) {
			break
		}
		length += len(line)
	}
	return length
}

// compacted returns text without the changes that others in it have overtaken.
// Lines that are no changes stay, since a later version may have written them.
func compacted(text []byte) (kept []byte) {
	var all, written table
	all.addAll(appendRecords(nil, text))
	var p parser
	var last []byte
	var latest Record
	for line := range bytes.Lines(text) {
		r, ok := p.parse(line)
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
