package tui

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// roomForHints is the width below which the status line says only what the
// focused pane does not.
const roomForHints = 50

func (m *model) statusLine() string {
	switch {
	case m.prompt.Focused():
		return ansi.Truncate(m.prompt.View(), m.width, "")
	case m.search.isRunning():
		return view.Fit("Searching for "+cli.SafeLine(m.search.text)+"…", m.width)
	case m.message != "":
		return view.Fit(m.message, m.width)
	}
	look := m.look(0)
	left, right := m.summary(look), m.position()
	if m.rest != nil {
		left, right = "Counting…", ""
	}
	if m.width >= roomForHints {
		right += "  " + look.Paint(view.Faint, m.hint())
	} else if m.focus == feedsPane && m.repeat == 0 {
		right = look.Paint(view.Faint, m.hint())
	}
	return view.Fit(spread(look.Paint(view.Reverse, " "+m.mode()+" ")+" "+left, " "+right+" ", m.width), m.width)
}

func (m *model) mode() string {
	if m.page.kind != articlePage {
		return [...]string{diffPage: "diff", linksPage: "links", helpPage: "help"}[m.page.kind]
	}
	return [...]string{feedsPane: "feeds", entriesPane: "entries", readerPane: "reader"}[m.focus]
}

// summary describes the feed under the cursor.
func (m *model) summary(look view.Look) string {
	if m.page.kind == helpPage {
		return ""
	}
	parts, trouble := []string{allFeeds}, ""
	if f := m.feed(); f != nil {
		// A long title must not push out what follows it.
		parts[0], trouble = ansi.Truncate(cli.SafeLine(cmp.Or(f.Title, f.Name)), m.width/3, "…"), look.Trouble(f)
		if condition, _ := view.Condition(f); condition == "retired" {
			parts = append(parts, condition)
		}
	}
	if m.width < roomForHints && m.focus == feedsPane {
		parts = parts[1:]
	}
	if m.only != showAll {
		parts = append(parts, "only "+string(m.only))
	}
	if trouble != "" { // it needs all the room there is
		return strings.Join(append(parts, look.Paint(view.Red, trouble)), " · ")
	}
	return strings.Join(append(parts, fmt.Sprintf("%d unread", m.counts[m.feedName()].unread)), " · ")
}

// position shows the keys typed so far, or else the place in the focused pane.
func (m *model) position() string {
	hidden := len(m.page.lines) - m.layout().reader.height
	switch {
	case m.repeat > 0:
		return strconv.Itoa(m.repeat)
	case m.focus == readerPane && hidden > 0:
		return fmt.Sprintf("%d%%", 100*m.page.top/hidden)
	case m.focus == readerPane:
		return "all"
	case m.focus == entriesPane && len(m.list) > 0:
		return fmt.Sprintf("%d/%d", m.entries.at+1, len(m.list))
	}
	return cli.Count(len(m.list), "entry", "entries")
}

func (m *model) hint() string {
	switch {
	case m.page.kind == linksPage:
		return "3o opens [3]  q back"
	case m.page.kind != articlePage:
		return "q back"
	case m.focus != feedsPane && m.current().Revision > 1:
		return "d diff  ? help"
	}
	return "? help"
}
