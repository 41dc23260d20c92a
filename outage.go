package rssd

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
)

// When our own connection is down, or a captive portal answers for every host,
// each feed fails for itself and backs off. So the engine keeps the feeds that
// have failed since any last worked. If some of several hosts were well until
// then, that was an outage, and the next feed that works makes them all due.

// An outage is the failures since a feed last worked. It may be none of ours.
type outage struct {
	mu     sync.Mutex
	worked time.Time // when a feed last did
	failed map[string]casualty
	public bool // one of them is on a public host
}

// A casualty is a feed's part in an outage. It is also kept in var/cache, since
// each pass may be a process of its own.
type casualty struct {
	Host string    `json:"host"`
	Fell time.Time `json:"fell,omitzero"` // zero if it was failing before, or others worked beside it
}

// add notes a failure in a round of polls that began at the given time. It
// returns what is known of the feed, and whether there seems to be an outage.
func (o *outage) add(feed string, c casualty, round, now time.Time) (_ casualty, isOurs bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.worked.Before(round) {
		c.Fell = time.Time{}
	}
	c.Fell = cmp.Or(o.failed[feed].Fell, c.Fell)
	o.put(feed, c)
	return c, o.isOurs(now.Add(1))
}

// put records a casualty as it is, unless it is none.
func (o *outage) put(feed string, c casualty) {
	if c.Host == "" {
		return
	}
	if o.failed == nil {
		o.failed = map[string]casualty{}
	}
	o.failed[feed], o.public = c, o.public || !fetch.IsPrivate(c.Host)
}

// isOurs reports whether feeds of two hosts had fallen before a time.
func (o *outage) isOurs(before time.Time) bool {
	first := ""
	for _, c := range o.failed {
		if !c.Fell.IsZero() && c.Fell.Before(before) {
			first = cmp.Or(first, c.Host)
			if c.Host != first {
				return true
			}
		}
	}
	return false
}

// end notes that a feed works, and returns those that had failed.
func (o *outage) end(local bool, round, now time.Time) (failed map[string]casualty, wasOurs bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if local && o.public {
		return nil, false // our own network says nothing of the way out
	}
	failed, wasOurs = o.failed, o.isOurs(round)
	o.worked, o.failed, o.public = now, nil, false
	return failed, wasOurs
}

// noteFailing adds a poll's failure to the outage, if one could be its cause.
// It reports whether there seems to be one.
func (e *Engine) noteFailing(p *poll, failure *entry.Failure) (inOutage bool) {
	if p.sub.isFile() {
		return false
	}
	state := &p.update.state
	switch failure.Kind {
	case entry.FailureStorage, entry.FailureConfig, entry.FailureTooLarge,
		entry.FailureHTTP(http.StatusGone), entry.FailureHTTP(http.StatusTooManyRequests):
		state.Outage = casualty{}
		return false
	}
	c, now := casualty{Host: fetch.Host(p.sub.URL)}, wallClock()
	if p.before.LastError == nil {
		c.Fell = now
	}
	state.Outage, inOutage = e.outage.add(p.sub.Name, c, p.round, now)
	return inOutage
}

// noteWorking ends the outage. If it was ours, its feeds are due.
func (e *Engine) noteWorking(p *poll, now time.Time) {
	if p.sub.isFile() { // it says nothing of any network
		return
	}
	failed, wasOurs := e.outage.end(p.update.state.Local, p.round, now)
	for feed := range failed {
		// Without the feed's turn: a poll that has it will know better.
		e.store.states.Update(feed, func(state *feedState) {
			if wasOurs && state.Outage != (casualty{}) {
				state.Due = earlier(state.Due, now)
			}
			state.Outage = casualty{}
		})
	}
	if wasOurs {
		e.client.Forgive()
		select {
		case e.recovered <- struct{}{}:
		default:
		}
	}
}
