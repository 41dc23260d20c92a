package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func lsCommand() cli.Command {
	return cli.Command{
		Name:    "ls",
		Args:    "[feed]",
		Summary: "List entries, newest first",
		Details: `
● is unread, ★ starred, ✎ edited and ⊘ withdrawn. In a pipe, tabs separate the
columns: id, date, feed, marks and title. An edit changes what an entry says.
A minor revision, such as a moved link or a vote count, is no edit.`,
		Examples: []string{
			"rss ls rust-blog -n 5",
			"rss ls --unread --tag work --since 7d",
			"rss ls --arrived --since today # what came in, whatever its date",
			"rss ls --query 'has:audio -tag:music'",
			"rss ls --edited # what publishers changed, last edit first",
			"rss ls --changed # what they changed after you read it",
			"rss ls --starred --json | jq -r '.[].link'",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			sel, asJSON := selectionFlags(flags), jsonFlag(flags)
			settings.AddFlags(flags, "date_format")
			return inSession(flags, func(s *session, args []string) error {
				if err := sel.complete(s, args); err != nil {
					return err
				}
				_, err := s.list(sel, *asJSON)
				return err
			})
		},
	}
}

func searchCommand() cli.Command {
	return cli.Command{
		Name:    "search",
		Args:    "<query> [feed] [word]...",
		Summary: "Find entries by their words, fields, marks and edits",
		Details: `
An entry must match every part of the query. The status is 1 if no entry does.
Quote a query of several words: of just two plain ones, the second names a feed.

  fox report  -wolf    in the title or body, in any case, also within longer
                       words; a minus sign rules out what follows it
  "AI"  "brown fox"    whole words
  a OR b  (a OR b) c   either; a group
  title: author: link: category:   a word or a phrase in that field
  feed:NAME  tag:NAME  @NAME       that feed, tag or saved search
  is:unread  is:read  is:starred  is:edited  is:changed  is:withdrawn  is:muted
  has:audio  has:video  has:image
  since:7d  before:2025-03         as the flags do
  was:word             what an earlier revision said, and this one does not
  edited:title  edited:body        with an edit of that part`,
		Examples: []string{
			"rss search generics",
			`rss search '"borrow checker" async -nightly' rust-blog`,
			"rss search 'title:(outage OR incident) since:2w' -n 0",
			"rss search --history unforeseeable # also words that an edit took out",
			"rss search -- -sponsored # a query that starts with a minus sign",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			sel, asJSON := selectionFlags(flags), jsonFlag(flags)
			flags.BoolVar(&sel.query.History, "history", false, "look in earlier revisions too")
			settings.AddFlags(flags, "date_format")
			return inSession(flags, func(s *session, args []string) error {
				text, feed, err := s.searchArgs(args)
				if sel.query.Text = text; err != nil {
					return err
				} else if isBlank(text) {
					return cli.Usagef("the query is empty")
				}
				if err := sel.complete(s, feed); errors.Is(err, rssd.ErrNotFound) && !errors.As(err, new(*rssd.QueryError)) {
					return fmt.Errorf("%w\nTo search for both words, quote them: rss search '%s'", err, strings.Join(args, " "))
				} else if err != nil {
					return err
				}
				count, err := s.list(sel, *asJSON)
				if count == 0 {
					return cmp.Or(err, cli.ErrReported)
				}
				return err
			})
		},
	}
}

// eachMatch is like [selection.each], and also gives the revision to show. That
// is e, unless --history found an earlier one.
func (sel *selection) eachMatch(s *session, do func(e, match *entry.Entry) error) (count int, err error) {
	return sel.each(s, func(e *entry.Entry) error {
		if !sel.query.History {
			return do(e, e)
		}
		match, err := s.reader.NewestMatch(sel.query, e)
		if err != nil {
			return err
		}
		return do(e, &match)
	})
}

// list prints the selected entries, and returns how many there were.
func (s *session) list(sel *selection, asJSON bool) (int, error) {
	sel.query.Brief = true
	if asJSON {
		array := jsonArray{s: s}
		count, err := sel.eachMatch(s, func(e, match *entry.Entry) error {
			r := newEntryRow(match, s.marks.Of(e), s.feed(e.Feed).Tags, s.reader.WithdrawalOf(e))
			r.Edited = jsonTime(e.LastEdit().Time)
			if sel.query.Text != "" {
				r.Snippet = new(s.reader.Snippet(sel.query, match))
			}
			return array.add(r)
		})
		if err != nil {
			return count, err // an array that is left open cannot pass for the whole list
		}
		return count, array.close()
	}

	table := s.table()
	count, err := sel.eachMatch(s, func(e, match *entry.Entry) error {
		if s.columns == 0 {
			return table.Add(s.plainCells(sel, e, match))
		}
		return table.Add(s.cells(sel, e, match), s.snippetLines(sel, match)...)
	})
	if err == nil && count == 0 {
		sel.explainEmpty(s)
	}
	return count, cmp.Or(err, table.Flush())
}

// On a terminal narrower than these, lists leave columns out.
const roomForAll, roomForDates = 64, 50

func (s *session) cells(sel *selection, e, match *entry.Entry) []string {
	const widestFeed = 20
	label, date, feed, earlier := view.Label(match), "", "", ""
	if match.Revision != e.Revision {
		earlier = s.look.Paint(view.Magenta, fmt.Sprintf("r%d ", match.Revision))
	}
	if s.columns >= roomForDates {
		date = s.look.Date(sel.query.Date(e))
	}
	if sel.query.Feed == "" && s.columns >= roomForAll {
		feed = ansi.Truncate(view.Title(s.feed(e.Feed)), min(widestFeed, s.columns/5), "…")
	}
	return []string{
		s.look.Paint(view.Yellow, view.ShortID(e)),
		s.look.Paint(view.Faint, date),
		s.look.Paint(view.Cyan, feed),
		s.look.Signs(s.marks.Of(e), view.Edited(e), s.reader.WithdrawalOf(e) != nil) + " " + earlier + s.look.Highlight(label, sel.query.Matches(label), view.Plain, matchStyle),
		strings.TrimSpace(s.look.PlayingTime(match)),
	}
}

const matchStyle = view.Bold + ";" + view.Red

func (s *session) snippetLines(sel *selection, e *entry.Entry) []string {
	const indent = "          " // as wide as the column of ids
	if sel.query.Text == "" || len(e.Body) == 0 {
		return nil
	}
	snippet := cli.SafeLine(s.reader.Snippet(sel.query, e))
	if spans := sel.query.Matches(snippet); len(spans) > 0 && spans[0][0] > 0 && ansi.StringWidth(indent+snippet[:spans[0][1]]) >= s.columns {
		snippet = "…" + snippet[spans[0][0]:] // or the match would be cut off
	}
	return []string{ansi.Truncate(indent+s.look.Highlight(snippet, sel.query.Matches(snippet), view.Faint, matchStyle), s.columns, "…")}
}

func (s *session) plainCells(sel *selection, e, match *entry.Entry) []string {
	cells := []string{view.ShortID(e), s.look.Date(sel.query.Date(e)), cli.SafeLine(e.Feed), markWords(e, s.marks.Of(e), s.reader.WithdrawalOf(e)), view.Label(match)}
	if sel.query.Text != "" {
		cells = append(cells, cli.SafeLine(s.reader.Snippet(sel.query, match)))
	}
	if sel.query.History {
		cells = append(cells, strconv.Itoa(match.Revision))
	}
	return cells
}

// markWords says what [view.Look.Signs] does, in words to grep for.
func markWords(e *entry.Entry, mark rssd.Mark, withdrawal *entry.Withdrawal) string {
	words := "unread"
	if mark.Read {
		words = "read"
	}
	if mark.Starred {
		words += ",starred"
	}
	if view.Edited(e) {
		words += ",edited"
	}
	if withdrawal != nil {
		words += ",withdrawn"
	}
	return words
}
