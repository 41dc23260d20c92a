package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func addCommand() cli.Command {
	return cli.Command{
		Name:    "add",
		Args:    "<url>",
		Summary: "Subscribe to a feed, or follow a web page",
		Details: `From a web page it takes the feed that is nearest to that page. It writes one file
to feeds.d, and makes the root if there is none. For a feed that a script writes,
give its path. With --page it looks for no feed, and follows the page itself.`,
		Examples: []string{
			"rssd add go.dev/blog",
			"rssd add https://xkcd.com/atom.xml --name xkcd --tag fun --interval 6h",
			"rssd add town.example/news --page list --dry-run",
			"rssd add ./builds.xml --poll # a file, and its entries at once",
		},
		Values: subscriptionValues,
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var sub rssd.Subscription
			var opts addOptions
			flags.StringVar(&sub.Name, "name", "", "the feed's `name` (default: from its title)")
			tagsFlag(flags, &sub.Tags, "give it these `tags`, such as a,b (repeatable)")
			pollingFlags(flags, func(c change) { c(&sub) })
			flags.BoolVar(&opts.dryRun, "dry-run", false, "show what would be stored, and write nothing")
			flags.BoolVar(&opts.poll, "poll", false, "fetch its entries now")
			flags.BoolVar(&opts.history, "history", false, "as --poll, and "+historyUsage)
			timeoutFlag(flags, &opts.Options)
			return inRoot(func(j job, args []string) error {
				if sub.Select != "" && sub.Page == "" {
					return cli.Usagef("--select needs --page list or --page whole")
				}
				if holdsArticles(startOf(args[0])) {
					return fmt.Errorf("%s is no feed, but what another reader has kept; bring it in with: %s", args[0], j.command("rssd import "+cli.ShellQuote(args[0])))
				}
				sub.URL = pathAsURL(args[0])
				return j.add(sub, opts)
			})
		},
	}
}

// addOptions are the flags of add that are no part of the subscription.
type addOptions struct {
	rssd.Options
	poll, history, dryRun bool
}

// discover reads what a subscription, with its URL as it was typed, would follow.
func discover(sub rssd.Subscription, opts *rssd.Options) (rssd.Discovery, error) {
	ctx, stop := cli.UntilSignal()
	defer stop()
	if sub.Page != "" || len(sub.Skip) > 0 || strings.HasPrefix(strings.ToLower(sub.URL), "file:") {
		return rssd.Preview(ctx, sub, opts)
	}
	return rssd.Discover(ctx, sub.URL, opts)
}

// dryRun shows what a first poll would store, which the root's defaults may filter.
func (j job) dryRun(sub rssd.Subscription, found rssd.Discovery, opts *rssd.Options) error {
	defaults, err := rssd.Defaults(j.root)
	if sub.Skip = defaults.Skip; len(sub.Skip) > 0 {
		found, err = discover(sub, opts)
	}
	if err != nil {
		return err
	}
	j.reportFound(sub, found)
	listItems(j.env.Stdout, found, found.Items, true)
	j.env.Printf("This was a dry run, and nothing was written.\n")
	return nil
}

func (j job) reportFound(sub rssd.Subscription, found rssd.Discovery) {
	what := "a feed"
	if found.Title != "" {
		what = fmt.Sprintf("“%s”", cli.SafeLine(found.Title))
	} else if found.Page != "" {
		what = "a page"
	}
	j.env.Printf("Found %s, with %s, at %s\n", what, cli.Count(found.Items, "item", "items"), sub.PublicURL())
	for _, other := range found.Others {
		j.env.Printf("  the page also links to %s\n", (&rssd.Subscription{URL: other}).PublicURL())
	}
}

func (j job) add(sub rssd.Subscription, opts addOptions) error {
	found, err := discover(sub, &opts.Options)
	if offer, ok := errors.AsType[*rssd.PageListError](err); ok {
		found, err = offer.Discovery, j.offerList(offer, err, opts.dryRun)
	}
	if err != nil {
		return err
	}
	sub.URL, sub.Page, sub.NameHint = found.URL, found.Page, found.Title
	if opts.dryRun {
		return j.dryRun(sub, found, &opts.Options)
	}
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	sub, err = rssd.Subscribe(j.root, sub)
	if err != nil {
		return err
	}

	j.reportFound(sub, found)
	j.env.Printf("Subscribed as %s in %s\n", sub.Name, j.path("feeds.d", sub.File))
	if opts.history {
		return j.pollHistory(opts.Options, sub.Name)
	}
	if found.Older != "" {
		j.env.Printf("It has older posts, at %s\nFetch those too with: %s\n", cli.SafeLine(found.Older), j.command("rssd poll --history "+sub.Name))
	}
	if opts.poll {
		return j.poll(opts.Options, sub.Name)
	}
	j.env.Printf("Fetch it with: %s\n", j.command("rssd poll "+sub.Name))
	return nil
}

// offerList shows the start of a page's list. It returns nil if the user wants to
// follow that, which only one at a terminal can say.
func (j job) offerList(offer *rssd.PageListError, noFeed error, dryRun bool) error {
	const few = 5
	j.env.Warnf("%s", cli.SafeLine(noFeed.Error()))
	fmt.Fprintf(j.env.Stderr, "The page has a list of %s:\n", cli.Count(offer.Items, "item", "items"))
	listItems(j.env.Stderr, offer.Discovery, few, false)
	if !dryRun && term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(j.env.Stderr, "Follow this list, as --page list does? [y/N] ")
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
			return nil
		}
	}
	fmt.Fprintln(j.env.Stderr, "To follow that list, add --page list. To follow the page as one entry, add --page whole.")
	return failIf(true)
}

// listItems shows the first n items: their dates and titles, and perhaps more.
func listItems(w io.Writer, found rssd.Discovery, n int, inDetail bool) {
	shown := found.Preview[:min(n, len(found.Preview))]
	for _, it := range shown {
		date := "no date"
		if !it.Published.IsZero() {
			date = it.Published.Format(time.DateOnly)
		}
		fmt.Fprintf(w, "  %-10s  %s\n", date, cli.SafeLine(cmp.Or(it.Title, "(no title)")))
		if !inDetail {
			continue
		}
		details := []string{it.Link, cli.Shorten(cli.SafeLine(it.Text), 100)}
		if found.Page == rssd.PageWhole {
			details = strings.Split(it.Text, "\n")
		}
		for _, line := range details {
			if line != "" {
				fmt.Fprintf(w, "%14s%s\n", "", cli.SafeLine(line))
			}
		}
	}
	if more := found.Items - len(shown); more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}
