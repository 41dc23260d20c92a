package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// A session is what every command has to work with.
type session struct {
	env    *cli.Env
	root   string
	reader *rssd.Reader
	marks  *rssd.Marks
	config *settings.Config
	feeds  map[string]*entry.Feed // those that [session.feed] has read

	out     io.Writer // standard output, through a pager if it grows long
	columns int       // of the terminal, or 0 if standard output is none
	look    view.Look
	notes   []string // for standard error, once the pager is out of the way
}

// inSession turns a command's work into its action.
func inSession(flags *pflag.FlagSet, work func(s *session, args []string) error) cli.Action {
	return func(env *cli.Env, args []string) error {
		s, err := newSession(env, flags)
		if err != nil {
			return err
		}
		finish := s.openOutput()
		err = s.nameRoot(work(s, args))
		err = cmp.Or(finish(), err)
		s.printNotes()
		return err
	}
}

// untilStopped is [inSession] for work that goes on until a signal ends ctx. It holds no output back.
func untilStopped(flags *pflag.FlagSet, work func(ctx context.Context, s *session, args []string) error) cli.Action {
	return func(env *cli.Env, args []string) error {
		cli.LetHeapGrow(100) // it keeps its listings, so its heap is not small
		s, err := newSession(env, flags)
		if err != nil {
			return err
		}
		s.out = env.Stdout
		s.printNotes()
		ctx, stop := cli.UntilSignal()
		defer stop()
		return s.nameRoot(work(ctx, s, args))
	}
}

func newSession(env *cli.Env, flags *pflag.FlagSet) (*session, error) {
	root, err := env.Root()
	if err != nil {
		return nil, err
	}
	config, err := settings.Load(root)
	if err != nil {
		return nil, err
	}
	if err := config.ApplyFlags(flags); err != nil {
		return nil, err
	}
	s := &session{env: env, root: root, reader: rssd.NewReader(rssd.DirFS(root)), config: config, feeds: map[string]*entry.Feed{}}
	s.marks = rssd.NewMarks(s.reader, config.Settings.Marks)
	s.look = view.Look{Color: cli.Color(env.Stdout), Width: config.Settings.Width, Dates: config.Settings.DateFormat, Now: time.Now()}
	s.columns, _ = cli.Terminal(env.Stdout)
	if s.columns > 0 && !flags.Changed("width") {
		s.look.Width = min(cmp.Or(config.Settings.Width, s.columns), s.columns)
	}
	if s.columns == 0 && config.Sources["date_format"] == "default" {
		s.look.Dates = settings.ISO // "3h ago" is of no use in a file
	}
	for _, warning := range config.Warnings {
		s.notef("%v", warning)
	}
	return s, nil
}

func (s *session) openOutput() (finish func() error) {
	if s.columns > 0 {
		p := newPager(s.env.Stdout)
		s.out = p
		return p.Close
	}
	buffered := bufio.NewWriter(s.env.Stdout)
	s.out = buffered
	return buffered.Flush
}

// notef adds a warning or a hint for standard error.
func (s *session) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *session) printNotes() {
	for _, note := range s.notes {
		s.env.Warnf("%s", note)
	}
	s.notes = nil
}

// skipDamaged notes a damaged file, and returns any other error.
func (s *session) skipDamaged(err error) error {
	if !rssd.IsDamage(err) {
		return err
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			s.skipDamaged(err)
		}
	} else {
		s.notef("passing over %s", cli.SafeLine(err.Error()))
	}
	return nil
}

// nameRoot adds the root to an error about the tree as a whole: a Reader does
// not know where its tree is.
func (s *session) nameRoot(err error) error {
	if errors.Is(err, rssd.ErrNoRoot) {
		return fmt.Errorf("there is no tree at %s: subscribe with %s, or name another with --root or $RSSD_ROOT", s.root, s.hint("rssd add <url>"))
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == "store" {
		return fmt.Errorf("cannot read the tree at %s: %w", s.root, failed.Err)
	}
	return err
}

// hint returns a command line for the user to run, on the same root.
func (s *session) hint(command string) string {
	if root := s.env.RootFlag(); root != "" {
		command += " --root " + cli.ShellQuote(root)
	}
	if strings.Contains(command, "'") {
		return `"` + command + `"`
	}
	return "'" + command + "'"
}

// loadMarks is for commands that are of use without the marks, and so only warns.
func (s *session) loadMarks() {
	_, err := s.marks.Refresh()
	if err := s.skipDamaged(err); err != nil {
		s.notef("%v", err)
	}
}

// feed returns what a list shows of a feed. Only the feeds in the list are read.
func (s *session) feed(name string) *entry.Feed {
	if s.feeds[name] == nil {
		s.feeds[name] = new(s.reader.DescribeFeed(name))
	}
	return s.feeds[name]
}
