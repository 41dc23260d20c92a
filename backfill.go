package rssd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/storefs"
)

// A Copy is an item as another reader has kept it, and what the user did with it there.
type Copy struct {
	entry.Item
	Mark
	Deleted bool
}

// Backfill stores what another reader has kept of a feed, newest first, and returns
// how many entries are new. sub is one that [Subscriptions] gave. The next poll
// knows the entries, and where the feed's own item differs it stores that as a minor
// revision. A copy that was deleted is not stored, by a poll either, as if pruned.
//
// The marks of the copies go to marks, unless that is nil. They lose to every change
// that the user makes there. The entries that are stored, and those that were pruned,
// are left alone. So Backfill is safe to repeat, and that completes a call that failed.
//
// Items must be valid as for [Store.Put]. The error wraps [ErrNotFound] if the feed
// has no subscription.
func (s *Store) Backfill(ctx context.Context, sub Subscription, marks *Marks, copies ...Copy) (stored int, err error) {
	if _, err := os.Stat(filepath.Join(s.root, storefs.SubscriptionsDir, sub.File)); err != nil || sub.File == "" || storefs.FeedName(sub.Name) != sub.Name {
		return 0, fmt.Errorf("subscription %q: %w", sub.Name, ErrNotFound)
	}
	items := make([]entry.Item, len(copies))
	for i, c := range copies {
		items[i] = c.Item
	}
	document, err := cleanItems(items)
	if err != nil {
		return 0, err
	}
	var kept, deleted []identity.Item
	var theirMarks []Mark
	for i, c := range copies {
		if c.Deleted {
			deleted = append(deleted, document[i])
		} else {
			kept, theirMarks = append(kept, document[i]), append(theirMarks, c.Mark)
		}
	}

	u, err := s.begin(ctx, sub.Name)
	if err != nil {
		return 0, err
	}
	defer u.release()
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return 0, err
	}
	if u.feed.State == "" { // no poll has made feed.xml yet
		u.feed.URL, u.feed.Title, u.feed.Tags, u.feed.State = sub.PublicURL(), cmp.Or(sub.Title, u.name), sub.Tags, sub.state()
	}
	entries, stored, err := u.backfill(sub, kept)
	if err == nil && len(deleted) > 0 {
		err = u.keepOut(sub, deleted)
	}
	if err != nil {
		u.saveState()
		return stored, err
	}
	if u.feedDoc == nil {
		return 0, nil
	}
	return stored, cmp.Or(u.finish(), s.log(u.events), carryMarks(marks, entries, theirMarks))
}

func planBackfill(sub Subscription, items []identity.Item, stored *archive.Archive) (identity.Plan, []*entry.Entry) {
	rules := identity.Rules{Feed: sub.Name, From: cmp.Or(sub.Identity, entry.BasisGUID), Pruned: stored.Pruned}
	return identity.Backfill(items, stored, rules, wallClock())
}

// backfill stores the items that have no entry. It returns the entry of each item,
// or nil, and how many are new.
func (u *update) backfill(sub Subscription, items []identity.Item) (entries []*entry.Entry, added int, err error) {
	stored := u.openArchive()
	plan, entries := planBackfill(sub, items, stored)
	if len(plan.Writes) == 0 {
		return entries, 0, stored.Err()
	}
	unread := u.hasNeverBeenRead()
	u.feed.Backfilled, u.state.Backlog = true, true
	u.state.forgetResponse()
	result, err := u.carryOut(stored, &plan, identity.Rules{}, nil)
	u.state.Backlog = unread
	return entries, result.New, err
}

// keepOut leaves the traces of the items that have no entry.
func (u *update) keepOut(sub Subscription, items []identity.Item) error {
	stored := u.openArchive()
	plan, _ := planBackfill(sub, items, stored)
	if err := stored.Err(); err != nil || len(plan.Writes) == 0 {
		return err
	}
	var traces []string
	for i := range plan.Writes {
		traces = append(traces, identity.Traces(&plan.Writes[i])...)
	}
	if err := u.writeFeed(); err != nil { // there may be no folder yet
		return err
	}
	return archive.AddTraces(u.store.fsys, u.name, traces)
}

// carryMarks gives entries[i] the marks theirs[i].
func carryMarks(marks *Marks, entries []*entry.Entry, theirs []Mark) error {
	if marks == nil {
		return nil
	}
	var read, starred []Stub
	for i, e := range entries {
		if e == nil {
			continue
		}
		stub, _ := StubOf(e)
		if theirs[i].Read {
			read = append(read, stub)
		}
		if theirs[i].Starred {
			starred = append(starred, stub)
		}
	}
	return cmp.Or(marks.adopt(MarkStar, starred), marks.adopt(MarkRead, read))
}
