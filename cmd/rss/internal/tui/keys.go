package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// A keymap is the actions with their keys as they are bound. The user's programs
// come first.
type keymap []action

// unbound is the name in [keys] that takes a key's meaning away.
const unbound = "none"

// CheckKeys reports a binding to an action that there is not.
func CheckKeys(bindings map[string]settings.Binding) error {
	_, err := newKeymap(bindings)
	return err
}

func newKeymap(bindings map[string]settings.Binding) (keymap, error) {
	builtIn, names := actions(), []string{}
	for i, a := range builtIn {
		isTaken := func(key string) bool {
			return bindings[key] != settings.Binding{} || key == "gg" && bindings["g"] != settings.Binding{}
		}
		builtIn[i].keys = strings.Join(slices.DeleteFunc(strings.Fields(a.keys), isTaken), " ")
		names = append(names, a.name)
	}
	var programs keymap
	for _, key := range slices.Sorted(maps.Keys(bindings)) {
		b := bindings[key]
		switch i := slices.Index(names, b.Action); {
		case b.Run != "":
			programs = append(programs, action{"run", key, cli.SafeLine(string(b.Run)), func(m *model, link int) tea.Cmd { return m.run(b.Run, link) }})
		case i >= 0:
			builtIn[i].keys = key + " " + builtIn[i].keys
		case b.Action != unbound:
			hint := cmp.Or(cli.Suggest(b.Action, append(names, unbound)), "; ? in the TUI lists them, and a program needs run before it")
			return nil, fmt.Errorf("%s: [keys] %q: there is no action %q%s", b.Source, key, b.Action, hint)
		}
	}
	return append(programs, builtIn...), nil
}

// find returns the action of a key, or the zero one.
func (k keymap) find(key string) action {
	for _, a := range k {
		if slices.Contains(strings.Fields(a.keys), key) {
			return a
		}
	}
	return action{}
}

// hint puts the first key of an action in a format. With no key, it returns "".
func (k keymap) hint(name, format string) string {
	for _, a := range k {
		if keys := a.keyNames(); a.name == name && len(keys) > 0 {
			return fmt.Sprintf(format, keys[0])
		}
	}
	return ""
}

// keyNames returns the keys as the manual writes them.
func (a action) keyNames() (names []string) {
	for key := range strings.FieldsSeq(a.keys) {
		names = append(names, keyName(key))
	}
	return names
}

func keyName(key string) string {
	irregular := map[string]string{"gg": "gg", "shift+tab": "Shift-Tab", "pgup": "PgUp", "pgdown": "PgDn"}
	switch {
	case irregular[key] != "":
		return irregular[key]
	case strings.HasPrefix(key, "ctrl+"):
		return "^" + strings.TrimPrefix(key, "ctrl+")
	case utf8.RuneCountInString(key) > 1:
		return strings.ToUpper(key[:1]) + key[1:]
	}
	return cli.SafeLine(key)
}

// isBusy reports whether what the next key would act on is not there yet.
func (m *model) isBusy() bool {
	rowsUnknown := m.settings.Only == settings.Unread && (m.counts == nil || m.surveys.isAwaited()) ||
		m.directory.isMissing() && m.surveys.running != nil
	return m.listing.awaited || m.isMarking() || rowsUnknown || m.away || m.saves.closing
}

// takeOrHold keeps input back while the model is busy, so that keys do the same
// however fast they are typed. Those that abandon the work get through; but behind
// other keys, Esc has to be pressed twice for that.
func (m *model) takeOrHold(input tea.Msg) tea.Cmd {
	if !m.isBusy() {
		return m.takeInput(input)
	}
	key, _ := input.(tea.KeyPressMsg)
	name := m.keymap.find(key.String()).name
	isFiltering := m.filter != "" && m.filter != m.list.filter
	isPassingFeeds := m.focus == feedsPane && m.scope() != m.list.scope && !m.isMarking() && !m.surveys.isAwaited()
	switch {
	case key.String() == "ctrl+c":
		return m.quit()
	case name == "escape" && isFiltering && (len(m.held) == 0 || m.held[len(m.held)-1] == input):
		m.held = nil
		return m.endFilter()
	case (name == "down" || name == "up") && isPassingFeeds && len(m.held) == 0:
		return m.takeInput(input)
	}
	m.held = append(m.held, input)
	return nil
}

func (m *model) takeInput(input tea.Msg) (cmd tea.Cmd) {
	key, isKey := input.(tea.KeyPressMsg)
	if !isKey {
		m.prompt, cmd = m.prompt.Update(input)
		return cmd
	}
	m.message = ""
	// Esc and a key in quick succession arrive as that key with Alt. Only
	// Alt-Backspace is meant as such: it deletes a word in the prompt.
	if key.Mod.Contains(tea.ModAlt) && key.Code != tea.KeyBackspace {
		key.Mod &^= tea.ModAlt
		if key.ShiftedCode != 0 {
			key.Text = string(key.ShiftedCode)
		}
		m.held = slices.Insert(m.held, 0, tea.Msg(key))
		key = tea.KeyPressMsg{Code: tea.KeyEscape}
	}
	if m.prompt.Focused() {
		return m.typeInPrompt(key)
	}
	return m.press(key.String())
}

// press handles a key in normal mode.
func (m *model) press(key string) tea.Cmd {
	const highestCount = 99_999_999
	isDigit := len(key) == 1 && '0' <= key[0] && key[0] <= '9'
	isPrefix := key == "g" && m.keymap.find("g").do == nil
	switch {
	case isDigit:
		m.repeat = min(10*m.repeat+int(key[0]-'0'), highestCount)
		return nil
	case isPrefix && !m.afterG:
		m.afterG = true
		return nil
	case isPrefix:
		key = "gg"
	}
	a, count := m.keymap.find(key), m.repeat
	m.repeat, m.afterG = 0, false

	if m.search.isRunning() {
		if a.name == "read" || a.name == "read-on" { // it is meant for the entry that is being looked for
			m.search.thenRead = true
			return nil
		}
		m.search.stop()
	}
	if a.do == nil {
		return nil
	}
	return a.do(m, count)
}
