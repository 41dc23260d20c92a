package tui

import (
	"fmt"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// address returns a link of the entry under the cursor, or for 0 its own. If
// there is none, it says so and returns "".
func (m *model) address(number int) string {
	e := m.entry()
	if e == nil {
		return ""
	}
	address, err := view.Address(e, number)
	m.fail(err)
	return address
}

func (m *model) yank(number int) tea.Cmd {
	address := m.address(number)
	if address == "" {
		return nil
	}
	m.say("Copied %s", address)
	return tea.SetClipboard(address)
}

func (m *model) open(number int) tea.Cmd {
	address := m.address(number)
	if address == "" {
		return nil
	}
	browser, err := m.settings.Browser.Command(address)
	if m.fail(err); err != nil {
		return nil
	}
	report := func(err error) tea.Msg {
		if err != nil {
			return fmt.Errorf("the browser %s failed: %w", browser.Args[0], err)
		}
		return nil
	}
	if m.settings.Browser.InTerminal() {
		return tea.ExecProcess(browser, report)
	}
	m.say("Opening %s", address)
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it outlives this terminal
	return func() tea.Msg { return report(browser.Run()) }
}
