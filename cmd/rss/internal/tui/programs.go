package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// address returns a link of the entry under the cursor, or for 0 its own. If
// there is none, it says so and returns "".
func (m *model) address(link int) string {
	e := m.entry()
	if e == nil {
		return ""
	}
	address, err := view.Address(e, link)
	m.fail(err)
	return address
}

func (m *model) copyAddress(link int) tea.Cmd {
	address := m.address(link)
	if address == "" {
		return nil
	}
	m.say("Copied %s", address)
	return tea.SetClipboard(address)
}

func (m *model) open(link int) tea.Cmd {
	address := m.address(link)
	if address == "" {
		return nil
	}
	browser, err := m.settings.Browser.Command(address)
	if err != nil {
		m.fail(err)
		return nil
	}
	m.say("Opening %s", address)
	return m.launch("the browser", browser, m.settings.Browser.InTerminal())
}

func (m *model) play(link int) tea.Cmd {
	e := m.entry()
	if e == nil {
		return nil
	}
	address := e.MainEnclosure().URL
	if link > 0 || address == "" {
		address = m.address(link)
	}
	if address == "" {
		return nil
	}
	recording := m.recording(e, address)
	player, err := m.settings.Player.Command(recording)
	if err != nil {
		m.fail(err)
		return nil
	}
	if !m.settings.Player.InTerminal() {
		m.say("Playing %s", cli.SafeLine(cmp.Or(recording.File, address)))
	}
	return m.launch("the player", player, m.settings.Player.InTerminal())
}

// recording returns an address of an entry along with its copy.
func (m *model) recording(e *entry.Entry, address string) settings.Recording {
	r := settings.Recording{Address: cli.SafeLine(address)}
	if file, ok := m.reader.CopyPath(e.Feed, address); ok {
		r.File, _ = filepath.Abs(filepath.Join(m.root, file)) // or else the address does
	}
	return r
}

// run starts a program of [keys] for the entry under the cursor.
func (m *model) run(program settings.Program, link int) tea.Cmd {
	e := m.entry()
	if e == nil {
		return nil
	}
	address, err := view.Address(e, link)
	if err != nil && program.NeedsAddress() {
		m.fail(err)
		return nil
	}
	enclosure := e.MainEnclosure().URL
	if enclosure == "" && len(e.Enclosures) > 0 {
		enclosure = e.Enclosures[0].URL
	}
	cmd, err := program.Command(settings.Subject{
		Address: address, Title: view.Label(e), FeedTitle: view.Title(m.about(e.Feed)), Enclosure: m.recording(e, enclosure),
	})
	if err != nil {
		m.fail(err)
		return nil
	}
	m.say("Ran %s", filepath.Base(cmd.Path))
	return m.launch("the program", cmd, program.InTerminal())
}

// launch gives a program the terminal until it ends, or else starts it apart.
func (m *model) launch(role string, cmd *exec.Cmd, inTerminal bool) tea.Cmd {
	explain := func(err error) error {
		if err != nil {
			return fmt.Errorf("%s %s failed: %w", role, cmd.Args[0], err)
		}
		return nil
	}
	if inTerminal {
		return m.lendTerminal(cmd, func(err error) { m.fail(explain(err)) })
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it outlives this terminal

	// It starts here and not in a command, since the next key may quit.
	if err := cmd.Start(); err != nil {
		m.fail(explain(err))
		return nil
	}
	return func() tea.Msg { return explain(cmd.Wait()) }
}

// A returnedMsg tells that a program has given the terminal back.
type returnedMsg struct {
	err  error
	then func(error)
}

// lendTerminal runs a program, and calls then. Keys that were typed ahead wait for that.
func (m *model) lendTerminal(cmd *exec.Cmd, then func(error)) tea.Cmd {
	m.away = true
	return m.handOver(cmd, func(err error) tea.Msg { return returnedMsg{err, then} })
}

// pipe gives the entry's text to a command line. The shell sees only that line.
func (m *model) pipe(line string) tea.Cmd {
	e := m.entry()
	if e == nil || line == "" {
		return nil
	}
	look := m.look(m.settings.Width)
	look.Color = false
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Stdin = strings.NewReader(strings.Join(look.Article(e, m.about(e.Feed), m.reader.WithdrawalOf(e)), "\n") + "\n")
	cmd.WaitDelay = 100 * time.Millisecond // xclip leaves a child that keeps the output open
	var output boundedText
	if !drawsScreen(line) {
		cmd.Stdout, cmd.Stderr = &output, &output
	}
	return m.lendTerminal(cmd, func(err error) {
		if errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		m.showOutput(plainText(output.text.String()), err)
	})
}

// drawsScreen reports whether the last program of a pipeline is known to need the
// terminal for its output.
func drawsScreen(line string) bool {
	known := []string{"less", "more", "most", "moar", "bat", "vi", "vim", "nvim", "view", "nano", "w3m", "lynx", "urlview", "urlscan"}
	words := strings.Fields(line[strings.LastIndex(line, "|")+1:])
	return len(words) > 0 && slices.Contains(known, filepath.Base(words[0]))
}

// A boundedText takes output until it is full, which ends a command such as yes.
type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	const limit = 256 << 10
	if b.text.Len() >= limit {
		return 0, errors.New("too much output")
	}
	return b.text.Write(p)
}

// showOutput shows a short line in the status line, and more in the reader pane.
func (m *model) showOutput(output string, err error) {
	if strings.Contains(output, "\n") || len(output) > m.width/2 && err == nil {
		m.page.output, output = output, ""
		m.openPage(outputPage)
	}
	switch {
	case err != nil && output != "":
		m.fail(fmt.Errorf("%s (%w)", output, err))
	case err != nil:
		m.fail(fmt.Errorf("the command failed: %w", err))
	case m.page.kind != outputPage || output != "":
		m.say("%s", cmp.Or(output, "Piped"))
	}
}

// plainText returns a program's output without colours, tabs or a last line end.
func plainText(output string) string {
	return strings.TrimRight(strings.ReplaceAll(cli.Safe(ansi.Strip(output)), "\t", "    "), " \n")
}
