package when

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var intervalPart = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([a-z]+)\s*`)

// monthsOrMinutes is an M with a count that fits months. Nobody waits 15 of them.
var monthsOrMinutes = regexp.MustCompile(`^((?:\d|1[0-2])(?:\.\d+)?)\s*M$`)

var adverbs = map[string]string{"hourly": "1h", "daily": "1d", "weekly": "1w", "monthly": "1mo"}

// ParseInterval reads a length of time, such as "1h30m", "2 weeks", "daily" or bare
// seconds. A month is 30 days.
func ParseInterval(text string) (time.Duration, error) {
	const century = 100 * 365 * 24 * time.Hour

	if m := monthsOrMinutes.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		return 0, fmt.Errorf("%q is unclear: write %[2]smo for months, or %[2]smin for minutes", text, m[1])
	}
	rest := strings.ToLower(strings.TrimSpace(text))
	rest = cmp.Or(adverbs[rest], rest)
	if strings.Trim(rest, "0123456789") == "" {
		rest += "s"
	}
	var total float64
	for rest != "" {
		part := intervalPart.FindStringSubmatch(rest)
		if part == nil || intervalUnit(part[2]) == 0 {
			return 0, fmt.Errorf("%q is not an interval such as 90s, 30m, 1h30m or 1d", text)
		}
		count, _ := strconv.ParseFloat(part[1], 64) // too many digits give infinity
		total += count * float64(intervalUnit(part[2]).Milliseconds())
		rest = rest[len(part[0]):]
	}
	if total < 1 || total > float64(century.Milliseconds()) {
		return 0, fmt.Errorf("the interval %q must be above zero and under 100 years", text)
	}
	return time.Duration(math.Round(total)) * time.Millisecond, nil
}

func intervalUnit(word string) time.Duration {
	switch word {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	case "w", "wk", "wks", "week", "weeks":
		return 7 * 24 * time.Hour
	case "mo", "month", "months":
		return 30 * 24 * time.Hour
	}
	return 0
}
