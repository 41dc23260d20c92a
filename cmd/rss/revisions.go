package main

import (
	"cmp"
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
				return s.printRevisions(revisions, t.withdrawal(), *asJSON)
			})
		},
	}
}

func (s *session) printRevisions(revisions []entry.Entry, withdrawal *entry.Withdrawal, asJSON bool) error {
	if asJSON {
		type revision struct {
			Revision int           `json:"revision"`
			Stored   *string       `json:"stored"`
			Path     string        `json:"path"`
			Minor    *entry.Reason `json:"minor"`
		}
		rows := []revision{}
		for _, r := range revisions {
			row := revision{Revision: r.Revision, Stored: jsonTime(r.Stored()), Path: r.Path}
			if r.Minor != "" {
				row.Minor = &r.Minor
			}
			rows = append(rows, row)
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
		change += s.look.Paint(view.Faint, view.MinorNote(&r))
		table.Add([]string{
			s.look.Paint(view.Yellow, strconv.Itoa(r.Revision)), s.look.Paint(view.Faint, s.look.FullDate(r.Stored())), change, view.Label(&r),
		})
	}
	if withdrawal != nil {
		table.Add([]string{"-", s.look.Paint(view.Faint, s.look.FullDate(withdrawal.Since)), s.look.Paint(view.Red, "withdrawn"), s.look.Seen(withdrawal)})
	}
	return table.Flush()
}

func diffCommand() cli.Command {
	return cli.Command{
		Name:    "diff",
		Args:    "<ref>",
		Summary: "Show what the publisher changed in an entry",
		Details: refHelp + `
It shows the last edit or, if all revisions were minor, the last of those.
On a terminal the changed words stand out. In a pipe it is a unified diff, with
a paragraph a line. The web page and the JSON are made to be passed on: they give
the addresses, the hashes and the times in UTC, and no key of a private feed.`,
		Examples: []string{
			"rss diff 9f2c1a3b # the last edit",
			"rss diff 9f2c1a3b --changed # all since you read it",
			"rss diff 9f2c1a3b --rev 1:3",
			"rss diff 9f2c1a3b --rev 1: # all since it was first seen",
			"rss diff 9f2c1a3b --format html > edit.html",
			"rss diff 9f2c1a3b --json | jq .changes",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			span := flags.String("rev", "", "compare the revisions `A:B`; one number is the change that made it")
			changed := flags.Bool("changed", false, "compare with the revision that you read")
			format, asJSON := formatFlag(flags, "text", "html"), jsonFlag(flags)
			words := flags.Bool("words", false, "mark the changed words in a pipe too")
			settings.AddFlags(flags, "width", "date_format")
			return format.checked(onEntry(flags, func(s *session, t *target, _ []string) error {
				var change rssd.Change
				var err error
				switch {
				case *changed && *span != "":
					return cli.Usagef("--changed and --rev exclude each other")
				case *asJSON && flags.Changed("format"):
					return cli.Usagef("--json and --format exclude each other")
				case *changed:
					change, err = s.sinceRead(t)
				case *span != "":
					change, err = t.span(*span)
				case t.entry.Revision == 1:
					s.notef("%q is the first revision, so it shows no edit; %s lists the edited entries", view.Label(t.entry), s.hint("rss ls --edited"))
				default:
					change, err = t.reader.ChangeFor(rssd.Query{Edited: true}, t.entry)
				}
				switch {
				case err != nil || change.IsZero() && !*asJSON:
					return err
				case change.IsZero(): // a script still gets an object, with no changes
					change = rssd.Change{Before: *t.entry, After: *t.entry}
					fallthrough
				case *asJSON:
					return s.printJSON(t.cite(change))
				case format.name == "html":
					return s.print(t.cite(change).Page())
				}
				return s.printDiff(&change.Before, &change.After, *words || s.columns > 0)
			}))
		},
	}
}

func (t *target) withdrawal() *entry.Withdrawal { return t.reader.WithdrawalOf(t.entry) }

func (t *target) cite(change rssd.Change) view.Citation {
	feed, _ := t.reader.Feed(t.entry.Feed) // the entry tells enough of it
	feed.Name = t.entry.Feed
	return view.Cite(change, feed)
}

// sinceRead returns what changed in an entry after it was read, or says why nothing did.
func (s *session) sinceRead(t *target) (rssd.Change, error) {
	marks := rssd.NewMarks(t.reader, s.config.Settings.Marks) // the entry may be in another tree
	_, err := marks.Refresh()
	if err := s.skipDamaged(err); err != nil {
		return rssd.Change{}, err
	}
	change, err := marks.SinceRead(t.entry)
	if !marks.Of(t.entry).Read {
		s.notef("%q is unread; leave out --changed to see its last edit", view.Label(t.entry))
	} else if change.IsZero() && err == nil {
		s.notef("%q was not edited after you read it; %s lists those that were", view.Label(t.entry), s.hint("rss ls --changed"))
	}
	return change, err
}

// span loads the revisions that --rev names.
func (t *target) span(text string) (rssd.Change, error) {
	from, to, ok := parseSpan(text, t.entry.Revision)
	if !ok {
		return rssd.Change{}, cli.Usagef("--rev %q: want two revisions such as 1:3, or one", text)
	}
	before, beforeErr := t.revision(from)
	after, afterErr := t.revision(to)
	return rssd.Change{Before: before, After: after}, cmp.Or(beforeErr, afterErr)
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

func (s *session) printDiff(before, after *entry.Entry, words bool) error {
	if words {
		return s.printLines(s.look.Diff(before, after))
	}
	patch := s.look.Patch(before, after)
	if patch == "" {
		s.notef("revisions %d and %d read the same", before.Revision, after.Revision)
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
