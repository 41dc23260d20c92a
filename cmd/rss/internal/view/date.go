package view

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

// ParseDateFormat checks a format as the user typed it.
func ParseDateFormat(text string) (DateFormat, error) {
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
		if out.WriteString(literal); !found {
			return out.String(), nil
		}
		if rest == "" || directives[rest[0]] == "" {
			return "", fmt.Errorf("%%%.1s is no part of a date", rest)
		}
		out.WriteString(t.Format(directives[rest[0]]))
		pattern = rest[1:]
	}
}

// Date returns a time as a list shows it.
func (l Look) Date(t time.Time) string {
	t = t.In(l.Now.Location())
	switch l.Dates {
	case Relative:
		return relative(t, l.Now)
	case ISO:
		return t.Format(isoLayout)
	}
	text, _ := strftime(string(l.Dates), t)
	return text
}

// FullDate is like [Look.Date], but never relative.
func (l Look) FullDate(t time.Time) string {
	if l.Dates == Relative {
		l.Dates = ISO
	}
	return l.Date(t)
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
