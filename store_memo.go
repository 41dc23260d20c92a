package rssd

import (
	"io/fs"
	"time"

	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// A memo is what the cache knows of a feed. It only ever saves work: without
// it, a poll makes one unconditional request and comes to the same tree.
type memo struct {
	// Count and Stored hold only while the feed's files are as Tree has them.
	Tree   fingerprint `json:"tree"`
	Count  int         `json:"count"`
	Stored stored      `json:"stored,omitzero"`

	// The rest holds only for the subscription that has this key.
	Subscription string         `json:"subscription,omitempty"`
	Hints        schedule.Hints `json:"hints,omitzero"`
	Polled       time.Time      `json:"polled,omitzero"`
	Due          time.Time      `json:"due,omitzero"`
	Failures     int            `json:"failures,omitempty"` // in a row
	Pause        fetch.Pause    `json:"pause,omitzero"`
	Suspects     []string       `json:"suspects,omitempty"` // see identity.Plan
}

// stored describes the last response of which all is in the tree.
type stored struct {
	fetch.Validators
	BodyHash string    `json:"body_hash"`
	Received time.Time `json:"received"` // when it was last sent whole
}

// A fingerprint changes whenever anyone adds or deletes an entry's file, or
// changes feed.xml. It holds their mtimes, or zero for what is missing.
type fingerprint struct {
	Entries int64 `json:"entries"`
	Feed    int64 `json:"feed"`
}

// untrusted is the fingerprint of no tree.
var untrusted = fingerprint{-1, -1}

func (s *Store) fingerprint(feed string) fingerprint {
	mtime := func(path string) int64 {
		info, err := fs.Stat(s.fsys, path)
		if err != nil {
			return 0
		}
		return info.ModTime().UnixNano()
	}
	return fingerprint{mtime(storefs.EntriesDir(feed)), mtime(storefs.FeedFile(feed))}
}

// distrust notes that a feed is about to be written. If the writer is killed,
// its mtimes may be too coarse to show that.
func (s *Store) distrust(feed string) {
	m := s.memos.Get(feed)
	m.Tree = untrusted
	s.memos.Put(feed, m)
}

// recall returns a feed's memo, less what the tree no longer bears out. If the
// feed was touched by anyone else, or by a writer that was cut off, it mends it.
func (s *Store) recall(feed string) (memo, error) {
	m := s.memos.Get(feed)
	if m.Tree == s.fingerprint(feed) {
		return m, nil
	}
	count, err := storefs.Mend(s.fsys, feed)
	if m.Stored = (stored{}); err != nil {
		m.Tree = untrusted
		return m, err
	}
	m.Tree, m.Count = s.fingerprint(feed), count
	s.memos.Put(feed, m)
	return m, nil
}
