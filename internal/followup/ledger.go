// Package followup decides about the requests that an entry owes once its feed
// is read, such as the one for its article.
//
// The tree says what is owed: the caller reads a [Need] from the files. A [Ledger]
// only spaces the requests, so it can be lost, and made again by noting the needs
// of the last [RetryFor]. A [Round] makes the requests of one poll, and says how
// each has ended.
//
// What is missing is asked for at once, and again after 10 minutes, for three days.
// What is watched is asked for after an hour. Each gap is as long as all before
// it together, and a day at most. If it is found absent, it is asked for again in
// an hour, even past the end of its watch.
package followup

import (
	"cmp"
	"time"

	"github.com/rssd-dev/rssd/internal/fetch"
)

// RetryFor is how long a request that keeps failing is made again.
const RetryFor = 3 * 24 * time.Hour

const (
	firstRetry = 10 * time.Minute
	firstWatch = time.Hour
	longestGap = 24 * time.Hour
	holdFor    = time.Hour
)

// A Need is what a stored revision calls for.
type Need struct {
	Revision  int
	Stored    time.Time
	Missing   bool          // it lacks what the request would bring
	FirstSeen time.Time     // when its entry was
	Watch     time.Duration // for how long after that the request is repeated
}

// A Ledger has a Record for each request that may be made again. Its key is what
// is asked for once, such as an entry or an address. It reads no clock.
type Ledger[K comparable] map[K]Record

// A Record is what is known of one request.
type Record struct {
	fetch.Validators           // of the answer that is stored
	Asked            time.Time `json:"asked,omitzero"`
	Due              time.Time `json:"due,omitzero"`      // zero if it is made only on request
	Until            time.Time `json:"until,omitzero"`    // the end of the retries, or of the watch
	Held             time.Time `json:"held,omitzero"`     // see [Ledger.Hold]
	Owed             time.Time `json:"owed,omitzero"`     // see [Ledger.Owe]
	Settled          int       `json:"settled,omitempty"` // a revision that needs no retry, whatever it lacks
	Refused          bool      `json:"refused,omitempty"` // see [Ledger.End]
	Memo             string    `json:"memo,omitempty"`    // the first that an attempt had
	Missed           int       `json:"missed,omitempty"`  // how many of the last attempts in a row found it absent

	// The caller notes here that the entry's item has left its feed, and when it was last listed.
	Left   bool      `json:"left,omitempty"`
	Listed time.Time `json:"listed,omitzero"`
}

// An Attempt is what became of a request.
type Attempt struct {
	Outcome    Outcome
	Absent     bool // see [IsAbsent]
	Validators fetch.Validators
	Memo       string // what the caller wants to compare later answers with
}

// IsDue reports whether the time for the request has come.
func (r Record) IsDue(now time.Time) bool { return !r.Due.IsZero() && !r.Due.After(now) }

// Note records a need and the attempt to meet it, if one was made, and decides
// when the request is due.
func (l Ledger[K]) Note(key K, need Need, a Attempt, now time.Time) {
	r := l[key]
	switch a.Outcome {
	case Settled:
		r.Asked, r.Validators, r.Settled, r.Owed = now, a.Validators, need.Revision, time.Time{}
	case Failed:
		r.Asked = now
	}
	if a.Absent {
		r.Missed++
	} else if a.Outcome == Settled || a.Outcome == Failed {
		r.Missed = 0
	}
	r.Memo = cmp.Or(r.Memo, a.Memo)
	l[key] = r.scheduled(need)
	if !l[key].Until.After(now) {
		delete(l, key)
	}
}

// Owe records a need that no file shows, as when an item has changed and its page
// was not read. It is treated as a failed request, until one is settled.
func (l Ledger[K]) Owe(key K, now time.Time) {
	r := l[key]
	r.Asked, r.Owed = now, cmp.Or(r.Owed, now)
	l[key] = r.scheduled(Need{})
}

// Want records a need that arises now, and is due at once. See [Ledger.End].
func (l Ledger[K]) Want(key K, now time.Time) {
	l[key] = Record{}.scheduled(Need{Revision: 1, Stored: now, Missing: true})
}

// End records how a request of [Ledger.Want] has ended. One that has failed for
// good is remembered for [RetryFor], and is never due.
func (l Ledger[K]) End(key K, outcome Outcome, err error, now time.Time) {
	switch r, wanted := l[key]; {
	case !wanted:
	case outcome == Failed:
		l.Note(key, Need{Revision: 1, Stored: r.Until.Add(-RetryFor), Missing: true}, Attempt{Outcome: Failed}, now)
	case outcome == Settled && err != nil:
		l[key] = Record{Until: now.Add(RetryFor), Refused: true}
	case outcome == Settled:
		delete(l, key)
	}
}

// Discard records that an answer was not stored, so that it is sent whole again.
func (l Ledger[K]) Discard(key K) {
	r := l[key]
	r.Validators = fetch.Validators{}
	l[key] = r
}

// Hold puts off whatever is owed for an hour, after an answer of little worth.
func (l Ledger[K]) Hold(key K, now time.Time) {
	r := l[key]
	r.Held = now.Add(holdFor)
	l[key] = r
}

// Due forgets the requests whose time is over. Of the rest it returns those that
// are due, or all. Before one is found absent for the second time, those that were
// not made since the first are due too, to show whether it is alone in that.
func (l Ledger[K]) Due(now time.Time, all bool) map[K]bool {
	due := map[K]bool{}
	for key, r := range l {
		switch {
		case r.Until.After(now):
			if all && !r.Refused || r.IsDue(now) {
				due[key] = true
			}
		case r.Held.After(now):
			l[key] = Record{Held: r.Held}
		default:
			delete(l, key)
		}
	}
	var missed time.Time
	for key := range due {
		if r := l[key]; r.Missed == 1 {
			missed = later(missed, r.Asked)
		}
	}
	for key, r := range l {
		if r.Missed == 0 && r.Until.After(now) && !r.Held.After(now) && r.Asked.Before(missed) {
			due[key] = true
		}
	}
	return due
}

// Before returns when the first request is due, if that is before t, and else t.
func (l Ledger[K]) Before(t time.Time) time.Time {
	for _, r := range l {
		if !r.Due.IsZero() && r.Due.Before(t) {
			t = r.Due
		}
	}
	return t
}

// scheduled returns the record with the times that a need calls for.
func (r Record) scheduled(n Need) Record {
	r.Due, r.Until = time.Time{}, time.Time{}
	switch {
	case !r.Owed.IsZero():
		r.Due, r.Until = later(r.Held, after(r.Owed, r.Asked, firstRetry)), r.Owed.Add(RetryFor)
	case n.Missing && r.Settled != n.Revision:
		r.Due, r.Until = n.Stored, n.Stored.Add(RetryFor)
		if !r.Asked.IsZero() {
			r.Due = after(n.Stored, r.Asked, firstRetry)
		}
	case n.Watch > 0 && r.Missed == 1:
		r.Due, r.Until = r.Asked.Add(firstWatch), later(n.FirstSeen.Add(n.Watch), r.Asked.Add(RetryFor))
	case n.Watch > 0:
		r.Due, r.Until = after(n.FirstSeen, later(r.Asked, n.Stored), firstWatch), n.FirstSeen.Add(n.Watch)
	}
	if r.Due.After(r.Until) {
		r.Due = time.Time{}
	}
	return r
}

// after returns when to repeat a request that has been of interest since start.
func after(start, asked time.Time, shortestGap time.Duration) time.Time {
	return asked.Add(min(max(asked.Sub(start), shortestGap), longestGap))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
