package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/storefs"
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
	ctx, stop := untilSignal()
	defer stop()
	store, err := rssd.Open(j.root)
	if err != nil {
		return err
	}
	defer store.Close()

	r := report{env: j.env, quiet: quiet}
	opts.OnEvent = r.noteEvent
	bar := j.startProgress(due, quiet)
	opts.OnResult = bar.advance
	var results []rssd.Result
	engine := rssd.NewEngine(store, &opts)
	if due {
		results, err = engine.PollDue(ctx)
	} else {
		results, err = engine.Poll(ctx)
	}
	bar.clear()

	failed := r.print(results)
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err != nil:
		return err
	case quiet:
	case len(results) > 0:
		j.env.Printf("%s\n", summary(results))
	case due:
		j.env.Printf("No feed is due.\n")
	default:
		j.env.Printf("No subscriptions yet. Add one with: %s\n", j.command("rssd add <url>"))
	}
	return failed
}

var errInterrupted = errors.New("interrupted; what was stored is safe")

func pollCommand() cli.Command {
	return cli.Command{
		Name:     "poll",
		Args:     "<feed>",
		Summary:  "Poll one feed now, whatever it waits for",
		Details:  "If a daemon is running, it is asked to do it, and the outcome is reported here.",
		Examples: []string{"rssd poll go-blog"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var opts rssd.Options
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, args []string) error { return j.poll(opts, args[0]) })
		},
	}
}

func (j job) poll(opts rssd.Options, feed string) error {
	ctx, stop := untilSignal()
	defer stop()
	r := report{env: j.env, everyFeed: true}
	opts.OnEvent = r.noteEvent
	results, err := rssd.PollRoot(ctx, j.root, &opts, storefs.FeedName(feed))
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case errors.Is(err, rssd.ErrNotFound):
		return j.noSuchFeed(feed)
	case err != nil:
		return err
	}
	return r.print(results)
}

// noSuchFeed explains a name that no valid subscription has.
func (j job) noSuchFeed(feed string) error {
	valid, invalid, _ := rssd.Subscriptions(j.root)
	for _, fault := range invalid {
		j.warnFile(fault) // it may be the one that is meant
	}
	var names []string
	for _, sub := range valid {
		names = append(names, sub.Name)
	}
	return fmt.Errorf("no subscription is named %q%s", feed, cli.Suggest(feed, names))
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
			quiet := flags.BoolP("quiet", "q", false, "log only failures and warnings")
			verbose := flags.BoolP("verbose", "v", false, "log every poll and every entry")
			workersFlag(flags, &opts)
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, _ []string) error {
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
	ctx, stop := untilSignal()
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
