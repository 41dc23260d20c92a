// Package schedule decides when a feed is polled next, from what its server
// said and from how the last polls went.
//
// It reads no clock and rolls no dice: the time and the jitter are arguments.
// A jitter is a number from 0 up to 1, which the caller draws at random.
package schedule

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	defaultInterval  = 15 * time.Minute
	minInterval      = time.Minute
	minLoopback      = time.Second
	minUnconditional = 30 * time.Minute // for a feed that must be sent whole every time
	maxWait          = 6 * time.Hour    // that a hint or a failure can cause
	maxNetworkWait   = time.Hour        // shorter, since the fault may be ours
	maxRetryAfter    = 24 * time.Hour
	maxStagger       = 30 * time.Second
	trustValidators  = 7 * 24 * time.Hour
)

// Interval returns the time between polls for a subscription that asks for
// the given one, or with zero for none. A feed on this machine may be polled
// every second, any other every minute.
func Interval(asked time.Duration, loopback bool) time.Duration {
	switch {
	case asked == 0:
		return defaultInterval
	case loopback:
		return max(asked, minLoopback)
	}
	return max(asked, minInterval)
}

// Hints are what a feed and its server say about being polled.
type Hints struct {
	MaxAge     time.Duration `json:"max_age,omitempty"`    // from Cache-Control
	Age        time.Duration `json:"age,omitempty"`        // how much of MaxAge the answer has spent in a cache
	TTL        time.Duration `json:"ttl,omitempty"`        // from the feed
	Validators bool          `json:"validators,omitempty"` // it sends ETag or Last-Modified
}

// AfterSuccess returns when a feed is due that was polled successfully at now.
// Hints can only lengthen the interval, and jitter adds up to a tenth.
func AfterSuccess(now time.Time, interval time.Duration, hints Hints, jitter float64) time.Time {
	wait := max(interval, min(max(hints.MaxAge-hints.Age, hints.TTL), maxWait))
	if !hints.Validators {
		wait = max(wait, minUnconditional)
	}
	return now.Add(wait).Add(scale(wait, 0.1*jitter))
}

// AfterFailure returns when a feed is due that has failed so many times in a
// row, the last at now. The interval doubles with each failure, give or take a
// quarter, up to six hours, or to one if the network is what failed.
//
// An interval that is longer than that stays as it is, but a fault of the
// network is not to cost all of it: the wait is then an hour at most, and
// doubles up to the interval.
func AfterFailure(now time.Time, interval time.Duration, failures int, network bool, jitter float64) time.Time {
	limit := maxWait
	if network {
		limit = maxNetworkWait
	}
	if network && interval > limit {
		wait := doubled(limit, failures-1, interval)
		return now.Add(scale(wait, 0.75+0.25*jitter))
	}
	if interval >= limit {
		return now.Add(interval)
	}
	wait := scale(doubled(interval, failures, limit), 0.75+0.5*jitter)
	return now.Add(min(max(wait, interval), limit))
}

func doubled(wait time.Duration, times int, limit time.Duration) time.Duration {
	for ; times > 0 && wait < limit; times-- {
		wait += min(wait, limit-wait)
	}
	return wait
}

// AfterThrottle returns when a feed is due whose server asked at now to be left
// alone until the given time. Being throttled never makes it due sooner.
func AfterThrottle(now time.Time, interval time.Duration, until time.Time, jitter float64) time.Time {
	wait := max(interval, until.Sub(now))
	return now.Add(wait).Add(scale(wait, 0.1*jitter))
}

// Revisit returns when to ask again for a page that has been of interest since
// start, and was last asked for at last. The gap is the page's age by then, so
// that it doubles each time, but at least minGap and at most a day.
func Revisit(start, last time.Time, minGap time.Duration) time.Time {
	return last.Add(min(max(last.Sub(start), minGap), 24*time.Hour))
}

// Due guards against a clock that was set back. It returns due, unless that was
// decided at a time which is still to come: then there is no telling how long
// the feed has waited, and it returns now.
func Due(now, decided, due time.Time) time.Time {
	if decided.Sub(now) > time.Minute {
		return now
	}
	return due
}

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

func scale(d time.Duration, factor float64) time.Duration {
	return time.Duration(float64(d) * factor)
}

// MaxAge returns the max-age of a Cache-Control header. It returns zero if there
// is none, or if no-cache or no-store overrules it.
func MaxAge(cacheControl string) (age time.Duration) {
	for directive := range strings.SplitSeq(strings.ToLower(cacheControl), ",") {
		name, value, hasValue := strings.Cut(directive, "=")
		switch name = strings.TrimSpace(name); {
		case name == "no-store", name == "no-cache" && !hasValue: // with a value, it is about some headers only
			return 0
		case name == "max-age" && age == 0:
			age, _ = seconds(strings.Trim(value, ` "`))
		}
	}
	return age
}

// Age reads an Age header. It returns zero for one that cannot be read.
func Age(header string) time.Duration {
	first, _, _ := strings.Cut(header, ",")
	age, _ := seconds(strings.TrimSpace(first))
	return age
}

// RetryAfter reads a Retry-After header that was received at now, in seconds or
// as a date. It returns the end of the wait, which is a day away at most, and
// whether the header could be read.
func RetryAfter(now time.Time, header string) (time.Time, bool) {
	header = strings.TrimSpace(header)
	wait, ok := seconds(header)
	if date, err := http.ParseTime(header); err == nil {
		wait, ok = date.Sub(now), true
	}
	return now.Add(min(max(wait, 0), maxRetryAfter)), ok
}

// seconds reads a number of seconds. One that is too large is very long.
func seconds(text string) (time.Duration, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return time.Duration(n) * time.Second, err == nil || errors.Is(err, strconv.ErrRange)
}
