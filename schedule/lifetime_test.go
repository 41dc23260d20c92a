package schedule

import (
	"net/http"
	"testing"
	"time"
)

func TestLifetime(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	in := func(d time.Duration) string { return now.Add(d).Format(http.TimeFormat) }
	for _, c := range []struct {
		control, date, expires string
		want                   time.Duration
	}{
		{"", "", in(time.Hour), time.Hour},
		{"public", in(-time.Hour), in(time.Hour), 2 * time.Hour},
		{"max-age=60", "", in(time.Hour), time.Minute},
		{"max-age=0", "", in(time.Hour), 0},
		{"no-cache", "", in(time.Hour), 0},
		{"", "", in(-time.Hour), 0},
		{"", "", "-1", 0},
	} {
		got, stated := Lifetime(now, http.Header{"Cache-Control": {c.control}, "Date": {c.date}, "Expires": {c.expires}})
		if got != c.want || !stated {
			t.Errorf("%+v: got %v, %v", c, got, stated)
		}
	}
}
