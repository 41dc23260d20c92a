// Package tui is the full-screen reader: three panes and a status line, driven
// by the keys of vim.
//
// It holds the names of all entries, and opens only the files that are on the
// screen. Whatever can take long runs as a command, beside the keys: a search,
// saving marks, and listing the feeds that changed.
package tui

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/cmd/rss/internal/settings"
)

// Options say what to read, and how.
type Options struct {
	Reader   *rssd.Reader
	Marks    marks.File
	Settings settings.Settings
	Feed     string // to start in, or "" for all
	Warning  error  // to show at the start
}

// Run takes over the terminal until the user quits.
func Run(opts Options) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	// The place in the log comes before the listing, so that nothing falls between.
	// Without it, the log is followed from its start, which costs only time.
	last, _ := opts.Reader.LastEvent()
	m, err := newModel(opts, time.Now)
	if err != nil {
		return err
	}
	program := tea.NewProgram(m)
	go follow(ctx, opts.Reader, last, program.Send)
	_, err = program.Run()
	return cmp.Or(err, m.marks.lost)
}
