package schedule

import (
	"net/http"
	"testing"
	"time"
)

func FuzzHeaders(f *testing.F) {
	f.Add(`public, no-cache="x", max-age="600"`, "Sun, 13 Jul 2025 13:00:00 GMT", "Sunday, 13-Jul-25 12:00:00 GMT")
	f.Add("99999999999, 1", "0", "")
	f.Fuzz(func(t *testing.T, control, expires, date string) {
		now := time.Date(2025, 7, 13, 12, 0, 0, 0, time.UTC)
		life, stated := Lifetime(now, http.Header{"Cache-Control": {control}, "Expires": {expires}, "Date": {date}})
		if life < 0 || life > 0 && !stated || Age(control) < 0 {
			t.Errorf("a lifetime of %v (stated: %t), and an age of %v", life, stated, Age(control))
		}
		if end, _ := RetryAfter(now, expires); end.Before(now) || end.After(now.Add(maxRetryAfter)) {
			t.Errorf("a wait until %v", end)
		}
	})
}
