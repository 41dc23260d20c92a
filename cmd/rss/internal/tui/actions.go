package tui

import (
	"cmp"
	"math"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// An action is what a key can do.
type action struct {
	name string // in [keys]
	keys string // unless [keys] says otherwise; as Bubble Tea names them, between spaces
	help string
	do   func(m *model, count int) tea.Cmd // count is 0 if none was typed
}

// actions returns them in the order of the help.
func actions() []action {
	plain := func(do func(*model) tea.Cmd) func(*model, int) tea.Cmd {
		return func(m *model, _ int) tea.Cmd { return do(m) }
	}
	times := func(do func(*model, int) tea.Cmd, step int) func(*model, int) tea.Cmd {
		return func(m *model, count int) tea.Cmd { return do(m, max(1, count)*step) }
	}
	halves := func(m *model, n int) tea.Cmd { return m.move(n * max(1, m.pageRows()/2)) }
	pages := func(m *model, n int) tea.Cmd { return m.move(n * m.pageRows()) }
	ask := func(sign, text string) func(*model, int) tea.Cmd {
		return func(m *model, _ int) tea.Cmd { return m.ask(sign, text) }
	}
	toggle := func(kind pageKind) func(*model, int) tea.Cmd {
		return func(m *model, _ int) tea.Cmd {
			m.togglePage(kind)
			return nil
		}
	}
	return []action{
		{"read-on", "space", "page on; at the end, read the next unread", plain((*model).readOn)},
		{"read", "enter", "read the entry, and mark it as read", plain((*model).enter)},
		{"next-unread", "tab", "to the next unread entry", plain((*model).nextUnread)},
		{"previous-unread", "shift+tab", "to the unread entry before", plain((*model).previousUnread)},
		{"next-entry", "J", "read the next entry", times((*model).readAt, 1)},
		{"previous-entry", "K", "read the entry before", times((*model).readAt, -1)},
		{"toggle-read", "m", "toggle read, of an entry or a feed; move down", plain((*model).toggleRead)},
		{"toggle-star", "s", "toggle the star", plain((*model).toggleStar)},
		{"catchup", "A", "mark the whole list as read", plain((*model).catchUp)},
		{"undo", "u", "undo the last marking", plain((*model).undo)},
		{"diff", "d", "what changed since you read it, else the last edit", plain((*model).toggleDiff)},
		{"older-revision", "[", "to the revision before, and what it changed", times((*model).stepRevision, -1)},
		{"newer-revision", "]", "to the next revision", times((*model).stepRevision, 1)},
		{"links", "", "list the entry's links", toggle(linksPage)},
		{"open", "o", "open in the browser; after a 3, link [3]", (*model).open},
		{"copy", "y", "copy the address", (*model).copyAddress},
		{"play", "p", "play the enclosure, or the link", (*model).play},
		{"pipe", "|", "pipe the entry's text to a command", ask("|", "")},
		{"refresh", "R", "poll all feeds now", plain((*model).startRefresh)},
		{"reload", "r", "look at the tree again", plain((*model).reloadAll)},
		{"search", "/", `search: a OR b, "a phrase", -word, title:word`, ask("/", "")},
		{"next-match", "n", "to the next match", func(m *model, _ int) tea.Cmd { return m.findNext(1) }},
		{"previous-match", "N", "to the match before", func(m *model, _ int) tea.Cmd { return m.findNext(-1) }},
		{"filter", "", "narrow the list to a search", ask(":", "filter ")},
		{"tag", "", "show only the feeds with a tag", ask(":", "tag ")},
		{"only-unread", "", "hide or show what is read", func(m *model, _ int) tea.Cmd {
			if m.settings.Only == settings.Unread {
				return m.showOnly(settings.All)
			}
			return m.showOnly(settings.Unread)
		}},
		{"back", "q", "go back one step; quit from the lists", plain((*model).back)},
		{"leave", "", "go back one step; quit from the feeds", plain((*model).leave)},
		{"escape", "esc", "go back; end a search, a filter or a tag", plain((*model).escape)},
		{"down", "j down", "down; after a 5, five rows", times((*model).move, 1)},
		{"up", "k up", "up", times((*model).move, -1)},
		{"left", "h left", "to the pane on the left", plain((*model).left)},
		{"right", "l right", "to the pane on the right", plain((*model).enter)},
		{"first", "gg home", "to the first row", func(m *model, count int) tea.Cmd { return m.jump(count - 1) }},
		{"last", "G end", "to the last row; after a 7, the seventh", func(m *model, count int) tea.Cmd { return m.jump(cmp.Or(count, math.MaxInt32) - 1) }},
		{"half-page-down", "ctrl+d", "down by half a page", times(halves, 1)},
		{"half-page-up", "ctrl+u", "up by half a page", times(halves, -1)},
		{"page-down", "ctrl+f pgdown", "down by a page", times(pages, 1)},
		{"page-up", "ctrl+b pgup", "up by a page", times(pages, -1)},
		{"next-feed", "", "to the next feed", times((*model).changeFeed, 1)},
		{"previous-feed", "", "to the feed before", times((*model).changeFeed, -1)},
		{"command", ":", "type a command", ask(":", "")},
		{"help", "?", "show or close this page", toggle(helpPage)},
		{"redraw", "ctrl+l", "draw the screen again", func(*model, int) tea.Cmd { return tea.ClearScreen }},
		{"suspend", "ctrl+z", "go to the shell, until fg", func(*model, int) tea.Cmd { return tea.Suspend }},
		{"quit", "ctrl+c", "quit", plain((*model).quit)},
	}
}
