// Package marks keeps which entries the user has read or starred. Marks are
// kept by id and outside the root, so they hold for any copy of a tree.
package marks

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// A Mark is a set of [Read] and [Starred].
type Mark uint8

// The marks that an entry can have.
const (
	Read Mark = 1 << iota
	Starred
)

// Has reports whether m includes other.
func (m Mark) Has(other Mark) bool { return m&other != 0 }

// A Count is a number of entries, and how many of them are unread.
type Count struct{ Entries, Unread int }

// With returns the count with one more entry, which has these marks.
func (c Count) With(mark Mark) Count {
	c.Entries++
	if !mark.Has(Read) {
		c.Unread++
	}
	return c
}

// A record holds the marks of one entry. Its stem lets a listing of file names
// be matched with ids without opening the files.
type record struct {
	id   string
	stem storefs.Stem
	mark Mark
}

const idScheme = "sha256:"

func byID(a, b record) int { return strings.Compare(a.id, b.id) }

// A Set holds the marks of all entries. It never changes, so goroutines may
// share it. The zero Set is empty.
type Set struct {
	records []record // sorted by id, which has no scheme here
	keys    []uint64 // of each record; counting a million entries searches only these
}

func newSet(records []record) Set {
	keys := make([]uint64, len(records))
	for i := range records {
		keys[i] = keyOf(records[i].id)
	}
	return Set{records, keys}
}

// keyOf packs the digits of an id that a file name has into a number that sorts alike.
func keyOf(id string) uint64 {
	var digits [8]byte
	copy(digits[:], id)
	return binary.BigEndian.Uint64(digits[:])
}

// Of returns the marks of an entry.
func (s Set) Of(e *entry.Entry) Mark {
	if i, found := s.search(strings.TrimPrefix(e.ID, idScheme)); found {
		return s.records[i].mark
	}
	return 0
}

// OfStub returns the marks of the entry that stub stands for. It reads the
// entry's file only if the name leaves its id in doubt: when two ids start
// alike, or an entry was stored again under another name.
func (s Set) OfStub(r *rssd.Reader, stub rssd.Stub) Mark {
	key := keyOf(stub.Stem.IDPrefix())
	i, found := slices.BinarySearch(s.keys, key)
	if !found {
		return 0
	}
	for ; i < len(s.keys) && s.keys[i] == key; i++ {
		if s.records[i].stem == stub.Stem {
			return s.records[i].mark
		}
	}
	head, _ := r.LoadHead(stub) // a damaged file has no id, and so no marks
	return s.Of(&head)
}

func (s Set) search(id string) (int, bool) {
	return slices.BinarySearchFunc(s.records, id, func(r record, id string) int { return strings.Compare(r.id, id) })
}

// Equal reports whether both sets hold the same marks.
func (s Set) Equal(other Set) bool { return slices.Equal(s.records, other.records) }

// A Change sets or clears a mark of one entry.
type Change struct {
	record
	on bool
}

// ChangeOf returns the change that turns a mark of e on or off. The entry is
// one that a Reader gave.
func ChangeOf(e *entry.Entry, mark Mark, on bool) Change {
	stub, _ := rssd.StubOf(e)
	return Change{record{strings.TrimPrefix(e.ID, idScheme), stub.Stem, mark}, on}
}

// ChangesOf is [ChangeOf] for those of many entries that need the change. The
// error joins one for each damaged file, and the others are returned with it.
func (s Set) ChangesOf(r *rssd.Reader, stubs []rssd.Stub, mark Mark, on bool) (changes []Change, damage error) {
	var faults []error
	for _, stub := range stubs {
		if s.OfStub(r, stub).Has(mark) == on {
			continue
		}
		if head, err := r.LoadHead(stub); err != nil {
			faults = append(faults, err)
		} else {
			changes = append(changes, ChangeOf(&head, mark, on))
		}
	}
	return changes, errors.Join(faults...)
}

// With returns the set as it is after the changes, taken in order.
func (s Set) With(changes ...Change) Set {
	if len(changes) == 0 {
		return s
	}
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return byID(a.record, b.record) })

	records := make([]record, 0, len(s.records)+len(changes))
	for _, c := range changes {
		end, found := s.search(c.id)
		if found {
			end++
		}
		records, s.records = append(records, s.records[:end]...), s.records[end:]
		if len(records) == 0 || records[len(records)-1].id != c.id {
			records = append(records, record{id: c.id})
		}
		r := &records[len(records)-1]
		if r.stem, r.mark = c.stem, r.mark&^c.mark; c.on {
			r.mark |= c.mark
		}
		if r.mark == 0 {
			records = records[:len(records)-1]
		}
	}
	return newSet(append(records, s.records...))
}
