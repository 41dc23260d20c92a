package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
)

// An archive is the tree as it was when it was listed. It never changes, so
// commands may use it while the model goes on.
type archive struct {
	feeds []rssd.FeedInfo // by name
	stubs []rssd.Stub     // newest first
}

// A feedSet holds names of feeds. The nil set stands for all feeds.
type feedSet map[string]bool

func (s feedSet) has(feed string) bool { return s == nil || s[feed] }

// An archiveMsg brings a new archive.
type archiveMsg struct {
	archive archive
	changed feedSet
	damage  error // the first folder that was passed over
	err     error // there is no archive
}

// loadArchive lists the tree. It shows peek the newest entries as soon as it has
// them, unless they are all that there is.
func loadArchive(r *rssd.Reader, peek func(archive)) (msg archiveMsg) {
	const screenful = 500
	msg.archive.feeds, msg.err = r.Feeds()
	if msg.err != nil {
		return msg
	}
	for stub, err := range r.List(rssd.Query{}) {
		msg.damage = cmp.Or(msg.damage, err)
		if err != nil {
			continue
		}
		if len(msg.archive.stubs) == screenful {
			peek(msg.archive)
		}
		msg.archive.stubs = append(msg.archive.stubs, stub)
	}
	return msg
}

// reload lists again only the feeds that changed.
func (a archive) reload(r *rssd.Reader, changed feedSet) archiveMsg {
	if changed == nil {
		return loadArchive(r, func(archive) {})
	}
	msg := archiveMsg{changed: changed}
	msg.archive.feeds = slices.DeleteFunc(slices.Clone(a.feeds), func(f rssd.FeedInfo) bool { return changed[f.Name] })
	var fresh []rssd.Stub
	for name := range changed {
		info, err := r.Feed(name)
		if errors.Is(err, rssd.ErrNotFound) {
			continue
		}
		info.Name, info.Err = name, cmp.Or(err, info.Err)
		msg.archive.feeds = append(msg.archive.feeds, info)
		for stub, err := range r.List(rssd.Query{Feed: name}) {
			msg.damage = cmp.Or(msg.damage, err)
			if err == nil {
				fresh = append(fresh, stub)
			}
		}
	}
	slices.SortFunc(msg.archive.feeds, func(a, b rssd.FeedInfo) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(fresh, newestFirst)

	msg.archive.stubs = make([]rssd.Stub, 0, len(a.stubs)+len(fresh))
	for _, stub := range a.stubs {
		for len(fresh) > 0 && newestFirst(fresh[0], stub) < 0 {
			msg.archive.stubs, fresh = append(msg.archive.stubs, fresh[0]), fresh[1:]
		}
		if !changed[stub.Feed] {
			msg.archive.stubs = append(msg.archive.stubs, stub)
		}
	}
	msg.archive.stubs = append(msg.archive.stubs, fresh...)
	return msg
}

func newestFirst(a, b rssd.Stub) int { return b.Compare(a) }

// A changedMsg says that feeds changed on disk.
type changedMsg struct{ feeds feedSet }

// A reloadQueue lets one reload run at a time, and gathers what changes meanwhile.
type reloadQueue struct {
	running bool
	waiting *changedMsg
}

func (m *model) noteChange(msg changedMsg) tea.Cmd {
	if !m.reloads.running {
		m.reloads.running = true
		archive, reader := m.archive, m.reader
		return func() tea.Msg { return archive.reload(reader, msg.feeds) }
	}
	if m.reloads.waiting == nil || msg.feeds == nil {
		m.reloads.waiting = &msg
	} else if m.reloads.waiting.feeds != nil {
		maps.Copy(m.reloads.waiting.feeds, msg.feeds)
	}
	return nil
}

// takeArchive leaves each cursor on the feed or entry that it was on.
func (m *model) takeArchive(msg archiveMsg) tea.Cmd {
	m.fail(cmp.Or(msg.err, msg.damage))
	if msg.err == nil {
		feed := m.feedName()
		m.archive = msg.archive
		m.feeds.follow(m.feedRow(feed))
		m.recount(msg.changed)
		m.relistInPlace()
	}
	waiting := m.reloads.waiting
	m.reloads = reloadQueue{}
	if waiting != nil {
		return m.noteChange(*waiting)
	}
	return nil
}

// reloadAll is for changes that come with no event, as in a copy made by rsync.
func (m *model) reloadAll() tea.Cmd {
	m.labels, m.page.shown = nil, pageInputs{}
	clear(m.edited)
	return tea.Batch(m.noteChange(changedMsg{}), m.refreshMarks())
}

// settleTime gathers the events of a poll into one change.
const settleTime = 200 * time.Millisecond

// follow sends a changedMsg for what the event log tells, until ctx ends.
func follow(ctx context.Context, r *rssd.Reader, after rssd.Event, send func(tea.Msg)) {
	events := make(chan rssd.Event)
	go func() {
		defer close(events)
		for event, err := range r.Follow(ctx, after) {
			if err != nil && ctx.Err() == nil {
				send(fmt.Errorf("new entries may not appear until you press r: %w", err))
			} else if err == nil && event.Seq > after.Seq+1 { // events were lost, as they may be before a start
				events <- rssd.Event{Kind: rssd.DaemonStarted}
			} else if err == nil && changesTree(event) {
				events <- event
			}
			after = event
		}
	}()

	for event := range events {
		changed := feedSet{}
		for settled, more := time.After(settleTime), true; more; {
			if event.Kind == rssd.DaemonStarted { // the run before may have lost events
				changed = nil
			} else if changed != nil {
				changed[event.Feed] = true
			}
			select {
			case event, more = <-events:
			case <-settled:
				more = false
			}
		}
		send(changedMsg{changed})
	}
}

func changesTree(event rssd.Event) bool {
	return event.Kind == rssd.DaemonStarted || event.Feed != "" && event.Kind != rssd.FeedUnchanged
}
