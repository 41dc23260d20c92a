package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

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
	if _, terminal := cli.Terminal(j.Stderr); !terminal && os.Getenv("JOURNAL_STREAM") != "" {
		stamp = "" // systemd adds its own
	}
	opts.OnEvent = func(e rssd.Event) {
		level, text := describeEvent(e)
		if e.Kind == rssd.DaemonStarted {
			text = fmt.Sprintf("rssd %s is watching %s", rssd.Version, cli.SafeLine(j.path("feeds.d")))
		}
		if level >= least {
			fmt.Fprintln(j.Stderr, e.Time.Local().Format(stamp)+text)
		}
	}
	return rssd.NewEngine(store, &opts).Run(ctx)
}
