package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
)

// A search is the last query, and the run that looks for its next match.
type search struct {
	text  string
	shown bool // its matches are highlighted

	cancel   context.CancelFunc // of the run, or nil if there is none
	thenRead bool               // Enter was pressed during the run
}

func (s *search) isRunning() bool { return s.cancel != nil }

func (s *search) stop() {
	if s.isRunning() {
		s.cancel()
	}
	s.cancel, s.thenRead = nil, false
}

// matches returns the spans of text to highlight.
func (s *search) matches(text string) [][2]int {
	if !s.shown {
		return nil
	}
	return rssd.Query{Text: s.text}.Matches(text)
}

// highlight marks the matches in a painted line.
func (s *search) highlight(line string) string {
	text := ansi.Strip(line)
	var ranges []lipgloss.Range
	for _, span := range s.matches(text) {
		from, to := ansi.StringWidth(text[:span[0]]), ansi.StringWidth(text[:span[1]])
		ranges = append(ranges, lipgloss.NewRange(from, to, lipgloss.NewStyle().Reverse(true)))
	}
	return lipgloss.StyleRanges(line, ranges...)
}

// startSearch begins where the cursor is. No text repeats the last search.
func (m *model) startSearch(text string) tea.Cmd {
	if text == "" {
		return m.findNext(1)
	}
	m.search.text = text
	return m.find(0, 1)
}

func (m *model) findNext(step int) tea.Cmd {
	if m.search.text == "" {
		m.say("There is no search yet; / starts one")
		return nil
	}
	return m.find(step, step)
}

// find looks for a match from an offset to the cursor, in the direction of
// step. If the feeds pane or the reader has none, it goes on to the entries.
func (m *model) find(offset, step int) tea.Cmd {
	m.search.shown = true
	found := false
	switch m.focus {
	case feedsPane:
		found = m.findFeed(offset, step)
	case readerPane:
		found = m.findLine(offset, step)
	}
	switch {
	case found:
		return nil
	case m.page.kind != articlePage || len(m.list) == 0:
		m.fail(m.noMatch())
		return nil
	case m.focus == feedsPane:
		offset = 0
	}
	ctx, cancel := context.WithCancel(context.Background())
	m.search.cancel = cancel
	run := searchRun{m.reader, rssd.Query{Feed: m.feedName(), Text: m.search.text}, m.list, m.settings.Sort}
	from := m.entries.at + offset
	return func() tea.Msg { return run.find(ctx, from, step) }
}

func (m *model) noMatch() error { return fmt.Errorf("no match for %s", m.search.text) }

func (m *model) findFeed(offset, step int) (found bool) {
	rows := len(m.archive.feeds) + 1
	for i := range rows {
		row := (m.feeds.at + offset + i*step + rows) % rows
		if row > 0 && m.search.matches(m.archive.feeds[row-1].Name) != nil {
			m.selectFeed(row)
			return true
		}
	}
	return false
}

// findLine scrolls to a match. For any but the first, it has to be out of sight.
func (m *model) findLine(offset, step int) (found bool) {
	const above = 2 // lines of context
	p, height := &m.page, m.layout().reader.height
	from := p.top + offset
	if offset > 0 {
		from = p.top + height
	}
	for i := from; 0 <= i && i < len(p.lines); i += step {
		if m.search.matches(ansi.Strip(p.lines[i])) != nil {
			if i < p.top || i >= p.top+height {
				p.top = max(0, i-min(above, height/2))
			}
			return true
		}
	}
	return false
}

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
	m.selectEntry(row)
	if msg.wrapped {
		m.say("The search went round the end of the list")
	}
	var cmd tea.Cmd
	m.focus = max(m.focus, entriesPane)
	if thenRead || m.focus == readerPane {
		cmd = m.read()
	}
	m.prepareScreen()
	m.page.top = 0
	m.findLine(0, 1)
	return cmd
}
