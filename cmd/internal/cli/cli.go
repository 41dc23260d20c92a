// Package cli is what the rssd and rss programs share: a table of commands
// from which parsing, help and completions are made, and manners towards a
// terminal.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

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

	// Values, if set, gives the candidates for a word of Args or a placeholder, in
	// place of the usual ones unless it has none.
	Values func(env *Env, param string) []string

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

// LetHeapGrow sets by what percentage the heap grows between two collections,
// unless $GOGC does. Go's 100 would, for heaps as small as ours, be all the time.
func LetHeapGrow(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// Run runs the command that args name, and returns the exit status.
func (p *Program) Run(args []string, stdout, stderr io.Writer) int {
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
	if ok {
		return c, nil
	}
	if meant := commandMeant(name); meant != "" {
		return c, Usagef("unknown command %q (did you mean %q?)", name, meant)
	}
	return c, Usagef("unknown command %q%s", name, Suggest(name, p.names()))
}

// flags returns a fresh set of the command's own flags and the common ones.
func (c Command) flags() (*pflag.FlagSet, Action) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	action := c.Setup(flags)
	flags.String("root", "", "the `dir` of your feeds (default $RSSD_ROOT, else ~/.local/share/rssd)")
	flags.BoolP("help", "h", false, "show this help")
	flags.Bool("version", false, "show the version")
	return flags, action
}

// cutCommand takes the name of the command from among the flags around it.
func (p *Program) cutCommand(args []string) (name string, rest []string) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			return args[i], slices.Concat(args[:i], args[i+1:])
		}
		if slices.ContainsFunc(p.commands(), func(c Command) bool { return c.awaitsValue(args[i]) != nil }) {
			i++
		}
	}
	return "", args
}

// awaitsValue returns the flag that takes the word after arg, if there is one.
func (c Command) awaitsValue(arg string) *pflag.Flag {
	flags, _ := c.flags()
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](flags.Parse([]string{arg})); ok {
		return missing.GetFlag()
	}
	return nil
}

func explainFlag(err error, flags *pflag.FlagSet) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		typed := unknown.GetSpecifiedShortnames()
		if typed == "" {
			typed = unknown.GetSpecifiedName()
		}
		if len(typed) > 1 {
			return Usagef("%w%s", err, Suggest("--"+typed, names))
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return Usagef("--%s %q: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	return usageError{err}
}

// checkArgs holds args to a command's Args.
func checkArgs(spec string, args []string) error {
	for i, param := range strings.Fields(spec) {
		if i >= len(args) && !strings.HasPrefix(param, "[") {
			return Usagef("missing %s", param)
		}
	}
	for i, arg := range args {
		param := paramAt(spec, i)
		if param == "" {
			return Usagef("unexpected argument %q", arg)
		}
		if choices := strings.Split(param, "|"); len(choices) > 1 && !slices.Contains(choices, arg) {
			return Usagef("%q is not one of %s%s", arg, strings.Join(choices, ", "), Suggest(arg, choices))
		}
	}
	return nil
}

// paramAt returns the bare word of Args that stands for argument i, or "".
func paramAt(spec string, i int) string {
	params := strings.Fields(spec)
	if strings.HasSuffix(spec, "...") {
		i = min(i, len(params)-1)
	}
	if i >= len(params) {
		return ""
	}
	return strings.Trim(params[i], "<>[].")
}

func (p *Program) helpCommand() Command {
	return Command{
		Name:     "help",
		Args:     "[command]",
		Summary:  "Show a command's flags and examples",
		Examples: []string{p.Name + " help " + p.Commands[0].Name},
		Setup:    NoFlags(p.help),
	}
}

// help describes the command that args name, or else the program.
func (p *Program) help(env *Env, args []string) error {
	c, err := p.lookup(strings.Join(args, " "))
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(env.Stdout, 0, 0, 2, ' ', 0)
	if c.Name == "" {
		c.Examples = p.Examples
		fmt.Fprintf(w, "%s.\n\nUsage: %s <command> [flags]\n\nCommands:\n", p.Summary, p.Name)
		for _, c := range p.commands() {
			fmt.Fprintf(w, "  %s\t%s\n", c.Name, c.Summary)
		}
	} else {
		fmt.Fprintf(w, "%s.\n\nUsage: %s [flags]\n", c.Summary, strings.TrimSpace(p.Name+" "+c.Name+" "+c.Args))
		if c.Details != "" {
			fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(c.Details))
		}
	}
	fmt.Fprint(w, "\nFlags:\n")
	flags, _ := c.flags()
	flags.VisitAll(func(f *pflag.Flag) { describeFlag(w, f) })
	if len(c.Examples) > 0 {
		fmt.Fprint(w, "\nExamples:\n")
	}
	for _, example := range c.Examples {
		fmt.Fprintf(w, "  %s\n", strings.Replace(example, " # ", "\t# ", 1))
	}
	return w.Flush()
}

// describeFlag writes a row of the help. pflag's own has "[=true|false]" after
// every switch.
func describeFlag(w io.Writer, f *pflag.Flag) {
	if f.Hidden {
		return
	}
	names := "    --" + f.Name
	if f.Shorthand != "" {
		names = "-" + f.Shorthand + ", --" + f.Name
	}
	placeholder, usage := pflag.UnquoteUsage(f)
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
		usage += " (default " + f.DefValue + ")"
	}
	fmt.Fprintf(w, "  %s %s\t%s\n", names, placeholder, usage)
}
