package tui

import (
	"fmt"
	"os"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/poller"
	"github.com/rssd-dev/rssd/entry"
)

// A refresh is a run of rssd poll --all. The TUI itself writes nothing under the
// root, and learns of the progress from the event log.
type refresh struct {
	process       *os.Process // or nil if there is no run
	polled, feeds int
}

func (r refresh) isRunning() bool { return r.process != nil }

// stop lets rssd finish what it is writing. A daemon's polls go on.
func (r refresh) stop() {
	if r.isRunning() {
		r.process.Signal(os.Interrupt)
	}
}

func (r refresh) progress() string {
	if r.feeds == 0 {
		return "Refreshing…"
	}
	return fmt.Sprintf("Refreshing %d/%d", min(r.polled, r.feeds), r.feeds)
}

// A refreshedMsg ends the run.
type refreshedMsg struct {
	summary string
	err     error
}

func (m *model) startRefresh() tea.Cmd {
	if m.refresh.isRunning() {
		return nil
	}
	process, wait, err := poller.Start(m.root, "", &syscall.SysProcAttr{Setpgid: true}) // ^C in a player is not meant for it
	if err != nil {
		m.fail(err)
		return nil
	}
	m.refresh = refresh{process: process}
	return tea.Batch(countFeedsToPoll(m.root, m.directory), func() tea.Msg {
		summary, err := wait()
		return refreshedMsg{summary, err}
	})
}

// A feedsToPollMsg tells how many polls the run will take.
type feedsToPollMsg int

// countFeedsToPoll goes by the subscriptions, since a new one is not in the tree yet.
func countFeedsToPoll(root string, d directory) tea.Cmd {
	return func() tea.Msg {
		subs, _, _ := rssd.Subscriptions(root) // rssd will tell of errors
		var count feedsToPollMsg
		for _, sub := range subs {
			f := d.byName[sub.Name]
			if !sub.Paused && (f == nil || f.Status.Health != entry.Gone) {
				count++
			}
		}
		return count
	}
}

func (m *model) takeRefreshed(msg refreshedMsg) {
	m.refresh = refresh{}
	if msg.err != nil {
		m.fail(msg.err)
		return
	}
	m.say("%s", msg.summary)
}
