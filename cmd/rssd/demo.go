package main

import (
	"fmt"
	"os/exec"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func demoCommand() cli.Command {
	return cli.Command{
		Name:     "demo",
		Args:     "[root]",
		Summary:  "Take an offline tour, in ./demo",
		Details:  "It serves six sample feeds on 127.0.0.1, polls them, has one publisher edit a\npost, and says what to try next. It is safe to repeat.",
		Examples: []string{"rssd demo", "rssd demo /tmp/tour"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			port := portFlag(flags)
			return inNamedRoot("demo", func(j job) error { return j.demo(*port) })
		},
	}
}

func (j job) demo(port uint16) error {
	ctx, stop := untilSignal()
	defer stop()
	if err := j.scaffoldFixtures(port); err != nil {
		return err
	}
	s, err := j.openStage()
	if err != nil {
		return err
	}
	defer s.close()

	j.Printf("Polling the sample feeds into %s, with no network.\n\n", j.root)
	results, err := s.poll(ctx, s.feeds...)
	if err != nil {
		return err
	}
	for _, r := range results {
		j.Printf("  %s\n", describeResult(r))
	}
	j.Printf("\nNow a publisher quietly rewords a post, and rssd polls again.\n\n")
	e, err := s.revise(ctx)
	if err != nil {
		return err
	}
	j.showRevisions(e)

	ref := storefs.IDPrefix(e.ID)
	w := tabwriter.NewWriter(j.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "\nTry next:\n\n")
	for _, step := range [][2]string{
		{j.command("rss diff " + ref), "what they changed"},
		{j.command("rss ls"), "the newest entries"},
		{j.command("rss tui"), "read them"},
		{"grep -rl Andromeda " + shellQuote(j.path(storefs.StoreDir)), "they are only files"},
		{j.command("rssd demo-mutate"), "another edit"},
	} {
		fmt.Fprintf(w, "  %s\t# %s\n", cli.Safe(step[0]), step[1])
	}
	if _, err := exec.LookPath("rss"); err != nil {
		fmt.Fprint(w, "\nrss is not on your PATH. In a checkout, go install ./cmd/... installs both programs.\n")
	}
	return w.Flush()
}

func demoMutateCommand() cli.Command {
	return cli.Command{
		Name:     "demo-mutate",
		Summary:  "Edit a post in a root's sample feeds, and poll it",
		Details:  "Exactly one revision lands, with or without a running daemon or serve-fixtures.",
		Examples: []string{"rssd demo-mutate --root demo"},
		Setup:    cli.NoFlags(inRoot(job.demoMutate)),
	}
}

func (j job) demoMutate([]string) error {
	ctx, stop := untilSignal()
	defer stop()
	s, err := j.openStage()
	if err != nil {
		return err
	}
	defer s.close()
	// A feed that was never polled has no entry to revise.
	if _, err := s.poll(ctx, s.edited); err != nil {
		return err
	}
	e, err := s.revise(ctx)
	if err != nil {
		return err
	}
	j.showRevisions(e)
	j.Printf("\nSee what changed: %s\n", j.command("rss diff "+storefs.IDPrefix(e.ID)))
	return nil
}

func (j job) showRevisions(e entry.Entry) {
	j.Printf("  %s: “%s” is now at revision %d\n\n", e.Feed, e.Title, e.Revision)
	revisions, _ := j.reader().Revisions(&e) // a damaged one is left out
	for _, r := range revisions[max(len(revisions)-2, 0):] {
		j.Printf("  %s\n", j.path(r.Path))
	}
}
