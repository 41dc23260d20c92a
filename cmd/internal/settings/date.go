package settings

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A DateFormat is [Relative], [ISO], or a pattern as for strftime.
type DateFormat string

// The formats that have names.
const (
	Relative DateFormat = "relative" // "3h ago"; past a week, the day
	ISO      DateFormat = "iso"      // "2026-07-13 14:05"
)

const isoLayout = "2006-01-02 15:04"

var directives = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'b': "Jan", 'B': "January", 'd': "02", 'e': "_2", 'a': "Mon", 'A': "Monday",
	'H': "15", 'I': "03", 'M': "04", 'S': "05", 'p': "PM", 'Z': "MST", 'z': "-0700",
	'F': time.DateOnly, 'T': time.TimeOnly, 'R': "15:04", '%': "%",
}

// parseDateFormat checks a format as the user typed it.
func parseDateFormat(text string) (DateFormat, error) {
	if named := DateFormat(strings.ToLower(text)); named == Relative || named == ISO {
		return named, nil
	}
	if !strings.Contains(text, "%") {
		return "", errors.New(`want relative, iso, or a pattern such as "%d %b %Y"`)
	}
	_, err := strftime(text, time.Time{})
	return DateFormat(cli.SafeLine(text)), err
}

func strftime(pattern string, t time.Time) (string, error) {
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(pattern, "%")
		out.WriteString(literal)
		if !found {
			return out.String(), nil
		}
		if rest == "" || directives[rest[0]] == "" {
			return "", fmt.Errorf("%%%.1s is no part of a date", rest)
		}
		out.WriteString(t.Format(directives[rest[0]]))
		pattern = rest[1:]
	}
}

// Format writes t, in the zone of now.
func (f DateFormat) Format(t, now time.Time) string {
	t = t.In(now.Location())
	switch f {
	case Relative:
		return relative(t, now)
	case ISO:
		return t.Format(isoLayout)
	}
	text, _ := strftime(string(f), t)
	return text
}

func relative(t, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(t); {
	case age.Abs() < time.Minute:
		return "now"
	case age > 0 && age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age > 0 && age < day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age > 0 && age < 7*day:
		return fmt.Sprintf("%dd ago", age/day)
	case t.Year() == now.Year():
		return t.Format("Jan _2")
	}
	return t.Format(time.DateOnly)
}
