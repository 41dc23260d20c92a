// Package schedule decides when a feed is polled next. [After] leads from a
// feed's [State] and the [Outcome] of a poll to its next state, and an [Outage]
// tells when the failures of many feeds are our own. The package reads no clock
// and rolls no dice: the time and the jitter are arguments.
//
// After a success, a feed waits for its [Interval], plus up to a tenth. A max-age
// (less the Age) or a ttl raises the wait to that time, but not beyond 6 hours.
// A feed with neither ETag nor Last-Modified waits at least 30 minutes, since it
// is sent whole each time.
//
// After a failure, the wait doubles with each one in a row, give or take a
// quarter, up to 6 hours, and is never less than the interval. After a network
// error or a timeout, and in an outage, the fault may be ours, so the wait grows
// only to an hour; a feed with a longer interval is tried within the hour, and
// its wait doubles from there up to the interval. A refresh by hand that fails
// lengthens no wait.
//
// After a 429 or 503 with Retry-After, a feed pauses for as long as the server
// asks, up to 24 hours, or for its interval if that is longer, plus up to a
// tenth. A 429 holds every feed of the host and port. A feed that has had nothing
// but pauses for a day counts as failing, and still keeps to them.
//
// When three feeds of a host and port in a row time out, or get a 429 with no
// pause, the client gives the host up for 5 minutes. Its other feeds fail unasked.
// They keep their backoff and their place in the line, and are due when the host
// is tried again.
//
// A feed in a file has no server to spare, and always waits for just its interval.
//
// # The automatic interval
//
// With [Auto], the interval after a success comes from the feed's [Pace]. It is at
// least the default one and, with the jitter, at most 12 hours. After a failure or a
// pause, while a guard holds items back, for a file, and for a feed that lists
// nothing, or an item with neither an entry nor a date, it is the default one.
//
// An entry came at its date, or when it was stored if it has no date, a later one, the
// same as all others of its poll, or one over a day before the last entries were stored.
// A listed item that was filtered out or pruned came at its date. Those of a first poll
// or an import count once for each date, and so do the edits of one poll. A minor
// revision does not count. The interval is the least of these:
//
//   - A twelfth of the usual gap between entries and edits, which is the least mean of
//     the last ten gaps or more. So eight a day give 15 minutes, by night too. Silence
//     raises this to a 400th of itself, which is more only after four days.
//   - The time since the last entry or edit, so that the waits after it double.
//   - The shortest time in which more than half as many entries came as the feed lists,
//     among its last 200. However long ago that was, it may happen again.
//   - For a feed that lists under ten items, and so may keep no more: 20 minutes for
//     four, halved for each one fewer and doubled for each one more. That leaves room
//     for a burst such as it has never had.
package schedule

import (
	"cmp"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

const (
	defaultInterval  = 15 * time.Minute
	minInterval      = time.Minute
	minLoopback      = time.Second
	minUnconditional = 30 * time.Minute // for a feed that must be sent whole every time
	maxWait          = 6 * time.Hour    // that a hint or a failure can cause
	maxNetworkWait   = time.Hour        // shorter, since the fault may be ours
	maxRetryAfter    = 24 * time.Hour
	maxPauses        = 24 * time.Hour // in a row, before the feed counts as failing
	retryMove        = time.Hour
	maxStagger       = 30 * time.Second
	trustValidators  = 7 * 24 * time.Hour
)

// Interval returns the time between polls for a subscription that asks for
// the given one, or with zero or [Auto] for none. A feed on this machine may be polled
// every second, any other every minute.
func Interval(asked time.Duration, loopback bool) time.Duration {
	switch {
	case asked == 0, asked == Auto:
		return defaultInterval
	case loopback:
		return max(asked, minLoopback)
	}
	return max(asked, minInterval)
}

// Hints are what a feed and its server say about being polled.
type Hints struct {
	MaxAge     time.Duration `json:"max_age,omitempty"`    // from Cache-Control or Expires
	Age        time.Duration `json:"age,omitempty"`        // how much of MaxAge the answer has spent in a cache
	TTL        time.Duration `json:"ttl,omitempty"`        // from the feed
	Validators bool          `json:"validators,omitempty"` // it sends ETag or Last-Modified
}

// A State is what a feed's polls have left to know. The zero State is due.
type State struct {
	Polled      time.Time    `json:"polled,omitzero"`
	Due         time.Time    `json:"due,omitzero"`
	Failures    int          `json:"failures,omitempty"`  // in a row
	TimedOut    bool         `json:"timed_out,omitempty"` // when it was last asked
	Pause       Pause        `json:"pause,omitzero"`
	PausedSince time.Time    `json:"paused_since,omitzero"` // the first of the pauses in a row
	Outage      OutageMember `json:"outage,omitzero"`
}

// A Pause is a server's request, by Retry-After, to be left alone.
type Pause struct {
	Until time.Time `json:"until"`
	Host  string    `json:"host,omitempty"` // if it is for all of this host and port
}

// An Outcome describes a poll. With no Failure and no Pause, it succeeded.
type Outcome struct {
	Interval time.Duration
	Hints    Hints
	File     bool // the feed is a file
	ByHand   bool // it was asked whether or not it was due
	ByName   bool // and even if it was paused

	Pause    Pause
	Failure  string    // the Kind of an [entry.Failure]
	InOutage bool      // see [Outage.Fail]
	Skipped  time.Time // if it failed unasked: when its host is tried again
}

// After returns a feed's state after a poll that ended at now. jitter is a number
// from 0 up to 1, which the caller draws at random.
func After(s State, o Outcome, now time.Time, jitter float64) State {
	after := func(wait time.Duration) time.Time { return now.Add(wait).Add(scale(wait, 0.1*jitter)) }
	switch {
	case !o.Skipped.IsZero():
		s.Due = o.Skipped
	case o.Failure != "":
		s = afterFailure(s, o, now, jitter)
	case o.Pause != Pause{}:
		s = State{Polled: now, Failures: s.Failures, Pause: o.Pause, PausedSince: cmp.Or(s.PausedSince, now)}
		s.Due = after(max(o.Interval, o.Pause.Until.Sub(now)))
	default:
		s = State{Polled: now, Due: after(max(o.Interval, o.Hints.wait()))}
	}
	if o.File {
		s.Due = now.Add(o.Interval)
	}
	return s
}

func (h Hints) wait() time.Duration {
	wait := min(max(h.MaxAge-h.Age, h.TTL), maxWait)
	if !h.Validators {
		return max(wait, minUnconditional)
	}
	return wait
}

func afterFailure(s State, o Outcome, now time.Time, jitter float64) State {
	next := State{Polled: now, Failures: s.Failures + 1, TimedOut: o.Failure == entry.FailureTimeout, Outage: s.Outage}
	if IsOurFault(o.Failure) { // the server has not taken its pause back
		next.Pause, next.PausedSince = s.Pause, s.PausedSince
	}
	early := s.DueAt(now).After(now)
	refresh := o.ByName || o.ByHand && early && s.Failures > 0
	if refresh {
		next.Failures = max(s.Failures, 1)
	}
	mayBeOurs := o.InOutage || next.TimedOut || o.Failure == entry.FailureNetwork
	wait := backoff(o.Interval, next.Failures, mayBeOurs, jitter)
	if refresh && early {
		wait = min(wait, s.Due.Sub(now))
	}
	next.Due = now.Add(max(wait, next.Pause.Until.Sub(now)))
	return next
}

func backoff(interval time.Duration, failures int, mayBeOurs bool, jitter float64) time.Duration {
	limit := maxWait
	if mayBeOurs {
		limit = maxNetworkWait
	}
	switch {
	case mayBeOurs && interval > limit:
		return scale(doubled(limit, failures-1, interval), 0.75+0.25*jitter)
	case interval >= limit:
		return interval
	}
	return min(max(scale(doubled(interval, failures, limit), 0.75+0.5*jitter), interval), limit)
}

func doubled(wait time.Duration, times int, limit time.Duration) time.Duration {
	for ; times > 0 && wait < limit; times-- {
		wait += min(wait, limit-wait)
	}
	return wait
}

func scale(d time.Duration, factor float64) time.Duration {
	return time.Duration(float64(d) * factor)
}

// IsOurFault reports whether a kind of failure says nothing of the feed's server.
func IsOurFault(kind string) bool { return kind == entry.FailureStorage || kind == entry.FailureConfig }

// DueAt returns when the feed is due. If the clock was set back since its last
// poll, there is no telling how long it has waited, and that is now.
func (s State) DueAt(now time.Time) time.Time { return unlessSetBack(now, s.Polled, s.Due) }

// unlessSetBack returns due, or now if that was decided at a time still to come.
func unlessSetBack(now, decided, due time.Time) time.Time {
	if decided.Sub(now) > time.Minute {
		return now
	}
	return due
}

// IsPaused reports whether a pause that the feed's server asked for still lasts.
func (s State) IsPaused(now time.Time) bool {
	return unlessSetBack(now, s.Polled, s.Pause.Until).After(now)
}

// PausedTooLong reports whether the feed counts as failing for its pauses.
func (s State) PausedTooLong() bool {
	return !s.PausedSince.IsZero() && s.Polled.Sub(s.PausedSince) >= maxPauses
}

// Compare orders feeds that are polled together. Their host may be given up part
// of the way, so those go first that were asked longest ago, and those that timed
// out go last.
func Compare(a, b State) int {
	switch {
	case a.TimedOut == b.TimedOut:
		return a.Polled.Compare(b.Polled)
	case a.TimedOut:
		return 1
	}
	return -1
}

// MayRetryMove reports whether to try again a new address that a feed has named,
// and that was of no use when last tried. That is done once an hour.
func MayRetryMove(now, tried time.Time) bool { return now.Sub(tried).Abs() >= retryMove }

// MayRevalidate reports whether a request may carry validators, given when the
// feed was last sent whole. Once a week it may not, since some servers answer
// 304 for ever.
func MayRevalidate(now, lastWhole time.Time) bool {
	return now.Sub(lastWhole).Abs() < trustValidators
}

// Stagger returns how long the i-th of n overdue feeds waits when a daemon
// starts, so that they do not all go out at once. It is under 30 seconds.
func Stagger(i, n int) time.Duration {
	return time.Duration(i) * min(maxStagger/time.Duration(max(n, 1)), time.Second)
}
