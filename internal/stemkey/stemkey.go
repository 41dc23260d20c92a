// Package stemkey packs what the name of its file tells of an entry into eight
// bytes, by which a whole archive can be looked through in memory.
package stemkey

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/cespare/xxhash/v2"
)

// A Key is the first eight digits of an entry's id, and then a hash of its stem.
// Keys are stored, so they must stay as they are.
type Key uint64

// New returns the key of an entry.
func New(idPrefix, stem string) Key { return Key(Prefix(idPrefix))<<32 | Key(Hash(stem)) }

// Prefix returns the part of k that is from the id.
func (k Key) Prefix() uint32 { return uint32(k >> 32) }

// Prefix returns the first eight hexadecimal digits as a number. Missing ones count as 0.
func Prefix[T string | []byte](digits T) uint32 {
	text, number := []byte("00000000"), [4]byte{}
	copy(text, digits)
	hex.Decode(number[:], text)
	return binary.BigEndian.Uint32(number[:])
}

// Hash returns the part of a key that is from the stem.
func Hash(stem string) uint32 { return uint32(xxhash.Sum64String(stem)) }
