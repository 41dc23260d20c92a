package main

import (
	"fmt"
	"strings"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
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
	j.warnFiles(faults)
	if err != nil {
		return fmt.Errorf("%s: %w", j.root, err)
	}
	j.noteStrangers("")
	j.env.Printf("%s in %s\n", cli.Count(len(faults), "fault", "faults"), j.path("store"))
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
