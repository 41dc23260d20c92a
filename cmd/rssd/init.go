package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/fixtures"
)

func initCommand() cli.Command {
	return cli.Command{
		Name:    "init",
		Args:    "[root]",
		Summary: "Make a root, with a few feeds to start from",
		Details: "It uses no network and overwrites nothing. A root that has subscriptions\ngets no starter feeds.",
		Examples: []string{
			"rssd init # in ~/.local/share/rssd",
			"rssd init ~/feeds --empty",
			"rssd init play --fixture-mode # for rssd serve-fixtures",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			empty := flags.Bool("empty", false, "subscribe to nothing")
			offline := flags.Bool("fixture-mode", false, "write six sample feeds to <root>/fixtures, and subscribe to those")
			port := portFlag(flags)
			return inNamedRoot("", func(j job) error {
				switch {
				case *empty && *offline:
					return cli.Usagef("--empty and --fixture-mode exclude each other")
				case *offline:
					return j.initFixtures(*port)
				case *empty:
					return j.init(nil)
				}
				return j.init(starterFeeds())
			})
		},
	}
}

func starterFeeds() []rssd.Subscription {
	return []rssd.Subscription{
		{Name: "go-blog", URL: "https://go.dev/blog/feed.atom", Tags: []string{"tech"}},
		{Name: "rust-blog", URL: "https://blog.rust-lang.org/feed.xml", Tags: []string{"tech"}},
		{Name: "xkcd", URL: "https://xkcd.com/atom.xml", Tags: []string{"fun"}},
	}
}

func (j job) init(starters []rssd.Subscription) error {
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	valid, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	if n := len(valid) + len(invalid); n > 0 {
		j.Printf("%s is a root already, with %s.\n", j.root, cli.Count(n, "subscription", "subscriptions"))
		return nil
	}
	added, _, err := rssd.SubscribeAll(j.root, starters)
	if err != nil {
		return err
	}
	j.Printf("Made the root %s.\n", j.root)
	for _, sub := range added {
		j.Printf("  feeds.d/%-14s %s\n", sub.File, sub.URL)
	}
	j.Printf("\nNext:\n  %s\n  %s\n", j.command("rssd add <url>"), j.command("rssd once"))
	return nil
}

func (j job) initFixtures(port uint16) error {
	if err := j.scaffoldFixtures(port); err != nil {
		return err
	}
	j.Printf("The root %s has the six sample feeds.\n\nNext, each in a terminal of its own:\n", j.root)
	j.Printf("  rssd serve-fixtures --dir %s --port %d\n", shellQuote(j.path(fixtures.Dir)), port)
	j.Printf("  %s\n", j.command("rssd daemon --poll-now"))
	j.Printf("  tail -F %s\n", shellQuote(j.path("var/events.jsonl")))
	return nil
}

// scaffoldFixtures gives the root those of the sample feeds, and of the
// subscriptions to them, that it lacks.
func (j job) scaffoldFixtures(port uint16) error {
	if port == 0 {
		return cli.Usagef("--port must be from 1 to 65535")
	}
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	_, _, err := rssd.SubscribeAll(j.root, fixtures.Subscriptions(port)) // it refuses those that are there
	return errors.Join(err, fixtures.Write(j.path(fixtures.Dir)))
}
