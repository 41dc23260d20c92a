package rssd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/semantic"
	"github.com/rssd-dev/rssd/storefs"
)

// Put stores items from a source that is no feed, under a feed name of the
// caller's choice. They are treated as the items of one poll, newest first: one
// that is stored already is left alone, and one that was edited becomes the
// next revision. No guard holds any back. Package
// [github.com/rssd-dev/rssd/semantic] makes bodies from HTML or text.
//
// Addresses must be absolute, and http, https or mailto; only an enclosure's may
// be relative to the item's link. Any other is left out of a body. As a link or
// an enclosure it is an error, and no item is stored.
//
// The name must match [a-z0-9][a-z0-9._-]{0,63}, and not be that of a
// subscription, present or retired. A feed that is filled through Put has no
// URL and is never retired: to be rid of it, delete its folder in store.
func (s *Store) Put(ctx context.Context, feed string, items ...entry.Item) (Result, error) {
	if valid := storefs.FeedName(feed); valid != feed {
		return Result{}, fmt.Errorf("%q cannot be the name of a feed, but %q can", feed, valid)
	}
	if file, err := s.subscriptionFile(feed); err != nil {
		return Result{}, err
	} else if file != "" {
		return Result{}, fmt.Errorf("the feed %q belongs to the subscription %s", feed, file)
	}
	document := make([]identity.Item, len(items))
	for i, it := range items {
		var err error
		if document[i], err = asIfPolled(it); err != nil {
			return Result{}, fmt.Errorf("item %d: %w", i+1, err)
		}
	}

	var result Result
	err := s.update(ctx, feed, func(u *update, damage error) error {
		if err := cmp.Or(damage, u.loadFeed()); err != nil {
			return err
		}
		if u.feed.URL != "" {
			return fmt.Errorf("the feed %q belongs to a retired subscription", feed)
		}
		u.feed.Title, u.feed.State = cmp.Or(u.feed.Title, feed), entry.Active

		a := openArchive(s.fsys, feed)
		plan := identity.Decide(document, a, identity.Rules{Feed: feed}, wallClock())
		if a.err != nil {
			return a.err
		}
		if err := u.write(a, plan, nil); err != nil {
			s.memos.Put(feed, u.memo)
			return err
		}
		result = tally(feed, plan)
		return cmp.Or(u.finish(), s.log(u.queued))
	})
	return result, err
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

// asIfPolled returns a program's item as clean as a feed's would be.
func asIfPolled(it entry.Item) (identity.Item, error) {
	link := semantic.URL(it.Link, "")
	if link == "" && strings.TrimSpace(it.Link) != "" {
		return identity.Item{}, fmt.Errorf("the link %q is no http, https or mailto URL", it.Link)
	}
	clean := entry.Item{
		GUID: semantic.Line(it.GUID), Link: link, Title: semantic.Line(it.Title),
		Authors: lines(it.Authors), Categories: lines(it.Categories),
	}
	if date := it.Published.UTC().Truncate(time.Second); date.Year() > 1 && date.Year() <= 9999 && date.Unix() != 0 {
		clean.Published = date
	}
	for _, file := range it.Enclosures {
		address := semantic.URL(file.URL, link)
		if address == "" {
			return identity.Item{}, fmt.Errorf("the enclosure %q is no http, https or mailto URL", file.URL)
		}
		clean.Enclosures = append(clean.Enclosures, entry.Enclosure{URL: address, Type: semantic.Line(file.Type), Length: max(file.Length, 0)})
	}

	given := entry.Entry{Item: it}
	return identity.Item{
		Item:       clean,
		SourceHash: fmt.Sprintf("sha256:%x", sha256.Sum256(given.XML())),
		Map: func() entry.Item {
			// By way of HTML, a body that was built by hand gets its canonical form.
			clean.Body, clean.Degraded = semantic.FromHTML(it.Body.HTML(), link)
			clean.Degraded = clean.Degraded || it.Degraded
			if clean.Origin = entry.OriginContent; len(clean.Body) == 0 {
				clean.Origin = entry.OriginNone
			} else if it.Origin == entry.OriginSummary {
				clean.Origin = it.Origin
			}
			return clean
		},
	}, nil
}

// lines returns the texts that are not empty, each as one line.
func lines(texts []string) []string {
	var kept []string
	for _, text := range texts {
		if line := semantic.Line(text); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}
