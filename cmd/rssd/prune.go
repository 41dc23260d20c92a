package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/home"
	"github.com/rssd-dev/rssd/internal/when"
)

func pruneCommand() cli.Command {
	return cli.Command{
		Name:    "prune",
		Args:    "[feed]...",
		Summary: "List retired feeds or old entries, or move them to the trash",
		Details: `It only lists until you give --yes; for that, stop the daemon first. It spares the
entries that you have starred. A pruned entry does not come back while its feed
lists it. Nothing else in rssd ever deletes an entry. The pictures and episodes
that no remaining entry shows are pruned too.

What is pruned goes to trash/ in the root. A later prune puts back what is starred
by then, and deletes for good what has been there for over 30 days.

A feed is retired by rssd remove, or by the first poll after its file is gone.
Without --older-than, only such a feed can be pruned.`,
		Examples: []string{
			"rssd prune --retired # see what would go",
			"rssd prune old-blog --yes # move one retired feed to the trash",
			"rssd prune --older-than 1y # the old entries of all feeds",
			"rssd prune --older-than 30d news --yes",
			"rssd prune --episodes --older-than 90d # only their audio and video",
			"rssd prune --undo # undo the last prune",
			"rssd prune --empty-trash --yes # free the room now",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var p rssd.Pruning
			flags.BoolVar(&p.Retired, "retired", false, "select the retired feeds")
			age := flags.String("older-than", "", "select the entries older than an `age` such as 30d, 6mo or 1y, or a date")
			flags.BoolVar(&p.Episodes, "episodes", false, "with --older-than, take only the kept audio and video")
			flags.BoolVar(&p.StarredToo, "starred-too", false, "do not spare starred entries")
			yes := flags.Bool("yes", false, "do it, and not only list")
			undo := flags.Bool("undo", false, "put back what the last prune took")
			empty := flags.Bool("empty-trash", false, "delete for good what is in the trash")
			return inRoot(func(j job, feeds []string) (err error) {
				switch selects := len(feeds) > 0 || p.Retired || p.Episodes || flags.Changed("older-than"); {
				case *undo && (selects || *empty || p.StarredToo):
					return cli.Usagef("--undo puts back all of the last prune, and goes with nothing else")
				case *empty && selects:
					return cli.Usagef("--empty-trash deletes all that is in the trash; prune in a command of its own")
				case *undo:
					return j.undoPrune()
				case *empty:
					return j.emptyTrash(p, *yes)
				}
				p.Feeds = feeds
				if flags.Changed("older-than") {
					p.Before, err = parseOlderThan(*age, time.Now())
					if err != nil {
						return cli.Usagef("--older-than cannot be %q: %w", *age, err)
					}
				} else if p.Episodes {
					return cli.Usagef("--episodes needs --older-than")
				} else if !p.Retired && len(feeds) == 0 {
					return cli.Usagef("say what to prune: a feed, --retired or --older-than")
				}
				return j.prune(p, *age, *yes)
			})
		},
	}
}

var bareM = regexp.MustCompile(`(?i)\d *m\b`)

// parseOlderThan refuses the slips that would select every entry.
func parseOlderThan(text string, now time.Time) (time.Time, error) {
	before, err := when.Parse(text, now)
	switch {
	case err != nil:
		return before, err
	case bareM.MatchString(text):
		return before, when.ErrAmbiguousUnit
	case before.After(now):
		return before, errors.New("that is in the future")
	case before.Year() <= 1: // the zero time would select whole feeds
		return before, errors.New("that is too long ago")
	}
	return before, nil
}

func (j job) prune(p rssd.Pruning, age string, yes bool) (err error) {
	if p.Feeds, err = j.stored(p.Feeds); err != nil {
		return err
	}
	marksDir, err := j.findStars(&p)
	if err != nil {
		return err
	}
	var selected []rssd.PrunedFeed
	var verb string
	if yes {
		verb = "pruned "
		err = j.withStore(func(ctx context.Context, store *rssd.Store) (err error) {
			selected, err = store.PruneAll(ctx, p)
			return err
		})
	} else {
		selected, err = rssd.Prunable(j.root, p)
	}

	var taken, spared, restored int
	for _, of := range selected {
		spared, restored = spared+of.Spared, restored+of.Restored
		if of.Whole || len(of.Entries)+len(of.Copies) > 0 {
			taken++
			j.env.Printf("%s%s\n", verb, describePruned(of, p.Before))
		}
	}
	switch {
	case err != nil:
		return err
	case taken+spared == 0 && p.Before.IsZero():
		j.env.Printf("No feed is retired.\n")
	case taken == 0 && p.Episodes:
		j.env.Printf("No kept episode from before %s is to go.\n", p.Before.Format(time.DateOnly))
	case taken+spared == 0:
		j.env.Printf("Nothing is from before %s.\n", p.Before.Format(time.DateOnly))
	case spared > 0:
		j.env.Printf("Sparing %s; --starred-too would not.\n", cli.Count(spared, "starred entry", "starred entries"))
	case !p.StarredToo:
		j.env.Printf("None is starred in %s.\n", marksDir)
	}
	if restored > 0 {
		j.env.Printf("Put back %s from the trash.\n", cli.Count(restored, "starred entry", "starred entries"))
	}
	if taken > 0 && yes {
		j.env.Printf("It is in the trash for 30 days. To put it back: %s\n", j.command("rssd prune --undo"))
	} else if taken > 0 {
		j.env.Printf("Nothing was pruned. To move it to the trash: %s\n", j.command(pruneLine(p, age)))
	}
	return nil
}

// findStars sets p.Marks, and returns their folder. Under --starred-too they matter
// only to what is in the trash already, and prune can do without them.
func (j job) findStars(p *rssd.Pruning) (string, error) {
	dir, err := j.starsFolder()
	if err == nil {
		p.Marks = rssd.NewMarks(j.reader(), dir)
	} else if !p.StarredToo {
		return "", fmt.Errorf("nothing is pruned, since any entry may be starred: %w; give --starred-too to do without the marks", err)
	}
	return dir, nil
}

// stored returns the names of the feeds that the user has typed, retired ones too.
func (j job) stored(typed []string) ([]string, error) {
	if len(typed) == 0 {
		return nil, nil
	}
	feeds, err := j.reader().Feeds()
	if err != nil {
		return nil, err
	}
	return findFeeds(feeds, typed, "feed")
}

// starsFolder returns the folder of the marks of rss. A folder that the user has named
// or linked must be there: it may be on a disk that is not mounted.
func (j job) starsFolder() (string, error) {
	config, err := settings.Load(j.root)
	if err != nil {
		return "", err
	}
	dir, err := home.Expand(config.Settings.Marks)
	if err != nil {
		return "", err
	}
	_, statErr := os.Stat(dir)
	_, linkErr := os.Readlink(dir)
	if errors.Is(statErr, fs.ErrNotExist) && (config.Sources["marks"] != "default" || linkErr == nil) {
		return "", fmt.Errorf("the folder of the marks, %s, is not there", dir)
	}
	return dir, nil
}

func (j job) withStore(do func(context.Context, *rssd.Store) error) error {
	ctx, stop := cli.UntilSignal()
	defer stop()
	store, err := j.openStore()
	if err != nil {
		return err
	}
	defer store.Close()
	return do(ctx, store)
}

func describePruned(of rssd.PrunedFeed, before time.Time) string {
	text := of.Feed.Name + ": " + countPruned(len(of.Entries), len(of.Copies))
	if !before.IsZero() {
		text += " from before " + before.Format(time.DateOnly)
	}
	if of.Feed.State == entry.Retired {
		text += ", retired " + of.Feed.RetiredAt.Local().Format(time.DateOnly)
	}
	if of.Spared > 0 {
		text += fmt.Sprintf(", not the %d starred", of.Spared)
	}
	return text
}

// pruneLine returns the command that prunes what p selects.
func pruneLine(p rssd.Pruning, age string) string {
	words := []string{"rssd prune"}
	for _, feed := range p.Feeds {
		words = append(words, cli.ShellQuote(feed))
	}
	if p.Retired {
		words = append(words, "--retired")
	}
	if p.Episodes {
		words = append(words, "--episodes")
	}
	if age != "" {
		words = append(words, "--older-than", cli.ShellQuote(age))
	}
	if p.StarredToo {
		words = append(words, "--starred-too")
	}
	return strings.Join(append(words, "--yes"), " ")
}
