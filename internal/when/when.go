// Package when reads ages, dates and lengths of time as people type them. It is pure.
package when

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// capitalM is months to some programs and minutes to others, unless hours precede it.
var capitalM = regexp.MustCompile(`^[^hH]*\d\s*M([^A-Za-z]|$)`)

// ErrAmbiguousUnit is the error for an age whose m may mean months or minutes.
var ErrAmbiguousUnit = errors.New("write mo for months, or min for minutes")

// Parse reads an age such as 12h, 7d or "2 weeks ago", or a date such as today,
// 2026-07 or 2026-07-13T09:00, as a search does. A date with no zone is in that of now.
func Parse(text string, now time.Time) (time.Time, error) {
	if capitalM.MatchString(text) {
		return time.Time{}, ErrAmbiguousUnit
	}
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2", "2006/1/2", "2006-1", "2006"} {
		t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), now.Location())
		if err == nil && layout == "2006" && (t.Year() < 1900 || t.Year() > 2100) { // 3600 is seconds, and 0900 a time of day
			return time.Time{}, errors.New("as a year that is too long ago or too far ahead, and an age needs a unit, as in 12h")
		} else if err == nil {
			return t, nil
		}
	}
	if t, ok := goBack(now, strings.TrimSuffix(text, " ago")); ok {
		return t, nil
	}
	return time.Time{}, errors.New("want an age such as 12h, 7d or 2w, or a date such as 2026-07-13")
}

var fewM = regexp.MustCompile(`^\s*(\d|1[0-2])\s*m\b`)

// MayBeMonths reports whether a text that is read as minutes, such as 6m, may be meant as months.
func MayBeMonths(text string) bool { return fewM.MatchString(text) }

// MuteEnd reads how long a mute is to last, such as 12h, 7d or 2w, and returns its end.
func MuteEnd(length string, now time.Time) (time.Time, error) {
	d, err := ParseInterval(length)
	if MayBeMonths(length) || capitalM.MatchString(length) {
		return time.Time{}, errors.New("write min for minutes, or days for months, as in 90d")
	} else if err != nil || d <= 0 || strings.Trim(length, "0123456789 ") == "" { // 7 is hardly meant as seconds
		return time.Time{}, errors.New("want a time such as 12h, 7d or 2w")
	}
	return now.Add(d + time.Second - 1).Truncate(time.Second), nil
}

// goBack takes an age such as "1d12h" or "2 weeks" from t. Its units are those
// of an interval, and months and years. From a day up they follow the calendar.
func goBack(t time.Time, age string) (_ time.Time, ok bool) {
	const day = 24 * time.Hour
	part := regexp.MustCompile(`(\d{1,5}) *([a-z]+) *`)
	for _, m := range part.FindAllStringSubmatch(age, -1) {
		n, _ := strconv.Atoi(m[1])
		switch unit, err := ParseInterval("1" + m[2]); {
		case m[2] == "mo" || m[2] == "month" || m[2] == "months":
			t = t.AddDate(0, -n, 0)
		case m[2] == "y" || m[2] == "yr" || m[2] == "yrs" || m[2] == "year" || m[2] == "years":
			t = t.AddDate(-n, 0, 0)
		case err != nil:
			return t, false
		case unit >= day:
			t = t.AddDate(0, 0, -n*int(unit/day))
		default:
			t = t.Add(-time.Duration(n) * unit)
		}
	}
	return t, age != "" && part.ReplaceAllString(age, "") == ""
}
