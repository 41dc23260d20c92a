// Package moving is the shape in which another reader's feeds and articles reach rssd import.
package moving

import (
	"iter"
	"slices"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// A batch ends at so many articles, or bytes of them. It is in memory all at once,
// but each is compared with the feed's newest entries, so it should be no smaller either.
const (
	BatchSize  = 3000
	BatchBytes = 4 << 20
)

// A Feed is one that another reader has.
type Feed struct {
	rssd.ListedFeed

	// Unlisted means that the reader has only articles of it, so no subscription is made.
	Unlisted bool

	// OnlyIfSubscribed leaves out the articles that would go to a retired feed. It is
	// for a cache, which also holds feeds that the user has dropped.
	OnlyIfSubscribed bool

	// Articles gives them in batches, each newest first, and ends after an error. It may be nil.
	Articles iter.Seq2[[]rssd.KeptItem, error]
}

// OwnLink returns an item's link, unless that is only the address of an enclosure,
// which readers put where a link is missing.
func OwnLink(it entry.Item) string {
	if slices.ContainsFunc(it.Enclosures, func(e entry.Enclosure) bool { return e.URL == it.Link }) {
		return ""
	}
	return it.Link
}
