package schedule

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// MaxAge returns the max-age of a Cache-Control header, or zero.
func MaxAge(cacheControl string) time.Duration {
	for directive := range strings.SplitSeq(cacheControl, ",") {
		name, value, _ := strings.Cut(directive, "=")
		if strings.EqualFold(strings.TrimSpace(name), "max-age") {
			age, _ := seconds(strings.Trim(value, ` "`))
			return age
		}
	}
	return 0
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
