package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

func savedCommand() cli.Command {
	return cli.Command{
		Name:    "saved",
		Args:    "[add|remove] [name] [query]...",
		Summary: "List, add or remove saved searches",
		Details: `
@name stands for a saved search in a query, and wherever rss takes a feed. Each is
a text file in searches/ in the marks folder. Adding a name again replaces its query.
In a pipe, tabs separate the columns: name, unread and query.`,
		Examples: []string{"rss saved add hive 'bees OR honey'", "rss ls @hive --unread", "rss saved", "rss saved remove hive"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			return inSession(flags, func(s *session, args []string) error {
				switch {
				case len(args) == 0:
					return s.listSaved(*asJSON)
				case len(args) == 1:
					return cli.Usagef("missing <name>")
				case args[0] == "remove" && len(args) > 2:
					return cli.Usagef("unexpected argument %q", args[2])
				case args[0] == "remove":
					return s.suggestSearch(s.marks.RemoveSearch(args[1]), args[1])
				case len(args) == 2:
					return cli.Usagef("missing <query>")
				}
				query, err := queryOf(args[2:])
				if err != nil {
					return err
				}
				return s.save(args[1], query)
			})
		},
	}
}

func (s *session) save(name, query string) error {
	old, _ := s.marks.SavedSearch(name)
	if err := s.marks.SaveSearch(name, query); err != nil {
		return refusal(err)
	}
	s.noteUnknown(query)
	if saved, _ := s.marks.SavedSearch(name); old.Query != "" && old != saved {
		s.notef("@%s was: %s", old.Name, cli.SafeLine(old.Query))
	}
	return nil
}

// noteUnknown only warns of a feed or a tag that this tree lacks, since another machine may have it.
func (s *session) noteUnknown(query string) {
	if err := s.reader.CheckQuery(rssd.Query{Text: query, Marks: s.marks}); errors.Is(err, rssd.ErrNotFound) {
		s.notef("%v, so that part matches nothing here", err)
	}
}

// findSearch returns "@name" if arg names a saved search, and "" if it may name a
// feed, whose title can start with @ too.
func (s *session) findSearch(arg string) (string, error) {
	if !strings.HasPrefix(arg, "@") {
		return "", nil
	}
	search, err := s.marks.SavedSearch(arg)
	if err == nil {
		return "@" + search.Name, rssd.Query{Text: "@" + search.Name, Marks: s.marks}.Check()
	}
	feeds, _ := s.reader.Feeds()
	if _, noFeed := rssd.FindFeed(feeds, arg); errors.Is(noFeed, rssd.ErrNotFound) {
		return "", s.suggestSearch(err, arg)
	}
	return "", nil
}

// refusal makes a mistake in a query or a name a usage error.
func refusal(err error) error {
	if _, invalid := errors.AsType[*rssd.QueryError](err); invalid && !errors.Is(err, rssd.ErrNotFound) {
		return cli.Usagef("%w", err)
	}
	return err
}

// suggestSearch adds to an error the saved search that the user may have meant.
func (s *session) suggestSearch(err error, typed string) error {
	if !errors.Is(err, rssd.ErrNotFound) {
		return err
	}
	var names []string
	for _, search := range s.marks.SavedSearches() {
		names = append(names, "@"+search.Name)
	}
	return fmt.Errorf("%w%s; 'rss saved' lists them", err, cli.Suggest("@"+strings.TrimPrefix(typed, "@"), names))
}

// loadSaved also tells of the files that are of no effect.
func (s *session) loadSaved() error {
	_, err := s.marks.Refresh()
	if err := s.skipDamaged(err); err != nil {
		return err
	}
	return s.skipDamaged(s.marks.CheckSaved())
}

type savedRow struct {
	Name   string `json:"name"`
	Query  string `json:"query"`
	Unread *int   `json:"unread"` // null if the query has a mistake
}

func (s *session) listSaved(asJSON bool) error {
	if err := s.loadSaved(); err != nil {
		return err
	}
	rows := []savedRow{}
	for _, search := range s.marks.SavedSearches() {
		row := savedRow{Name: search.Name, Query: search.Query}
		if q := (rssd.Query{Text: "@" + search.Name, Marks: s.marks}); q.Check() == nil {
			counts, err := s.reader.Count(q)
			if err := s.skipDamaged(err); err != nil && !errors.Is(err, rssd.ErrNoRoot) {
				return err
			}
			row.Unread = new(counts[""].Unread)
		}
		rows = append(rows, row)
	}
	if asJSON {
		return s.printJSON(rows)
	} else if len(rows) == 0 {
		s.notef("no search is saved; 'rss saved add <name> <query>' saves one")
		return nil
	}
	table := s.headed(s.table(1), "SEARCH", "UNREAD", "QUERY")
	for _, row := range rows {
		unread := ""
		if row.Unread != nil {
			unread = strconv.Itoa(*row.Unread)
		}
		table.Add([]string{s.look.Paint(view.Cyan, "@"+row.Name), unread, cli.SafeLine(row.Query)})
	}
	return table.Flush()
}

// completingSaved has the shell offer saved searches wherever a command takes a feed.
func completingSaved(commands []cli.Command) []cli.Command {
	for i, c := range commands {
		commands[i].Values = func(env *cli.Env, param string) (found []string) {
			if c.Values != nil {
				found = c.Values(env, param)
			}
			prefix, wanted := map[string]string{"feed": "@", "ref": "@", "name": ""}[param]
			root, err := env.Root()
			if !wanted || err != nil {
				return found
			}
			if prefix != "" {
				found = append(found, cli.FeedNames(env)...)
			}
			if config, err := settings.Load(root); err == nil {
				for _, search := range rssd.NewMarks(nil, config.Settings.Marks).SavedSearches() {
					found = append(found, prefix+search.Name)
				}
			}
			return found
		}
	}
	return commands
}
