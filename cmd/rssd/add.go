package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/storefs"
)

func addCommand() cli.Command {
	return cli.Command{
		Name:    "add",
		Args:    "<url>",
		Summary: "Subscribe to a feed, or to that of a web page",
		Details: `From a web page it takes the first of its feeds that works. It writes one file
to feeds.d, and makes the root if there is none. Delete the file to unsubscribe.`,
		Examples: []string{
			"rssd add go.dev/blog",
			"rssd add https://xkcd.com/atom.xml --name xkcd --tag fun --interval 6h",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var sub rssd.Subscription
			var opts rssd.Options
			flags.StringVar(&sub.Name, "name", "", "the feed's `name` (default: from its title)")
			flags.StringArrayVar(&sub.Tags, "tag", nil, "give it this `tag` (repeatable)")
			intervalFlag(flags, &sub.Interval, "interval", "the `time` between polls, such as 30m or 1d (default 15m)")
			flags.BoolVar(&sub.FullText, "fulltext", false, "take each entry's body from its web page")
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, args []string) error { return j.add(args[0], sub, opts) })
		},
	}
}

func (j job) add(address string, sub rssd.Subscription, opts rssd.Options) error {
	ctx, stop := untilSignal()
	defer stop()
	found, err := rssd.Discover(ctx, address, &opts)
	if err != nil {
		return err
	}
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	sub.URL, sub.NameHint = found.URL, found.Title
	if sub, err = rssd.Subscribe(j.root, sub); err != nil {
		return err
	}

	what := "a feed"
	if found.Title != "" {
		what = fmt.Sprintf("“%s”", cli.SafeLine(found.Title))
	}
	j.Printf("Found %s, with %s, at %s\n", what, cli.Count(found.Items, "item", "items"), sub.PublicURL())
	for _, other := range found.Others {
		j.Printf("  the page also links to %s\n", other)
	}
	j.Printf("Subscribed as %s in %s\n", sub.Name, j.path(storefs.SubscriptionsDir, sub.File))
	j.Printf("Fetch it with: %s\n", j.command("rssd poll "+sub.Name))
	return nil
}
