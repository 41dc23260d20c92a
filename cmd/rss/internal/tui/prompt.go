package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/settings"
)

func newPrompt() textinput.Model {
	prompt := textinput.New()
	prompt.SetVirtualCursor(false)
	prompt.SetStyles(textinput.Styles{Focused: textinput.StyleState{Suggestion: lipgloss.NewStyle().Faint(true)}})
	prompt.ShowSuggestions = true
	return prompt
}

// ask opens the prompt, for ":" a command and for "/" a search.
func (m *model) ask(sign string) tea.Cmd {
	var suggestions []string
	if sign == ":" {
		suggestions = m.completions()
	}
	m.prompt.Prompt = sign
	m.prompt.Reset()
	m.prompt.SetSuggestions(suggestions)
	return m.prompt.Focus()
}

func (m *model) typeInPrompt(key tea.KeyPressMsg) (cmd tea.Cmd) {
	switch name, text := key.String(), m.prompt.Value(); {
	case name == "esc" || name == "ctrl+c" || name == "backspace" && text == "":
		m.prompt.Blur()
	case name == "enter" && m.prompt.Prompt == "/":
		m.prompt.Blur()
		return m.startSearch(strings.TrimSpace(text))
	case name == "enter":
		m.prompt.Blur()
		return m.execute(text)
	default:
		m.prompt, cmd = m.prompt.Update(key)
	}
	return cmd
}

func (m *model) completions() []string {
	lines := []string{"links", "open ", "catchup", "help"}
	for _, f := range filters() {
		lines = append(lines, "only "+string(f))
	}
	for _, name := range settings.Names() {
		lines = append(lines, "set "+name+"=")
	}
	for _, name := range m.feedNames() {
		lines = append(lines, "e "+cli.SafeLine(name))
	}
	return lines
}
