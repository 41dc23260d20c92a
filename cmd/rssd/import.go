package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/feedlist"
)

func importCommand() cli.Command {
	return cli.Command{
		Name:    "import",
		Args:    "<file>",
		Summary: "Subscribe to the feeds of an OPML file or a newsboat urls file",
		Details: `Folders and categories become tags. It uses no network, adds nothing twice, and
makes the root if there is none. If a feed cannot be used, the others are still
added, and it exits 1. The file - is standard input.`,
		Examples: []string{
			"rssd import subscriptions.opml",
			"rssd import ~/.newsboat/urls",
			"rssd import blogroll.opml --tag friends",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			tags := flags.StringArray("tag", nil, "give every feed this `tag` too (repeatable)")
			return inRoot(func(j job, args []string) error { return j.importList(args[0], *tags) })
		},
	}
}

func (j job) importList(file string, tags []string) error {
	feeds, err := readList(file)
	if err != nil {
		return err
	}
	var subs []rssd.Subscription
	for _, f := range feeds {
		if f.Skip == nil && f.Err == nil {
			subs = append(subs, rssd.Subscription{URL: f.URL, Title: f.Title, Tags: append(f.Tags, tags...)})
		}
	}
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	added, refused, err := rssd.SubscribeAll(j.root, subs)
	if err != nil {
		return err
	}

	var tried, shown, skipped, unusable int
	for _, f := range feeds {
		if f.Skip == nil && f.Err == nil {
			f.Err = refused[tried]
			tried++
		}
		if duplicate, ok := errors.AsType[*rssd.DuplicateError](f.Err); ok {
			f.Skip = duplicate
		}
		switch {
		case f.Skip != nil:
			skipped++
			j.Printf("skipped %s: %v\n", cli.SafeLine(f.Label()), f.Skip)
		case f.Err != nil:
			unusable++
			j.Warnf("%s:%d: cannot use %s: %v", file, f.Line, cli.SafeLine(f.Label()), f.Err)
		default:
			j.Printf("added   %s\n", describeAdded(added[shown], f.Note))
			shown++
		}
	}
	j.Printf("%d added, %d skipped, %d unusable\n", len(added), skipped, unusable)
	if len(added) > 0 {
		j.Printf("Fetch them with: %s\n", j.command("rssd once"))
	}
	return failIf(unusable > 0)
}

func readList(file string) (feeds []feedlist.Feed, err error) {
	in := os.Stdin
	if strings.HasPrefix(file, "http://") || strings.HasPrefix(file, "https://") {
		return nil, errors.New("import reads a file: download the list first, or give a feed's address to rssd add")
	} else if file != "-" {
		if in, err = os.Open(file); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	if feeds, err = feedlist.Read(in); err != nil || len(feeds) == 0 {
		return nil, fmt.Errorf("%s: %w", file, cmp.Or(err, errors.New("it lists no feeds")))
	}
	return feeds, nil
}

func describeAdded(sub rssd.Subscription, note string) string {
	text := sub.Name + "  " + cli.SafeLine(sub.PublicURL())
	if len(sub.Tags) > 0 {
		text += "  [" + strings.Join(sub.Tags, ", ") + "]"
	}
	if note != "" {
		text += "  (" + note + ")"
	}
	return text
}
