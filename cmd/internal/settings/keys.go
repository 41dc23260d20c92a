package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Binding is a line of [keys]: an action of the TUI, or else a program.
type Binding struct {
	Action string // in lower case, with hyphens; the TUI knows which there are
	Run    Program
	Source string // the file
}

// String returns the binding as it is written.
func (b Binding) String() string {
	if b.Run != "" {
		return "run " + string(b.Run)
	}
	return b.Action
}

// applyKeys takes the [keys] of one file. Only the user's own may name a program.
func (c *Config) applyKeys(value any, path string, own bool) error {
	table, ok := value.(map[string]any)
	if !ok {
		return errors.New(`keys is a table: write [keys], and under it lines such as n = "next-unread"`)
	}
	seen := map[string]bool{}
	for _, typed := range slices.Sorted(maps.Keys(table)) {
		key, binding, err := parseBinding(typed, table[typed])
		switch {
		case binding.Run != "" && !own:
			c.Warnings = append(c.Warnings, fmt.Errorf("%s: the program for the key %s is ignored, since a root may be someone else's", path, key))
		case err != nil:
			return fmt.Errorf("[keys] %q: %w", typed, err)
		case seen[key]:
			return fmt.Errorf("[keys] binds %s twice", key)
		default:
			binding.Source = path
			seen[key], c.Keys[key] = true, binding
		}
	}
	return nil
}

func parseBinding(typed string, value any) (key string, b Binding, err error) {
	if slices.Contains(Names(), Canonical(typed)) {
		return "", b, errors.New("it is a setting, so move it above [keys]")
	}
	key, err = parseKey(typed)
	if err != nil {
		return "", b, err
	}
	text, ok := value.(string)
	words := strings.Fields(text)
	switch {
	case !ok || len(words) == 0:
		return key, b, errors.New(`want an action in quotes, such as "next-unread" or "none", or "run" and a program`)
	case strings.EqualFold(words[0], "run"):
		b.Run = Program(strings.TrimSpace(strings.TrimSpace(text)[len("run"):]))
		return key, b, b.Run.check()
	}
	b.Action = flagName(Canonical(strings.Join(words, " ")))
	return key, b, nil
}

var (
	namedKey   = regexp.MustCompile(`^(gg|space|enter|tab|shift\+tab|esc|backspace|delete|insert|up|down|left|right|home|end|pgup|pgdown|f[1-9]|f1[0-2]|ctrl\+[a-z])$`)
	controlKey = regexp.MustCompile(`^(?:\^|(?:c|ctrl|control)[-+])(.)$`)

	// keyAliases has the spellings of newsboat and vim, and the keys that a
	// terminal cannot tell from others.
	keyAliases = map[string]string{
		" ": "space", "return": "enter", "cr": "enter", "escape": "esc", "bs": "backspace", "del": "delete",
		"npage": "pgdown", "pagedown": "pgdown", "pgdn": "pgdown", "ppage": "pgup", "pageup": "pgup",
		"s-tab": "shift+tab", "shift-tab": "shift+tab", "ctrl+i": "tab", "ctrl+m": "enter", "ctrl+[": "esc",
	}
)

// parseKey returns a key as Bubble Tea names it.
func parseKey(typed string) (string, error) {
	if typed != " " {
		typed = strings.TrimSpace(typed)
	}
	name := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(typed), "<"), ">")
	name = controlKey.ReplaceAllString(name, "ctrl+$1")
	if alias, ok := keyAliases[name]; ok {
		return alias, nil
	}
	switch isOne := utf8.RuneCountInString(typed) == 1; {
	case isOne && strings.Contains("0123456789", typed):
		return "", errors.New("digits are kept for counts, as in 5j")
	case name == "ctrl+c":
		return "", errors.New("it always quits")
	case isOne:
		return typed, nil
	case namedKey.MatchString(name):
		return name, nil
	}
	return "", errors.New("it is no key: want one character, or a name such as space, enter, pgdown, f5 or ctrl+r")
}
