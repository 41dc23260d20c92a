package tui

import "cmp"

// A size is that of a pane. A hidden pane has none.
type size struct{ width, height int }

// A layout has the feeds on the left, and the entries beside the reader or,
// if stacked, above it.
//
// A wider window never shows less of a headline. So a pane or a column comes out of
// the room that the window gains, and until there is enough for it, that room is blank.
type layout struct {
	feeds, entries, reader size
	rowWidth               int // of an entry's row, which may not fill its pane
	stacked                bool
	shortList              bool // the entries have shrunk to make room for reading
}

const (
	roomForFeeds = 70 // columns; below, only the focused pane is shown
	roomToStack  = 12 // rows

	narrowRow    = 56  // columns of a row when the feeds come beside it
	wideRow      = 110 // and when the reader does
	leastReader  = 62
	readerMargin = 1 // columns on each side of the text
)

func (m *model) layout() layout {
	const besideName, widestFeeds = 8, 32
	height := max(0, m.height-1) // the status line
	l := layout{feeds: size{min(m.nameWidth+besideName, widestFeeds, m.width/4, m.width-1-narrowRow), height}}
	rest := m.width - l.feeds.width - 1
	alone := func(rowWidth int) layout {
		var panes [3]size
		panes[m.focus] = size{m.width, height}
		return layout{feeds: panes[feedsPane], entries: panes[entriesPane], reader: panes[readerPane], rowWidth: min(m.width, rowWidth)}
	}

	switch spare := rest - 1 - wideRow; {
	case m.page.kind == helpPage:
		return alone(0)
	case spare >= leastReader:
		l.reader = size{clamp(cmp.Or(m.settings.Width, rest/2)+2*readerMargin, leastReader, spare), height}
		l.rowWidth = rest - 1 - l.reader.width
		l.entries = size{l.rowWidth, height}
		return l
	case height < roomToStack:
		return alone(wideRow)
	case m.width < roomForFeeds:
		return alone(narrowRow)
	}
	rows := height * 2 / 5
	l.stacked, l.shortList, l.rowWidth = true, m.focus == readerPane, min(rest, wideRow)
	if l.shortList {
		rows = 3
	}
	l.entries, l.reader = size{rest, rows}, size{rest, height - rows - 1}
	return l
}

// readerArea returns the size of the reader pane, or if it is hidden, that which it will have.
func (m *model) readerArea() size {
	return cmp.Or(m.layout().reader, size{m.width, max(0, m.height-1)})
}

// columns are the widths in an entry's row. Those of the feed and the date include
// the gap before them.
type columns struct{ headline, feed, date int }

const columnGap = 2

// divideRow gives the headline its due, then the date, then the feed as far as they
// want room, and the headline all the rest.
func divideRow(width, feed, date int) (c columns) {
	const signs, beforeDate, beforeFeed, widestFeed = 6, 22, 28, 20
	room := width - signs
	c.date = clamp(room-beforeDate, 0, date+columnGap)
	if feed > 0 {
		c.feed = clamp(room-c.date-beforeFeed, 0, min(feed+columnGap, width/4-1, widestFeed))
	}
	c.headline = room - c.date - c.feed
	return c
}
