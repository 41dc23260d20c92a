package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func (m *model) toggleDiff() tea.Cmd {
	if m.page.kind == diffPage || m.current().Revision > 1 {
		m.togglePage(diffPage)
	} else if m.entry() != nil {
		m.say("This entry has not been edited. :only edited lists those that have.")
	}
	return nil
}

// rememberChange is called before an entry is marked as read, so that its diff
// can still go back to what had been read until then.
func (m *model) rememberChange(e *entry.Entry) {
	change, _ := m.marks.SinceRead(e) // without it, the diff is that of the last edit
	if !change.IsZero() {
		m.sinceRead[m.current()] = change
	}
}

// diffLines shows what changed since the entry was read, or else its last change.
func (m *model) diffLines(e *entry.Entry, look view.Look) ([]string, error) {
	change, err := m.reader.ChangeFor(rssd.Query{Edited: true, Marks: m.marks}, e)
	if earlier, ok := m.sinceRead[m.current()]; ok && !change.SinceRead {
		change, err = earlier, nil
	}
	var heading []string
	if change.SinceRead {
		heading = look.Wrap(look.Paint(view.Magenta, "✎ changed since you read it"))
	}
	return append(heading, look.Diff(&change.Before, &change.After)...), err
}
