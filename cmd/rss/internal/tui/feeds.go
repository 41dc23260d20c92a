package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// A scope is a row of the feeds pane: one feed, the feeds with a tag, a saved search, or else all.
type scope struct{ feed, tag, saved string }

func (s scope) query() rssd.Query {
	q := rssd.Query{Feed: s.feed, Tag: s.tag}
	if s.saved != "" {
		q.Text = savedSign + s.saved
	}
	return q
}

// A directory is the feeds as they were when they were last read. It never
// changes, so commands may use it while the model goes on.
type directory struct {
	feeds  []*feed // by title, the retired ones last
	byName map[string]*feed
	tags   []string // of the feeds that are not retired; sorted
}

// isMissing reports whether the feeds have not been read yet.
func (d directory) isMissing() bool { return d.byName == nil }

type feed struct {
	rssd.FeedInfo
	label   string   // its title, safe to show, and with its name if another has the same
	width   int      // of the label
	sortKey string   // the label in lower case
	tags    []string // each once, and spelled alike in all feeds
}

func (f *feed) isRetired() bool { return f.State == entry.Retired }

func compareFeeds(a, b *feed) int {
	switch {
	case a.isRetired() == b.isRetired():
		return strings.Compare(a.sortKey, b.sortKey)
	case a.isRetired():
		return 1
	}
	return -1
}

func newDirectory(infos []rssd.FeedInfo) directory {
	d := directory{byName: make(map[string]*feed, len(infos))}
	namesakes, spellings := map[string]int{}, view.Spellings{}
	for _, info := range infos {
		f := &feed{FeedInfo: info, label: view.Title(&info.Feed), tags: spellings.Tags(&info.Feed)}
		namesakes[f.label]++
		d.feeds, d.byName[f.Name] = append(d.feeds, f), f
	}

	tags := map[string]bool{}
	for _, f := range d.feeds {
		if namesakes[f.label] > 1 {
			f.label += " (" + cli.SafeLine(f.Name) + ")"
		}
		f.width, f.sortKey = ansi.StringWidth(f.label), strings.ToLower(f.label)
		if !f.isRetired() {
			for _, tag := range f.tags {
				tags[tag] = true
			}
		}
	}
	slices.SortStableFunc(d.feeds, compareFeeds)
	d.tags = slices.SortedFunc(maps.Keys(tags), view.ByLetter)
	return d
}

// findTag returns a tag as the directory spells it. The tag "" is always found.
func (d directory) findTag(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	bare := strings.Trim(strings.TrimPrefix(typed, tagSign), `"'`) // as in the pane, or in a shell
	for _, f := range d.feeds {
		for _, tag := range f.tags {
			if strings.EqualFold(tag, typed) || strings.EqualFold(tag, bare) {
				return tag, nil
			}
		}
	}
	return "", fmt.Errorf("no feed has the tag %q%s", typed, cli.Suggest(typed, d.tags))
}

// findFeed takes a name or a title, or the start of either.
func (d directory) findFeed(typed string) (*feed, error) {
	infos := make([]rssd.FeedInfo, len(d.feeds))
	for i, f := range d.feeds {
		infos[i] = f.FeedInfo
	}
	if name, err := rssd.FindFeed(infos, typed); !errors.Is(err, rssd.ErrNotFound) {
		return d.byName[name], err
	}
	lower := strings.ToLower(typed)
	for _, fits := range []func(f *feed) bool{
		func(f *feed) bool { return strings.ToLower(f.label) == lower },
		func(f *feed) bool { return strings.HasPrefix(f.Name, lower) },
		func(f *feed) bool { return strings.HasPrefix(strings.ToLower(f.label), lower) },
	} {
		if i := slices.IndexFunc(d.feeds, fits); i >= 0 {
			return d.feeds[i], nil
		}
	}
	return nil, fmt.Errorf("there is no feed %q%s", typed, cli.SuggestFeed(typed, infos))
}

const (
	allFeeds  = "All feeds"
	tagSign   = "#"
	savedSign = "@"
)

// label returns what a scope goes by.
func (d directory) label(s scope) string {
	if f := d.byName[s.feed]; f != nil {
		return f.label
	}
	if s.tag != "" {
		return tagSign + cli.SafeLine(s.tag)
	}
	return cli.SafeLine(cmp.Or(s.feed, s.query().Text, allFeeds))
}

// includes reports whether a feed's entries are listed in a scope.
func (d directory) includes(s scope, name string) bool {
	if s.tag != "" {
		return d.byName[name] != nil && slices.Contains(d.byName[name].tags, s.tag)
	}
	return s.feed == "" || s.feed == name
}

// isCounted reports whether the unread entries of a feed in a scope wait to be read
// there. Those of a retired feed do so only in its own row, and in saved searches.
func (d directory) isCounted(s scope, name string) bool {
	f := d.byName[name]
	return s.feed != "" || s.saved != "" || f == nil || !f.isRetired()
}

// sum adds the counts of all feeds and of each tag to those of the single feeds.
func (d directory) sum(count func(feed string) rssd.Count) map[scope]rssd.Count {
	counts := make(map[scope]rssd.Count, 1+len(d.tags)+len(d.feeds))
	for _, f := range d.feeds {
		own := count(f.Name)
		counts[scope{feed: f.Name}] = own
		if f.isRetired() {
			own.Unread = 0
		}
		counts[scope{}] = plus(counts[scope{}], own)
		for _, tag := range f.tags {
			counts[scope{tag: tag}] = plus(counts[scope{tag: tag}], own)
		}
	}
	return counts
}

func plus(a, b rssd.Count) rssd.Count {
	return rssd.Count{Entries: a.Entries + b.Entries, Unread: a.Unread + b.Unread}
}

// scope returns the row under the cursor of the feeds pane.
func (m *model) scope() scope { return m.scopes[m.feeds.at] }

// feed returns the feed under the cursor, or nil on a row for several.
func (m *model) feed() *feed { return m.directory.byName[m.scope().feed] }

// arrange fills the feeds pane, and puts the cursor on a row. That row is shown
// even if it has nothing unread, and ends a :tag that would hide it.
func (m *model) arrange(selected scope) {
	d := m.directory
	if selected.saved != "" || d.byName[selected.feed] != nil && !d.includes(scope{tag: m.tag}, selected.feed) {
		m.tag = ""
	}
	top := scope{tag: m.tag}
	m.scopes, m.nameWidth = append(m.scopes[:0], top), ansi.StringWidth(d.label(top))
	add := func(s scope, width int) {
		m.nameWidth = max(m.nameWidth, width) // of hidden rows too, so that the panes keep still
		if count, _ := m.count(s); m.settings.Only != settings.Unread || count.Unread > 0 || s == selected {
			m.scopes = append(m.scopes, s)
		}
	}
	if m.tag == "" {
		for _, search := range m.saved.all {
			add(scope{saved: search.Name}, ansi.StringWidth(savedSign+search.Name))
		}
		for _, tag := range d.tags {
			add(scope{tag: tag}, ansi.StringWidth(tagSign+tag))
		}
	}
	for _, f := range d.feeds {
		if m.tag == "" || slices.Contains(f.tags, m.tag) {
			add(scope{feed: f.Name}, f.width)
		}
	}
	m.feeds.follow(max(0, slices.Index(m.scopes, selected)))
}

func (m *model) selectScope(row int) tea.Cmd {
	row = clamp(row, 0, len(m.scopes)-1)
	if row == m.feeds.at {
		return nil
	}
	m.feeds.at = row
	return m.relist()
}

// goToScope is like selectScope for a row that may be hidden.
func (m *model) goToScope(s scope) tea.Cmd {
	before := m.scope()
	m.arrange(s)
	if m.scope() == before {
		return nil
	}
	return m.relist()
}
