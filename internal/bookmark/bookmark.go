// Package bookmark keeps a follower's place in a tree.
//
// A time alone cannot be that place: stored times are whole seconds, they are taken
// before the files appear, and the clock may be set back. So a [Place] names each entry
// of the last week, with the revision that it has passed. Only older entries go by time.
// That time is just after the newest entry that was forgotten, and is never taken from
// the clock, which may be far ahead.
package bookmark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"

	"github.com/rssd-dev/rssd/internal/wholefile"
)

const (
	version = 1
	memory  = 7 * 24 * time.Hour
)

// A Key stands for an entry or a listing. Keys are stored, so they must stay as they are.
type Key uint64

// KeyOf returns the key of a name and a number.
func KeyOf(name string, n int64) Key {
	return Key(xxhash.Sum64String(name + " " + strconv.FormatInt(n, 10)))
}

// A Place tells the revisions that were passed from the others. Times are Unix seconds.
type Place struct {
	Version int            `json:"rssd_follow"`
	Since   int64          `json:"since"`   // all that was stored earlier has been passed
	Feeds   map[string]Key `json:"feeds"`   // the listings in which all has been passed
	Entries map[Key]passed `json:"entries"` // the recent ones

	saved bool
}

type passed [2]int64 // a revision, and when it was stored

// New returns the place before everything.
func New() *Place {
	return &Place{Version: version, Feeds: map[string]Key{}, Entries: map[Key]passed{}}
}

// HasPassed reports whether p is behind a revision of an entry.
func (p *Place) HasPassed(entry Key, revision int, stored int64) bool {
	if last, known := p.Entries[entry]; known {
		return int64(revision) <= last[0]
	}
	return stored < p.Since
}

// Pass moves p behind a revision of an entry, and those before it.
func (p *Place) Pass(entry Key, revision int, stored int64) {
	last := p.Entries[entry]
	p.Entries[entry], p.saved = passed{max(last[0], int64(revision)), max(last[1], stored)}, false
}

// IsFinished reports whether the listing is the one that [Place.Finish] was last told of.
func (p *Place) IsFinished(feed string, listing Key) bool { return p.Feeds[feed] == listing }

// Finish notes that all in a feed's listing has been passed.
func (p *Place) Finish(feed string, listing Key) {
	if !p.IsFinished(feed, listing) {
		p.Feeds[feed], p.saved = listing, false
	}
}

// IsRecent reports whether a place still names what was stored at that time.
func IsRecent(stored int64, now time.Time) bool { return stored >= now.Add(-memory).Unix() }

// Forget drops the entries that are not recent. All in the tree must have been passed.
func (p *Place) Forget(now time.Time) {
	for key, last := range p.Entries {
		if !IsRecent(last[1], now) {
			p.Since, p.saved = max(p.Since, last[1]+1), false
			delete(p.Entries, key)
		}
	}
}

// Lock waits until the caller is the only user of a file.
func Lock(ctx context.Context, file string) (unlock func() error, err error) {
	file = target(file)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return nil, err
	}
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no regular file, so it cannot keep a place", file)
	}
	lock := flock.New(file + ".lock")
	_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	return lock.Unlock, err
}

// Read returns the place in a file, or nil if there is no such file.
func Read(file string) (*Place, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	p := &Place{saved: true}
	if json.Unmarshal(text, p) != nil || p.Version != version || p.Feeds == nil || p.Entries == nil {
		return nil, fmt.Errorf("%s is damaged, or is no state file; without it, following starts again from now", file)
	}
	return p, nil
}

// Save replaces a file durably, if p has moved. The caller holds the [Lock].
func (p *Place) Save(file string) error {
	if p.saved {
		return nil
	}
	text, _ := json.Marshal(p) // numbers and strings cannot fail
	if err := wholefile.ReplaceDurably(target(file), append(text, '\n'), 0o666); err != nil {
		return fmt.Errorf("cannot keep the place in %s: %w", file, err)
	}
	p.saved = true
	return nil
}

// target sees through symlinks, so that two names of a file share its lock.
func target(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}
