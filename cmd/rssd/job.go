package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

// A job is one run of a command on a root.
type job struct {
	env  *cli.Env
	root string
}

// inRoot makes an action of a function that works on the user's root.
func inRoot(run func(j job, args []string) error) cli.Action {
	return func(env *cli.Env, args []string) error {
		root, err := env.Root()
		if err != nil {
			return err
		}
		j := job{env, root}
		return j.explain(run(j, args))
	}
}

// inNamedRoot is inRoot for a command that takes the root as its argument too.
// If fallback is set, it stands in for the user's root.
func inNamedRoot(fallback string, run func(job) error) cli.Action {
	return func(env *cli.Env, args []string) (err error) {
		j := job{env, fallback}
		switch flag := env.RootFlag(); {
		case len(args) > 0 && flag != "" && filepath.Clean(flag) != filepath.Clean(args[0]):
			return cli.Usagef("two roots: %s and %s", args[0], flag)
		case len(args) > 0:
			j.root = args[0]
		case flag != "" || fallback == "":
			j.root, err = env.Root()
			if err != nil {
				return err
			}
		}
		return j.explain(run(j))
	}
}

// explain adds what to do about a missing or busy root.
func (j job) explain(err error) error {
	switch {
	case errors.Is(err, rssd.ErrNoRoot):
		return fmt.Errorf("%w; subscribe with: %s, or get a few feeds to start from with: %s", err, j.command("rssd add <url>"), j.command("rssd init"))
	case errors.Is(err, rssd.ErrLocked):
		return fmt.Errorf("%w, such as rssd daemon or rssd once", err)
	}
	return err
}

func (j job) reader() *rssd.Reader { return rssd.NewReader(os.DirFS(j.root)) }

// openStore is for the commands that cannot work beside another writer.
func (j job) openStore() (*rssd.Store, error) {
	store, err := rssd.Open(j.root)
	if errors.Is(err, rssd.ErrLocked) {
		return nil, fmt.Errorf("%v: stop it, run this command again, and then restart it", j.explain(err))
	}
	return store, err
}

// path returns a file of the root as the user can open it.
func (j job) path(inRoot ...string) string {
	return filepath.Join(j.root, filepath.Join(inRoot...))
}

// command returns a command line that the user can paste to work on this root.
func (j job) command(line string) string {
	if usual, _ := new(cli.Env).Root(); usual == j.root {
		return line
	}
	return line + " --root " + cli.ShellQuote(j.root)
}

// subscribed returns the names of the feeds that the user has typed, each once, or
// an error if one has no file in feeds.d.
func (j job) subscribed(typed []string) ([]string, error) {
	valid, invalid, err := rssd.Subscriptions(j.root)
	if err != nil {
		return nil, err
	}
	stored, _ := j.reader().Feeds() // it only adds titles
	titles := map[string]string{}
	for _, feed := range stored {
		titles[feed.Name] = feed.Title
	}
	var known []rssd.FeedInfo
	know := func(name, title string) {
		known = append(known, rssd.FeedInfo{Feed: entry.Feed{Name: name, Title: title}})
	}
	for _, sub := range valid {
		know(sub.Name, titles[sub.Name])
		if sub.Title != "" { // the store has it only after a poll
			know(sub.Name, sub.Title)
		}
	}
	for _, fault := range invalid {
		file := path.Base(fault.Path)
		name := rssd.FeedName(strings.TrimSuffix(file, path.Ext(file)))
		know(name, titles[name])
	}
	feeds, err := findFeeds(known, typed, "subscription")
	if err != nil {
		j.warnFiles(invalid) // one may be the one that is meant
	}
	return feeds, err
}

// findFeeds returns the names of the feeds that the user means, each once.
func findFeeds(known []rssd.FeedInfo, typed []string, noun string) (feeds []string, _ error) {
	for _, word := range typed {
		feed, err := rssd.FindFeed(known, word)
		if errors.Is(err, rssd.ErrNotFound) {
			return nil, fmt.Errorf("no %s is named %q%s", noun, word, cli.SuggestFeed(word, known))
		} else if err != nil {
			return nil, err
		}
		if !slices.Contains(feeds, feed) {
			feeds = append(feeds, feed)
		}
	}
	return feeds, nil
}

// warnFiles reports faulty files of the root.
func (j job) warnFiles(faults []*rssd.FileError) {
	for _, fault := range faults {
		j.env.Warnf("%s", cli.SafeLine(fault.Error()))
	}
}

func portFlag(flags *pflag.FlagSet) *uint16 {
	return flags.Uint16("port", 8765, "the `port` of the sample feeds on 127.0.0.1")
}

func workersFlag(flags *pflag.FlagSet, opts *rssd.Options) {
	flags.Func("workers", "poll `N` feeds at once (default 32, and more while they have no news)", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			return errors.New("not a whole number from 1 up")
		}
		opts.Workers = n
		return nil
	})
}

func timeoutFlag(flags *pflag.FlagSet, opts *rssd.Options) {
	flags.Func("timeout", "the `time` allowed for a request (default 30s)", func(text string) (err error) {
		opts.Timeout, err = rssd.ParseInterval(text)
		return err
	})
}

// failIf ends a command that has reported its own failures.
func failIf(failed bool) error {
	if failed {
		return cli.ErrReported
	}
	return nil
}
