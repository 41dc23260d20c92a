package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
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
		result.Outcome, result.Err = Failed, failure
		p.noteFailure(now, failure)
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
