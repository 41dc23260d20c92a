package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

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
