package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/internal/when"
)

func muteCommand() cli.Command {
	return cli.Command{
		Name:    "mute",
		Args:    "[query]...",
		Summary: "Keep what matches a query out of the unread entries, or list the mutes",
		Details: `
What matches, old or new, stays stored, unread and searchable, and comes back when
the mute ends. Each mute is a text file in mutes/ in the marks folder.
In a pipe, tabs separate the columns: the end, how many it hides, and the query.`,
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
					} else if until, err = when.MuteEnd(*length, s.look.Now); err != nil {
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
		end = "until " + settings.ISO.Format(mute.Until, s.look.Now)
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
			end = settings.ISO.Format(mutes[i].Until, s.look.Now)
		}
		table.Add([]string{end, strconv.Itoa(row.Hidden), cli.SafeLine(row.Query)})
	}
	return table.Flush()
}
