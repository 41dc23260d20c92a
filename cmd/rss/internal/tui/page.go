package tui

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// A pageKind is what the reader pane shows of the entry under the cursor.
type pageKind int

const (
	articlePage pageKind = iota
	diffPage
	linksPage
	helpPage
	outputPage // of a command that the entry was piped to
)

// A page is the content of the reader pane.
type page struct {
	kind pageKind
	// Where closing any page but the article goes back to.
	backFocus pane
	backTop   int

	output   string // for the outputPage
	revision int    // for the diffPage: the one that was stepped to, or 0

	shown pageInputs // of lines
	lines []string
	top   int
}

// pageInputs are all that the lines of a page depend on.
type pageInputs struct {
	kind      pageKind
	stub      rssd.Stub
	revision  int    // as in the page
	feed      string // the title of the entry's feed
	notice    string // stands in for the entry
	width     int
	dates     settings.DateFormat
	withdrawn bool
}

// entry loads the entry under the cursor. If it cannot, it says why.
func (m *model) entry() *entry.Entry {
	if len(m.list.stubs) == 0 {
		m.fail(errors.New("there is no entry here"))
		return nil
	}
	e, err := m.reader.Load(m.current())
	m.fail(err)
	if err != nil {
		return nil
	}
	return &e
}

// isWithdrawn is asked anew for each frame, since a withdrawal changes no stub.
func (m *model) isWithdrawn(stub rssd.Stub) bool {
	return stub.Feed != "" && m.reader.WithdrawalOfStub(stub) != nil
}

// togglePage shows a page in place of the article, or closes it again.
func (m *model) togglePage(kind pageKind) {
	if m.page.kind == kind {
		m.closePage()
	} else {
		m.openPage(kind)
	}
}

func (m *model) openPage(kind pageKind) {
	if m.page.kind == articlePage {
		m.page.backFocus, m.page.backTop = m.focus, m.page.top
	}
	m.page.kind, m.page.top, m.page.revision, m.focus = kind, 0, 0, readerPane
}

// closePage goes back to the article, if it has been left.
func (m *model) closePage() {
	if m.page.kind != articlePage {
		m.page.kind, m.page.top, m.focus = articlePage, m.page.backTop, m.page.backFocus
	}
}

// loadPage lays the page out anew if its inputs have changed.
func (m *model) loadPage(area size) {
	if area.height == 0 {
		return
	}
	p, room := &m.page, max(1, area.width-2*readerMargin)
	isOther := m.current().Compare(p.shown.stub) != 0 && p.shown != pageInputs{}
	if isOther && p.shown.kind == diffPage {
		p.revision = 0
	}
	next := pageInputs{p.kind, m.current(), p.revision, m.directory.label(scope{feed: m.current().Feed}), m.notice(), room, m.settings.DateFormat, m.isWithdrawn(m.current())}
	if p.kind == outputPage {
		next.notice = p.output
	} else if p.kind != helpPage {
		next.width = min(room, cmp.Or(m.settings.Width, room))
	}
	if next != p.shown {
		if isOther || next.kind == p.shown.kind && next.notice != p.shown.notice {
			p.top, p.backTop = 0, 0
		}
		p.shown, p.lines = next, nil
		look := m.look(next.width)
		for _, line := range m.compose(next, look) {
			if ansi.StringWidth(line) > look.Width { // an address, which no terminal wraps for us here
				p.lines = append(p.lines, look.Wrap(ansi.Hardwrap(line, look.Width, true))...)
			} else {
				p.lines = append(p.lines, line)
			}
		}
	}
	p.top = clamp(p.top, 0, len(p.lines)-area.height)
}

func (m *model) compose(s pageInputs, look view.Look) []string {
	if s.kind == helpPage {
		return m.keymap.helpLines(look)
	} else if s.notice != "" {
		return look.Wrap(s.notice)
	}
	e, err := m.reader.Load(s.stub)
	if errors.Is(err, fs.ErrNotExist) {
		return look.Wrap("This entry has been deleted." + m.keymap.hint("reload", " %s looks at the tree again."))
	}
	if err == nil && s.kind == diffPage && s.stub.Revision > 1 {
		var lines []string
		lines, err = m.diffLines(&e, s.revision, look)
		if err == nil {
			return lines
		}
	}
	switch {
	case err != nil:
		return look.Wrap(look.Paint(view.Red, cli.SafeLine(err.Error())))
	case s.kind != linksPage:
		return look.Article(&e, m.about(e.Feed), m.reader.WithdrawalOfStub(s.stub))
	case len(e.References()) == 0:
		return look.Wrap("This entry has no links." + m.keymap.hint("open", " %s opens the entry itself."))
	}
	return look.Links(&e)
}

// about returns a feed as the feeds pane has it.
func (m *model) about(name string) *entry.Feed {
	if f := m.directory.byName[name]; f != nil {
		return &f.Feed
	}
	return &entry.Feed{Name: name}
}

// notice returns what the reader pane has to say in place of an entry: what to
// do about an empty list, or what ails the feed under the cursor.
func (m *model) notice() string {
	look, f := m.look(0), m.feed()
	if f != nil && m.page.kind == articlePage && (m.focus == feedsPane || len(m.list.stubs) == 0) {
		if trouble := look.Trouble(&f.FeedInfo); trouble != "" {
			condition, style := view.Condition(&f.FeedInfo)
			return fmt.Sprintf("%s\n%s\n\n%s", look.Paint(view.Bold, f.label),
				look.Paint(view.Faint, cli.SafeLine(f.URL)), look.Paint(style, "This feed is "+condition+": "+trouble))
		}
	}
	switch {
	case len(m.list.stubs) > 0:
		return ""
	case len(m.directory.feeds) == 0:
		return "Nothing is stored yet.\n\nTo fetch your feeds, " + m.keymap.hint("refresh", "press %s, or ") +
			"run 'rssd daemon' or 'rssd once'. If you have none, subscribe with 'rssd add <url>'. Entries appear here as they arrive."
	case m.list.filter != "":
		return fmt.Sprintf("No entry here matches %s. %s ends the filter.", cli.SafeLine(m.list.filter), cmp.Or(m.keymap.hint("escape", "%s"), ":filter"))
	case m.saved.trouble[m.list.saved] != nil:
		return look.Paint(view.Red, explain(m.saved.trouble[m.list.saved]))
	case m.list.saved != "" && m.list.only == settings.All:
		return "No entry matches this search."
	case m.list.only == settings.Changed:
		return "No entry here was edited after you read it. :only all shows the rest."
	case m.list.only != settings.All:
		return fmt.Sprintf("No entry here is %s. :only all shows the rest.", m.list.only)
	}
	return "No entries are stored yet."
}

// helpLines is made from the tables of keys and commands, so it tells the truth.
func (k keymap) helpLines(look view.Look) []string {
	const keyColumn, nameColumn, roomForNames = 12, 17, 70
	lines := look.Pack("   ",
		strings.TrimSpace(look.Signs(rssd.Mark{}, false, false))+" unread",
		strings.TrimSpace(look.Signs(rssd.Mark{Read: true, Starred: true}, false, false))+" starred",
		strings.TrimSpace(look.Signs(rssd.Mark{Read: true}, true, false))+" edited",
		strings.TrimSpace(look.Signs(rssd.Mark{Read: true}, false, true))+" withdrawn",
		look.Paint(view.Red, failingSign)+" failing")
	pad := func(style view.Style, text string, width int) string {
		return view.Fit(look.Paint(style, text), max(width, ansi.StringWidth(text)+1))
	}

	lines = append(lines, "")
	var spare []string
	for _, a := range k {
		keys := a.keyNames()
		if len(keys) == 0 {
			spare = append(spare, a.name)
			continue
		}
		margin := pad(view.Cyan, strings.Join(keys, " "), keyColumn)
		if look.Width >= roomForNames || a.name == "run" {
			margin += pad(view.Faint, a.name, nameColumn)
		}
		lines = append(lines, look.Hang(margin, a.help)...)
	}
	lines = append(lines, "")
	for _, c := range colonCommands() {
		if usage := ":" + strings.Fields(c.names)[0] + " " + c.arg; c.help != "" {
			lines = append(lines, look.Hang(pad(view.Cyan, usage, nameColumn), c.help)...)
		}
	}
	if len(spare) > 0 {
		lines = append(append(lines, ""), look.Wrap("[keys] in rss.toml can also bind "+strings.Join(spare, ", ")+".")...)
	}
	return lines
}
