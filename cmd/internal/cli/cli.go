// Package cli is what the rssd and rss programs share: a table of commands
// from which parsing, help and completions are made, and manners towards a
// terminal.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
)

// A Program is a table of commands. Each program also has the commands help
// and completion, and the flags --root, --help and --version.
type Program struct {
	Name     string
	Summary  string
	Examples []string // as in [Command]
	Commands []Command
}

// A Command is one row of the table.
type Command struct {
	Name string

	// Args names the arguments, as in "<query> [feed]" or "read|unread [ref]...".
	// Their number is checked, as is a choice of words. The shell completes
	// feed and ref with names of feeds, and file, dir and root with paths.
	Args string

	Summary  string   // one line, with no full stop
	Details  string   // more for --help, wrapped by hand
	Examples []string // each a command line, and after " # " what it does

	// Setup declares the command's flags, and returns what to run once they are
	// parsed. A flag's `placeholder` is completed like a word of Args.
	Setup func(*pflag.FlagSet) Action
}

// An Action runs a command. An error ends the program with status 1, or with 2
// if it comes from [Usagef].
type Action func(env *Env, args []string) error

// NoFlags is the Setup of a command that has no flags of its own.
func NoFlags(action Action) func(*pflag.FlagSet) Action {
	return func(*pflag.FlagSet) Action { return action }
}

// ErrReported is a failure that needs no further message.
var ErrReported = errors.New("failed")

type usageError struct{ error }

// Usagef returns an error that means wrong usage.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs the command that args name, and returns the exit status.
func (p *Program) Run(args []string, stdout, stderr io.Writer) int {
	// The collector runs each time the heap has doubled, which for a small heap is
	// all the time. These bytes count as heap, but are never touched.
	defer runtime.KeepAlive(make([]byte, 12<<20))

	out := &checkedWriter{w: stdout}
	env := &Env{Stdout: out, Stderr: stderr, program: p.Name}
	name, args := p.cutCommand(args)
	err := cmp.Or(p.dispatch(env, name, args), out.err)

	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE): // whoever read us has seen enough
		return 0
	case errors.Is(err, ErrReported):
		return 1
	case !isUsage:
		env.Warnf("%v", err)
		return 1
	}
	env.Warnf("%v", err)
	if _, known := p.find(name); !known {
		name = ""
	}
	fmt.Fprintf(stderr, "See '%s --help'.\n", strings.TrimSpace(p.Name+" "+name))
	return 2
}

func (p *Program) dispatch(env *Env, name string, args []string) error {
	if name == completeCommand {
		return p.complete(env, args)
	}
	c, err := p.lookup(name)
	if err != nil {
		return err
	}
	flags, action := c.flags()
	if err := flags.Parse(args); err != nil {
		return explainFlag(err, flags)
	}
	env.root, _ = flags.GetString("root")
	switch {
	case flags.Changed("help"):
		return p.help(env, []string{name})
	case flags.Changed("version"):
		env.Printf("%s %s\n", p.Name, rssd.Version)
		return nil
	case flags.Changed("root") && env.root == "":
		return Usagef("--root is empty") // an unset variable in a script must not mean the default root
	}
	if err := checkArgs(c.Args, flags.Args()); err != nil {
		return err
	}
	return action(env, flags.Args())
}

// commands returns the table with the built-in commands.
func (p *Program) commands() []Command {
	return append(slices.Clip(p.Commands), p.completionCommand(), p.helpCommand())
}

func (p *Program) names() []string {
	var names []string
	for _, c := range p.commands() {
		names = append(names, c.Name)
	}
	return names
}

func (p *Program) find(name string) (Command, bool) {
	if i := slices.Index(p.names(), name); i >= 0 {
		return p.commands()[i], true
	}
	return Command{}, false
}

// lookup is find for a name that the user typed. No name at all gives the help.
func (p *Program) lookup(name string) (Command, error) {
	if name == "" {
		return Command{Setup: NoFlags(p.help)}, nil
	}
	c, ok := p.find(name)
	if !ok {
		return c, Usagef("unknown command %q%s", name, Suggest(name, p.names()))
	}
	return c, nil
}
