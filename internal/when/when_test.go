package when

import (
	"testing"
	"time"
)

var testNow = time.Date(2025, 7, 13, 12, 0, 0, 0, time.FixedZone("", 2*3600))

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"7d": "2025-07-06 12:00", "1h30m": "2025-07-13 10:30", "2W": "2025-06-29 12:00", "3 months ago": "2025-04-13 12:00",
		"today": "2025-07-13 00:00", "Yesterday": "2025-07-12 00:00", "2025-01-05": "2025-01-05 00:00", "2025-1-5 9:30": "2025-01-05 09:30",
		"2025-01-05T10:00:00Z": "2025-01-05 12:00", "2025-03": "2025-03-01 00:00", "2024": "2024-01-01 00:00",
		"0h": "2025-07-13 12:00", "2 hrs": "2025-07-13 10:00", "1y 1d": "2024-07-12 12:00",
		"1M": "", "18 M ago": "", "1y6M": "", "1M2d": "", "3600": "", "0900": "", "daily": "",
		"1H30M": "2025-07-13 10:30", "5 MIN": "2025-07-13 11:55", "1MO": "2025-06-13 12:00", "2\u00a0wks": "2025-06-29 12:00",
		"": "", "7": "", "-7d": "", "1.5h": "", "7 fortnights": "", "01/02/2025": "", "2025-02-30": "", "9999999999h": "",
	} {
		got := ""
		if since, err := Parse(text, testNow); err == nil {
			got = since.In(testNow.Location()).Format("2006-01-02 15:04")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzTimes(f *testing.F) {
	for _, text := range []string{"99999y 1d", "1h30m", "2 weeks ago", "2025-1-5 9:30", "2025-01-05T10:00:00Z"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, age string) {
		if since, ok := goBack(testNow, age); ok && since.After(testNow) {
			t.Errorf("%q lies ahead", age)
		}
		if end, err := MuteEnd(age, testNow); err == nil && !end.After(testNow) {
			t.Errorf("a mute of %q ends at %v", age, end)
		}
		since, err := Parse(age, testNow)
		if padded, _ := Parse(" "+age+"\n", testNow); err == nil && !padded.Equal(since) {
			t.Errorf("%q is %v, but with spaces around it %v", age, since, padded)
		}
	})
}
