package rssd

import (
	"cmp"
	"errors"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/schedule"
)

// pause returns the pause that the feed's server has asked for, if any.
func (m memo) pause(now time.Time) fetch.Pause {
	if !schedule.Due(now, m.Polled, m.Pause.Until).After(now) {
		return fetch.Pause{}
	}
	return m.Pause
}

// waits reports whether the feed is not to be requested unless it is forced. If
// so, it still lets a change of the subscription take effect.
func (p *poll) waits(now time.Time) (Result, bool) {
	result := Result{Feed: p.name}
	switch {
	case p.forced:
		return result, false
	case p.status.Health == entry.Gone:
		result.Outcome = Gone
	case p.memo.pause(now) != fetch.Pause{}:
		result.Outcome, result.Next = Throttled, p.memo.Due
	default:
		return result, false
	}
	if err := cmp.Or(p.describe(), p.finish()); err != nil {
		result.Outcome, result.Err = Failed, asFailure(err)
	}
	return result, true
}

// describe stores feed.xml if the poll has prepared it.
func (p *poll) describe() error {
	if p.feed.URL != p.sub.PublicURL() {
		return nil
	}
	return p.writeFeed()
}

// conclude records how a poll ended, in the memo, status.xml and the events.
func (p *poll) conclude(result Result, err error) Result {
	describeErr := p.describe()
	now := wallClock()
	interval := schedule.Interval(p.sub.Interval, fetch.IsLoopback(fetch.Host(p.sub.URL)))
	p.memo.Polled, p.memo.Pause = now, fetch.Pause{}

	if pause, ok := errors.AsType[*fetch.Pause](err); ok {
		result.Outcome = Throttled
		p.memo.Pause, p.memo.Due = *pause, schedule.AfterThrottle(now, interval, pause.Until, p.jitter)
	} else if err = cmp.Or(err, describeErr); err != nil {
		failure := asFailure(err)
		result.Outcome, result.Err = Failed, failure
		p.noteFailure(failure)
		p.memo.Due = schedule.AfterFailure(now, interval, p.memo.Failures, failure.Kind == "network", p.jitter)
	} else {
		p.memo.Failures, p.status.Health, p.status.LastError = 0, entry.OK, nil
		p.memo.Due = schedule.AfterSuccess(now, interval, p.memo.Hints, p.jitter)
	}
	if result.Feed = p.name; p.status.Health != entry.Gone {
		result.Next = p.memo.Due
	}

	if err := p.finish(); err != nil && result.Err == nil {
		result.Outcome, result.Err = Failed, asFailure(err)
	}
	p.queueOutcome(result)
	return result
}

func (p *poll) noteFailure(failure *entry.Failure) {
	p.memo.Failures++
	if last := p.status.LastError; last != nil && last.Kind == failure.Kind {
		failure.Since = last.Since // and status.xml keeps its first words
	} else {
		p.status.LastError = failure
	}

	switch {
	case p.status.MovedTo != "" && failure.Kind != "storage" && failure.Kind != "config":
		// The move may have been a mistake: the subscribed URL has the last word.
		p.status.Health, p.status.MovedTo, p.memo.Stored = entry.Failing, "", stored{}
	case failure.Kind == "http-410":
		p.status.Health = entry.Gone
	default:
		p.status.Health = entry.Failing
	}
}

// queueOutcome queues the events that end a poll.
func (p *poll) queueOutcome(result Result) {
	was, is := p.before, p.status
	if is.MovedTo != "" && is.MovedTo != was.MovedTo {
		p.queue(FeedRedirected, EventData{From: cmp.Or(was.MovedTo, p.sub.PublicURL()), To: is.MovedTo})
	}
	if from := cmp.Or(was.Health, entry.OK); from != is.Health {
		p.queue(FeedHealthChanged, EventData{From: string(from), To: string(is.Health)})
	}
	last := result.event(p.forced)
	repeated := result.Outcome == Failed && was.LastError != nil && was.LastError.Kind == last.Data.ErrorKind
	if !repeated || p.forced {
		p.queued = append(p.queued, last)
	}
}
