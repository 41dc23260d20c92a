package rssd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// FindFeed returns the name of the feed that a person means: the one with just
// that name, or else the one with that title or name in any case, with any spaces
// and quotes. A feed whose title is still unknown also goes by any text that its
// name can have been made from.
//
// The error is [ErrNotFound], or lists the choices if several feeds fit.
func FindFeed(feeds []FeedInfo, typed string) (string, error) {
	words := search.AsTyped(typed)
	for _, fits := range []func(f *FeedInfo) bool{
		func(f *FeedInfo) bool { return f.Name == typed },
		func(f *FeedInfo) bool {
			return search.AsTyped(f.Title) == words || f.Name == strings.ReplaceAll(words, " ", "-")
		},
		func(f *FeedInfo) bool { return f.Title == "" && f.Name == storefs.FeedName(typed) },
	} {
		var names []string
		for i := range feeds {
			if words != "" && fits(&feeds[i]) {
				names = append(names, feeds[i].Name)
			}
		}
		switch names = slices.Compact(slices.Sorted(slices.Values(names))); {
		case len(names) == 1:
			return names[0], nil
		case len(names) > 1:
			return "", fmt.Errorf("several feeds go by %q; name one of them: %s", typed, strings.Join(names, ", "))
		}
	}
	return "", fmt.Errorf("feed %q: %w", typed, ErrNotFound)
}

// feedMeant is [FindFeed] for the feeds of the tree. A name spares reading them.
func (r *Reader) feedMeant(typed string) (string, error) {
	if r.findFeed(typed) == nil {
		return typed, nil
	}
	feeds, err := r.Feeds()
	if err != nil {
		return "", err
	}
	return FindFeed(feeds, typed)
}

// unpolled returns the feeds that have a valid subscription and are not among the
// stored ones, which are sorted. It opens no file that is named after one of those.
func (r *Reader) unpolled(stored []string) (feeds []FeedInfo) {
	isStored := func(name string) bool {
		_, found := slices.BinarySearch(stored, name)
		return found
	}
	var subs []Subscription
	files, _ := fs.ReadDir(r.fsys, storefs.SubscriptionsDir) // a copy may have the store alone
	for _, file := range files {
		if name, ok := feedsd.FeedName(file.Name()); ok && !isStored(name) {
			sub := r.subscriptionIn(file.Name())
			if sub != nil && !isStored(sub.Name) {
				subs = append(subs, *sub)
			}
		}
	}
	subs, _ = withoutClashes(subs)
	for _, sub := range subs {
		about := entry.Feed{Name: sub.Name, URL: sub.PublicURL(), Title: sub.Title, Tags: sub.Tags, State: sub.state()}
		feeds = append(feeds, FeedInfo{Feed: about, Unpolled: true})
	}
	return feeds
}

// subscriptionIn returns what a file in feeds.d says, or nil if it is invalid.
func (r *Reader) subscriptionIn(file string) *Subscription {
	name := path.Join(storefs.SubscriptionsDir, file)
	if info, err := fs.Stat(r.fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > feedsd.MaxSize {
		return nil
	}
	content, _ := fs.ReadFile(r.fsys, name)
	sub, err := decodeSubscription(content)
	if err != nil {
		return nil
	}
	return new(sub.inFile(file))
}

// findAnyFeed is like [Reader.findFeed], but also returns a feed that is unpolled.
func (r *Reader) findAnyFeed(name string) (unpolled *FeedInfo, err error) {
	if err = r.findFeed(name); !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	stored, _ := storefs.Feeds(r.fsys) // it only spares files
	for _, f := range r.unpolled(stored) {
		if f.Name == name {
			return &f, nil
		}
	}
	return nil, err
}
