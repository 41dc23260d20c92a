package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/internal/media"
)

// Pictures and episodes are fetched after a poll has ended, and without the feed's
// turn, which is taken only to see what is owed and to note what became of it.

// A mediaState is what var/cache knows of the copies that a feed lacks.
type mediaState struct {
	Owed followup.Ledger[string] `json:"owed,omitempty"` // by their keys; it is replaced, never changed
	For  string                  `json:"for,omitempty"`  // the subscription and the tree of which Owed is complete
}

// followWithMedia fetches what a feed owes after one of its polls. It returns when
// to try again what has failed, if that is before the feed's next poll.
func (e *Engine) followWithMedia(ctx context.Context, sub *Subscription, occasion occasion, poll Result) (again time.Time) {
	if poll.Outcome == Paused || !sub.KeepImages && sub.KeepEpisodes == 0 && e.store.states.Get(sub.Name).Media.For == "" {
		return time.Time{}
	}
	defer e.callbacks.Run()
	c, files := e.owedMedia(ctx, sub, occasion, poll)
	if len(files) > 0 {
		e.noteMedia(ctx, c, c.fetch(ctx, files))
	}
	if due := e.store.states.Get(sub.Name).Media.Owed.Before(poll.Next); c != nil && due.Before(poll.Next) {
		return due
	}
	return time.Time{}
}

// tendMedia is followWithMedia for a daemon, which also makes the retries.
func (e *Engine) tendMedia(ctx context.Context, sub *Subscription, occasion occasion, poll Result) {
	for {
		again := e.followWithMedia(ctx, sub, occasion, poll)
		if again.IsZero() || !sleep(ctx, max(again.Sub(wallClock()), 5*time.Minute)) || !wallClock().Before(poll.Next) {
			return
		}
		occasion, poll.New, poll.Revised = whenDue, 0, 0
	}
}

// owedMedia returns the files that are due. It looks through the tree only if that
// has changed, or the ledger has one. The courier is nil if there is nothing to tend.
func (e *Engine) owedMedia(ctx context.Context, sub *Subscription, occasion occasion, poll Result) (*courier, []media.File) {
	e.pictures <- struct{}{} // a pass must not read all its feeds at once
	defer func() { <-e.pictures }()
	u, err := e.store.begin(ctx, sub.Name)
	if err != nil {
		return nil, nil
	}
	defer u.release()
	known, now := u.state.Media, wallClock()
	switch {
	case u.state.Subscription != e.store.subscriptionKey(sub):
		return nil, nil
	case known.For == "" && u.state.Last.BodyHash == "" && poll.Outcome != Succeeded:
		return nil, nil // nothing says whether the feed may name private addresses
	}
	defer u.saveState()
	if !sub.KeepImages && sub.KeepEpisodes == 0 {
		u.state.Media = mediaState{}
		return nil, nil
	}
	ledger := maps.Clone(known.Owed)
	due := ledger.Due(now, occasion == byName)
	tree := fmt.Sprint(u.state.Subscription, u.state.Mtimes, u.state.Count)
	if u.state.Media.Owed = ledger; known.For == tree && poll.New+poll.Revised == 0 && len(due) == 0 {
		return &courier{}, nil
	}

	u.noteKeys(sub.URL, u.status.MovedTo)
	c, err := e.newCourier(u, sub)
	var wanted, files []media.File
	if err == nil {
		wanted, err = u.wantedMedia(sub, c.folder, now)
	}
	if err != nil {
		u.state.Media.For = "unread"
		u.announce(MediaError, EventData{Error: err.Error()})
		e.log(u.events)
		return nil, nil
	}
	u.state.Media = mediaState{Owed: followup.Ledger[string]{}, For: tree}
	for _, file := range wanted {
		key := file.Key()
		if _, seen := u.state.Media.Owed[key]; seen || !c.folder.Lacks(file) {
			continue
		}
		record, tried := ledger[key]
		u.state.Media.Owed[key] = record
		if !tried {
			u.state.Media.Owed.Want(key, now)
		}
		if !tried || due[key] {
			files = append(files, file)
		}
	}
	return c, files
}

// wantedMedia returns the files that a subscription asks for, with a copy or without.
func (u *update) wantedMedia(sub *Subscription, folder *media.Folder, now time.Time) (files []media.File, _ error) {
	stored := u.openArchive()
	if sub.KeepEpisodes > 0 {
		newest := stored.Newest(min(sub.KeepEpisodes, stored.Len()) + media.LookBack)
		for _, e := range newest {
			if err := folder.Follow(stored, e); err != nil {
				return nil, err
			}
		}
		files = media.NewestEpisodes(newest, sub.KeepEpisodes, folder.Had, now)
	}
	if !sub.KeepImages {
		return files, stored.Err()
	}
	files = append(files, media.RecentPictures(stored, now)...)
	err := u.loadFeed()
	if icon := u.feed.IconURL(); icon != "" {
		files = append(files, media.File{Address: icon})
	}
	return files, cmp.Or(err, stored.Err())
}

// noteMedia records the downloads that were made, and tells of those that failed.
func (e *Engine) noteMedia(ctx context.Context, c *courier, downloads []download) {
	u, err := e.store.begin(ctx, c.sub.Name)
	if err != nil {
		return // the ledger has them as due, and the tree will say which are not
	}
	defer u.release()
	u.keys = c.keys
	ledger, isFull := maps.Clone(u.state.Media.Owed), false
	for _, d := range downloads {
		ledger.End(d.Key(), d.outcome, d.err, wallClock())
		noRoom := errors.Is(d.err, media.ErrNoRoom)
		isGuess := d.outcome == followup.Settled && strings.HasSuffix(d.Address, "/favicon.ico") // no feed has promised it
		if d.err != nil && !isGuess && !(noRoom && isFull) {
			u.announce(MediaError, EventData{Link: publicURL(d.Address), Error: d.err.Error()})
		}
		isFull = isFull || noRoom
	}
	u.state.Media.Owed = ledger
	u.saveState()
	e.log(u.events)
}
