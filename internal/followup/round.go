package followup

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
)

// patience is for how many timeouts a round goes on making requests.
const patience = 4

// An Outcome says how a request has ended. It is zero for one that was not tried.
type Outcome int

const (
	Settled   Outcome = iota + 1 // it was answered, or failed for good
	Failed                       // it failed in a way that may pass
	Postponed                    // the round had no time left, or was stopped
)

// Again reports whether the request is still to be made.
func (o Outcome) Again() bool { return o == Failed || o == Postponed }

// A Round is the requests of one poll, which must not keep the feed waiting for
// long. The limits that all polls share are those of package fetch.
type Round struct {
	end time.Time // zero if it has none

	mu     sync.Mutex
	silent map[string]bool // hosts
}

// NewRound returns the round of a poll that began at the given time, and allows
// each request the given timeout.
func NewRound(began time.Time, timeout time.Duration) *Round {
	return &Round{end: began.Add(patience * timeout), silent: map[string]bool{}}
}

// NewEndlessRound returns a round for which no feed waits.
func NewEndlessRound() *Round { return &Round{silent: map[string]bool{}} }

// Try calls request, unless the round is over or the host of the address has
// already let it wait in vain. It returns the request's error, if that is news.
func (r *Round) Try(ctx context.Context, address string, request func() error) (Outcome, error) {
	host := fetch.Host(address)
	if ctx.Err() != nil || !r.end.IsZero() && time.Now().After(r.end) {
		return Postponed, nil
	}
	r.mu.Lock()
	silent := r.silent[host]
	r.mu.Unlock()
	if silent {
		return Failed, nil
	}
	err := request()
	if err != nil && ctx.Err() != nil {
		return Postponed, nil
	}
	if !MayPass(err) {
		return Settled, err
	}
	_, givenUp := errors.AsType[*fetch.Skip](err)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.silent[host] = r.silent[host] || givenUp || errors.Is(err, context.DeadlineExceeded)
	return Failed, err
}

// MayPass reports whether a request that ended in this way is worth making again.
func MayPass(err error) bool {
	if _, paused := errors.AsType[*fetch.Pause](err); paused {
		return true
	}
	kind := fetch.KindOf(err) // none if the answer came, whether or not it was of use
	switch kind {
	case entry.FailureNetwork, entry.FailureTimeout, entry.FailureStorage, entry.FailureConfig,
		entry.FailureHTTP(http.StatusRequestTimeout), entry.FailureHTTP(http.StatusTooManyRequests):
		return true
	}
	return strings.HasPrefix(kind, "http-5")
}

// IsAbsent reports whether a request has ended in 404 or 410.
func IsAbsent(err error) bool {
	kind := fetch.KindOf(err)
	return kind == entry.FailureHTTP(http.StatusNotFound) || kind == entry.FailureHTTP(http.StatusGone)
}
