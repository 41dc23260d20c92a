package web

import (
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/poller"
)

// Refreshes are the runs of rssd poll. They take turns, since with no daemon
// each needs the writer's lock.
type refreshes struct {
	turn   sync.Mutex
	mu     sync.Mutex
	latest map[string]*refresh // by feed; "" is for all
}

type refresh struct {
	after   rssd.Event // the last before it was asked for
	begun   chan struct{}
	ended   chan struct{}
	summary string // this and err are set once it has ended
	err     error
}

// startRefresh has a feed polled, or all. A run that is waiting for its turn will do, but not
// one under way, which may have read feeds.d before the latest change.
func (m *manager) startRefresh(feed string) {
	after, _ := m.Reader.LastEvent() // it serves only to show progress
	rs := &m.refreshes
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if last := rs.latest[feed]; last != nil && !isClosed(last.begun) {
		return
	}
	if rs.latest == nil {
		rs.latest = map[string]*refresh{}
	}
	run := &refresh{after: after, begun: make(chan struct{}), ended: make(chan struct{})}
	rs.latest[feed] = run
	go func() {
		rs.turn.Lock()
		defer rs.turn.Unlock()
		close(run.begun)
		_, wait, err := poller.Start(m.Root, feed, nil)
		if run.err = err; err == nil {
			run.summary, run.err = wait()
		}
		close(run.ended)
	}()
}

func (rs *refreshes) of(feed string) *refresh {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.latest[feed]
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// refresh polls the feed in the field of that name, or all.
func (m *manager) refresh(w http.ResponseWriter, r *http.Request) error {
	feed := r.PostFormValue("feed")
	if feed != "" {
		if _, err := m.formFor(feed); err != nil {
			return err
		}
	}
	if run := m.refreshes.of(feed); run == nil || isClosed(run.ended) { // a second press joins the first
		m.startRefresh(feed)
	}
	return toRefreshing(w, r, feed)
}

func toRefreshing(w http.ResponseWriter, r *http.Request, feed string) error {
	return goBack(w, r, "/feeds/refresh?feed="+url.QueryEscape(feed))
}

type refreshPage struct {
	Feed, Summary string
	Running       bool
	Polled        int // feeds so far
	Err           error
}

// refreshing waits a moment for a run, so that most are over when it answers. A feed
// that was fetched is shown at once. Until then the page asks for itself again.
func (m *manager) refreshing(w http.ResponseWriter, r *http.Request) error {
	p := refreshPage{Feed: r.FormValue("feed")}
	run := m.refreshes.of(p.Feed)
	if run == nil {
		return goBack(w, r, "/feeds")
	}
	select {
	case <-run.ended:
		p.Summary, p.Err = run.summary, run.err
	case <-time.After(2 * time.Second):
		p.Running, p.Polled = true, m.pollsSince(run.after)
		w.Header().Set("Refresh", "1")
	}
	if p.Feed != "" && !p.Running && p.Err == nil {
		return goBack(w, r, feedAddress(p.Feed))
	}
	return m.show(w, r, page{Title: "Refresh", Template: "feeds-refresh", Data: p})
}

// pollsSince counts the feeds whose polls have ended after an event.
func (m *manager) pollsSince(after rssd.Event) int {
	polled := map[string]bool{}
	for event := range m.Reader.Events(after) {
		if poller.EndsPoll(event) {
			polled[event.Feed] = true
		}
	}
	return len(polled)
}
