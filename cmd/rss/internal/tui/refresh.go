package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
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
	summary, complaint string // the last lines of its output and of its errors
	err                error
}

func (m *model) startRefresh() tea.Cmd {
	if m.refresh.isRunning() {
		return nil
	}
	program, err := findRSSD()
	if err != nil {
		m.fail(err)
		return nil
	}
	var stdout, stderr strings.Builder
	cmd := exec.Command(program, "poll", "--all", "--root", m.root)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // ^C in a player is not meant for it
	if err := cmd.Start(); err != nil {
		m.fail(fmt.Errorf("cannot refresh: %w", err))
		return nil
	}
	m.refresh = refresh{process: cmd.Process}
	return tea.Batch(countFeedsToPoll(m.root, m.directory), func() tea.Msg {
		err := cmd.Wait()
		return refreshedMsg{lastLine(stdout.String()), lastLine(stderr.String()), err}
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

// findRSSD looks in $PATH, and then beside this program.
func findRSSD() (string, error) {
	path, err := exec.LookPath("rssd")
	if self, selfErr := os.Executable(); err != nil && selfErr == nil {
		path, err = exec.LookPath(filepath.Join(filepath.Dir(self), "rssd"))
	}
	if err != nil {
		return "", errors.New("cannot refresh: rssd is neither in $PATH nor beside rss")
	}
	return path, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}

// takeRefreshed takes a summary for success: it counts the feeds that failed, and
// those have their own sign.
func (m *model) takeRefreshed(msg refreshedMsg) {
	m.refresh = refresh{}
	if msg.err != nil && msg.summary == "" {
		m.fail(fmt.Errorf("cannot refresh: %s", cmp.Or(msg.complaint, msg.err.Error())))
		return
	}
	m.say("%s", cmp.Or(msg.summary, "Refreshed"))
}
