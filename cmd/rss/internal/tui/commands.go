package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// A colonCommand is typed after a colon.
type colonCommand struct {
	names string // between spaces; the help shows the first
	arg   string
	help  string // or "" to leave it out
	do    func(m *model, arg string) (tea.Cmd, error)
}

func colonCommands() []colonCommand {
	page := func(kind pageKind) func(*model, string) (tea.Cmd, error) {
		return func(m *model, _ string) (tea.Cmd, error) {
			m.openPage(kind)
			return nil, nil
		}
	}
	return []colonCommand{
		{"e edit", "feed", "go to a feed, or else to the top row; Tab completes", (*model).edit},
		{"tag", "name", "show only the feeds with a tag, or without one all", (*model).narrowToTag},
		{"filter", "query", "narrow the list to a search, or without one end that", (*model).narrowToSearch},
		{"only", "unread", "list only unread, starred, edited or changed entries, or all", (*model).narrow},
		{"save", "name", "save the list's filter and row as the search @name", (*model).save},
		{"mute", "query", "leave what matches out of the unread; also --for 7d", (*model).mute},
		{"unmute", "query", "end a mute; Tab completes", (*model).unmute},
		{"links", "", "list the entry's links", page(linksPage)},
		{"open o", "3", "open link [3]", (*model).openNumber},
		{"catchup", "", "mark all entries of the list as read", func(m *model, _ string) (tea.Cmd, error) { return m.catchUp(), nil }},
		{"set", "width=100", "change a setting, until you quit", (*model).set},
		{"help h", "", "", page(helpPage)},
		{"q q! qa quit wq x", "", "quit, from anywhere", func(m *model, _ string) (tea.Cmd, error) { return m.quit(), nil }},
	}
}

func (m *model) execute(line string) tea.Cmd {
	name, arg, _ := strings.Cut(strings.TrimSpace(line), " ")
	if row, err := strconv.Atoi(name); err == nil {
		return m.jump(row - 1)
	} else if name == "" {
		return nil
	}
	var known []string
	for _, c := range colonCommands() {
		known = append(known, strings.Fields(c.names)...)
		if !slices.Contains(known, name) {
			continue
		}
		arg = strings.TrimSpace(arg)
		if arg != "" && c.arg == "" {
			m.fail(fmt.Errorf(":%s takes no argument", name))
			return nil
		}
		cmd, err := c.do(m, arg)
		m.fail(err)
		return cmd
	}
	m.fail(fmt.Errorf("unknown command %q%s", name, cmp.Or(cli.Suggest(name, known), "; ? lists them")))
	return nil
}

// edit goes to a feed or a saved search, or for "" to the first row.
func (m *model) edit(typed string) (tea.Cmd, error) {
	target := m.scopes[0]
	if typed != "" {
		f, err := m.directory.findFeed(typed) // whose title can start like a saved search
		search, searchErr := m.saved.find(typed)
		switch {
		case searchErr == nil:
			target = search
		case err == nil:
			target = scope{feed: f.Name}
		case strings.HasPrefix(typed, savedSign):
			return nil, searchErr
		default:
			return nil, err
		}
	}
	m.closePage()
	m.focus = entriesPane
	return m.goToScope(target), nil
}

func (m *model) narrowToTag(typed string) (tea.Cmd, error) {
	tag, err := m.directory.findTag(typed)
	if err != nil {
		return nil, err
	}
	m.closePage()
	m.tag, m.focus = tag, min(m.focus, entriesPane)
	return m.goToScope(scope{tag: tag}), nil
}

func (m *model) narrowToSearch(typed string) (tea.Cmd, error) {
	if err := m.check(typed); err != nil {
		return nil, err
	}
	m.closePage()
	m.filter, m.focus, m.search.shown = typed, entriesPane, false
	if typed == "" {
		return m.relistInPlace(), nil
	}
	return m.relist(), nil
}

func (m *model) narrow(typed string) (tea.Cmd, error) {
	for _, kind := range settings.Kinds() {
		if strings.HasPrefix(string(kind), cmp.Or(strings.ToLower(typed), "all")) {
			return m.showOnly(kind), nil
		}
	}
	return nil, errors.New(":only takes unread, starred, edited, changed or all")
}

func (m *model) showOnly(kind settings.Only) tea.Cmd {
	m.closePage()
	m.settings.Only, m.focus = kind, min(m.focus, entriesPane)
	m.arrange(m.scope())
	if kind == settings.All {
		return m.relistInPlace()
	}
	return m.relist()
}

func (m *model) openNumber(typed string) (tea.Cmd, error) {
	number, err := strconv.Atoi(cmp.Or(strings.Trim(typed, "[]"), "0"))
	if err != nil {
		return nil, fmt.Errorf("%q is not the number of a link; :links lists them", typed)
	}
	return m.open(number), nil
}

// changeable returns the settings that :set can change.
func changeable() []string {
	return slices.DeleteFunc(settings.Names(), func(name string) bool { return name == "marks" })
}

// set changes a setting, or shows those for which no value is given.
func (m *model) set(typed string) (cmd tea.Cmd, err error) {
	names := changeable()
	if typed != "" {
		names = []string{strings.TrimSuffix(typed, "?")}
	}
	if end := strings.IndexAny(typed, "= "); end >= 0 {
		names = []string{typed[:end]}
		if settings.Canonical(names[0]) == "marks" {
			return nil, errors.New("marks cannot change while the TUI runs: set it in rss.toml or $RSS_MARKS")
		}
		before := m.settings
		if err := m.settings.Set(names[0], strings.TrimLeft(typed[end:], "= ")); err != nil {
			return nil, err
		} else if m.settings.Sort != before.Sort {
			cmd = m.relistInPlace()
		} else if m.settings.Only != before.Only {
			cmd = m.showOnly(m.settings.Only)
		}
	}
	var values []string
	for _, name := range names {
		value, err := m.settings.Get(name)
		if err != nil {
			return nil, err
		}
		values = append(values, fmt.Sprintf("%s=%v", name, value))
	}
	m.say("%s", strings.Join(values, " "))
	return cmd, nil
}

func newPrompt() textinput.Model {
	prompt := textinput.New()
	prompt.SetVirtualCursor(false)
	prompt.SetStyles(textinput.Styles{Focused: textinput.StyleState{Suggestion: lipgloss.NewStyle().Faint(true)}})
	prompt.ShowSuggestions = true
	return prompt
}

// ask opens the prompt, for ":" a command, for "/" a search and for "|" a pipe.
func (m *model) ask(sign, text string) tea.Cmd {
	var suggestions []string
	if sign == ":" {
		suggestions = m.completions()
	}
	m.prompt.Prompt = sign
	m.prompt.Reset()
	m.prompt.SetValue(text)
	m.prompt.SetSuggestions(suggestions)
	return m.prompt.Focus()
}

func (m *model) typeInPrompt(key tea.KeyPressMsg) (cmd tea.Cmd) {
	name, text := key.String(), m.prompt.Value()
	if name == "enter" && text != "" {
		m.entered[m.prompt.Prompt] = text
	}
	switch {
	case name == "up" && text == "": // to mend a mistake
		m.prompt.SetValue(m.entered[m.prompt.Prompt])
	case name == "esc" || name == "ctrl+c" || name == "backspace" && text == "":
		m.prompt.Blur()
	case name == "enter" && m.prompt.Prompt == "/":
		m.prompt.Blur()
		return m.startSearch(strings.TrimSpace(text))
	case name == "enter" && m.prompt.Prompt == "|":
		m.prompt.Blur()
		return m.pipe(strings.TrimSpace(text))
	case name == "enter":
		m.prompt.Blur()
		return m.execute(text)
	default:
		m.prompt, cmd = m.prompt.Update(key)
	}
	return cmd
}

func (m *model) completions() []string {
	lines := []string{"links", "open ", "catchup", "filter ", "help"}
	for _, kind := range settings.Kinds() {
		lines = append(lines, "only "+string(kind))
	}
	for _, name := range changeable() {
		lines = append(lines, "set "+name+"=")
	}
	lines = append(lines, "save ", "mute ")
	for _, mute := range m.marks.Mutes() {
		lines = append(lines, "unmute "+cli.SafeLine(mute.Query))
	}
	for _, tag := range m.directory.tags {
		lines = append(lines, "tag "+cli.SafeLine(tag))
	}
	for _, f := range m.directory.feeds {
		lines = append(lines, "e "+cli.SafeLine(f.Name))
	}
	for _, f := range m.directory.feeds {
		lines = append(lines, "e "+f.label)
	}
	for _, search := range m.saved.all {
		lines = append(lines, "e "+savedSign+cli.SafeLine(search.Name))
	}
	return lines
}
