package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func revisionsCommand() cli.Command {
	return cli.Command{
		Name:     "revisions",
		Args:     "<ref>",
		Summary:  "List the versions of an entry, oldest first",
		Details:  refHelp,
		Examples: []string{"rss revisions 9f2c1a3b"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			settings.AddFlags(flags, "date_format")
			return onEntry(flags, func(s *session, t *target, _ []string) error {
				revisions, err := t.reader.Revisions(t.entry)
				if err := s.skipDamaged(err); err != nil {
					return err
				}
				return s.printRevisions(revisions, *asJSON)
			})
		},
	}
}

func (s *session) printRevisions(revisions []entry.Entry, asJSON bool) error {
	if asJSON {
		type revision struct {
			Revision int     `json:"revision"`
			Stored   *string `json:"stored"`
			Path     string  `json:"path"`
		}
		rows := []revision{}
		for _, r := range revisions {
			rows = append(rows, revision{r.Revision, jsonTime(r.Stored()), r.Path})
		}
		return s.printJSON(rows)
	}
	table := s.table(0)
	for i, r := range revisions {
		change := "oldest"
		if i > 0 {
			added, removed := entry.WordCounts(&revisions[i-1], &r)
			change = s.look.Paint(view.Green, fmt.Sprintf("+%d", added)) + " " + s.look.Paint(view.Red, fmt.Sprintf("-%d", removed)) + " words"
		}
		table.Add([]string{
			s.look.Paint(view.Yellow, strconv.Itoa(r.Revision)), s.look.Paint(view.Faint, s.look.FullDate(r.Stored())), change, view.Label(&r),
		})
	}
	return table.Flush()
}

func diffCommand() cli.Command {
	return cli.Command{
		Name:    "diff",
		Args:    "<ref>",
		Summary: "Show what the publisher changed in an entry",
		Details: refHelp + `
On a terminal the changed words stand out. In a pipe it is a unified diff, with
a paragraph a line.`,
		Examples: []string{
			"rss diff 9f2c1a3b # the last edit",
			"rss diff 9f2c1a3b --rev 1:3",
			"rss diff 9f2c1a3b --rev 1: # all since it was first seen",
			"rss diff 9f2c1a3b --format html > edit.html",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			span := flags.String("rev", "", "compare the revisions `A:B`; one number is the edit that made it")
			format := formatFlag(flags, "text", "html")
			words := flags.Bool("words", false, "mark the changed words in a pipe too")
			settings.AddFlags(flags, "width", "date_format")
			return format.checked(onEntry(flags, func(s *session, t *target, _ []string) error {
				from, to, ok := parseSpan(*span, t.entry.Revision)
				if !ok {
					return cli.Usagef("--rev %q: want two revisions such as 1:3, or one", *span)
				}
				if *span == "" && t.entry.Revision == 1 {
					s.notef("%q is the first revision, so it shows no edit; %s lists the edited entries", view.Label(t.entry), s.hint("rss ls --edited"))
					return nil
				}
				return s.printDiff(t, from, to, format.name, *words || s.columns > 0)
			}))
		},
	}
}

// parseSpan reads "A:B", "A:", ":B", "B" or "". B defaults to current, and A to
// the revision before B.
func parseSpan(text string, current int) (from, to int, ok bool) {
	first, second, isPair := strings.Cut(text, ":")
	if !isPair {
		first, second = "", text
	}
	ok = true
	number := func(text string, otherwise int) int {
		if text == "" {
			return otherwise
		}
		n, err := strconv.ParseUint(strings.TrimPrefix(text, "r"), 10, 31)
		ok = ok && err == nil
		return int(n)
	}
	to = number(second, current)
	from = number(first, max(1, to-1))
	return from, to, ok
}

func (s *session) printDiff(t *target, from, to int, format string, words bool) error {
	before, err := t.revision(from)
	if err != nil {
		return err
	}
	after, err := t.revision(to)
	if err != nil {
		return err
	}
	if format == "html" {
		return s.print(s.look.DiffPage(&before, &after))
	}
	if words {
		return s.printLines(s.look.Diff(&before, &after))
	}
	patch := s.look.Patch(&before, &after)
	if patch == "" {
		s.notef("revisions %d and %d read the same", from, to)
	}
	return s.print(patch)
}

// revision loads another revision of the entry.
func (t *target) revision(number int) (entry.Entry, error) {
	stub, _ := rssd.StubOf(t.entry)
	stub.Revision = number
	other, err := t.reader.Load(stub)
	if number < 1 || errors.Is(err, fs.ErrNotExist) {
		return other, fmt.Errorf("there is no revision %d of %q; 'rss revisions %s' lists them", number, view.Label(t.entry), view.ShortID(t.entry))
	}
	return other, err
}
