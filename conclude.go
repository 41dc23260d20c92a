package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/schedule"
)

// longestPause is how long a server may ask for one pause after another before
// its feed counts as failing.
const longestPause = 24 * time.Hour

// conclude records how a poll ended, in the state, status.xml and the events.
func (p *poll) conclude(result Result, err error) Result {
	u := p.update
	err = cmp.Or(err, p.writeFeedIfLoaded())
	now := wallClock()
	pause, paused := errors.AsType[*fetch.Pause](err)
	skip, skipped := errors.AsType[*fetch.Skip](err)
	switch {
	case err == nil:
		p.noteSuccess(now)
	case paused:
		result.Outcome = Throttled
		result.failIf(p.notePause(now, pause))
	case skipped:
		result.failIf(err)
		p.noteSkip(asFailure(err), skip)
	default:
		failure := asFailure(err)
		failure.Message = u.keys.Mask(failure.Message)
		result.Outcome, result.Err = Failed, failure
		p.noteFailure(now, failure)
		if u.status.Health == entry.Gone {
			last, _ := u.storeWaiting() // if that fails, they wait on
			result.Revised, result.Minor = last.Revised, last.Minor
		}
	}
	if p.sub.isFile() { // there is no server to spare
		u.state.Due = now.Add(p.interval())
	}
	result.Feed = u.name
	if u.status.Health != entry.Gone && !p.sub.Paused {
		result.Next = u.state.Due
	}

	result.failIf(u.finish())
	p.announceOutcome(result)
	return result
}

func (p *poll) interval() time.Duration {
	return schedule.Interval(p.sub.Interval, p.sub.isFile() || fetch.IsLoopback(fetch.Host(p.sub.URL)))
}

func (p *poll) noteSuccess(now time.Time) {
	u := p.update
	u.status.Health, u.status.LastError = entry.OK, nil
	u.state.Polled, u.state.trouble = now, trouble{}
	u.state.Due = schedule.AfterSuccess(now, p.interval(), u.state.Hints, p.engine.jitter())
	p.engine.noteWorking(p, now)
}

// notePause returns a failure if the server has asked for nothing else for too long.
func (p *poll) notePause(now time.Time, pause *fetch.Pause) error {
	u := p.update
	since := cmp.Or(u.state.PausedSince, now)
	u.state.Polled, u.state.trouble = now, trouble{Failures: u.state.Failures, Pause: *pause, PausedSince: since}
	u.state.Due = schedule.AfterThrottle(now, p.interval(), pause.Until, p.engine.jitter())
	if now.Sub(since) < longestPause {
		return nil
	}
	status := pause.Status()
	failure := asFailure(&entry.Failure{
		Kind:    entry.FailureHTTP(status),
		Message: fmt.Sprintf("%d %s, with one pause after another for a day or more", status, http.StatusText(status)),
	})
	p.markFailing(failure)
	return failure
}

// noteSkip is for a feed that was not asked. Its backoff and its place in the
// line stay as they are, and it is due as soon as its host is tried again.
func (p *poll) noteSkip(failure *entry.Failure, skip *fetch.Skip) {
	p.update.state.Due = skip.Until
	p.engine.noteFailing(p, failure)
	p.markFailing(failure)
}

func (p *poll) noteFailure(now time.Time, failure *entry.Failure) {
	u := p.update
	was, waiting := u.state.trouble, schedule.Due(now, u.state.Polled, u.state.Due).After(now)
	inOutage := p.engine.noteFailing(p, failure)
	u.state.trouble = trouble{Failures: was.Failures + 1, TimedOut: failure.Kind == entry.FailureTimeout, Outage: u.state.Outage}
	if isOurFault(failure) {
		u.state.Pause, u.state.PausedSince = was.Pause, was.PausedSince
	}

	// A refresh by hand adds nothing to the backoff.
	byHand := p.occasion == byName || p.occasion >= dueOrNot && waiting && was.Failures > 0
	if byHand {
		u.state.Failures = max(was.Failures, 1)
	}
	mayBeOurs := inOutage || failure.Kind == entry.FailureNetwork || failure.Kind == entry.FailureTimeout
	due := schedule.AfterFailure(now, p.interval(), u.state.Failures, mayBeOurs, p.engine.jitter())
	if byHand && waiting {
		due = earlier(due, u.state.Due)
	}
	u.state.Polled, u.state.Due = now, later(due, u.state.Pause.Until)

	p.markFailing(failure)
	switch {
	case u.status.MovedTo != "" && !isOurFault(failure):
		// The move may have been a mistake: the subscribed URL has the last word.
		u.status.MovedTo, u.state.Last = "", lastResponse{}
	case failure.Kind == entry.FailureHTTP(http.StatusGone):
		u.status.Health = entry.Gone
	}
}

func (p *poll) markFailing(failure *entry.Failure) {
	status := &p.update.status
	status.Health = entry.Failing
	if last := status.LastError; last != nil && last.Kind == failure.Kind {
		failure.Since = last.Since // and status.xml keeps its first words
	} else {
		status.LastError = failure
	}
}

// announceOutcome adds the events that end a poll.
func (p *poll) announceOutcome(result Result) {
	u := p.update
	was, is := p.before, u.status
	if is.MovedTo != "" && is.MovedTo != was.MovedTo {
		u.announce(FeedRedirected, EventData{From: cmp.Or(was.MovedTo, p.sub.PublicURL()), To: is.MovedTo})
	}
	if from := cmp.Or(was.Health, entry.OK); from != is.Health {
		u.announce(FeedHealthChanged, EventData{From: string(from), To: string(is.Health)})
	}
	last := result.event(p.occasion)
	repeated := result.Outcome == Failed && was.LastError != nil && was.LastError.Kind == last.Data.ErrorKind
	if !repeated || p.occasion >= onRequest {
		u.announce(last.Kind, last.Data)
	}
}

// failIf turns a result into a failure if there is an error, unless it is one already.
func (r *Result) failIf(err error) {
	if err != nil && r.Err == nil {
		r.Outcome, r.Err = Failed, asFailure(err)
	}
}

// asFailure gives an error of a poll its kind.
func asFailure(err error) *entry.Failure {
	failure := entry.Failure{Kind: entry.FailureStorage, Message: err.Error(), Err: err}
	if known, ok := errors.AsType[*entry.Failure](err); ok {
		failure = *known
	} else if errors.Is(err, feed.ErrNotAFeed) {
		failure.Kind = entry.FailureNotAFeed
	} else if errors.Is(err, feed.ErrTooLarge) {
		failure.Kind = entry.FailureTooLarge
	}
	failure.Since = wallClock().Truncate(time.Second)
	return &failure
}

// isOurFault reports whether a failure says nothing of the feed's server.
func isOurFault(failure *entry.Failure) bool {
	return failure.Kind == entry.FailureStorage || failure.Kind == entry.FailureConfig
}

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

// A podcast may name its new address in the feed itself. That is a permanent
// redirect which comes with items, so those are stored first, and the feed stays
// where it is for as long as the new address is of no use.

// retryMove is how often such an address is tried, unless a person asks.
const retryMove = time.Hour

// A move is a new address that the feed has named, and rssd has not taken yet.
type move struct {
	From  string    `json:"from"` // where the document came from, after redirects
	To    string    `json:"to"`
	Tried time.Time `json:"tried,omitzero"`
}

// newAddress returns the address that a document names, unless that is its own.
// A feed that went over to https often still names itself with http.
func newAddress(doc *feed.Document, asked string, resp *fetch.Response) string {
	own := []string{asked, resp.MovedTo, resp.URL}
	if slices.Contains(own, doc.MovedTo) || slices.Contains(own, strings.Replace(doc.MovedTo, "http://", "https://", 1)) {
		return ""
	}
	return doc.MovedTo
}

// noteMove remembers the new address that a document names, if any. A file stays
// the user's choice, even if a script has copied another feed's words into it.
func (p *poll) noteMove(doc *feed.Document, resp *fetch.Response) {
	u := p.update
	if p.sub.isFile() {
		return
	}
	u.noteKeys(doc.MovedTo)
	switch to := newAddress(doc, cmp.Or(u.status.MovedTo, p.sub.address()), resp); to {
	case "":
		u.state.Move = move{}
	case u.state.Move.To:
		u.state.Move.From = resp.URL
	default:
		u.state.Move = move{From: resp.URL, To: to}
	}
}

// followMove goes to the feed's new address, and adds what it stores to result.
func (p *poll) followMove(ctx context.Context, result *Result) error {
	u := p.update
	m := u.state.Move
	// The cache keeps no key of the new address, so that waits for the feed to name it again.
	if m.To == "" || urlkey.IsMasked(m.To) || result.Deferred > 0 || p.occasion == whenDue && p.began.Sub(m.Tried).Abs() < retryMove {
		return nil
	}
	u.state.Move.Tried = p.began
	home := p.trace(ctx, m)
	if home == "" {
		return nil
	}

	u.noteKeys(home)
	movedTo, state := u.status.MovedTo, u.state
	u.status.MovedTo, u.state.Last, u.state.Backlog = home, lastResponse{}, p.first
	there, err := p.read(ctx)
	if err != nil {
		u.status.MovedTo, u.state.Move, u.state.Local, u.state.Backlog = movedTo, state.Move, state.Local, false
		if ctx.Err() == nil && isOurFault(asFailure(err)) {
			return err
		}
		return nil
	}
	result.Outcome, result.Deferred, result.Suppressed, result.Filtered = Succeeded, there.Deferred, there.Suppressed, there.Filtered
	result.New += there.New
	result.Revised += there.Revised
	result.Minor += there.Minor
	return nil
}

// trace follows a move from feed to feed, and returns the last address that has
// items to give. It returns "" if none has, or they lead in a circle or too far.
func (p *poll) trace(ctx context.Context, m move) (home string) {
	seen, guarded := []string{m.From}, !p.update.state.Local
	for address := m.To; len(seen) <= fetch.MaxRedirects; {
		req, err := p.sub.request(address)
		if err != nil {
			return home
		}
		req.Guarded = guarded
		resp, err := p.engine.client.Get(ctx, req)
		if err != nil {
			return home
		}
		doc, err := feed.Parse(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
		resp.Close()
		switch {
		case err != nil || len(doc.Items) == 0 || resp.URL == seen[len(seen)-1]:
			return home
		case slices.Contains(seen, resp.URL):
			return ""
		}
		home, address = cmp.Or(resp.MovedTo, address), newAddress(doc, address, resp)
		if address == "" {
			return home
		}
		seen, guarded = append(seen, resp.URL), resp.Public
	}
	return ""
}
