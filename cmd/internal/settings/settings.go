// Package settings holds what the user can set in rss.toml, by a flag, or with
// :set in the TUI. All three go through [Settings.Set].
//
// A setting is a field of [Settings], a word in [Names], and a case in each of
// [Settings.Get], [Settings.Set] and, if it has a flag, [AddFlags].
package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/internal/home"
)

// Settings are the values in force.
type Settings struct {
	Width      int // of text, in columns; 0 for no limit
	Browser    Browser
	Sort       Order
	DateFormat DateFormat
	Number     int    // how many entries a list has at most; 0 for all
	Marks      string // the folder of the marks, for [rssd.NewMarks]
	Player     Player
	Only       Only
}

// An Only says which entries the TUI lists.
type Only string

// The kinds of entry.
const (
	All     Only = "all"
	Unread  Only = "unread"
	Starred Only = "starred"
	Edited  Only = "edited"
	Changed Only = "changed"
)

// Kinds returns each value of the setting only.
func Kinds() []Only { return []Only{Unread, Starred, Edited, Changed, All} }

// An Order says which end of a list comes first.
type Order string

// The orders of a list.
const (
	Newest Order = "newest"
	Oldest Order = "oldest"
)

// Default returns the settings that hold where nothing is set.
func Default() Settings {
	return Settings{Width: 80, Sort: Newest, DateFormat: Relative, Number: 50, Player: defaultPlayer, Only: All}
}

// Names returns the name of each setting.
func Names() []string {
	return []string{"width", "browser", "sort", "date_format", "number", "marks", "player", "only"}
}

// Canonical returns a name as it stands in [Names], in whatever case and with
// whichever of - and _ it was typed.
func Canonical(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

var errUnknown = errors.New("unknown setting")

// Get returns the value of a setting.
func (s *Settings) Get(name string) (any, error) {
	switch Canonical(name) {
	case "width":
		return s.Width, nil
	case "browser":
		return s.Browser, nil
	case "sort":
		return s.Sort, nil
	case "date_format":
		return s.DateFormat, nil
	case "number":
		return s.Number, nil
	case "marks":
		return s.Marks, nil
	case "player":
		return s.Player, nil
	case "only":
		return s.Only, nil
	}
	return nil, fmt.Errorf("%w %q%s", errUnknown, name, cli.Suggest(name, Names()))
}

// Set gives a setting the value that text spells. On an error nothing changes.
func (s *Settings) Set(name, text string) (err error) {
	next := *s
	text = strings.TrimSpace(text)
	switch Canonical(name) {
	case "width":
		next.Width, err = parseCount(text, "columns")
	case "browser":
		next.Browser = Browser(text)
	case "sort":
		next.Sort = Order(strings.ToLower(text))
		if next.Sort != Newest && next.Sort != Oldest {
			err = fmt.Errorf("want %s or %s", Newest, Oldest)
		}
	case "date_format":
		next.DateFormat, err = parseDateFormat(text)
	case "number":
		next.Number, err = parseCount(text, "entries")
	case "marks":
		next.Marks = text
		if !filepath.IsAbs(text) && !strings.HasPrefix(text, "~/") {
			err = errors.New("want the path of a folder, from / or ~/")
		}
	case "player":
		next.Player = Player(text)
	case "only":
		next.Only = Only(strings.ToLower(text))
		if !slices.Contains(Kinds(), next.Only) {
			err = errors.New("want unread, starred, edited, changed or all")
		}
	default:
		_, err = s.Get(name)
		return err
	}
	if err != nil {
		return fmt.Errorf("%s cannot be %q: %w", name, text, err)
	}
	*s = next
	return nil
}

func flagName(setting string) string { return strings.ReplaceAll(setting, "_", "-") }

// AddFlags declares the flags of the settings that a command heeds.
func AddFlags(flags *pflag.FlagSet, names ...string) {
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
		case "player":
			flags.String(name, "", "the `program` that plays enclosures (default mpv)")
		case "only":
			flags.String(name, "", "list only entries of this `kind`: unread, starred, edited, changed or all")
		}
	}
}

func parseCount(text, unit string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("want a number of %s, or 0 for no limit", unit)
	}
	return int(n), nil
}

// A Config is the settings together with where they came from.
type Config struct {
	Settings Settings
	Sources  map[string]string  // by name: a file, a flag, a variable or "default"
	Keys     map[string]Binding // by key, as Bubble Tea names it
	Warnings []error            // about what was passed over
}

// Load takes each setting from the first file that has it: $RSS_CONFIG, the
// root's rss.toml, then the user's. $RSS_MARKS outvotes them.
func Load(root string) (*Config, error) {
	c := &Config{Settings: Default(), Sources: map[string]string{}, Keys: map[string]Binding{}}
	for _, name := range Names() {
		c.Sources[name] = "default"
	}
	if browser := firstInstalled(os.Getenv("BROWSER")); browser != "" {
		c.Settings.Browser, c.Sources["browser"] = browser, "$BROWSER"
	}

	files, err := home.Settings(root)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := c.apply(file.Values, file.Path, file.Own); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	if os.Getenv("RSS_MARKS") != "" {
		c.Sources["marks"], c.Settings.Marks = "$RSS_MARKS", ""
	}
	if c.Settings.Marks == "" {
		c.Settings.Marks, _ = rssd.DefaultMarksDir() // if there is none, the marks will say so
	}
	return c, nil
}

// ApplyFlags lets the flags that were given, of those from [AddFlags], outvote the files.
func (c *Config) ApplyFlags(flags *pflag.FlagSet) error {
	for _, name := range Names() {
		if flag := flags.Lookup(flagName(name)); flag != nil && flag.Changed {
			if err := c.Settings.Set(flag.Name, flag.Value.String()); err != nil {
				return cli.Usagef("--%w", err)
			}
			c.Sources[name] = "flag"
		}
	}
	return nil
}

// apply takes the values of one file. Only the user's own may name a
// program, or a folder to write to.
func (c *Config) apply(values map[string]any, path string, own bool) error {
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := Canonical(key)
		if name == "keys" {
			if err := c.applyKeys(values[key], path, own); err != nil {
				return err
			}
			continue
		}
		if _, err := c.Settings.Get(key); err != nil {
			if _, isTable := values[key].(map[string]any); isTable {
				err = fmt.Errorf("[%s] is ignored: settings stand at the top, and the only table is [keys]", key)
			}
			c.Warnings = append(c.Warnings, fmt.Errorf("%s: %w", path, err))
			continue
		}
		personal := name == "browser" || name == "player" || name == "marks"
		if personal && values[key] == "" {
			continue // left blank, as in a template
		}
		if personal && !own {
			c.Warnings = append(c.Warnings, fmt.Errorf("%s: %s is ignored, since a root may be someone else's", path, name))
			continue
		}
		if seen[name] {
			return fmt.Errorf("%s is set twice", name)
		}
		switch values[key].(type) {
		case string, int64, float64:
		default:
			return fmt.Errorf("%s cannot be %v: want a number, or text in quotes", key, values[key])
		}
		if err := c.Settings.Set(key, fmt.Sprint(values[key])); err != nil {
			return err
		}
		seen[name], c.Sources[name] = true, path
	}
	return nil
}
