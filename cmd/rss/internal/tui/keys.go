package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// A binding gives keys their meaning, and a line in the help.
type binding struct {
	keys string // as Bubble Tea names them, between spaces
	name string // in the help, which leaves out a binding with none
	help string
	do   func(m *model, count int) tea.Cmd // count is 0 if none was typed
}

func bindings() []binding {
	steps := func(rows func(m *model) int) func(*model, int) tea.Cmd {
		return func(m *model, count int) tea.Cmd { return m.move(max(1, count) * rows(m)) }
	}
	return []binding{
		{"j down", "j k", "down and up; 5j goes five rows", steps(func(*model) int { return 1 })},
		{"k up", "", "", steps(func(*model) int { return -1 })},
		{"h left", "h l", "to the pane on the left or right", plain((*model).left)},
		{"l right", "", "", uncounted((*model).enter)},
		{"gg home", "gg G", "to the first or last row; 7G to the seventh", func(m *model, count int) tea.Cmd { return m.jump(count - 1) }},
		{"G end", "", "", func(m *model, count int) tea.Cmd {
			if count == 0 {
				count = math.MaxInt32
			}
			return m.jump(count - 1)
		}},
		{"ctrl+d", "^d ^u", "down and up by half a page; ^f, ^b and Space by one", steps(func(m *model) int { return max(1, m.pageRows()/2) })},
		{"ctrl+u", "", "", steps(func(m *model) int { return -max(1, m.pageRows()/2) })},
		{"ctrl+f pgdown space", "", "", steps((*model).pageRows)},
		{"ctrl+b pgup", "", "", steps(func(m *model) int { return -m.pageRows() })},
		{"enter", "Enter", "read the entry, and mark it as read", uncounted((*model).enter)},
		{"tab", "Tab", "to the next unread entry", uncounted((*model).nextUnread)},
		{"J", "J K", "read the next or previous entry", func(m *model, count int) tea.Cmd { return m.readOn(max(1, count)) }},
		{"K", "", "", func(m *model, count int) tea.Cmd { return m.readOn(-max(1, count)) }},
		{"d", "d", "show what changed since you read it, else the last edit", plain((*model).toggleDiff)},
		{"m", "m s", "toggle read; toggle the star", func(m *model, _ int) tea.Cmd { return m.toggleRead() }},
		{"s", "", "", func(m *model, _ int) tea.Cmd { return m.toggleStar() }},
		{"o", "o y", "open in the browser; copy the address. 3o opens link [3]", (*model).open},
		{"y", "", "", (*model).copyAddress},
		{"/", "/ n N", `search for words, "a phrase", -word; next and previous match`, func(m *model, _ int) tea.Cmd { return m.ask("/") }},
		{"n", "", "", func(m *model, _ int) tea.Cmd { return m.findNext(1) }},
		{"N", "", "", func(m *model, _ int) tea.Cmd { return m.findNext(-1) }},
		{"r", "r", "look at the tree again", uncounted((*model).reloadAll)},
		{"esc", "Esc q", "go back; quit", plain((*model).escape)},
		{"?", "", "", plain(func(m *model) { m.togglePage(helpPage) })},
		{"q", "", "", func(m *model, _ int) tea.Cmd {
			if m.page.kind == articlePage {
				return m.quit()
			}
			m.closePage()
			return nil
		}},
		{":", "", "", func(m *model, _ int) tea.Cmd { return m.ask(":") }},
		{"ctrl+c", "", "", uncounted((*model).quit)},
		{"ctrl+z", "", "", func(*model, int) tea.Cmd { return tea.Suspend }},
		{"ctrl+l", "", "", func(*model, int) tea.Cmd { return tea.ClearScreen }},
	}
}

func uncounted(do func(*model) tea.Cmd) func(*model, int) tea.Cmd {
	return func(m *model, _ int) tea.Cmd { return do(m) }
}

func plain(do func(*model)) func(*model, int) tea.Cmd {
	return func(m *model, _ int) tea.Cmd {
		do(m)
		return nil
	}
}

func (m *model) takeKey(key tea.KeyPressMsg) tea.Cmd {
	// Esc and a key in quick succession arrive as that key with Alt. Only
	// Alt-Backspace is meant as such: it deletes a word in the prompt.
	if key.Mod.Contains(tea.ModAlt) && key.Code != tea.KeyBackspace {
		m.takeKey(tea.KeyPressMsg{Code: tea.KeyEscape})
		key.Mod &^= tea.ModAlt
		if key.ShiftedCode != 0 {
			key.Text = string(key.ShiftedCode)
		}
	}
	if m.prompt.Focused() {
		return m.typeInPrompt(key)
	}
	return m.press(key.String())
}

// press handles a key in normal mode.
func (m *model) press(key string) tea.Cmd {
	const highestCount = 99_999_999
	switch isDigit := len(key) == 1 && '0' <= key[0] && key[0] <= '9'; {
	case isDigit:
		m.repeat = min(10*m.repeat+int(key[0]-'0'), highestCount)
		return nil
	case key == "g" && !m.afterG:
		m.afterG = true
		return nil
	case key == "g":
		key = "gg"
	}
	count := m.repeat
	m.repeat, m.afterG = 0, false

	if m.search.isRunning() {
		if key == "enter" { // it is meant for the entry that is being looked for
			m.search.thenRead = true
			return nil
		}
		m.search.stop()
	}
	for _, b := range bindings() {
		if slices.Contains(strings.Fields(b.keys), key) {
			return b.do(m, count)
		}
	}
	return nil
}

// row returns the place in the focused pane.
func (m *model) row() int { return [...]int{m.feeds.at, m.entries.at, m.page.top}[m.focus] }

// pageRows returns how far a page goes in the focused pane, with a row of overlap.
func (m *model) pageRows() int {
	l := m.layout()
	return max(1, [...]size{l.feeds, l.entries, l.reader}[m.focus].height-1)
}

func (m *model) move(rows int) tea.Cmd { return m.jump(m.row() + rows) }

func (m *model) jump(row int) tea.Cmd {
	switch m.focus {
	case feedsPane:
		m.selectFeed(row)
	case entriesPane:
		m.selectEntry(row)
	case readerPane:
		m.page.top = max(0, row)
	}
	return nil
}

func (m *model) left() {
	if m.page.kind == articlePage {
		m.focus = max(m.focus-1, feedsPane)
	} else {
		m.closePage()
	}
}

func (m *model) escape() {
	switch {
	case m.page.kind != articlePage:
		m.closePage()
	case m.search.shown:
		m.search.shown = false
	default:
		m.focus = min(m.focus, entriesPane)
	}
}

func (m *model) enter() tea.Cmd {
	if m.focus == feedsPane {
		m.focus = entriesPane
		return nil
	}
	return m.read()
}

// read goes to the reader pane, and marks its entry as read.
func (m *model) read() tea.Cmd {
	m.closePage()
	if len(m.list) == 0 {
		return nil
	}
	m.focus = readerPane
	return m.markAsRead()
}

// readOn reads the entry that is so many rows further down. From a diff it goes
// to that entry's diff, if it has one.
func (m *model) readOn(rows int) tea.Cmd {
	before, kind := m.entries.at, m.page.kind
	m.selectEntry(before + rows)
	if m.entries.at == before {
		m.say("No more entries this way")
		return nil
	}
	cmd := m.read()
	if kind == diffPage && m.isEdited(m.current()) {
		m.togglePage(diffPage)
	}
	return cmd
}

// nextUnread looks down the list, then from its top, then in the next feeds.
// From the reader pane it reads what it finds.
func (m *model) nextUnread() tea.Cmd {
	m.closePage()
	from := m.entries.at + 1
	if m.focus == feedsPane {
		from = m.entries.at // the user has not been to that one yet
	}
	found := m.selectUnread(from)
	if !found && m.feeds.at > 0 && (m.only == showAll || m.only == showUnread) {
		feeds := slices.Concat(m.archive.feeds[m.feeds.at:], m.archive.feeds[:m.feeds.at-1])
		for i := 0; i < len(feeds) && !found; i++ {
			if m.counts[feeds[i].Name].Unread > 0 {
				m.selectFeed(m.feedRow(feeds[i].Name))
				found = m.selectUnread(0)
			}
		}
	}
	switch {
	case !found:
		m.say("Nothing is unread")
	case m.focus == readerPane:
		return m.read()
	default:
		m.focus = entriesPane
	}
	return nil
}

func (m *model) selectUnread(from int) (found bool) {
	for i := range m.list {
		if row := (from + i) % len(m.list); m.isUnread(m.list[row]) {
			m.selectEntry(row)
			return true
		}
	}
	return false
}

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

func (m *model) copyAddress(number int) tea.Cmd {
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
	m.fail(err)
	if err != nil {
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
