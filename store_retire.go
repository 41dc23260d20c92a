package rssd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// retire marks a feed whose subscription is gone, and returns the events to
// log. A feed that never had a URL stays active.
func (s *Store) retire(ctx context.Context, feed string) (events []Event, err error) {
	err = s.update(ctx, feed, func(u *update, _ error) error {
		if err := u.loadFeed(); err != nil || u.feed.State == "" { // missing or damaged
			return err
		}
		if u.feed.URL == "" || u.feed.State == entry.Retired {
			return u.writeStatus() // no poll will ever correct its count
		}
		// If the file comes back it is a new subscription, and due at once.
		u.memo.Subscription = ""
		s.memos.Put(feed, u.memo)

		u.feed.State, u.feed.RetiredAt = entry.Retired, wallClock().Truncate(time.Second)
		if err := u.writeFeed(); err != nil {
			return err
		}
		events = []Event{{Kind: FeedRetired, Feed: feed}}
		return u.finish()
	})
	return events, err
}

// Prune deletes a retired feed with all its entries, for good. It refuses a
// feed that is not retired, or whose subscription is back, or may be: while a
// file in feeds.d is invalid, nothing can be pruned. The error wraps
// [ErrNotFound] if the store has no such feed.
func (s *Store) Prune(feed string) error {
	if _, err := fs.Stat(s.fsys, storefs.FeedFile(feed)); errors.Is(err, fs.ErrNotExist) || storefs.FeedName(feed) != feed {
		return fmt.Errorf("feed %q: %w", feed, ErrNotFound)
	}
	return s.update(context.Background(), feed, func(u *update, _ error) error {
		if err := u.loadFeed(); err != nil {
			return err
		}
		parsed, invalid, err := readSubscriptionFiles(s.root)
		switch {
		case err != nil:
			return err
		case u.feed.State != entry.Retired:
			return fmt.Errorf("the feed %q is not retired", feed)
		case slices.ContainsFunc(parsed, func(sub Subscription) bool { return sub.Name == feed }):
			return fmt.Errorf("the feed %q is subscribed to again", feed)
		case len(invalid) > 0:
			return fmt.Errorf("the feed %q may be subscribed to again, in a file that is invalid: %w", feed, invalid[0])
		}
		s.memos.Delete(feed)
		return storefs.Remove(s.fsys, feed)
	})
}
