package rssd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/marklog"
	"github.com/rssd-dev/rssd/semantic"
	"github.com/rssd-dev/rssd/storefs"
)

// Put stores items from a source that is no feed, under a feed name of the
// caller's choice. They are treated as the items of one poll, newest first: one
// that is stored already is left alone, and one that was edited becomes the
// next revision. No guard holds any back. Package
// [github.com/rssd-dev/rssd/semantic] makes bodies from HTML or text.
//
// Addresses must be absolute, and http, https or mailto; all but the item's
// link may be relative to that. Any other is left out of a body. Elsewhere it is
// an [*ItemError], and no item is stored.
//
// The name must match [a-z0-9][a-z0-9._-]{0,63}, and not be that of a
// subscription, present or retired. A feed that is filled through Put has no
// URL and is never retired: to be rid of it, delete its folder in store.
func (s *Store) Put(ctx context.Context, feed string, items ...entry.Item) (Result, error) {
	return s.put(ctx, feed, items, func(*entry.Feed) {})
}

// PutFeed is like [Store.Put] for the feed about.Name. It also replaces that
// feed's title, link, description, language, image and tags with those in about.
func (s *Store) PutFeed(ctx context.Context, about entry.Feed, items ...entry.Item) (Result, error) {
	link := semantic.URL(about.Link, "")
	if link == "" && strings.TrimSpace(about.Link) != "" {
		return Result{}, fmt.Errorf("the feed's link %q is no http, https or mailto URL", about.Link)
	}
	image := semantic.URL(about.Image, link)
	if image == "" && strings.TrimSpace(about.Image) != "" {
		return Result{}, fmt.Errorf("the feed's image %q is no http, https or mailto URL", about.Image)
	}
	var tags []string
	for _, tag := range about.Tags {
		tags = append(tags, semantic.Line(tag))
	}
	return s.put(ctx, about.Name, items, func(f *entry.Feed) {
		f.Title, f.Link, f.Image, f.Tags = semantic.Line(about.Title), link, image, distinctTags(tags)
		f.Description, f.Language = semantic.Line(about.Description), semantic.Line(about.Language)
	})
}

func (s *Store) put(ctx context.Context, feed string, items []entry.Item, describe func(*entry.Feed)) (Result, error) {
	if valid := storefs.FeedName(feed); valid != feed {
		return Result{}, fmt.Errorf("%q cannot be the name of a feed, but %q can", feed, valid)
	}
	document, err := cleanItems(items)
	if err != nil {
		return Result{}, err
	}

	u, err := s.begin(ctx, feed)
	if err != nil {
		return Result{}, err
	}
	defer u.release()
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return Result{}, err
	}
	if err := s.checkUnclaimed(u); err != nil {
		return Result{}, err
	}
	describe(&u.feed)
	u.feed.Title, u.feed.State = cmp.Or(u.feed.Title, feed), entry.Active

	result, _, err := u.ingest(delivery{kind: given, doc: document})
	if err != nil {
		u.saveState()
		return Result{}, err
	}
	return result, cmp.Or(u.finish(), s.log(u.events))
}

// cleanItems returns a program's items as clean as a feed's would be.
func cleanItems(items []entry.Item) (*feed.Document, error) {
	document := &feed.Document{Items: make([]identity.Item, len(items))}
	for i, it := range items {
		clean, err := feed.FromItem(it)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, &ItemError{Item: it, Err: err})
		}
		document.Items[i] = clean
	}
	return document, nil
}

// checkUnclaimed fails if the feed is a subscription's. It reads feeds.d only if
// a file has come or gone since it last did. A name that was claimed in any
// other way shows in feed.xml, from its first poll on.
func (s *Store) checkUnclaimed(u *update) error {
	folder, err := os.Stat(filepath.Join(s.root, storefs.SubscriptionsDir))
	if err != nil {
		return err
	}
	changed := folder.ModTime().UnixNano()
	if changed == u.state.Unclaimed && u.feed.URL == "" {
		return nil
	}
	switch file, err := s.subscriptionFile(u.name); {
	case err != nil:
		return err
	case file != "":
		return fmt.Errorf("the feed %q belongs to the subscription %s", u.name, file)
	case u.feed.URL != "":
		return fmt.Errorf("the feed %q belongs to a retired subscription", u.name)
	}
	u.state.Unclaimed = changed
	return nil
}

// subscriptionFile returns the path of the file that claims a feed's name, if
// there is one, valid or not.
func (s *Store) subscriptionFile(feed string) (string, error) {
	parsed, invalid, err := readSubscriptionFiles(s.root)
	if i := slices.IndexFunc(parsed, func(sub Subscription) bool { return sub.Name == feed }); i >= 0 {
		return storefs.SubscriptionsDir + "/" + parsed[i].File, nil
	}
	if i := slices.IndexFunc(invalid, func(e *FileError) bool { return feedOf(e) == feed }); i >= 0 {
		return invalid[i].Path, nil
	}
	return "", err
}

// A KeptItem is an item as another reader has kept it, and what the user did with it there.
type KeptItem struct {
	Item    entry.Item
	Mark    Mark
	Deleted bool
}

// Backfill stores what another reader has kept of a feed, newest first, and returns
// how many entries are new. sub is one that [Subscriptions] gave. The next poll
// knows the entries, and where the feed's own item differs it stores that as a minor
// revision. An item that was deleted is not stored, by a poll either, as if pruned.
//
// The marks of the items go to marks, unless that is nil. They lose to every change
// that the user makes there. The entries that are stored, and those that were pruned,
// are left alone. So Backfill is safe to repeat, and that completes a call that failed.
//
// A sub with a URL but no Name or File stands for a feed that is not subscribed to. Its
// items go to a retired feed, which a later subscription to that URL takes over.
//
// Items must be valid as for [Store.Put]. The error wraps [ErrNotFound] if the feed
// that sub names has no subscription.
func (s *Store) Backfill(ctx context.Context, sub Subscription, marks *Marks, copies ...KeptItem) (stored int, err error) {
	retired := sub.Name == "" && sub.File == "" && sub.URL != ""
	if retired {
		unlock := feedsd.Lock(feedsd.Dir(s.root)) // the name is free until the feed is stored
		defer unlock()
		names, err := readRegistry(s.root)
		if err != nil {
			return 0, err
		}
		if sub, err = admit(sub, names); err != nil {
			return 0, err
		}
	} else if _, err := os.Stat(filepath.Join(s.root, storefs.SubscriptionsDir, sub.File)); err != nil || sub.File == "" || storefs.FeedName(sub.Name) != sub.Name {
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
	var kept, deleted feed.Document
	var theirMarks []Mark
	for i, c := range copies {
		if c.Deleted {
			deleted.Items = append(deleted.Items, document.Items[i])
		} else {
			kept.Items, theirMarks = append(kept.Items, document.Items[i]), append(theirMarks, c.Mark)
		}
	}

	u, err := s.begin(ctx, sub.Name)
	if err != nil {
		return 0, err
	}
	defer u.release()
	u.noteKeys(sub.URL)
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return 0, err
	}
	if u.feed.State == "" { // no poll has made feed.xml yet
		u.setAddress(&sub)
		u.feed.Title = u.name
		sub.describe(&u.feed)
		if retired {
			u.feed.State, u.feed.RetiredAt = entry.Retired, wallClock().Truncate(time.Second)
		}
	}
	unread := u.hasNeverBeenRead()
	entries := u.resumeBackfill()
	result, plan, err := u.ingest(delivery{kind: copied, sub: &sub, doc: &kept, stored: entries, amend: func(_ *archive.Archive, plan *identity.Plan) error {
		if len(plan.Writes) > 0 {
			u.feed.Backfilled, u.state.Backlog = true, true
			u.state.forgetResponse()
		}
		return nil
	}})
	u.state.Backlog = u.state.Backlog && unread
	if err == nil && len(deleted.Items) > 0 {
		entries.Advance()
		_, _, err = u.ingest(delivery{kind: copied, sub: &sub, doc: &deleted, stored: entries, amend: u.keepOut})
	}
	if err != nil {
		u.saveState()
		return result.New, err
	}
	if u.feedDoc == nil {
		return 0, nil
	}
	entries.Advance()
	s.backfilled.Store(&backfilled{u.name, u.state.Mtimes, entries})
	return result.New, cmp.Or(u.finish(), s.log(u.events), carryMarks(marks, plan.Entries, theirMarks))
}

// backfilled is a feed as the last Backfill has left it. A large one comes in many
// calls, and a listing for each would take quadratic time.
type backfilled struct {
	feed    string
	mtimes  mtimes
	entries *archive.Archive
}

// resumeBackfill is openArchive, with no listing if the feed is as a Backfill has left it.
// It takes that archive out of the store, so that only a call that succeeds hands one on.
func (u *update) resumeBackfill() *archive.Archive {
	last := u.store.backfilled.Swap(nil)
	if last == nil || last.feed != u.name || last.mtimes != u.state.Mtimes {
		return u.openArchive()
	}
	last.entries.Adapt = u.unmask
	return last.entries
}

// keepOut stores the traces of a plan's new entries, in place of those entries.
func (u *update) keepOut(_ *archive.Archive, plan *identity.Plan) error {
	if len(plan.Writes) == 0 {
		return nil
	}
	var traces []string
	for i := range plan.Writes {
		traces = append(traces, identity.Traces(&plan.Writes[i])...)
	}
	plan.Writes = nil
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
	var read, starred []*entry.Entry
	for i, e := range entries {
		if e == nil {
			continue
		}
		if theirs[i].Read {
			read = append(read, e)
		}
		if theirs[i].Starred {
			starred = append(starred, e)
		}
	}
	return cmp.Or(marks.adopt(marklog.Star, starred), marks.adopt(marklog.Read, read))
}
