package tui

import "cmp"

// A size is that of a pane. A hidden pane has none.
type size struct{ width, height int }

// A layout has the feeds on the left, and the entries beside the reader or,
// if stacked, above it.
type layout struct {
	feeds, entries, reader size
	stacked                bool
	peeking                bool // the entries have shrunk to make room for reading
}

const (
	roomForAll  = 70  // columns; below, only the focused pane is shown
	roomInARow  = 130 // columns; below, the entries are stacked on the reader
	roomToStack = 12  // rows

	leastEntries = 44 // columns beside the reader
	readerMargin = 1  // columns on each side of the text
)

func (m *model) layout() layout {
	height := max(0, m.height-1) // the status line
	if m.page.kind == helpPage || m.width < roomForAll || m.width < roomInARow && height < roomToStack {
		var panes [3]size
		panes[m.focus] = size{m.width, height}
		return layout{feeds: panes[feedsPane], entries: panes[entriesPane], reader: panes[readerPane]}
	}

	l := layout{feeds: size{m.feedsWidth(), height}, stacked: m.width < roomInARow}
	rest := m.width - l.feeds.width - 1
	if l.stacked {
		rows := height * 2 / 5
		if l.peeking = m.focus == readerPane; l.peeking {
			rows = 3
		}
		l.entries, l.reader = size{rest, rows}, size{rest, height - rows - 1}
		return l
	}
	text := cmp.Or(m.settings.Width, rest*3/5) + 2*readerMargin
	l.reader = size{clamp(text, rest*2/5, rest-1-leastEntries), height}
	l.entries = size{rest - 1 - l.reader.width, height}
	return l
}

// feedsWidth fits the longest name and a count, as far as there is room.
func (m *model) feedsWidth() int {
	const besideName, widest = 8, 32
	longest := len(allFeeds)
	for i := range m.archive.feeds {
		longest = max(longest, len(m.archive.feeds[i].Name))
	}
	return min(longest+besideName, m.width/4, widest)
}
