package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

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
In a pipe, tabs part the columns: name, unread and query.`,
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
	old, _ := s.marks.Search(name)
	if err := s.marks.SaveSearch(name, query); err != nil {
		return refusal(err)
	}
	s.noteUnknown(query)
	if saved, _ := s.marks.Search(name); old.Query != "" && old != saved {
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
	search, err := s.marks.Search(arg)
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
	for _, search := range s.marks.Searches() {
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
	for _, search := range s.marks.Searches() {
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

// headed gives a table its header, on a terminal.
func (s *session) headed(table *view.Table, header ...string) *view.Table {
	for i, name := range header {
		header[i] = s.look.Paint(view.Faint, name)
	}
	if s.columns > 0 {
		table.Add(header)
	}
	return table
}

func muteCommand() cli.Command {
	return cli.Command{
		Name:    "mute",
		Args:    "[query]...",
		Summary: "Keep what matches a query out of the unread entries, or list the mutes",
		Details: `
What matches, old or new, stays stored, unread and searchable, and comes back when
the mute ends. Each mute is a text file in mutes/ in the marks folder.
In a pipe, tabs part the columns: the end, how many it hides, and the query.`,
		Examples: []string{"rss mute 'title:sponsored'", `rss mute '"world cup"' --for 2w`, "rss mute", "rss search is:muted"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			length := flags.String("for", "", "end it after this `time`, such as 12h, 7d or 2w")
			asJSON := jsonFlag(flags)
			return inSession(flags, func(s *session, args []string) error {
				var until time.Time
				query, err := queryOf(args)
				if err != nil {
					return err
				}
				if flags.Changed("for") {
					if len(args) == 0 {
						return cli.Usagef("missing <query>")
					} else if until, err = rssd.ParseMuteEnd(*length, s.look.Now); err != nil {
						return cli.Usagef("--for %q: %w", *length, err)
					}
				}
				if len(args) == 0 {
					return s.listMutes(*asJSON)
				}
				return s.mute(rssd.Mute{Query: query, Until: until}, *asJSON)
			})
		},
	}
}

func unmuteCommand() cli.Command {
	return cli.Command{
		Name:     "unmute",
		Args:     "<query>...",
		Summary:  "End a mute",
		Examples: []string{"rss unmute 'title:sponsored' # the query as rss mute lists it"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			return inSession(flags, func(s *session, args []string) error {
				query, err := queryOf(args)
				if err == nil {
					err = s.marks.Unmute(query)
				}
				if errors.Is(err, rssd.ErrNotFound) {
					return fmt.Errorf("%w; 'rss mute' lists them", err)
				}
				return err
			})
		},
	}
}

type muteRow struct {
	Query  string  `json:"query"`
	Until  *string `json:"until"`
	Hidden int     `json:"hidden"`
}

func (s *session) muteRow(mute rssd.Mute) (muteRow, error) {
	hidden, err := s.marks.CountMuted(mute)
	if errors.Is(err, rssd.ErrNoRoot) {
		err = nil
	}
	return muteRow{mute.Query, jsonTime(mute.Until), hidden}, s.skipDamaged(err)
}

const endLayout = "2006-01-02 15:04"

func (s *session) mute(mute rssd.Mute, asJSON bool) error {
	if err := s.marks.Mute(mute.Query, mute.Until); err != nil {
		return refusal(err)
	}
	s.noteUnknown(mute.Query)
	row, err := s.muteRow(mute)
	if err != nil {
		return err
	} else if asJSON {
		return s.printJSON(row)
	}
	end := "for good"
	if !mute.Until.IsZero() {
		end = "until " + mute.Until.Local().Format(endLayout)
	}
	return s.print(fmt.Sprintf("Muted %s. That hides %s.\n", end, cli.Count(row.Hidden, "unread entry", "unread entries")))
}

func (s *session) listMutes(asJSON bool) error {
	if err := s.loadSaved(); err != nil {
		return err
	}
	mutes, rows := s.marks.Mutes(), []muteRow{}
	for _, mute := range mutes {
		row, err := s.muteRow(mute)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	if asJSON {
		return s.printJSON(rows)
	} else if len(rows) == 0 {
		s.notef("nothing is muted; 'rss mute <query>' mutes what matches")
		return nil
	}
	table := s.headed(s.table(1), "ENDS", "HIDES", "QUERY")
	for i, row := range rows {
		end := "never"
		if row.Until != nil {
			end = mutes[i].Until.Local().Format(endLayout)
		}
		table.Add([]string{end, strconv.Itoa(row.Hidden), cli.SafeLine(row.Query)})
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
				for _, search := range rssd.NewMarks(nil, config.Settings.Marks).Searches() {
					found = append(found, prefix+search.Name)
				}
			}
			return found
		}
	}
	return commands
}
