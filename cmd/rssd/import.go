package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/freshrss"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/miniflux"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/newsboat"
)

func importCommand() cli.Command {
	return cli.Command{
		Name:    "import",
		Args:    "[file]",
		Summary: "Bring in a list of feeds, or another reader's articles and stars",
		Details: `It subscribes to the feeds of a list; folders and categories become tags, and
newsboat's query feeds become saved searches where they translate exactly. From
cache.db it takes the articles of the feeds that you subscribe to, with their
read marks, and flags as stars. From FreshRSS's ZIP, or one of its JSON files, it
takes feeds, articles, read marks and stars, and likewise from Miniflux. For
articles, stop the daemon first.

It fetches no feed, adds nothing twice, and makes the root if there is none. If
a feed cannot be used, the others are still added, and it exits 1. The file - is
standard input.`,
		Examples: []string{
			"rssd import subscriptions.opml",
			"rssd import freshrss_export.zip",
			"rssd import --miniflux https://reader.example # with $MINIFLUX_TOKEN",
			"rssd import ~/.newsboat/urls",
			"rssd import ~/.newsboat/cache.db # after urls",
			"rssd import blogroll.opml --tag friends",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var tags []string
			tagsFlag(flags, &tags, "give every feed these `tags` too, such as a,b (repeatable)")
			server := flags.String("miniflux", "", "read the Miniflux at this `url`, with the API key in $MINIFLUX_TOKEN")
			return inRoot(func(j job, args []string) error {
				switch {
				case *server != "" && len(args) > 0:
					return cli.Usagef("--miniflux takes only an address; its key goes in $MINIFLUX_TOKEN")
				case *server != "":
					return j.moveIn("Miniflux", tags, func(ctx context.Context) ([]moving.Feed, error) {
						return miniflux.Read(ctx, *server, os.Getenv("MINIFLUX_TOKEN"))
					})
				case len(args) == 0:
					return cli.Usagef("missing <file>")
				}
				switch start := startOf(args[0]); {
				case freshrss.IsExport(start):
					return j.importExport(args[0], tags)
				case !newsboat.IsDatabase(start):
					return j.importList(args[0], tags)
				case len(tags) > 0:
					return cli.Usagef("--tag is for a list of feeds, and %s is a database", args[0])
				}
				return j.importCache(args[0])
			})
		},
	}
}

// tellingStart is how much of a file shows what it is.
const tellingStart = 256 << 10

// startOf takes nothing from a pipe.
func startOf(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, tellingStart))
	return start
}

// holdsArticles reports whether a file that starts so is what another reader has kept.
func holdsArticles(start []byte) bool { return freshrss.IsExport(start) || newsboat.IsDatabase(start) }

func (j job) importList(file string, tags []string) error {
	feeds, err := readList(file)
	if err != nil {
		return err
	}
	if err := rssd.Init(j.root); err != nil {
		return err
	}
	added, unusable, err := j.subscribeTo(file, feeds, tags)
	if added > 0 {
		j.env.Printf("Fetch them with: %s\n", j.command("rssd once"))
	}
	return cmp.Or(err, failIf(unusable > 0))
}

// subscribeTo adds the feeds of a list, and says what became of each.
func (j job) subscribeTo(source string, feeds []rssd.ListedFeed, tags []string) (added, unusable int, err error) {
	for i := range feeds {
		feeds[i].Tags = append(feeds[i].Tags, tags...)
	}
	feeds, err = rssd.Import(j.root, feeds)
	if err != nil {
		return 0, 0, err
	}

	var skipped int
	for _, f := range feeds {
		if f.Search != nil {
			if f.Skipped, f.Err = j.importSearch(*f.Search); f.Skipped == nil && f.Err == nil {
				j.env.Printf("saved   @%s  %s\n", f.Search.Name, cli.SafeLine(f.Search.Query))
				continue
			}
		}
		switch {
		case f.Skipped != nil:
			skipped++
			j.env.Printf("skipped %s: %v\n", cli.SafeLine(f.Label()), cli.SafeLine(f.Skipped.Error()))
		case f.Err != nil:
			unusable++
			place := source
			if f.Line > 0 {
				place = fmt.Sprint(source, ":", f.Line)
			}
			j.env.Warnf("%s: cannot use %s: %v", place, cli.SafeLine(f.Label()), f.Err)
		default:
			added++
			j.env.Printf("added   %s\n", describeAdded(f.Subscription, f.Note))
		}
	}
	j.env.Printf("%d added, %d skipped, %d unusable\n", added, skipped, unusable)
	return added, unusable, nil
}

// importSearch replaces no search that the user has.
func (j job) importSearch(search rssd.SavedSearch) (skipped, err error) {
	config, err := settings.Load(j.root)
	if err != nil {
		return nil, err
	}
	marks := rssd.NewMarks(j.reader(), config.Settings.Marks)
	if had, err := marks.SavedSearch(search.Name); err == nil && had.Query == search.Query {
		return fmt.Errorf("already saved as @%s", had.Name), nil
	} else if err == nil {
		return fmt.Errorf("@%s is another search; as a query, this one is %s", had.Name, search.Query), nil
	}
	err = marks.SaveSearch(search.Name, search.Query)
	if invalid, ok := errors.AsType[*rssd.QueryError](err); ok {
		return fmt.Errorf("%w; as a query, it is %s", invalid.Err, search.Query), nil
	}
	return nil, err
}

func readList(file string) (feeds []rssd.ListedFeed, err error) {
	if strings.HasPrefix(file, "http://") || strings.HasPrefix(file, "https://") {
		return nil, errors.New("import reads a file: download the list first, or give a feed's address to rssd add, or a Miniflux's to --miniflux")
	}
	in := os.Stdin
	if file != "-" {
		in, err = os.Open(file)
		if err != nil {
			return nil, err
		}
		defer in.Close()
	}
	list := bufio.NewReaderSize(in, tellingStart)
	if start, _ := list.Peek(tellingStart); holdsArticles(start) {
		return nil, errors.New("a database or an export of articles cannot be read from a pipe or standard input: give its path")
	}
	feeds, err = rssd.ReadFeedList(list)
	if err != nil || len(feeds) == 0 {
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
