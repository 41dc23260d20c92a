package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

func configCommand() cli.Command {
	return cli.Command{
		Name:    "config",
		Summary: "Show each setting, and where its value came from",
		Details: `
A setting comes from its flag, else from the first of these files that has it:
$RSS_CONFIG, rss.toml in the root, ~/.config/rssd/rss.toml.
$RSS_MARKS outvotes the setting marks.`,
		Examples: []string{"rss config", "rss config --json | jq .width.value"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			settings.AddFlags(flags, settings.Names()...)
			return inSession(flags, func(s *session, _ []string) error { return s.printConfig(*asJSON) })
		},
	}
}

func (s *session) printConfig(asJSON bool) error {
	type setting struct {
		Value  any    `json:"value"`
		Source string `json:"source"`
	}
	all := map[string]setting{}
	for _, name := range settings.Names() {
		value, _ := s.config.Settings.Get(name)
		all[name] = setting{value, s.config.Sources[name]}
	}
	if asJSON {
		return s.printJSON(all)
	}
	table := s.table()
	for _, name := range settings.Names() {
		table.Add([]string{name, cli.SafeLine(fmt.Sprint(all[name].Value)), s.look.Paint(view.Faint, cli.SafeLine(all[name].Source))})
	}
	return table.Flush()
}
