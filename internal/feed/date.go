package feed

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// parseDate reads a date in any of the forms that feeds use, and returns it in
// UTC, to the second. It is zero if there is none, and for the values that
// programs write when they have none: the year 1 and the Unix epoch.
func parseDate(s string) time.Time {
	s = strings.TrimSpace(s)
	if s == "" || len(s) > 100 {
		return time.Time{}
	}
	t, isStandard := parseStandard(s)
	if !isStandard {
		t = parseLoosely(strings.ToLower(s))
	}
	const widestOffset = 14 * time.Hour // the epoch may be written in local time
	if t.Year() < 1000 || t.Sub(time.Unix(0, 0)).Abs() <= widestOffset {
		return time.Time{}
	}
	last := time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC) // that a document can hold
	return time.Unix(min(t.Unix(), last.Unix()), 0).UTC()
}

// parseStandard is the fast way, for the forms that most feeds keep to. None
// has a zone name, which package time would look up in the machine's own zone.
func parseStandard(s string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

var (
	compactPattern = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d))?(\D|$)`)
	clockPattern   = regexp.MustCompile(`(?:^|[^\d:+-])(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,]\d+)?)?(?:\s*([ap])\.?m\b\.?)?`)
	offsetPattern  = regexp.MustCompile(`(?:^|[^\d])([+-])(\d\d?):?(\d\d)?\b`)
)

// parseLoosely takes the time of day out of s, and reads the day and the zone
// from what is left. A date with no zone, or an unknown one, is in UTC.
func parseLoosely(s string) time.Time {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil && len(s) == 10 {
		return time.Unix(n, 0)
	} else if err == nil && len(s) == 13 {
		return time.UnixMilli(n)
	}
	if m := compactPattern.FindStringSubmatch(s); m != nil {
		s = m[1] + "-" + m[2] + "-" + m[3] + " " + m[4] + ":" + m[5] + ":" + m[6] + m[7] + s[len(m[0]):]
	}

	var hour, minute, second, offset int
	var half string // of the day: "a", "p" or neither
	if at := clockPattern.FindStringSubmatchIndex(s); at != nil {
		group := func(n int) string { return s[max(at[2*n], 0):max(at[2*n+1], 0)] }
		hour, minute, second, half = number(group(1)), number(group(2)), number(group(3)), group(4)
		var rest string
		offset, rest = cutZone(s[at[1]:])
		rest, _, _ = strings.Cut(rest, "(") // "(Novosibirsk Time)" names no month
		s = s[:at[2]] + " " + rest
	}
	switch {
	case half == "a" && hour == 12:
		hour = 0
	case half == "p" && hour < 12:
		hour += 12
	}
	year, month, day := readDay(s, half != "")
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != day || year > 9999 || hour > 24 || minute > 59 || second > 60 {
		return time.Time{}
	}
	return t.Add(time.Duration((hour*60+minute-offset)*60+second) * time.Second)
}

// cutZone finds the zone in what follows the time of day, and returns its
// offset in minutes. A number outranks a name, as in "+0200 (CEST)".
func cutZone(s string) (offset int, rest string) {
	if m := offsetPattern.FindStringSubmatch(s); m != nil && number(m[2]) <= 14 {
		offset = number(m[2])*60 + number(m[3])
		if m[1] == "-" {
			offset = -offset
		}
		return offset, strings.Replace(s, m[0], " ", 1)
	}
	for _, word := range words(s) {
		if offset, known := zones[word]; known {
			return offset, s
		}
	}
	return 0, s
}

// readDay returns the day that s names, or zeros. Only a twelve-hour clock
// settles whether 04/09/2025 is in April; without one, it is no date.
func readDay(s string, hasTwelveHours bool) (year, month, day int) {
	for _, word := range words(s) {
		// The last counts, since "mar" is also Tuesday in several languages.
		if m := monthOf(word); m != 0 {
			month = m
		}
	}
	digits := strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	if len(digits) < 2 {
		return 0, 0, 0
	}
	first, second := number(digits[0]), number(digits[1])
	switch startsWithYear := len(digits[0]) == 4; {
	case startsWithYear && len(digits) > 2:
		return first, second, number(digits[2])
	case startsWithYear && month != 0:
		return first, month, second
	case startsWithYear:
		return first, second, 1
	case month != 0:
		return fullYear(digits[1]), month, first
	case len(digits) == 2:
		return 0, 0, 0
	case first > 12 || first == second || strings.Contains(s, digits[0]+"."):
		return fullYear(digits[2]), second, first
	case second > 12 || hasTwelveHours:
		return fullYear(digits[2]), first, second
	}
	return 0, 0, 0
}

// fullYear reads a year of two digits as package time does.
func fullYear(digits string) int {
	switch year := number(digits); {
	case len(digits) != 2:
		return year
	case year < 69:
		return 2000 + year
	default:
		return 1900 + year
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func words(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
}

// monthOf returns the month that a word in lower case names, or 0. It knows
// English, French, German, Spanish, Italian, Portuguese, Dutch and Russian.
func monthOf(word string) int {
	for i, starts := range [...][]string{
		{"jan", "jän", "ene", "gen", "янв"},
		{"feb", "fév", "fev", "фев"},
		{"mar", "mär", "mrz", "maa", "mrt", "мар"},
		{"apr", "avr", "abr", "апр"},
		{"may", "mai", "mag", "mei", "май", "мая"},
		{"jun", "juin", "giu", "июн"},
		{"jul", "juil", "lug", "июл"},
		{"aug", "aoû", "aou", "ago", "авг"},
		{"sep", "set", "сен"},
		{"oct", "okt", "ott", "out", "окт"},
		{"nov", "ноя"},
		{"dec", "déc", "dez", "dic", "дек"},
	} {
		for _, start := range starts {
			if strings.HasPrefix(word, start) {
				return i + 1
			}
		}
	}
	return 0
}

// zones has how many minutes each zone is ahead of UTC. Of the names that
// several zones share, those of RFC 822 are American, BST is British and IST is
// Indian.
var zones = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0,

	"hst": -600, "hdt": -540, "akst": -540, "akdt": -480, "pst": -480, "pdt": -420, "mst": -420, "mdt": -360,
	"cst": -360, "cdt": -300, "est": -300, "edt": -240, "ast": -240, "adt": -180, "nst": -210, "ndt": -150,
	"cot": -300, "pet": -300, "vet": -240, "bot": -240, "clt": -240, "clst": -180,
	"art": -180, "uyt": -180, "brt": -180, "brst": -120,

	"wet": 0, "west": 60, "bst": 60, "cet": 60, "cest": 120, "met": 60, "mest": 120, "mez": 60, "mesz": 120,
	"eet": 120, "eest": 180, "msk": 180, "msd": 240, "trt": 180,
	"wat": 60, "cat": 120, "sast": 120, "eat": 180,

	"idt": 180, "irst": 210, "irdt": 270, "gst": 240, "pkt": 300, "ist": 330, "npt": 345,
	"ict": 420, "wib": 420, "wita": 480, "wit": 540, "hkt": 480, "sgt": 480, "myt": 480, "pht": 480,
	"jst": 540, "kst": 540,

	"awst": 480, "acst": 570, "acdt": 630, "aest": 600, "aedt": 660, "chst": 600, "nzst": 720, "nzdt": 780,
}
