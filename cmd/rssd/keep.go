package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func keepCommand() cli.Command {
	return cli.Command{
		Name:    "keep",
		Args:    "[ref]...",
		Summary: "Fetch the article, pictures and enclosures of entries",
		Details: `It works for any feed, also beside a daemon, and asks only for what is missing.
The article is stored as a minor revision. It exits 1 if a part could not be kept.

A <ref> is the path of an entry's file, feed:N (1 is the newest), a feed (its
newest), or the first digits of an id, four at least.`,
		Examples: []string{"rssd keep go-blog:2 9f2c1a3b", "rssd keep --starred"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			starred := flags.Bool("starred", false, "keep every entry that you have starred")
			quiet := flags.BoolP("quiet", "q", false, "print only what could not be kept")
			var opts rssd.Options
			timeoutFlag(flags, &opts)
			return inRoot(func(j job, refs []string) error {
				if len(refs) == 0 && !*starred {
					return cli.Usagef("missing <ref> or --starred")
				}
				entries, err := j.toKeep(refs, *starred)
				if err != nil {
					return err
				}
				return j.keep(opts, entries, *quiet)
			})
		},
	}
}

// stars returns the marks that rss uses.
func (j job) stars() (*rssd.Marks, error) {
	dir, err := j.starsFolder()
	return rssd.NewMarks(j.reader(), dir), err
}

// toKeep returns the entries that the user means, each once.
func (j job) toKeep(refs []string, starred bool) (entries []rssd.Stub, _ error) {
	marks, err := j.stars()
	if err != nil && starred {
		return nil, err
	}
	seen := map[string]bool{}
	add := func(s rssd.Stub) {
		if !seen[s.Symlink()] {
			entries, seen[s.Symlink()] = append(entries, s), true
		}
	}
	for _, ref := range refs {
		if root, inRoot, ok := rssd.SplitEntryPath(ref); ok {
			theirs, _ := os.Stat(root)
			if ours, _ := os.Stat(j.root); !os.SameFile(theirs, ours) {
				return nil, fmt.Errorf("%s is in another root; give --root %s", ref, cli.ShellQuote(root))
			}
			ref = inRoot
		} else if strings.Contains(ref, "store/") {
			ref = path.Clean(ref)
		}
		e, err := marks.Resolve(ref)
		if err != nil {
			return nil, err
		}
		s, _ := rssd.StubOf(&e)
		add(s)
	}
	if starred {
		for s, err := range j.reader().List(rssd.Query{Starred: true, Marks: marks}) {
			if rssd.IsDamage(err) {
				j.env.Warnf("%s", cli.SafeLine(err.Error()))
			} else if err != nil {
				return nil, err
			} else {
				add(s)
			}
		}
	}
	return entries, nil
}

func (j job) keep(opts rssd.Options, entries []rssd.Stub, quiet bool) error {
	ctx, stop := cli.UntilSignal()
	defer stop()
	line := j.statusLine(quiet)
	var done, articles, files, lacking int
	var mu sync.Mutex
	left := map[string]int{} // by feed
	for _, s := range entries {
		left[s.Feed]++
	}
	stopDrawing := every(500*time.Millisecond, func() {
		mu.Lock()
		defer mu.Unlock()
		var size int64
		for feed, n := range left {
			if n > 0 && line.terminal != nil {
				_, unfinished, _ := j.reader().CopiesSize(feed)
				size += unfinished
			}
		}
		line.show(fmt.Sprintf("Keeping: %d of %d", done, len(entries)), ifAny(int(size>>20), "MiB so far"))
	})
	opts.OnKept = func(r rssd.KeepResult) {
		mu.Lock()
		defer mu.Unlock()
		line.show()
		done, files, left[r.Feed] = done+1, files+r.Files, left[r.Feed]-1
		if r.Article {
			articles++
		}
		label := cli.SafeLine(fmt.Sprintf("%s: %.120s", r.Feed, cmp.Or(r.Title, r.Path)))
		if news := keptParts(r.Article, r.Files); news != "" && !quiet {
			j.env.Printf("%s: kept %s\n", label, news)
		}
		if r.Err != nil {
			lacking++
			for cause := range strings.SplitSeq(r.Err.Error(), "\n") {
				j.env.Warnf("%s: not kept: %s", label, cli.SafeLine(cause))
			}
		}
	}
	_, err := rssd.KeepRoot(ctx, j.root, &opts, entries...)
	stopDrawing()
	line.show()
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err != nil:
		return err
	case quiet:
	case len(entries) == 0:
		j.env.Printf("No entry is starred. Star one with: %s\n", j.command("rss mark star <ref>"))
	default:
		j.env.Printf("%s: %s\n", cli.Count(done, "entry", "entries"), commaList(
			cli.Count(articles, "new article", "new articles"), cli.Count(files, "new file", "new files"), ifAny(lacking, "incomplete")))
	}
	return failIf(lacking > 0)
}

// keptParts returns "the article, 3 files", or "" for nothing.
func keptParts(article bool, files int) string {
	var parts []string
	if article {
		parts = append(parts, "the article")
	}
	if files > 0 {
		parts = append(parts, cli.Count(files, "file", "files"))
	}
	return commaList(parts...)
}

// describeKept is [whatHappened] for an entry that was kept.
func describeKept(title string, d rssd.EventData) (level, string) {
	if d.Error != "" {
		return trouble, title + ": not kept: " + strings.ReplaceAll(d.Error, "\n", "; ")
	}
	if parts := keptParts(d.Article, d.Files); parts != "" {
		return news, title + ": kept " + parts
	}
	return detail, title + ": is whole"
}
