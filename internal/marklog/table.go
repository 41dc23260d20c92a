package marklog

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/internal/stemkey"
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

// rank is the time, but puts the marks that were carried over below all others. Of
// those the earliest wins, so that a fresh copy of their source changes nothing.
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
	slots   []slot // open addressing, at most two thirds full
}

// A slot repeats the prefix of its record, so that a search need not fetch others.
type slot struct {
	prefix uint32
	place  uint32 // in records, from 1; 0 if the slot is free
}

// reserve makes room for n more records.
func (t *table) reserve(n int) {
	t.records = slices.Grow(t.records, n)
	if 3*(len(t.records)+n) < 2*len(t.slots) {
		return
	}
	t.slots = make([]slot, 3*cap(t.records)/2+2)
	clear(t.slots) // a fresh page that is read before it is written faults twice
	for i, r := range t.records {
		*t.slotOf(r.key, r.Verb) = slot{r.prefix(), uint32(i + 1)}
	}
}

// home returns the first slot for a prefix, and next the one to try after slot i.
func (t *table) home(prefix uint32) int {
	const scatter = 0x9E3779B1 // for ids that were not made by a hash
	return int(uint64(prefix*scatter) * uint64(len(t.slots)) >> 32)
}

func (t *table) next(i int) int {
	if i+1 == len(t.slots) {
		return 0
	}
	return i + 1
}

// prefetch loads the first slot of each of n prefixes. A large table is not in the
// processor's cache, and with no branch between them many loads can wait at once.
func (t *table) prefetch(n int, prefix func(i int) uint32) {
	var sum uint32
	for i := range min(n, len(t.slots)) {
		sum += t.slots[t.home(prefix(i))].place
	}
	runtime.KeepAlive(sum)
}

// slotOf returns the slot that has the mark which verb changes, or the free one for it.
func (t *table) slotOf(key uint64, verb Verb) *slot {
	prefix := uint32(key >> 32)
	for i := t.home(prefix); ; i = t.next(i) {
		s := &t.slots[i]
		if s.place == 0 {
			return s
		}
		if s.prefix == prefix && t.at(*s).key == key && t.at(*s).Verb.ofStar() == verb.ofStar() {
			return s
		}
	}
}

func (t *table) at(s slot) *Record { return &t.records[s.place-1] }

// add merges a change, and reports whether it won.
func (t *table) add(r Record) bool {
	t.reserve(1)
	s := t.slotOf(r.key, r.Verb)
	switch {
	case s.place == 0:
		t.records = append(t.records, r)
		*s = slot{r.prefix(), uint32(len(t.records))}
	case r.beats(*t.at(*s)):
		*t.at(*s) = r
	default:
		return false
	}
	return true
}

// addAll reports whether any of the changes won.
func (t *table) addAll(records []Record) (anyWon bool) {
	t.prefetch(len(records), func(i int) uint32 { return records[i].prefix() })
	for _, r := range records {
		won := t.add(r)
		anyWon = anyWon || won
	}
	return anyWon
}

// get returns the winning change of the mark that verb changes.
func (t *table) get(key uint64, verb Verb) (Record, bool) {
	if len(t.records) == 0 {
		return Record{}, false
	}
	s := *t.slotOf(key, verb)
	if s.place == 0 {
		return Record{}, false
	}
	return *t.at(s), true
}

// A State is the winning changes of the two marks of an entry.
type State struct{ Read, Star Record }

func (t *table) stateOf(key uint64) State {
	read, _ := t.get(key, Read)
	star, _ := t.get(key, Star)
	return State{read, star}
}

// stateByName is like stateOf for a name. It is not sure if some id has that
// prefix, but none was marked under that stem.
func (t *table) stateByName(name stemkey.Key) (_ State, sure bool) {
	if len(t.records) == 0 {
		return State{}, true
	}
	prefix, stem := name.Prefix(), uint32(name)
	var named *Record // marked under that stem
	sharers := 0      // of the prefix
	for i := t.home(prefix); t.slots[i].place != 0; i = t.next(i) {
		if s := t.slots[i]; s.prefix == prefix {
			sharers++
			if named == nil && t.at(s).stem == stem {
				named = t.at(s)
			}
		}
	}
	switch {
	case named == nil:
		return State{}, sharers == 0
	case sharers == 1 && !named.Verb.ofStar(): // by far the most common
		return State{Read: *named}, true
	}
	return t.stateOf(named.key), true
}

// timeFor returns the time at which c wins over what the table has: now, unless
// some clock is wrong.
func (t *table) timeFor(c Change, now time.Time) time.Time {
	if last, found := t.get(keyOf([]byte(c.ID)), c.Verb); found && last.rank() >= now.UnixMicro() {
		return last.Time().Add(time.Microsecond)
	}
	return now
}
