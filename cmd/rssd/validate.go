package main

import (
	"os"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func validateCommand() cli.Command {
	return cli.Command{
		Name:     "validate",
		Summary:  "Check every subscription file",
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
		for _, h := range sub.Headers {
			// No fault of the file: the daemon may have another environment.
			if h.Env != "" && os.Getenv(h.Env) == "" {
				j.Warnf("feeds.d/%s: note: $%s is not set here, and a poll needs it", cli.SafeLine(sub.File), h.Env)
			}
		}
	}
	for _, fault := range invalid {
		j.warnFile(fault)
	}
	j.Printf("%s: %d valid, %d invalid\n", cli.Count(len(valid)+len(invalid), "subscription", "subscriptions"), len(valid), len(invalid))
	return failIf(len(invalid) > 0)
}

// failIf ends a command that has reported its own failures.
func failIf(failed bool) error {
	if failed {
		return cli.ErrReported
	}
	return nil
}
