package identity

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// MinifluxPrefix starts the GUID of a copy from Miniflux, which keeps only the SHA-256 of
// an item's GUID, else of its link, else of its title and markup. The rest is that, in hex.
const MinifluxPrefix = "miniflux:"

// MinifluxGUID returns the GUID that such a copy has for a GUID or link.
func MinifluxGUID(value string) string {
	if isHashed(value) {
		return value
	}
	sum := sha256.Sum256([]byte(value))
	return MinifluxPrefix + hex.EncodeToString(sum[:])
}

func isHashed(guid string) bool { return strings.HasPrefix(guid, MinifluxPrefix) }

// findHashed returns the entry that has the hash of the item's id. It asks the archive once.
func (d *document) findHashed(it *item) *entry.Entry {
	e, asked := d.hashed[it.value]
	if !asked {
		e = d.archive.Find(entry.BasisGUID, MinifluxGUID(it.value))
		d.hashed[it.value] = e
	}
	return e
}

// hashedStep matches an id to its hash, whichever of the two is stored.
func (d *document) hashedStep() step {
	return step{
		same:   func(t traits) traits { return traits{key: key{value: MinifluxGUID(t.value)}} },
		gather: func(it *item) { d.addCandidates(d.findHashed(it)) },
		fits: func(it *item, e *entry.Entry) bool {
			isRelease := (it.basis == entry.BasisLink || e.Basis == entry.BasisLink) && succeeds(it, e)
			return isHashed(it.value) != isHashed(e.GUID) && !isRelease
		},
	}
}

// unnamedStep matches an item with no GUID to a copy whose hash cannot be made again,
// as it is of markup, or of a link as it was written.
func (d *document) unnamedStep() step {
	return step{
		same: sameTitleAndDate,
		when: func(it *item) bool { return it.title != "" && hasDate(it) && (it.GUID == "" || isHashed(it.GUID)) },
		fits: func(it *item, e *entry.Entry) bool {
			if d.rules.Backfill {
				return isHashed(it.GUID) && (e.Basis == entry.BasisLink || e.Basis == entry.BasisContent)
			}
			return isHashed(e.GUID) && isBackfilled(e)
		},
	}
}
