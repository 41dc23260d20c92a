package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/storefs"
)

func checkCommand() cli.Command {
	return cli.Command{
		Name:    "check",
		Summary: "Verify every file in the store",
		Details: "It names each faulty file, and exits 1 if there is one. It writes nothing and\ntakes no lock, so it works on a backup too.",
		Examples: []string{
			"rssd check",
			"rssd check --root /mnt/backup/rssd",
		},
		Setup: cli.NoFlags(inRoot(job.check)),
	}
}

func (j job) check([]string) error {
	faults, err := j.reader().Check()
	for _, fault := range faults {
		j.warnFile(fault)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", j.root, err)
	}
	j.noteStrangers("")
	j.env.Printf("%s in %s\n", cli.Count(len(faults), "fault", "faults"), j.path(storefs.StoreDir))
	return failIf(len(faults) > 0)
}

// noteStrangers names those whose path has a prefix. They are no faults.
func (j job) noteStrangers(prefix string) {
	strangers, _ := j.reader().Strangers() // the caller has read the folder that it is about
	for _, stranger := range strangers {
		if strings.HasPrefix(stranger.Path, prefix) {
			j.env.Warnf("%s: note: %s, and is ignored", cli.SafeLine(stranger.Path), cli.SafeLine(stranger.Err.Error()))
		}
	}
}

func pruneCommand() cli.Command {
	return cli.Command{
		Name:    "prune",
		Summary: "List the retired feeds, or delete them",
		Details: `A feed is retired at the first poll after its subscription file is removed.
Nothing else in rssd ever deletes an entry.`,
		Examples: []string{
			"rssd prune --retired # see what would go",
			"rssd prune --retired --yes # delete it for good",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			retired := flags.Bool("retired", false, "select the retired feeds (required)")
			yes := flags.Bool("yes", false, "delete them, with all their entries")
			return inRoot(func(j job, _ []string) error {
				switch {
				case !*retired:
					return cli.Usagef("say what to prune: --retired")
				case *yes:
					return j.deleteRetired()
				}
				return j.listRetired()
			})
		},
	}
}

func (j job) listRetired() error {
	feeds, err := j.retired()
	for _, f := range feeds {
		j.env.Printf("%s\n", describeRetired(f))
	}
	if len(feeds) > 0 {
		j.env.Printf("Nothing was deleted. To delete for good: %s\n", j.command("rssd prune --retired --yes"))
	}
	return err
}

func (j job) deleteRetired() error {
	store, err := rssd.Open(j.root)
	if err != nil {
		return err
	}
	defer store.Close()
	feeds, err := j.retired()
	for _, f := range feeds {
		if err := store.Prune(f.Name); err != nil {
			return err
		}
		j.env.Printf("deleted %s\n", describeRetired(f))
	}
	return err
}

// retired returns the feeds that can be pruned. If there are none, it says why.
func (j job) retired() ([]rssd.FeedInfo, error) {
	feeds, invalid, err := rssd.RetiredFeeds(j.root)
	if len(invalid) > 0 {
		for _, fault := range invalid {
			j.warnFile(fault)
		}
		return nil, errors.New("nothing is pruned while a file is invalid: it may be that of a retired feed")
	}
	if len(feeds) == 0 && err == nil {
		j.env.Printf("No feed is retired.\n")
	}
	return feeds, err
}

func describeRetired(f rssd.FeedInfo) string {
	return f.Name + ": " + cli.Count(f.Status.EntryCount, "entry", "entries") + ", retired " + f.RetiredAt.Local().Format(time.DateOnly)
}
