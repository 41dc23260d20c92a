package tui

import (
	"cmp"
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/settings"
)

// A searchRun is all that a search needs of the model, none of which changes.
type searchRun struct {
	reader *rssd.Reader
	query  rssd.Query
	list   []rssd.Stub
	order  settings.Order
}

// A foundMsg ends a run.
type foundMsg struct {
	ctx     context.Context
	stub    rssd.Stub // zero if nothing matches
	wrapped bool
	err     error
}

// find looks from a row to the end of the list, and then through the rest.
func (r searchRun) find(ctx context.Context, from, step int) foundMsg {
	q := r.query
	q.OldestFirst = (r.order == settings.Oldest) == (step > 0)
	for _, wrapped := range []bool{false, true} {
		q.Keep = func(stub rssd.Stub) bool {
			if ctx.Err() != nil {
				return false
			}
			row, listed := rowOf(r.list, stub, r.order)
			return listed && ((row-from)*step < 0) == wrapped
		}
		for e, err := range r.reader.Entries(q) {
			if _, damaged := errors.AsType[*rssd.FileError](err); !damaged {
				stub, _ := rssd.StubOf(&e)
				return foundMsg{ctx, stub, wrapped, err}
			}
		}
	}
	return foundMsg{ctx: ctx}
}

func (m *model) takeFound(msg foundMsg) tea.Cmd {
	if msg.ctx.Err() != nil { // the user has moved on
		return nil
	}
	thenRead := m.search.thenRead
	m.search.stop()
	row, found := rowOf(m.list, msg.stub, m.settings.Sort)
	if !found {
		m.fail(cmp.Or(msg.err, m.noMatch()))
		return nil
	}
	if m.selectEntry(row); msg.wrapped {
		m.say("The search went round the end of the list")
	}
	var cmd tea.Cmd
	if m.focus = max(m.focus, entriesPane); thenRead || m.focus == readerPane {
		cmd = m.read()
	}
	m.settle()
	m.page.top = 0
	m.findLine(0, 1)
	return cmd
}
