package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/internal/home"
)

func followCommand() cli.Command {
	return cli.Command{
		Name:    "follow",
		Args:    "[query]",
		Summary: "Print each new entry, edit and withdrawal, as it is stored",
		Details: `
The query is as for search. Minor revisions and a new feed's backlog are left out.
In JSON, only the news of a withdrawal has "withdrawn" set.
The command of --exec reads one object of --json on standard input, with the body
or the diff in "text". If it fails it is run again later, and --once exits with 1.`,
		Examples: []string{
			"rss follow",
			"rss follow 'is:starred is:edited' --json",
			"rss follow tag:work --state ~/work.place --once --exec ./notify # for cron",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var f rssd.NewsOptions
			flags.StringVar(&f.StateFile, "state", "", "keep the place in this `file`, and miss nothing between runs")
			flags.BoolVar(&f.Once, "once", false, "exit on having caught up; it needs --state")
			command, asJSON := flags.String("exec", "", "run this shell `command` for each, and print nothing"), jsonFlag(flags)
			return untilStopped(flags, func(ctx context.Context, s *session, args []string) error {
				switch {
				case f.StateFile == "" && (f.Once || flags.Changed("state")):
					return cli.Usagef("name a file with --state, to keep the place between runs")
				case flags.Changed("exec") && strings.TrimSpace(*command) == "":
					return cli.Usagef("the command of --exec is empty")
				}
				f.Query = rssd.Query{Text: strings.Join(args, " "), Marks: s.marks}
				return s.follow(ctx, f, *command, *asJSON)
			})
		},
	}
}

func (s *session) follow(ctx context.Context, f rssd.NewsOptions, command string, asJSON bool) (err error) {
	if f.StateFile, err = home.Expand(f.StateFile); err != nil {
		return err
	}
	s.loadMarks()
	s.printNotes()
	if err := s.reader.CheckQuery(f.Query); errors.Is(err, rssd.ErrNotFound) || errors.Is(err, rssd.ErrNoRoot) {
		return err
	} else if mistake, ok := errors.AsType[*rssd.QueryError](err); ok {
		return cli.Usagef("%w", mistake.Err)
	}
	f.OnDamage = func(err error) { s.env.Warnf("passing over %s", cli.SafeLine(err.Error())) }
	return s.reader.FollowNews(ctx, f, func(change rssd.Change) error {
		e := &change.After
		s.marks.Refresh() // loadMarks has told of any trouble
		clear(s.feeds)
		row := newEntryRow(e, s.marks.Of(e), s.feed(e.Feed).Tags, change.Withdrawal)
		switch {
		case command != "":
			text := e.Body.PlainText()
			if change.Before.Revision > 0 {
				text = change.Diff().Text()
			}
			input := jsonLine(struct {
				entryRow
				Text string `json:"text"`
			}{row, text})
			return s.runUntilDone(ctx, command, input, f.Once)
		case asJSON:
			return s.print(jsonLine(row))
		}
		kind, when := "new", e.Stored()
		if change.Withdrawal != nil {
			kind, when = "withdrawn", change.Withdrawal.Since
		} else if e.Revision > 1 {
			kind = "edited"
		}
		cells := []string{s.look.Paint(view.Yellow, view.ShortID(e)), settings.ISO.Format(when, s.look.Now), s.look.Paint(view.Cyan, cli.SafeLine(e.Feed)), kind, view.Label(e)}
		return s.print(strings.Join(cells, "\t") + "\n")
	})
}

// runUntilDone runs a command until it succeeds, with ever longer pauses, or else once.
func (s *session) runUntilDone(ctx context.Context, command, input string, once bool) error {
	for pause := time.Second; ; pause = min(2*pause, 5*time.Minute) {
		cmd := exec.Command("sh", "-c", command)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), s.env.Stdout, s.env.Stderr
		err := cmd.Run()
		if err == nil {
			return nil
		} else if once {
			return fmt.Errorf("the command failed (%v); the next run tries it again", err)
		} else if ctx.Err() == nil {
			s.env.Warnf("the command failed (%v); trying again in %v", err, pause)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func jsonLine(v any) string {
	var line bytes.Buffer
	json.Compact(&line, []byte(indentedJSON(v, "")))
	return line.String() + "\n"
}
