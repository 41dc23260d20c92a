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
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
)

// moveIn subscribes to another reader's feeds, and stores their articles and marks.
// It changes nothing until read has succeeded and the root has no other writer.
func (j job) moveIn(source string, tags []string, read func(context.Context) ([]moving.Feed, error)) error {
	cli.LetHeapGrow(40) // all the marks stay in memory, and the names of a feed's entries
	ctx, stop := cli.UntilSignal()
	defer stop()
	config, err := settings.Load(j.root)
	if err != nil {
		return err
	}
	feeds, err := read(ctx)
	if err != nil {
		return err
	}
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	store, err := j.openStore()
	if err != nil {
		return err
	}
	defer store.Close()

	var list []rssd.ListedFeed
	for _, feed := range feeds {
		if !feed.Unlisted {
			list = append(list, feed.ListedFeed)
		}
	}
	var added, unusable int
	if len(list) > 0 {
		if added, unusable, err = j.subscribeTo(source, list, tags); err != nil {
			return err
		}
	}
	err = j.importArticles(ctx, store, rssd.NewMarks(j.reader(), config.Settings.Marks), feeds)
	if added > 0 && err == nil {
		j.env.Printf("Fetch what is new with: %s\n", j.command("rssd once"))
	}
	return cmp.Or(err, failIf(unusable > 0))
}

func (j job) importArticles(ctx context.Context, store *rssd.Store, marks *rssd.Marks, feeds []moving.Feed) error {
	subs, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	j.warnFiles(invalid)
	stored, _ := j.reader().Feeds() // it only adds the addresses that feeds have moved to
	var imported, retired, leftOut, failed int
	for _, feed := range feeds {
		if feed.Articles == nil {
			continue
		}
		sub, subscribed := subscriptionOf(feed.URL, subs, stored)
		label := sub.Name
		if !subscribed {
			sub = rssd.Subscription{URL: feed.URL, Tags: feed.Tags}
			label = cli.SafeLine(rssd.ListedFeed{Subscription: sub}.Label())
		}
		if !subscribed && feed.OnlyIfSubscribed {
			leftOut++
			j.env.Printf("left out %s: not subscribed\n", label)
			continue
		}
		sub.Title = cmp.Or(sub.Title, feed.Title) // a feed that is dead will never tell its own
		summary, err := j.importFeed(ctx, store, marks, sub, label, feed)
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted: run it again to import the rest")
		case err != nil:
			failed++
			j.env.Warnf("%s: %s", label, cli.SafeLine(err.Error()))
			continue
		case !subscribed:
			retired++
			summary += ", in a retired feed"
		}
		imported++
		j.env.Printf("imported %s: %s\n", label, summary)
	}
	j.env.Printf("%s imported, %d left out, %d failed\n", cli.Count(imported, "feed", "feeds"), leftOut, failed)
	if leftOut > 0 {
		j.env.Printf("To bring in a feed that was left out, subscribe to it, as by importing newsboat's urls file, and run this again.\n")
	}
	if retired > 0 {
		j.env.Printf("A retired feed is not polled. To follow one, give its address to rssd add.\n")
	}
	return failIf(failed > 0)
}

func (j job) importFeed(ctx context.Context, store *rssd.Store, marks *rssd.Marks, sub rssd.Subscription, label string, feed moving.Feed) (summary string, _ error) {
	const reportEvery = 5000
	var articles, added, reported int
	for batch, err := range feed.Articles {
		if err != nil {
			return "", err
		}
		if articles-reported >= reportEvery {
			reported = articles
			fmt.Fprintf(j.env.Stderr, "importing %s: %d articles so far\n", label, articles)
		}
		n, err := store.Backfill(ctx, sub, marks, batch...)
		if err != nil {
			return "", err
		}
		added += n
		articles += len(slices.DeleteFunc(batch, func(c rssd.KeptItem) bool { return c.Deleted }))
	}
	return fmt.Sprintf("%s, %d new", cli.Count(articles, "article", "articles"), added), nil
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
