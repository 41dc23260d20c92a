package main

import (
	"cmp"
	"errors"
	"net/url"
	"os"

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
		j.env.Printf("%s is a root already, with %s.\n", j.root, cli.Count(n, "subscription", "subscriptions"))
		return nil
	}
	added, _, err := rssd.SubscribeAll(j.root, starters)
	if err != nil {
		return err
	}
	j.env.Printf("Made the root %s.\n", j.root)
	for _, sub := range added {
		j.env.Printf("  feeds.d/%-14s %s\n", sub.File, sub.URL)
	}
	j.env.Printf("\nNext:\n  %s\n  %s\n", j.command("rssd add <url>"), j.command("rssd once"))
	return nil
}

func (j job) initFixtures(port uint16) error {
	if err := j.scaffoldFixtures(port); err != nil {
		return err
	}
	j.env.Printf("The root %s has the six sample feeds.\n\nNext, each in a terminal of its own:\n", j.root)
	j.env.Printf("  rssd serve-fixtures --dir %s --port %d\n", cli.ShellQuote(j.path(fixtures.Dir)), port)
	j.env.Printf("  %s\n", j.command("rssd daemon --poll-now"))
	j.env.Printf("  tail -F %s\n", cli.ShellQuote(j.path("var/events.jsonl")))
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

func exportCommand() cli.Command {
	return cli.Command{
		Name:    "export",
		Summary: "Print the subscriptions as OPML",
		Details: `It holds each feed's URL, title and tags, and no password or header. A private
feed's URL keeps its key. To move to another rssd, copy the root instead: that
keeps names, intervals and filters.`,
		Examples: []string{"rssd export > subscriptions.opml"},
		Setup:    cli.NoFlags(inRoot(job.export)),
	}
}

func (j job) export([]string) error {
	valid, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	for _, sub := range valid {
		if sub.HasKey() {
			j.env.Warnf("%s: note: its address holds a key, so keep this export to yourself", sub.Name)
		}
		if address, err := url.Parse(sub.URL); err == nil && address.User != nil || len(sub.Headers) > 0 {
			j.env.Warnf("%s: note: its password or headers are left out", sub.Name)
		}
	}
	for _, fault := range invalid {
		j.env.Warnf("left out %s", cli.SafeLine(fault.Error()))
	}
	stored, _ := j.reader().Feeds() // it only adds titles and sites
	return cmp.Or(rssd.WriteOPML(j.env.Stdout, valid, stored), failIf(len(invalid) > 0))
}

func validateCommand() cli.Command {
	return cli.Command{
		Name:     "validate",
		Summary:  "Check every subscription file, and defaults.xml",
		Details:  "It uses no network and writes nothing. It exits 1 if a file is invalid.",
		Examples: []string{"rssd validate"},
		Setup:    cli.NoFlags(inRoot(job.validate)),
	}
}

func (j job) validate([]string) error {
	valid, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	for _, sub := range valid {
		j.noteDoubts("feeds.d/"+sub.File, sub)
		for _, h := range sub.Headers {
			// No fault of the file: the daemon may have another environment.
			if h.Env != "" && os.Getenv(h.Env) == "" {
				j.env.Warnf("feeds.d/%s: note: $%s is not set here, and a poll needs it", cli.SafeLine(sub.File), h.Env)
			}
		}
	}
	j.warnFiles(invalid)
	j.noteStrangers("feeds.d/")
	defaults, defaultsErr := rssd.Defaults(j.root)
	j.noteDoubts("defaults.xml", defaults)
	if defaultsErr != nil {
		j.env.Warnf("%s", cli.SafeLine(defaultsErr.Error()))
	}
	j.env.Printf("%s: %d valid, %d invalid\n", cli.Count(len(valid)+len(invalid), "subscription", "subscriptions"), len(valid), len(invalid))
	return failIf(len(invalid) > 0 || defaultsErr != nil)
}
