package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/newsboat"
)

// importCache stores the articles of newsboat's cache.db, one feed at a time.
func (j job) importCache(file string) error {
	ctx, stop := untilSignal()
	defer stop()
	config, err := settings.Load(j.root)
	if err != nil {
		return err
	}
	marks := rssd.NewMarks(j.reader(), config.Settings.Marks)
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	store, err := j.openStore()
	if err != nil {
		return err
	}
	defer store.Close()
	subs, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	for _, fault := range invalid {
		j.warnFile(fault)
	}
	cache, err := newsboat.Open(ctx, file, j.path("var"))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	defer cache.Close()

	stored, _ := j.reader().Feeds() // it only adds the addresses that feeds have moved to
	var imported, leftOut, failed int
	for _, feed := range cache.Feeds {
		sub, found := subscriptionOf(feed.URL, subs, stored)
		if !found {
			leftOut++
			j.env.Printf("left out %s: not subscribed\n", cli.SafeLine(rssd.ListedFeed{Subscription: rssd.Subscription{URL: feed.URL}}.Label()))
			continue
		}
		sub.Title = cmp.Or(sub.Title, feed.Title) // a feed that is dead will never tell its own
		summary, err := importFeed(ctx, store, sub, marks, cache, feed)
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted: run it again to import the rest")
		case err != nil:
			failed++
			j.env.Warnf("%s: %v", sub.Name, err)
		default:
			imported++
			j.env.Printf("imported %s: %s\n", sub.Name, summary)
		}
	}
	j.env.Printf("%s imported, %d left out, %d failed\n", cli.Count(imported, "feed", "feeds"), leftOut, failed)
	if leftOut > 0 {
		j.env.Printf("To bring in a feed that was left out, subscribe to it, as by importing newsboat's urls file, and run this again.\n")
	}
	return failIf(failed > 0)
}

func importFeed(ctx context.Context, store *rssd.Store, sub rssd.Subscription, marks *rssd.Marks, cache *newsboat.Cache, feed newsboat.Feed) (summary string, _ error) {
	copies, err := cache.Articles(ctx, feed)
	if err != nil {
		return "", err
	}
	added, err := store.Backfill(ctx, sub, marks, copies...)
	articles := slices.DeleteFunc(copies, func(c rssd.KeptItem) bool { return c.Deleted })
	return fmt.Sprintf("%s, %d new", cli.Count(len(articles), "article", "articles"), added), err
}

// subscriptionOf finds the subscription that has an address. The closest spelling wins.
func subscriptionOf(address string, subs []rssd.Subscription, stored []rssd.FeedInfo) (_ rssd.Subscription, found bool) {
	var movedHere string
	for _, feed := range stored {
		if feed.Status.MovedTo != "" && rssd.SameURL(feed.Status.MovedTo, address) {
			movedHere = feed.Name
		}
	}
	plain := withoutFrills(address)
	for _, has := range []func(rssd.Subscription) bool{
		func(sub rssd.Subscription) bool { return sub.URL == address },
		func(sub rssd.Subscription) bool { return rssd.SameURL(sub.URL, address) },
		func(sub rssd.Subscription) bool { return sub.Name == movedHere },
		func(sub rssd.Subscription) bool { return rssd.SameURL(withoutFrills(sub.URL), plain) },
	} {
		if i := slices.IndexFunc(subs, has); i >= 0 {
			return subs[i], true
		}
	}
	return rssd.Subscription{}, false
}

var frills = regexp.MustCompile(`^(?:filter:[^:]*:)?(\w+://(?:[^/]*@)?)(?:www\.)?([^?#]*?)/?([?#].*)?$`)

// withoutFrills drops www., a last slash, and the script that newsboat ran a feed through.
func withoutFrills(address string) string { return frills.ReplaceAllString(address, "$1$2$3") }
