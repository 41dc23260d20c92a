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
		Details:  "Press Space to read on, ? for the keys, and :q to quit.\nNew entries appear as rssd stores them.",
		Examples: []string{"rss tui", "rss tui --tag work --only unread", "rss tui rust-blog --width 100"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var tag string
			tagFlag(flags, &tag)
			settings.AddFlags(flags, "only", "width", "sort", "date_format", "browser", "player")
			return inSession(flags, func(s *session, args []string) error { return s.runTUI(args, tag) })
		},
	}
}

func (s *session) runTUI(args []string, tag string) error {
	feed, err := s.feedArg(args)
	if err != nil {
		return err
	}
	if s.columns == 0 || !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("the TUI needs a terminal; 'rss ls' and 'rss show' work in a pipe")
	}
	cli.LetHeapGrow(45) // it stays open, and holds all the marks
	return tui.Run(tui.Options{
		Root: s.root, Reader: s.reader, Marks: s.marks, Settings: s.config.Settings, Keys: s.config.Keys,
		Feed: feed, Tag: tag, Warning: errors.Join(s.config.Warnings...),
	})
}
