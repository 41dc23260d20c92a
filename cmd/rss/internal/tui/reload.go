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
	"github.com/rssd-dev/rssd/cmd/rss/internal/poller"
)

// A feedSet holds names of feeds. As in a query, "" stands for all.
type feedSet map[string]bool

func everyFeed() feedSet { return feedSet{"": true} }

// union returns a new set. It takes all for many, since those cost less at once
// than one by one.
func (s feedSet) union(other feedSet) feedSet {
	const many = 100
	both := feedSet{}
	maps.Copy(both, s)
	maps.Copy(both, other)
	if both[""] || len(both) > many {
		return everyFeed()
	}
	return both
}

// A changedMsg tells what the event log has said.
type changedMsg struct {
	feeds  feedSet // have changed on disk
	polled int     // how many polls have ended
}

func (m *model) noteChange(msg changedMsg) tea.Cmd {
	m.refresh.polled += msg.polled
	return m.startSurvey(survey{describe: msg.feeds, count: len(msg.feeds) > 0})
}

// reloadAll is for changes that come with no event, as in a copy made by rsync.
func (m *model) reloadAll() tea.Cmd {
	m.labels, m.page.shown = nil, pageInputs{}
	return tea.Batch(m.relistInPlace(), m.noteChange(changedMsg{feeds: everyFeed()}), m.refreshMarks())
}

// A survey reads some feeds again, and asks the [rssd.Overview] for the counts.
type survey struct {
	describe feedSet
	count    bool // or else there is nothing to do
	awaited  bool // it follows a marking that may hide or show whole feeds
}

func (s survey) union(other survey) survey {
	return survey{s.describe.union(other.describe), s.count || other.count, s.awaited || other.awaited}
}

// A surveyQueue lets one survey run at a time, and gathers what is asked meanwhile.
type surveyQueue struct {
	running *survey
	waiting survey
}

func (q surveyQueue) isAwaited() bool {
	return q.waiting.awaited || q.running != nil && q.running.awaited
}

// A surveyMsg brings what a survey has found.
type surveyMsg struct {
	survey
	directory directory
	counts    map[scope]rssd.Count
	damage    error // of the folders that were passed over
	err       error // there is no directory
}

func (m *model) startSurvey(s survey) tea.Cmd {
	q := &m.surveys
	q.waiting = q.waiting.union(s)
	if q.running != nil || !q.waiting.count {
		return nil
	}
	s = q.waiting
	*q = surveyQueue{running: &s}
	reader, overview, directory, counts := m.reader, m.marks.Overview(), m.directory, m.counts
	return func() tea.Msg { return s.run(reader, overview, directory, counts) }
}

// run takes what it cannot find out from the directory and the counts so far.
func (s survey) run(r *rssd.Reader, overview *rssd.Overview, d directory, known map[scope]rssd.Count) surveyMsg {
	msg := surveyMsg{survey: s, directory: d}
	if len(s.describe) > 0 {
		var infos []rssd.FeedInfo
		infos, msg.err = describe(r, d, s.describe)
		msg.directory = newDirectory(infos)
	}
	if s.describe[""] || known == nil {
		_, msg.damage = overview.Refresh()
	}
	overview.Invalidate(slices.Collect(maps.Keys(s.describe))...)
	counts, err := overview.Count("")
	msg.damage = cmp.Or(msg.damage, err)
	msg.counts = msg.directory.sum(func(feed string) rssd.Count {
		if counts != nil {
			return counts[feed]
		}
		return known[scope{feed: feed}]
	})
	return msg
}

// describe returns all feeds by name, and reads again only those that changed.
func describe(r *rssd.Reader, d directory, changed feedSet) (infos []rssd.FeedInfo, err error) {
	if changed[""] {
		return r.Feeds()
	}
	for _, f := range d.feeds {
		if !changed[f.Name] {
			infos = append(infos, f.FeedInfo)
		}
	}
	for name := range changed {
		info, err := r.Feed(name)
		if !errors.Is(err, rssd.ErrNotFound) {
			info.Name, info.Err = name, cmp.Or(err, info.Err)
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b rssd.FeedInfo) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

// takeSurvey leaves each cursor on the feed or entry that it was on.
func (m *model) takeSurvey(msg surveyMsg) tea.Cmd {
	m.surveys.running = nil
	if len(msg.describe) > 0 || m.counts == nil { // and not again after each mark
		m.fail(cmp.Or(msg.err, msg.damage))
	}
	if msg.err != nil {
		return m.startSurvey(survey{})
	}
	selected := m.scope()
	for feed := range msg.describe {
		if feed == "" || m.directory.includes(selected, feed) || msg.directory.includes(selected, feed) {
			m.listing.stale = true
		}
	}
	m.directory, m.counts = msg.directory, msg.counts
	m.saved.due = len(m.saved.all)
	return tea.Batch(m.goToScope(selected), m.countSaved(), m.startSurvey(survey{}))
}

// settleTime gathers the events of a poll into one change.
const settleTime = 200 * time.Millisecond

// follow sends a changedMsg for what the event log tells, until ctx ends.
func follow(ctx context.Context, r *rssd.Reader, after rssd.Event, send func(tea.Msg)) {
	changes := make(chan changedMsg)
	go func() {
		defer close(changes)
		for event, err := range r.Follow(ctx, after) {
			if err == nil {
				changes <- changeOf(event, after)
			} else if ctx.Err() == nil {
				send(fmt.Errorf("new entries may not appear until you reload: %w", err))
			}
			after = event
		}
	}()

	for change := range changes {
		var all changedMsg
		for settled, more := time.After(settleTime), true; more; {
			all = changedMsg{all.feeds.union(change.feeds), all.polled + change.polled}
			select {
			case change, more = <-changes:
			case <-settled:
				more = false
			}
		}
		send(all)
	}
}

func changeOf(event, before rssd.Event) (change changedMsg) {
	if poller.EndsPoll(event) {
		change.polled = 1
	}
	switch {
	case event.Kind == rssd.DaemonStarted || event.Seq != before.Seq+1: // events may have been lost
		change.feeds = everyFeed()
	case event.Feed != "" && event.Kind != rssd.FeedUnchanged:
		change.feeds = feedSet{event.Feed: true}
	}
	return change
}
