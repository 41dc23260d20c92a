package tui

import (
	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// isEdited opens the head of a later revision, but only once: none ever changes.
func (m *model) isEdited(stub rssd.Stub) bool {
	if stub.Revision <= 1 {
		return false
	}
	edited, known := m.edited[stub]
	if !known {
		head, _ := m.reader.LoadHead(stub) // the label tells of damage
		edited = view.Edited(&head)
		m.edited[stub] = edited
	}
	return edited
}

func (m *model) toggleDiff() {
	if m.page.kind == diffPage || m.current().Revision > 1 {
		m.togglePage(diffPage)
		return
	}
	e := m.entry()
	if e != nil {
		m.say("This entry has not been edited. :only edited lists those that have.")
	}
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
	change, _ := m.marks.SinceRead(e)
	if change.IsZero() {
		change = m.sinceRead[m.current()]
	}
	if !change.IsZero() {
		heading := look.Wrap(look.Paint(view.Magenta, "✎ changed since you read it"))
		return append(heading, look.Diff(&change.Before, &change.After)...), nil
	}
	change, err := m.reader.LastChange(e)
	return look.Diff(&change.Before, &change.After), err
}
