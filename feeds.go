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
	"github.com/rssd-dev/rssd/internal/pool"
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

// subscribed is what feeds.d says, which the store follows only with the next poll.
type subscribed struct {
	byName   map[string]*Subscription
	complete bool // feeds.d is there, and has no invalid file, which may be any feed's
}

func (r *Reader) subscribed() subscribed {
	files, err := fs.ReadDir(r.fsys, storefs.SubscriptionsDir) // a copy may have the store alone
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool {
		_, ok := feedsd.FeedName(file.Name())
		return !ok
	})
	read := make([]*Subscription, len(files))
	pool.Each(len(files), func(i int) { read[i] = r.subscriptionIn(files[i].Name()) })
	var subs []Subscription
	for _, sub := range read {
		if sub != nil {
			subs = append(subs, *sub)
		}
	}
	subs, _ = withoutClashes(subs)
	s := subscribed{map[string]*Subscription{}, err == nil && len(subs) == len(files)}
	for i := range subs {
		s.byName[subs[i].Name] = &subs[i]
	}
	return s
}

// subscribedTo returns enough of feeds.d for one feed: as a rule its own file, else all.
func (r *Reader) subscribedTo(feed string, all func() subscribed) subscribed {
	if sub := r.subscriptionIn(feed + ".xml"); sub != nil && sub.Name == feed {
		return subscribed{byName: map[string]*Subscription{feed: sub}}
	}
	return all()
}

// update gives a stored feed the title, tags and state that its next poll will.
func (s subscribed) update(f *entry.Feed) {
	switch sub := s.byName[f.Name]; {
	case f.URL == "": // it is not polled, or feed.xml is damaged
	case sub != nil:
		sub.describe(f)
	case s.complete:
		f.State = entry.Retired
	}
}

// unpolled returns the feeds that are not among the stored ones, which are sorted.
func (s subscribed) unpolled(stored []string) (feeds []FeedInfo) {
	for name, sub := range s.byName {
		if _, found := slices.BinarySearch(stored, name); !found {
			about := entry.Feed{Name: name, URL: sub.PublicURL()}
			sub.describe(&about)
			feeds = append(feeds, FeedInfo{Feed: about, Unpolled: true})
		}
	}
	return feeds
}

// subscriptionIn returns what a file in feeds.d says, or nil if it is invalid.
func (r *Reader) subscriptionIn(file string) *Subscription {
	sub, err := decodeSubscription(r.settingsIn(path.Join(storefs.SubscriptionsDir, file)))
	if err != nil {
		return nil
	}
	return new(sub.inFile(file))
}

// settingsIn returns a file of settings, or nil if a poll could not read it.
func (r *Reader) settingsIn(name string) []byte {
	if info, err := fs.Stat(r.fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > feedsd.MaxSize {
		return nil
	}
	content, _ := fs.ReadFile(r.fsys, name)
	return content
}

// findAnyFeed is like [Reader.findFeed], but also returns a feed that is unpolled.
func (r *Reader) findAnyFeed(name string) (unpolled *FeedInfo, err error) {
	if err = r.findFeed(name); !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	for _, f := range r.subscribed().unpolled(nil) {
		if f.Name == name {
			return &f, nil
		}
	}
	return nil, err
}
