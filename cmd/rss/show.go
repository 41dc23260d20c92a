package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

func showCommand() cli.Command {
	const formats = "text|markdown|html|xml"
	return cli.Command{
		Name:    "show",
		Args:    "<ref>",
		Summary: "Print an entry",
		Details: refHelp,
		Examples: []string{
			"rss show rust-blog # the feed's newest entry",
			"rss show 9f2c1a3b --rev 1 # as it was first published",
			"rss show rust-blog:3 --format markdown > note.md",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			format := flags.StringP("format", "f", "text", "print it as `"+formats+"`")
			revision := flags.Int("rev", 0, "print revision `N`, not the current one")
			settingFlags(flags, "width", "date_format")
			show := onEntry(flags, func(s *session, e *located, _ []string) (err error) {
				if flags.Changed("rev") {
					if e.Entry, err = e.revision(*revision); err != nil {
						return err
					}
				}
				return s.show(e, *format)
			})
			return func(env *cli.Env, args []string) error {
				known := strings.Split(formats, "|")
				if *format = strings.ToLower(*format); !slices.Contains(known, *format) {
					return cli.Usagef("--format %q is not one of %s", *format, strings.Join(known, ", "))
				}
				return show(env, args)
			}
		},
	}
}

func (s *session) show(e *located, format string) error {
	switch format {
	case "markdown":
		return s.print(e.Markdown())
	case "html":
		return s.print(e.HTML())
	case "xml": // the file itself, which may hold more than this version knows
		doc, err := os.ReadFile(filepath.Join(e.root, e.Path))
		if err != nil {
			return err
		}
		return s.printXML(string(doc))
	}
	return s.printLines(s.look.Article(&e.Entry))
}
