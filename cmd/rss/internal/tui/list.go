package tui

import (
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

// A cursor is a place in a list, and the part of the list that is in sight.
type cursor struct{ at, top int }

// scrolled returns the cursor as it is in sight, with a little to see ahead.
func (c cursor) scrolled(length, height int) cursor {
	margin := min(2, max(0, height-1)/2)
	c.top = clamp(c.top, c.at+margin-height+1, c.at-margin)
	c.top = clamp(min(c.top, c.at), 0, length-height)
	return c
}

// follow moves the cursor to where its row has gone. The row stays put on the
// screen, unless the top of the list is in sight: there new rows are to be seen.
func (c *cursor) follow(at int) {
	if c.top > 0 {
		c.top += at - c.at
	}
	c.at = at
}

// clamp returns n within bounds. If they cross, the lower wins.
func clamp(n, lowest, highest int) int { return max(lowest, min(n, highest)) }

// feed returns the feed under the cursor, or nil on the row for all feeds.
func (m *model) feed() *rssd.FeedInfo {
	if m.feeds.at == 0 {
		return nil
	}
	return &m.archive.feeds[m.feeds.at-1]
}

func (m *model) feedName() string {
	if f := m.feed(); f != nil {
		return f.Name
	}
	return ""
}

// feedRow returns the row of a feed, or that for all feeds if there is none.
func (m *model) feedRow(name string) int {
	return 1 + slices.IndexFunc(m.archive.feeds, func(f rssd.FeedInfo) bool { return f.Name == name })
}

func (m *model) selectFeed(row int) {
	row = clamp(row, 0, len(m.archive.feeds))
	if row != m.feeds.at {
		m.feeds.at = row
		m.relist()
	}
}

// current returns the entry under the cursor, or the zero Stub in an empty list.
func (m *model) current() rssd.Stub {
	if len(m.list) == 0 {
		return rssd.Stub{}
	}
	return m.list[m.entries.at]
}

func (m *model) selectEntry(row int) { m.entries.at = clamp(row, 0, len(m.list)-1) }

// A filter narrows the entries pane.
type filter string

const (
	showAll     filter = "all"
	showUnread  filter = "unread"
	showStarred filter = "starred"
	showEdited  filter = "edited"
	showChanged filter = "changed"
)

func (m *model) passes(stub rssd.Stub) bool {
	switch m.only {
	case showUnread:
		return m.isUnread(stub)
	case showStarred:
		return m.markOf(stub).Starred
	case showEdited:
		return m.isEdited(stub)
	case showChanged:
		return m.isEdited(stub) && m.marks.Changed(stub)
	}
	return true
}

// relist fills the entries pane anew, with the cursor at its top.
func (m *model) relist() {
	m.search.stop()
	m.list, m.entries = m.listed(rssd.Stub{}), cursor{}
}

// relistInPlace is like relist, but the cursor stays on its entry, which stays
// in the list even if it has been read since.
func (m *model) relistInPlace() {
	current := m.current()
	m.list = m.listed(current)
	if current == (rssd.Stub{}) {
		return
	}
	row, _ := rowOf(m.list, current, m.settings.Sort)
	m.entries.follow(clamp(row, 0, len(m.list)-1))
}

func (m *model) listed(keep rssd.Stub) (list []rssd.Stub) {
	feed := m.feedName()
	if feed == "" && m.only == showAll && m.settings.Sort == settings.Newest {
		return m.archive.stubs
	}
	for _, stub := range m.archive.stubs {
		if (feed == "" || stub.Feed == feed) && (m.passes(stub) || stub.Compare(keep) == 0) {
			list = append(list, stub)
		}
	}
	if m.settings.Sort == settings.Oldest {
		slices.Reverse(list)
	}
	return list
}

// rowOf returns the row of an entry, or where it would be.
func rowOf(list []rssd.Stub, stub rssd.Stub, order settings.Order) (row int, found bool) {
	if order == settings.Oldest {
		return slices.BinarySearchFunc(list, stub, rssd.Stub.Compare)
	}
	return slices.BinarySearchFunc(list, stub, newestFirst)
}

// loadLabels keeps the labels of the rows in sight, and no others.
func (m *model) loadLabels(height int) {
	labels := make(map[rssd.Stub]string, height)
	for _, stub := range inSight(m.list, m.entries.scrolled(len(m.list), height).top, height) {
		labels[stub] = m.labels[stub]
		if labels[stub] == "" {
			labels[stub] = loadLabel(m.reader, stub)
		}
	}
	m.labels = labels
}

func loadLabel(r *rssd.Reader, stub rssd.Stub) string {
	e, err := r.LoadHead(stub)
	if err == nil && strings.TrimSpace(e.Title) == "" {
		e, err = r.Load(stub)
	}
	if err != nil {
		return "(damaged) " + cli.SafeLine(stub.Stem.Slug())
	}
	return view.Label(&e)
}

func inSight[T any](rows []T, top, height int) []T {
	return rows[min(top, len(rows)):min(top+height, len(rows))]
}
