package catalog

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// version is part of every line's checksum, so that a line of another version
// reads as damaged. It must change with the format, and with what [FactsOf] and
// [Facts.Key] give.
const version = "3 " + search.SketchVersion

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

func lineSum(line []byte) uint32 { return checksum(checksum(0, []byte(version)), line) }

// A line is what the index says of one feed.
type line struct {
	folder stamp // of the feed's entries, from before they were listed

	// final says that every entry is in, and that any later change of the folder
	// changes its stamp. Other lines only tell the writer where to go on.
	final bool

	names, words part
	bounds       Bounds
	keys         []byte // the [Facts.Key] of each entry
}

// A part is as much of a file as belongs to a line. More may follow.
type part struct {
	size int64
	sum  int64
	seen int64 // the file's fingerprint, by which the writer sees that it is untouched
}

const keySize = 8

// In the index, a line starts with its length and the checksum of what follows.
const lineHead = 8

func (l *line) encode(feed string) []byte {
	data := appendText(make([]byte, lineHead), feed)
	data = appendNumbers(data, l.folder.ctime, l.folder.mtime, l.folder.size, l.folder.inode, number(l.final),
		l.names.size, l.names.sum, l.names.seen, l.words.size, l.words.sum, l.words.seen)
	data = appendFacts(appendFacts(data, l.bounds.Min), l.bounds.Max)
	data = append(data, l.keys...)
	binary.LittleEndian.PutUint32(data, uint32(len(data)))
	binary.LittleEndian.PutUint32(data[4:], lineSum(data[lineHead:]))
	return data
}

// decodeLine returns the zero line for one that is missing or damaged.
func decodeLine(data []byte) line {
	if len(data) < lineHead || binary.LittleEndian.Uint32(data[4:]) != lineSum(data[lineHead:]) {
		return line{}
	}
	d := decoder{rest: data[lineHead:]}
	d.text()
	l := line{
		folder: stamp{d.number(), d.number(), d.number(), d.number()}, final: d.number() == 1,
		names: part{d.number(), d.number(), d.number()}, words: part{d.number(), d.number(), d.number()},
	}
	d.facts(&l.bounds.Min)
	d.facts(&l.bounds.Max)
	l.keys = d.rest
	return l
}

// splitLines returns the last line of each feed, unverified, and reports whether
// the index ends where a line does.
func splitLines(index []byte) (lines map[string][]byte, whole bool) {
	lines = make(map[string][]byte, len(index)/512)
	for len(index) > lineHead {
		size := int64(binary.LittleEndian.Uint32(index))
		if size <= lineHead || size > int64(len(index)) {
			break
		}
		d := decoder{rest: index[lineHead:size]}
		lines[d.text()], index = index[:size], index[size:]
	}
	return lines, len(index) == 0
}

// factsSize is that of the numbers of some facts, which follow the stem.
const factsSize = 4 + 3*8 + 4 + 1

func appendFacts(data []byte, f Facts) []byte {
	order := binary.LittleEndian
	data = order.AppendUint32(appendText(data, string(f.Stem)), uint32(f.Revision))
	for _, seconds := range [...]int64{f.Arrived, f.Revised, f.Edited} {
		data = order.AppendUint64(data, uint64(seconds))
	}
	return append(order.AppendUint32(data, uint32(f.Edit)), byte(number(f.Known)))
}

func (d *decoder) facts(f *Facts) {
	f.Stem = storefs.Stem(d.text())
	if len(d.rest) < factsSize {
		d.rest = nil
		return
	}
	order, b := binary.LittleEndian, d.rest[:factsSize]
	f.Revision, f.Edit, f.Known = int(order.Uint32(b)), int32(order.Uint32(b[28:])), b[32] == 1
	f.Arrived, f.Revised, f.Edited = int64(order.Uint64(b[4:])), int64(order.Uint64(b[12:])), int64(order.Uint64(b[20:]))
	d.rest = d.rest[factsSize:]
}

// decodeNames returns the facts in a file of names, in the order of the file.
// Their stems share one copy of data.
func decodeNames(data []byte, expected int) []Facts {
	revisions := make([]Facts, 0, expected)
	for d := (decoder{rest: data, whole: string(data)}); len(d.rest) > 0; {
		revisions = append(revisions, Facts{})
		d.facts(&revisions[len(revisions)-1])
	}
	return revisions
}

// latest sorts revisions by stem, and keeps the one of each entry that came last.
func latest(revisions []Facts) []Facts {
	byStem := func(a, b Facts) int { return strings.Compare(string(a.Stem), string(b.Stem)) }
	isTidy := true
	for i := 1; i < len(revisions) && isTidy; i++ {
		isTidy = revisions[i-1].Stem < revisions[i].Stem
	}
	if isTidy {
		return revisions
	}
	slices.SortStableFunc(revisions, byStem)
	entries := revisions[:0]
	for i, f := range revisions {
		if i+1 == len(revisions) || revisions[i+1].Stem != f.Stem {
			entries = append(entries, f)
		}
	}
	return entries
}

func number(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func appendNumbers(data []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		data = binary.AppendVarint(data, n)
	}
	return data
}

func appendText(data []byte, text string) []byte {
	return append(appendNumbers(data, int64(len(text))), text...)
}

// A decoder gives zeros from the first thing on that it cannot read.
type decoder struct {
	rest  []byte
	whole string // if set, it ends with rest, and texts are cut from it
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		size = len(d.rest)
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) text() string {
	size := min(uint64(d.number()), uint64(len(d.rest)))
	text, start := d.rest[:size], len(d.whole)-len(d.rest)
	d.rest = d.rest[size:]
	if d.whole == "" {
		return string(text)
	}
	return d.whole[start:][:size]
}
