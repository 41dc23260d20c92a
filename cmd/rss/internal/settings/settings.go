// Package settings holds what the user can set in rss.toml, by a flag, or with
// :set in the TUI. All three go through [Settings.Set].
package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// Settings are the values in force.
type Settings struct {
	Width      int // of text, in columns; 0 for no limit
	Browser    Browser
	Sort       Order
	DateFormat view.DateFormat
	Number     int // how many entries a list has at most; 0 for all
}

// An Order says which end of a list comes first.
type Order string

// The orders of a list.
const (
	Newest Order = "newest"
	Oldest Order = "oldest"
)

// Default returns the settings that hold where nothing is set.
func Default() Settings {
	return Settings{Width: 80, Sort: Newest, DateFormat: view.Relative, Number: 50}
}

// Names returns the name of each setting.
func Names() []string { return []string{"width", "browser", "sort", "date_format", "number"} }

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
	}
	return nil, fmt.Errorf("%w %q%s", errUnknown, name, cli.Suggest(name, Names()))
}

// Set gives a setting the value that text spells. On an error nothing changes.
func (s *Settings) Set(name, text string) (err error) {
	next := *s
	switch text = strings.TrimSpace(text); Canonical(name) {
	case "width":
		next.Width, err = parseCount(text, "columns")
	case "browser":
		next.Browser = Browser(text)
	case "sort":
		if next.Sort = Order(strings.ToLower(text)); next.Sort != Newest && next.Sort != Oldest {
			err = fmt.Errorf("want %s or %s", Newest, Oldest)
		}
	case "date_format":
		next.DateFormat, err = view.ParseDateFormat(text)
	case "number":
		next.Number, err = parseCount(text, "entries")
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

func parseCount(text, unit string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("want a number of %s, or 0 for no limit", unit)
	}
	return int(n), nil
}
