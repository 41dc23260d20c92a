package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

func configCommand() cli.Command {
	return cli.Command{
		Name:    "config",
		Summary: "Show each setting, and where its value came from",
		Details: `
A setting comes from its flag, else from the first of these files that has it:
$RSS_CONFIG, rss.toml in the root, ~/.config/rssd/rss.toml.`,
		Examples: []string{"rss config", "rss config --json | jq .width.value"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			settingFlags(flags, settings.Names()...)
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
		value, _ := s.config.Get(name)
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

func flagName(setting string) string { return strings.ReplaceAll(setting, "_", "-") }

// settingFlags declares the flags of the settings that a command heeds.
func settingFlags(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		switch name {
		case "width":
			flags.StringP(name, "w", "", "wrap text at `N` columns, 0 for never (default 80)")
		case "browser":
			flags.String(name, "", "the `program` that opens links (default $BROWSER, else the system's)")
		case "sort":
			flags.String(name, "", "which come first: `newest|oldest`")
		case "date_format":
			flags.String(flagName(name), "", "relative, iso, or a `pattern` such as '%d %b %Y'")
		case "number":
			flags.StringP(name, "n", "", "the newest `N` entries, 0 for all (default 50)")
		}
	}
}

func loadConfig(root string, flags *pflag.FlagSet) (*settings.Config, error) {
	config, err := settings.Load(root)
	if err != nil {
		return nil, err
	}
	for _, name := range settings.Names() {
		if flag := flags.Lookup(flagName(name)); flag != nil && flag.Changed {
			if err := config.Set(flag.Name, flag.Value.String()); err != nil {
				return nil, cli.Usagef("--%w", err)
			}
			config.Sources[name] = "flag"
		}
	}
	return config, nil
}
