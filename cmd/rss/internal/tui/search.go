package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd"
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

// check reports a mistake in a query.
func (m *model) check(text string) error {
	return m.reader.CheckQuery(rssd.Query{Text: text, Marks: m.marks})
}

// matches returns the spans of text that the search finds.
func (m *model) matches(text string) [][2]int {
	return rssd.Query{Text: m.search.text, Marks: m.marks}.Matches(text)
}

// highlights returns the spans of text to highlight: of the search, or else of what narrows the list.
func (m *model) highlights(text string) [][2]int {
	if m.search.shown {
		return m.matches(text)
	}
	return rssd.Query{AlsoText: m.list.searches(), Marks: m.marks}.Matches(text)
}

// highlight marks the matches in a painted line.
func (m *model) highlight(line string) string {
	text := ansi.Strip(line)
	var ranges []lipgloss.Range
	for _, span := range m.highlights(text) {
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
	if err := m.check(text); err != nil {
		m.fail(err)
		return nil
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
	if m.focus == feedsPane {
		if row, found := m.findScope(offset, step); found {
			return m.selectScope(row)
		}
	}
	found := m.focus == readerPane && m.findLine(offset, step)
	switch {
	case found:
		return nil
	case m.page.kind != articlePage || len(m.list.stubs) == 0:
		m.fail(m.noMatch())
		return nil
	case m.focus == feedsPane:
		offset = 0
	}
	ctx, cancel := context.WithCancel(context.Background())
	m.search.cancel = cancel
	run := searchRun{m.source(), m.search.text, m.current(), offset == 0, step}
	return func() tea.Msg { return run.find(ctx) }
}

func (m *model) noMatch() error { return fmt.Errorf("no match for %s", m.search.text) }

// findScope looks at titles, names and tags. A query with a field is about entries.
func (m *model) findScope(offset, step int) (row int, found bool) {
	text := m.search.text
	isWords := !strings.ContainsAny(text, ":"+savedSign)
	for i := range m.scopes {
		row := (m.feeds.at + offset + i*step + len(m.scopes)) % len(m.scopes)
		label := m.directory.label(m.scopes[row]) + "\n" + m.scopes[row].feed
		if row > 0 && (strings.Contains(strings.ToLower(label), strings.ToLower(text)) || isWords && m.matches(label) != nil) {
			return row, true
		}
	}
	return 0, false
}

// findLine scrolls to a match. For any but the first, it has to be out of sight.
func (m *model) findLine(offset, step int) (found bool) {
	const above = 2 // lines of context
	p, height := &m.page, m.readerArea().height
	from := p.top + offset
	if offset > 0 {
		from = p.top + height
	}
	for i := from; 0 <= i && i < len(p.lines); i += step {
		if m.matches(ansi.Strip(p.lines[i])) != nil {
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
	source    source
	text      string
	from      rssd.Stub
	inclusive bool // from may be the match
	step      int
}

// A foundMsg ends a run.
type foundMsg struct {
	ctx     context.Context
	stub    rssd.Stub // zero if nothing matches
	wrapped bool
	err     error
}

// find looks from an entry to the end of the list, and then through the rest.
func (r searchRun) find(ctx context.Context) foundMsg {
	for _, wrapped := range []bool{false, true} {
		stub, err := r.source.first(ctx, cut{text: r.text, backward: r.step < 0, keep: func(stub rssd.Stub) bool {
			side := r.source.compare(stub, r.from) * r.step
			return (side > 0 || side == 0 && r.inclusive) != wrapped
		}})
		if stub.Feed != "" || err != nil {
			return foundMsg{ctx, stub, wrapped, err}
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
	if msg.stub.Feed == "" {
		m.fail(cmp.Or(msg.err, m.noMatch()))
		return nil
	}
	if msg.wrapped {
		m.say("The search went round the end of the list")
	}
	if at, found := m.list.index(msg.stub); found {
		m.entries.at = at
		return m.showMatch(thenRead)
	}
	s := m.source()
	return m.load(s, s.reaching(msg.stub), func(p place) tea.Cmd {
		m.show(p)
		return m.showMatch(thenRead)
	})
}

// showMatch scrolls to the first match in the entry under the cursor.
func (m *model) showMatch(read bool) (cmd tea.Cmd) {
	m.focus = max(m.focus, entriesPane)
	if read || m.focus == readerPane {
		cmd = m.read()
	}
	m.loadPage(m.readerArea())
	m.page.top = 0
	m.findLine(0, 1)
	return cmd
}
