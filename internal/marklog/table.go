package marklog

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// A Record is a [Change] as it is held in memory, in 32 bytes with no pointer.
// The zero Record stands for a mark that was never set.
type Record struct {
	key      uint64
	micros   int64
	stem     uint32
	Content  uint32
	Revision int32
	Verb     Verb
}

// Time returns when the change was made.
func (r Record) Time() time.Time { return time.UnixMicro(r.micros) }

func (r Record) prefix() uint32 { return uint32(r.key >> 32) }

// beats reports whether r wins over another change of the same mark. The order is
// total, so machines agree whichever file they read first.
func (r Record) beats(other Record) bool {
	return cmp.Or(
		cmp.Compare(r.rank(), other.rank()),
		cmp.Compare(r.Verb, other.Verb),
		cmp.Compare(r.Revision, other.Revision),
		cmp.Compare(r.Content, other.Content),
		cmp.Compare(r.stem, other.stem),
	) > 0
}

// rank is the time, but puts the marks from a released file below all others. Of
// those the earliest wins, so that a fresh copy of that file changes nothing.
func (r Record) rank() int64 {
	if r.Revision == 0 {
		return -1<<62 - r.micros
	}
	return r.micros
}

// A table holds the winning change of each mark of each entry. It hashes only the
// digits of an id that a file name has, so it can be asked with those alone,
// which a map could not. The zero table is empty.
type table struct {
	records []Record
	slots   []uint32 // 1 + a place in records, or 0; open addressing, under half full
}

// reserve makes room for n more records.
func (t *table) reserve(n int) {
	t.records = slices.Grow(t.records, n)
	need := 2 * (len(t.records) + n)
	if need < len(t.slots) {
		return
	}
	t.slots = make([]uint32, 1<<bits.Len(uint(need)))
	for i, r := range t.records {
		*t.slotOf(r.key, r.Verb) = uint32(i + 1)
	}
}

// wrap returns the slot that comes n after the first one for a prefix.
func (t *table) wrap(prefix, n uint32) *uint32 {
	const scatter = 0x9E3779B1 // for ids that were not made by a hash
	return &t.slots[(bits.ReverseBytes32(prefix*scatter)+n)&uint32(len(t.slots)-1)]
}

// slotOf returns the slot that has the mark which verb changes, or the free one for it.
func (t *table) slotOf(key uint64, verb Verb) *uint32 {
	for n := uint32(0); ; n++ {
		slot := t.wrap(uint32(key>>32), n)
		if *slot == 0 {
			return slot
		}
		if r := &t.records[*slot-1]; r.key == key && r.Verb.ofStar() == verb.ofStar() {
			return slot
		}
	}
}

// add merges a change, and reports whether it won.
func (t *table) add(r Record) bool {
	t.reserve(1)
	slot := t.slotOf(r.key, r.Verb)
	switch {
	case *slot == 0:
		t.records = append(t.records, r)
		*slot = uint32(len(t.records))
	case r.beats(t.records[*slot-1]):
		t.records[*slot-1] = r
	default:
		return false
	}
	return true
}

// get returns the winning change of the mark that verb changes.
func (t *table) get(key uint64, verb Verb) (Record, bool) {
	if len(t.records) == 0 {
		return Record{}, false
	}
	slot := *t.slotOf(key, verb)
	if slot == 0 {
		return Record{}, false
	}
	return t.records[slot-1], true
}

// A State is the winning changes of the two marks of an entry.
type State struct{ Read, Star Record }

func (t *table) stateOf(key uint64) State {
	read, _ := t.get(key, Read)
	star, _ := t.get(key, Star)
	return State{read, star}
}

// stateByName is like stateOf for the parts of a file name. It is not sure if some
// id starts with prefix, but none was marked under that stem.
func (t *table) stateByName(prefix, stem uint32) (_ State, sure bool) {
	sure = true
	for n := uint32(0); len(t.records) > 0 && *t.wrap(prefix, n) != 0; n++ {
		r := &t.records[*t.wrap(prefix, n)-1]
		if r.prefix() == prefix && r.stem == stem {
			return t.stateOf(r.key), true
		}
		sure = sure && r.prefix() != prefix
	}
	return State{}, sure
}

// timeFor returns the time at which c wins over what the table has: now, unless
// some clock is wrong.
func (t *table) timeFor(c Change, now time.Time) time.Time {
	if last, found := t.get(keyOf([]byte(c.ID)), c.Verb); found && last.rank() >= now.UnixMicro() {
		return last.Time().Add(time.Microsecond)
	}
	return now
}
