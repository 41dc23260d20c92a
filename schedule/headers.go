package schedule

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxAge reads a Cache-Control header, in which no-cache and no-store overrule max-age.
func maxAge(cacheControl string) (age time.Duration, decided bool) {
	for directive := range strings.SplitSeq(strings.ToLower(cacheControl), ",") {
		name, value, hasValue := strings.Cut(directive, "=")
		switch name = strings.TrimSpace(name); {
		case name == "no-store", name == "no-cache" && !hasValue: // with a value, it is about some headers only
			return 0, true
		case name == "max-age" && age == 0:
			age, _ = seconds(strings.Trim(value, ` "`))
			decided = true
		}
	}
	return age, decided
}

// Lifetime returns how long an answer that was received at now stays fresh, by its
// Cache-Control or else its Expires, and whether it has either header. Expires
// counts from Date, so the server's clock may be wrong.
func Lifetime(now time.Time, header http.Header) (_ time.Duration, stated bool) {
	control, expires := strings.Join(header.Values("Cache-Control"), ","), header.Get("Expires")
	if age, decided := maxAge(control); decided {
		return age, true
	}
	end, err := http.ParseTime(expires)
	if err != nil {
		return 0, control != "" || expires != ""
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return max(end.Sub(now), 0), true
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
