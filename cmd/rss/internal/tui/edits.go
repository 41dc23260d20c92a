package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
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

// change returns what changed since the entry was read, or else its last change.
func (m *model) change(e *entry.Entry) (rssd.Change, error) {
	change, err := m.reader.ChangeFor(rssd.Query{Edited: true, Marks: m.marks}, e)
	if earlier, ok := m.sinceRead[m.current()]; ok && !change.SinceRead {
		return earlier, nil
	}
	return change, err
}

// stepRevision goes so many revisions on from what the reader pane shows.
func (m *model) stepRevision(steps int) tea.Cmd {
	e := m.entry()
	if e == nil {
		return nil
	}
	from := e.Revision + 1 // the article comes after them all
	if m.page.kind == diffPage && m.page.revision > 0 {
		from = m.page.revision
	} else if m.page.kind == diffPage {
		switch change, _ := m.change(e); {
		case change.IsZero(): // a revision is damaged, as the page says
		case change.After.Revision == change.Before.Revision+1:
			from = change.After.Revision
		case steps > 0: // through those that the diff sums up
			from = change.Before.Revision
		}
	}
	switch {
	case e.Revision == 1:
		m.say("This entry has only one revision")
	case steps > 0 && from >= e.Revision:
		m.say("This is the newest revision")
	case steps < 0 && from == 1:
		m.say("This is the first revision")
	default:
		m.openPage(diffPage)
		m.page.revision = clamp(from+steps, 1, e.Revision)
	}
	return nil
}

// diffLines shows what a revision changed or, for 0, the change of the entry.
func (m *model) diffLines(e *entry.Entry, revision int, look view.Look) ([]string, error) {
	if revision > 0 {
		return m.revisionLines(e, revision, look), nil
	}
	change, err := m.change(e)
	var heading []string
	if change.SinceRead {
		heading = look.Wrap(look.Paint(view.Magenta, "✎ changed since you read it"))
	}
	return append(heading, look.Diff(&change.Before, &change.After)...), err
}

// revisionLines shows a revision whole if there is none before it to compare it with.
func (m *model) revisionLines(e *entry.Entry, revision int, look view.Look) []string {
	load := func(revision int) (entry.Entry, error) {
		stub := m.current()
		stub.Revision = revision
		return m.reader.Load(stub)
	}
	lines := look.Wrap(look.Paint(view.Magenta, fmt.Sprintf("Revision %d of %d", revision, e.Revision)))
	after, err := load(revision)
	if err != nil {
		return append(lines, look.Wrap(look.Paint(view.Red, cli.SafeLine(err.Error())))...)
	}
	if revision > 1 {
		before, err := load(revision - 1)
		if err == nil {
			return append(lines, look.Diff(&before, &after)...)
		}
		lines = append(lines, look.Wrap(look.Paint(view.Red, cli.SafeLine(err.Error())))...)
	}
	return append(lines, look.Article(&after, m.about(e.Feed), m.reader.WithdrawalOf(e))...)
}
