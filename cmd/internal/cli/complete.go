package cli

import (
	"embed"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
)

// completeCommand is what the shells' scripts run, with "--" and the words of
// the line so far. It prints a candidate a line, with its description after a
// tab, or else askForFiles or askForDirs.
const (
	completeCommand = "__complete"
	askForFiles     = ":files"
	askForDirs      = ":dirs"
)

//go:embed completion.*
var scripts embed.FS

func (p *Program) completionCommand() Command {
	return Command{
		Name:    "completion",
		Args:    "bash|zsh|fish",
		Summary: "Print a script that completes commands, flags and feeds",
		Examples: []string{
			"source <(" + p.Name + " completion bash) # in ~/.bashrc",
			"source <(" + p.Name + " completion zsh) # in ~/.zshrc, after compinit",
			p.Name + " completion fish | source # in ~/.config/fish/config.fish",
		},
		Setup: NoFlags(func(env *Env, args []string) error {
			script, err := scripts.ReadFile("completion." + args[0])
			env.Printf("%s", strings.ReplaceAll(string(script), "PROGRAM", p.Name))
			return err
		}),
	}
}

func (p *Program) complete(env *Env, args []string) error {
	if len(args) < 2 {
		return Usagef("%s is for completion scripts", completeCommand)
	}
	words, partial := args[1:len(args)-1], args[len(args)-1]
	for _, candidate := range p.candidates(env, words, partial) {
		if strings.HasPrefix(candidate, partial) || candidate == askForFiles || candidate == askForDirs {
			env.Printf("%s\n", candidate)
		}
	}
	return nil
}

// candidates returns what may follow words.
func (p *Program) candidates(env *Env, words []string, partial string) []string {
	name, rest := p.cutCommand(words)
	c, err := p.lookup(name)
	if err != nil {
		return nil
	}
	flags, _ := c.flags()
	_ = flags.Parse(rest) // the line is not finished: use what there is
	env.root, _ = flags.GetString("root")

	if len(words) > 0 {
		if f := c.awaitsValue(words[len(words)-1]); f != nil {
			placeholder, _ := pflag.UnquoteUsage(f)
			return p.values(env, c, placeholder)
		}
	}
	switch {
	case strings.HasPrefix(partial, "-"):
		var found []string
		flags.VisitAll(func(f *pflag.Flag) {
			if _, usage := pflag.UnquoteUsage(f); !f.Hidden {
				found = append(found, "--"+f.Name+"\t"+usage)
			}
		})
		return found
	case name == "":
		return p.values(env, c, "command")
	}
	return p.values(env, c, paramAt(c.Args, flags.NArg()))
}

// FeedNames returns the candidates for a feed.
func FeedNames(env *Env) (names []string) {
	if root, err := env.Root(); err == nil {
		names, _ = rssd.NewReader(os.DirFS(root)).FeedNames()
	}
	// A folder that rssd did not name could hold anything that a shell expands.
	return slices.DeleteFunc(names, func(name string) bool { return name != rssd.FeedName(name) })
}

// values returns the candidates for a word of Args or a flag's placeholder.
func (p *Program) values(env *Env, c Command, param string) (found []string) {
	if c.Values != nil {
		if found := c.Values(env, param); len(found) > 0 {
			return found
		}
	}
	switch {
	case strings.Contains(param, "|"):
		return strings.Split(param, "|")
	case param == "file":
		return []string{askForFiles}
	case param == "dir" || param == "root":
		return []string{askForDirs}
	case param == "feed" || param == "ref":
		return FeedNames(env)
	case param == "command":
		for _, c := range p.commands() {
			found = append(found, c.Name+"\t"+c.Summary)
		}
	}
	return found
}
