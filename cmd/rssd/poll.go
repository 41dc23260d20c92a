package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func onceCommand() cli.Command {
	return cli.Command{
		Name:    "once",
		Summary: "Poll every feed, and exit",
		Details: "It exits 1 if a feed failed or a subscription file is invalid.",
		Examples: []string{
			"rssd once",
			"rssd once --due --quiet # from cron",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			due := flags.Bool("due", false, "poll only the feeds that are due, as the daemon would")
			quiet := flags.BoolP("quiet", "q", false, "print only failures and warnings")
			var opts rssd.Options
			workersFlag(flags, &opts)
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, _ []string) error { return j.once(opts, *due, *quiet) })
		},
	}
}

func (j job) once(opts rssd.Options, due, quiet bool) error {
	store, err := rssd.Open(j.root)
	if errors.Is(err, rssd.ErrLocked) {
		return fmt.Errorf("%v; to have a daemon poll now: %s", j.explain(err), j.command("rssd poll --all"))
	} else if err != nil {
		return err
	}
	defer store.Close()
	return j.run(pass{due: due, quiet: quiet}, opts, func(ctx context.Context, opts *rssd.Options) ([]rssd.Result, error) {
		if due {
			return rssd.NewEngine(store, opts).PollDue(ctx)
		}
		return rssd.NewEngine(store, opts).Poll(ctx)
	})
}

// A pass says which feeds are polled together, and how much is to be said of them.
type pass struct {
	due   bool
	tags  []string
	named bool // each gets a line, and there is no summary
	quiet bool
}

// run calls poll, shows its progress, and reports how it went.
func (j job) run(p pass, opts rssd.Options, poll func(context.Context, *rssd.Options) ([]rssd.Result, error)) error {
	hurry()
	ctx, stop := cli.UntilSignal()
	defer stop()
	r := report{env: j.env, quiet: p.quiet, everyFeed: p.named}
	bar := j.startProgress(p)
	opts.OnEvent, opts.OnResult = r.noteEvent, bar.advance
	results, err := poll(ctx, &opts)
	bar.show()

	failed := r.print(results)
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err != nil:
		return err
	case p.quiet, p.named:
	case len(results) > 0:
		j.env.Printf("%s\n", summary(results))
	case p.due:
		j.env.Printf("No feed is due.\n")
	default:
		j.env.Printf("No subscriptions yet. Add one with: %s\n", j.command("rssd add <url>"))
	}
	return failed
}

var errInterrupted = errors.New("interrupted; what was stored is safe")

func pollCommand() cli.Command {
	return cli.Command{
		Name:    "poll",
		Args:    "[feed]...",
		Summary: "Poll some feeds now, or all, also beside a daemon",
		Details: `--all and --tag leave out the feeds that are paused or gone, or whose server has
asked for a pause. A feed that you name is polled even then.

If a daemon is running, it is asked to do it, and the outcome is reported here.`,
		Examples: []string{"rssd poll go-blog", "rssd poll --all", "rssd poll --tag news", "rssd poll --history go-blog"},
		Values:   subscriptionValues,
		Setup: func(flags *pflag.FlagSet) cli.Action {
			all := flags.Bool("all", false, "poll every feed")
			tags := flags.StringArray("tag", nil, "poll the feeds with one of these `tags`, such as a,b (repeatable)")
			history := flags.Bool("history", false, historyUsage)
			var opts rssd.Options
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, feeds []string) error {
				switch named, tagged := len(feeds) > 0, len(*tags) > 0; {
				case named && (*all || tagged):
					return cli.Usagef("name feeds, or give --all or --tag, but not both")
				case named && *history:
					return j.pollHistory(opts, feeds...)
				case *history:
					return cli.Usagef("--history needs the name of a feed")
				case named:
					return j.poll(opts, feeds...)
				case tagged:
					return j.pollTagged(opts, *tags)
				case *all:
					return j.pollAll(opts)
				}
				return cli.Usagef("missing <feed>, --all or --tag")
			})
		},
	}
}

func (j job) poll(opts rssd.Options, typed ...string) error {
	feeds, err := j.subscribed(typed)
	if err != nil {
		return err
	}
	return j.run(pass{named: true}, opts, func(ctx context.Context, opts *rssd.Options) ([]rssd.Result, error) {
		return rssd.PollRoot(ctx, j.root, opts, feeds...)
	})
}

func (j job) pollAll(opts rssd.Options) error {
	return j.run(pass{}, opts, func(ctx context.Context, opts *rssd.Options) ([]rssd.Result, error) {
		return rssd.PollRoot(ctx, j.root, opts)
	})
}

func (j job) pollTagged(opts rssd.Options, typed []string) error {
	valid, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return err
	}
	j.warnFiles(invalid) // one may have the tag
	var all rssd.Subscription
	for _, sub := range valid {
		all.Tags = append(all.Tags, sub.Tags...)
	}
	var tags []string
	for _, text := range typed {
		parts, err := parseTags(text)
		if err != nil || all.HasTag(text) { // an imported tag may hold a comma
			parts = []string{text}
		}
		tags = append(tags, parts...)
	}
	for _, tag := range tags {
		if !all.HasTag(tag) {
			return fmt.Errorf("no subscription has the tag %q%s", tag, cli.Suggest(tag, all.Tags))
		}
	}
	return j.run(pass{tags: tags}, opts, func(ctx context.Context, opts *rssd.Options) ([]rssd.Result, error) {
		return rssd.PollTagged(ctx, j.root, opts, tags...)
	})
}

func daemonCommand() cli.Command {
	return cli.Command{
		Name:    "daemon",
		Summary: "Poll each feed when it is due, until stopped",
		Details: `It stays in the foreground, follows changes to feeds.d, logs to standard error,
and stops cleanly on SIGINT or SIGTERM.`,
		Examples: []string{
			"rssd daemon",
			"rssd daemon --poll-now --verbose # watch it work",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var opts rssd.Options
			flags.BoolVar(&opts.PollNow, "poll-now", false, "start by polling every feed, due or not")
			keepStarred := flags.Bool("keep-starred", false, "fetch the article and media of each starred entry, as rssd keep does")
			quiet := flags.BoolP("quiet", "q", false, "log only failures and warnings")
			verbose := flags.BoolP("verbose", "v", false, "log every poll and every entry")
			workersFlag(flags, &opts)
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, _ []string) (err error) {
				if *keepStarred {
					if opts.KeepStarred, err = j.stars(); err != nil {
						return err
					}
				}
				switch {
				case *quiet && *verbose:
					return cli.Usagef("--quiet and --verbose exclude each other")
				case *quiet:
					return j.daemon(opts, trouble)
				case *verbose:
					return j.daemon(opts, detail)
				}
				return j.daemon(opts, news)
			})
		},
	}
}

func (j job) daemon(opts rssd.Options, least level) error {
	ctx, stop := cli.UntilSignal()
	defer stop()
	store, err := rssd.Open(j.root)
	if err != nil {
		return err
	}
	defer store.Close()

	stamp := time.DateTime + " "
	if isJournal(os.Stderr) {
		stamp = "" // systemd adds its own
	}
	opts.OnEvent = func(e rssd.Event) {
		level, text := describeEvent(e)
		if e.Kind == rssd.DaemonStarted {
			text = fmt.Sprintf("rssd %s is watching %s", rssd.Version, cli.SafeLine(j.path("feeds.d")))
		}
		if level >= least {
			fmt.Fprintln(j.env.Stderr, e.Time.Local().Format(stamp)+text)
		}
	}
	return rssd.NewEngine(store, &opts).Run(ctx)
}

// isJournal reports whether f leads to systemd's journal. That the variable is set
// does not say so: a process whose output goes elsewhere inherits it too.
func isJournal(f *os.File) bool {
	info, err := f.Stat()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && os.Getenv("JOURNAL_STREAM") == fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
}
