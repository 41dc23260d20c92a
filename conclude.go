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

// conclude records how a poll ended, in the state, status.xml and the events.
func (p *poll) conclude(result Result, err error) Result {
	u, now := p.update, wallClock()
	err = cmp.Or(err, p.writeFeedIfLoaded())
	outcome := schedule.Outcome{
		Interval: p.interval(result, err, now),
		Hints:    u.state.Hints, File: p.sub.isFile(), ByHand: p.occasion >= dueOrNot, ByName: p.occasion == byName,
	}
	var failure *entry.Failure
	if pause, ok := errors.AsType[*fetch.Pause](err); ok {
		outcome.Pause = schedule.Pause(*pause)
	} else if err != nil {
		failure = asFailure(err)
		failure.Message, outcome.Failure = u.keys.Mask(failure.Message), failure.Kind
	}
	if skip, ok := errors.AsType[*fetch.Skip](err); ok {
		outcome.Skipped = skip.Until
	}

	switch {
	case outcome.File: // it says nothing of any network
	case err == nil:
		p.engine.endOutage(u.state.Local, p.round, now)
	case failure != nil:
		outcome.InOutage = p.engine.joinOutage(p, failure.Kind, now)
	}
	u.state.State = schedule.After(u.state.State, outcome, now, p.engine.jitter())

	switch {
	case err == nil:
		u.status.Health, u.status.LastError = entry.OK, nil
	case failure != nil:
		u.fail(&result, failure, outcome.Skipped.IsZero())
	case u.state.PausedTooLong():
		status := (*fetch.Pause)(&outcome.Pause).Status()
		message := fmt.Sprintf("%d %s, with one pause after another for a day or more", status, http.StatusText(status))
		u.fail(&result, asFailure(&entry.Failure{Kind: entry.FailureHTTP(status), Message: message}), false)
	default:
		result.Outcome = Throttled
	}
	result.Feed = u.name
	if u.status.Health != entry.Gone && !p.sub.Paused {
		result.Next = u.state.Due
	}
	result.failIf(u.finish())
	p.announceOutcome(result)
	return result
}

// fail records a failure in the feed's status and the result. Only one that came
// of asking the feed can tell that its address is wrong, or gone.
func (u *update) fail(result *Result, failure *entry.Failure, asked bool) {
	result.Outcome, result.Err, u.status.Health = Failed, failure, entry.Failing
	if last := u.status.LastError; last != nil && last.Kind == failure.Kind {
		failure.Since = last.Since // and status.xml keeps its first words
	} else {
		u.status.LastError = failure
	}
	switch {
	case !asked || schedule.IsOurFault(failure.Kind):
	case u.status.MovedTo != "": // the move may have been a mistake: the subscribed URL has the last word
		u.status.MovedTo, u.state.Last = "", lastResponse{}
	case failure.Kind == entry.FailureHTTP(http.StatusGone):
		u.status.Health = entry.Gone
		last, _ := u.storeWaiting() // if that fails, they wait on
		result.Revised, result.Minor = last.Revised, last.Minor
	}
}

// joinOutage notes a poll's failure, and reports whether the outage seems ours.
func (e *Engine) joinOutage(p *poll, kind string, now time.Time) (isOurs bool) {
	c := schedule.OutageMember{Host: fetch.Host(p.sub.URL)}
	c.Private = fetch.IsPrivate(c.Host)
	if p.before.LastError == nil {
		c.Fell = now
	}
	e.outageMu.Lock()
	defer e.outageMu.Unlock()
	p.update.state.Outage, isOurs = e.outage.Fail(p.sub.Name, kind, c, p.round, now)
	return isOurs
}

// endOutage notes that a feed works. If the outage was ours, its feeds are due.
func (e *Engine) endOutage(private bool, round, now time.Time) {
	e.outageMu.Lock()
	failed, wasOurs := e.outage.End(private, round, now)
	e.outageMu.Unlock()
	for feed := range failed {
		// Without the feed's turn: a poll that has it will know better.
		e.store.states.Update(feed, func(f *feedState) { f.State = f.AfterOutage(wasOurs, now) })
	}
	if wasOurs {
		e.client.Forgive()
		select {
		case e.recovered <- struct{}{}:
		default:
		}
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
