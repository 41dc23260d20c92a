package rssd

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// cacheFile holds a feedState for each feed.
const cacheFile = storefs.VarDir + "/cache"

// A feedState is what var/cache knows of a feed. It only ever saves work: without
// it, a poll makes one unconditional request and comes to the same entries.
type feedState struct {
	// Count and Last hold only while the feed's files have these mtimes.
	Mtimes mtimes       `json:"tree"`
	Count  int          `json:"count"`
	Last   lastResponse `json:"stored,omitzero"`

	Backlog   bool  `json:"backlog,omitempty"`   // no poll has read the feed yet
	Unclaimed int64 `json:"unclaimed,omitempty"` // the mtime of feeds.d when Put found no file with this name

	// The rest holds only for the subscription that has this key.
	Subscription string         `json:"subscription,omitempty"`
	Interval     time.Duration  `json:"interval"` // by which a Reader tells that Due is out of date
	Hints        schedule.Hints `json:"hints,omitzero"`
	Move         move           `json:"move,omitzero"`
	Suspects     []string       `json:"suspects,omitempty"` // see identity.Plan
	Listing      lastListing    `json:"listing,omitzero"`
	Pace         knownPace      `json:"pace,omitzero"`
	schedule.State

	// Pages are those that may be fetched again, and Local says that the feed
	// came from a private address, as they may then.
	Pages followup.Ledger[storefs.Stem] `json:"pages,omitempty"`
	Local bool                          `json:"local,omitempty"`

	// Kept has the entries that were to be kept whole, so that a daemon does not ask
	// again for what has failed. It is replaced, and never changed.
	Kept followup.Ledger[storefs.Stem] `json:"kept,omitempty"`

	Media mediaState `json:"media,omitzero"`
}

// A lastResponse describes the last response of which all news and edits are in the tree.
type lastResponse struct {
	fetch.Validators
	BodyHash string    `json:"body_hash"`
	Received time.Time `json:"received"`         // when it was last sent whole
	Waiting  time.Time `json:"waiting,omitzero"` // from when the same body has a minor revision to give
}

// clone returns a state whose Pages may be changed.
func (f feedState) clone() feedState {
	pages := followup.Ledger[storefs.Stem]{}
	maps.Copy(pages, f.Pages)
	f.Pages = pages
	return f
}

// forgetResponse makes the next poll read the whole feed, and look for its pages.
func (f *feedState) forgetResponse() {
	f.Last = lastResponse{}
	clear(f.Pages)
}

// followUpBefore returns when a page or a copy is due, if that is before t, and else t.
func (f feedState) followUpBefore(t time.Time) time.Time {
	return f.Pages.Before(f.Media.Owed.Before(t))
}

func (f feedState) onlyPagesAreDue(now time.Time) bool {
	due := f.DueAt(now)
	return due.After(now) && !f.followUpBefore(due).After(now)
}

// The mtimes of a feed change whenever anyone adds or deletes an entry's file, or
// changes feed.xml. What is missing has zero.
type mtimes struct {
	Entries int64 `json:"entries"`
	Feed    int64 `json:"feed"`
}

// dirty stands for the mtimes of a feed that must be mended and counted.
var dirty = mtimes{-1, -1}

func mtimesOf(fsys fs.FS, feed string) mtimes {
	return mtimes{mtimeOf(fsys, storefs.EntriesDir(feed)), mtimeOf(fsys, storefs.FeedFile(feed))}
}

func mtimeOf(fsys fs.FS, path string) int64 {
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// checkWritable fails if neither store/ nor var/ can be written. A pass would
// keep nothing then, not even a pause, and every next one would ask again.
func (s *Store) checkWritable() error {
	var err error
	for _, dir := range []string{storefs.VarDir, storefs.StoreDir} {
		err = unix.Access(filepath.Join(s.root, dir), unix.W_OK)
		if err == unix.ENOENT {
			err = unix.Access(s.root, unix.W_OK)
		}
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s cannot be written, so no feed was asked: %w", s.root, err)
}

// markDirty notes that a feed is about to be written. If the writer is killed,
// its mtimes may be too coarse to show that.
func (s *Store) markDirty(feed string) {
	s.backfilled.Store(nil)
	state := s.states.Get(feed)
	state.Mtimes = dirty
	s.states.Put(feed, state)
}

// verifiedState returns a feed's state, less what the tree no longer bears out. If
// the feed was touched by anyone else, or by a writer that was cut off, it mends it.
func (s *Store) verifiedState(feed string) (feedState, error) {
	state := s.states.Get(feed)
	now := mtimesOf(s.fsys, feed)
	if state.Mtimes == now {
		return state, nil
	}
	mend := storefs.Mend
	if state.Mtimes == (mtimes{}) && now.Entries <= mtimeOf(s.fsys, storefs.StatusFile(feed)) {
		mend = storefs.MendByNames // only the cache is gone: status.xml is written last
	}
	state.Last = lastResponse{}
	count, err := mend(s.fsys, feed)
	if err != nil {
		state.Mtimes = dirty
		return state, err
	}
	state.Mtimes, state.Count = mtimesOf(s.fsys, feed), count
	s.states.Put(feed, state)
	return state, nil
}

// subscriptionKey returns a string that changes when a subscription does. A password
// could be guessed from its hash, so for secrets the file's mtime stands in.
func (s *Store) subscriptionKey(sub *Subscription) string {
	public, changed := *sub, time.Time{}
	if sub.hasSecrets() {
		public.URL, public.Headers = sub.PublicURL(), nil
		if info, err := os.Stat(filepath.Join(s.root, storefs.SubscriptionsDir, sub.File)); err == nil {
			changed = info.ModTime().UTC()
		}
	}
	text := changed.AppendFormat(public.encode(), time.RFC3339Nano)
	if _, err := sub.request(sub.URL); err != nil {
		text = append(text, err.Error()...) // so that setting a header's variable is a change too
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:12])
}
