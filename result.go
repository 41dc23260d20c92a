package rssd

import (
	"errors"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A Result says how the poll of one feed went.
type Result struct {
	Feed    string
	Outcome Outcome

	New, Revised int // entries stored
	Deferred     int // new items that wait for later polls; see [Subscription.MaxNew]
	Suppressed   int // edits that wait; see [Subscription.MaxRevisions]

	Next time.Time // when the feed is due again; zero if never

	// Err is set if Outcome is Failed. It is an [*entry.Failure], or a
	// [*FileError] if the subscription is invalid.
	Err error
}

// An Outcome is the way in which a poll ended.
type Outcome string

// The outcomes of a poll.
const (
	Succeeded Outcome = "succeeded" // the feed was read, whether or not it had news
	Unchanged Outcome = "unchanged" // it is as it was at the last poll
	Throttled Outcome = "throttled" // its server has asked for a pause, now or earlier
	Gone      Outcome = "gone"      // it was not requested, since it once failed with a 410
	Failed    Outcome = "failed"
)

// outcomeOf holds the kinds of event that end a poll.
var outcomeOf = map[EventKind]Outcome{
	FeedPollSucceeded: Succeeded, FeedUnchanged: Unchanged, FeedThrottled: Throttled, FeedPollFailed: Failed,
}

// event returns the event that ends the poll.
func (r Result) event(forced bool) Event {
	ev := Event{Feed: r.Feed, Data: EventData{
		New: r.New, Revised: r.Revised, Deferred: r.Deferred, Suppressed: r.Suppressed,
		Next: r.Next.Truncate(time.Second), Forced: forced,
	}}
	for kind, outcome := range outcomeOf {
		if outcome == r.Outcome {
			ev.Kind = kind
		}
	}
	if failure, ok := errors.AsType[*entry.Failure](r.Err); ok {
		ev.Data.ErrorKind, ev.Data.Error = failure.Kind, failure.Message
	}
	return ev
}

// resultOf is the inverse of [Result.event].
func resultOf(ev Event) Result {
	d := ev.Data
	r := Result{
		Feed: ev.Feed, Outcome: outcomeOf[ev.Kind],
		New: d.New, Revised: d.Revised, Deferred: d.Deferred, Suppressed: d.Suppressed, Next: d.Next,
	}
	if r.Outcome == Failed {
		r.Err = &entry.Failure{Kind: d.ErrorKind, Message: d.Error}
	}
	return r
}
