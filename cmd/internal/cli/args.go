package cli

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// flags returns a fresh set of the command's own flags and the common ones.
func (c Command) flags() (*pflag.FlagSet, Action) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	action := c.Setup(flags)
	flags.String("root", "", "the tree's `dir` (default $RSSD_ROOT, else ~/.local/share/rssd)")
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
