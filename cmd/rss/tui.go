package main

import (
	"errors"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/tui"
)

func tuiCommand() cli.Command {
	return cli.Command{
		Name:     "tui",
		Args:     "[feed]",
		Summary:  "Read in three panes, with the keys of vim",
		Details:  "Press ? for the keys, and q to quit. New entries appear as rssd stores them.",
		Examples: []string{"rss tui", "rss tui rust-blog --width 100"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			settings.AddFlags(flags, "width", "sort", "date_format", "browser")
			return inSession(flags, (*session).runTUI)
		},
	}
}

func (s *session) runTUI(args []string) error {
	feed, err := s.feedArg(args)
	if err != nil {
		return err
	}
	if s.columns == 0 || !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("the TUI needs a terminal; 'rss ls' and 'rss show' work in a pipe")
	}
	return tui.Run(tui.Options{
		Reader: s.reader, Marks: s.marks, Settings: s.config.Settings, Feed: feed, Warning: errors.Join(s.config.Warnings...),
	})
}
