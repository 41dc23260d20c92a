package rssd

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var intervalPart = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([a-z]+)\s*`)

// ParseInterval reads a length of time as it stands in a subscription file:
// "90s", "30m", "1h30m", "1d", "2 weeks" or bare seconds, in any letter case.
func ParseInterval(text string) (time.Duration, error) {
	const century = 100 * 365 * 24 * time.Hour

	rest := strings.ToLower(strings.TrimSpace(text))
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
	case "w", "week", "weeks":
		return 7 * 24 * time.Hour
	}
	return 0
}

// formatInterval writes d as a person would: "1h30m" for "1h30m0s".
func formatInterval(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d%day == 0:
		return strconv.Itoa(int(d/day)) + "d"
	case d%time.Hour == 0:
		return strings.TrimSuffix(d.String(), "0m0s")
	case d%time.Minute == 0:
		return strings.TrimSuffix(d.String(), "0s")
	}
	return d.String()
}
