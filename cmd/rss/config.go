package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/tui"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

func configCommand() cli.Command {
	return cli.Command{
		Name:    "config",
		Summary: "Show each setting, and where its value came from",
		Details: `
A setting comes from its flag, else from the first of these files that has it:
$RSS_CONFIG, rss.toml in the root, ~/.config/rssd/rss.toml.
$RSS_MARKS overrides the setting marks. Each line of [keys] is shown as keys.<key>.`,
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
	if err := tui.CheckKeys(s.config.Keys); err != nil {
		return err
	}
	names, all := settings.Names(), map[string]setting{}
	for _, name := range names {
		value, _ := s.config.Settings.Get(name)
		all[name] = setting{value, s.config.Sources[name]}
	}
	for _, key := range slices.Sorted(maps.Keys(s.config.Keys)) {
		binding := s.config.Keys[key]
		names, all["keys."+key] = append(names, "keys."+key), setting{binding.String(), binding.Source}
	}
	if asJSON {
		return s.printJSON(all)
	}
	table := s.table()
	for _, name := range names {
		table.Add([]string{cli.SafeLine(name), cli.SafeLine(fmt.Sprint(all[name].Value)), s.look.Paint(view.Faint, cli.SafeLine(all[name].Source))})
	}
	return table.Flush()
}
