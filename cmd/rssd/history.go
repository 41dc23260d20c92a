package main

import (
	"cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

const historyUsage = "also fetch the older pages that the feed names, up to 200"

func (j job) pollHistory(opts rssd.Options, feeds ...string) error {
	feeds, err := j.subscribed(feeds)
	if err != nil {
		return err
	}
	ctx, stop := cli.UntilSignal()
	defer stop()
	var r report
	opts.OnEvent = r.noteEvent
	var failed error
	for _, feed := range feeds {
		r = report{env: j.env, everyFeed: true}
		h, err := rssd.PollHistoryRoot(ctx, j.root, &opts, feed)
		if h.Poll.Feed != "" {
			failed = cmp.Or(r.print([]rssd.Result{h.Poll}), failed)
		}
		if ctx.Err() != nil {
			return errInterrupted
		} else if err != nil && h.Poll.Feed == "" {
			return err
		}
		if h.Pages > 0 {
			j.env.Printf("%s: %d new from %s\n", feed, h.New, cli.Count(h.Pages, "older page", "older pages"))
		}
		switch {
		case err != nil:
			j.env.Warnf("%s: not all older pages were read: %s", feed, cli.SafeLine(err.Error()))
			failed = cli.ErrReported
		case h.NextPage != "":
			j.env.Warnf("%s: stopped at the limit of 200 pages, 50,000 items or 64 MiB, before %s", feed, cli.SafeLine(h.NextPage))
		case h.Poll.Outcome == rssd.Throttled:
			j.env.Warnf("%s: no older page was read; try again after the pause", feed)
			failed = cli.ErrReported
		case h.Pages == 0 && h.Poll.Err == nil:
			j.env.Printf("%s: it names no older page\n", feed)
		}
	}
	return failed
}
