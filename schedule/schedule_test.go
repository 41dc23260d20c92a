package schedule

import (
	"testing"
	"time"
)

const (
	minute = time.Minute
	hour   = time.Hour
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestInterval(t *testing.T) {
	for _, c := range []struct {
		asked    time.Duration
		loopback bool
		want     time.Duration
	}{
		{0, false, 15 * minute}, {0, true, 15 * minute},
		{time.Second, false, minute}, {time.Millisecond, true, time.Second}, {48 * hour, false, 48 * hour},
	} {
		if got := Interval(c.asked, c.loopback); got != c.want {
			t.Errorf("Interval(%v, %v) = %v, want %v", c.asked, c.loopback, got, c.want)
		}
	}
}

func TestWaits(t *testing.T) {
	const usual = 15 * minute
	for name, c := range map[string]struct {
		due  time.Time
		want time.Duration
	}{
		"success":                       {AfterSuccess(now, usual, Hints{Validators: true}, 0), usual},
		"jitter adds a tenth":           {AfterSuccess(now, hour, Hints{Validators: true}, 1), 66 * minute},
		"no validators":                 {AfterSuccess(now, usual, Hints{}, 0), 30 * minute},
		"max-age raises it":             {AfterSuccess(now, usual, Hints{MaxAge: 2 * hour, TTL: hour}, 0), 2 * hour},
		"ttl raises it":                 {AfterSuccess(now, usual, Hints{TTL: hour}, 0), hour},
		"hints do not lower it":         {AfterSuccess(now, usual, Hints{MaxAge: minute, Validators: true}, 0), usual},
		"hints have a ceiling":          {AfterSuccess(now, usual, Hints{MaxAge: 999 * hour}, 0), 6 * hour},
		"the interval has none":         {AfterSuccess(now, 24*hour, Hints{MaxAge: 999 * hour}, 0), 24 * hour},
		"one failure":                   {AfterFailure(now, usual, 1, false, 0.5), 30 * minute},
		"three failures":                {AfterFailure(now, usual, 3, false, 0.5), 2 * hour},
		"a quarter less":                {AfterFailure(now, usual, 3, false, 0), 90 * minute},
		"a quarter more":                {AfterFailure(now, usual, 3, false, 1), 150 * minute},
		"failures without end":          {AfterFailure(now, usual, 1e9, false, 1), 6 * hour},
		"failures of the network":       {AfterFailure(now, usual, 9, true, 1), hour},
		"failure with a long interval":  {AfterFailure(now, 24*hour, 9, false, 0), 24 * hour},
		"a daily feed and the network":  {AfterFailure(now, 24*hour, 1, true, 1), hour},
		"its third such failure":        {AfterFailure(now, 24*hour, 3, true, 0), 3 * hour},
		"such failures without end":     {AfterFailure(now, 24*hour, 1e9, true, 1), 24 * hour},
		"age uses up max-age":           {AfterSuccess(now, usual, Hints{MaxAge: 3 * hour, Age: hour}, 0), 2 * hour},
		"an answer that is stale":       {AfterSuccess(now, usual, Hints{MaxAge: hour, Age: 2 * hour, Validators: true}, 0), usual},
		"throttled":                     {AfterThrottle(now, usual, now.Add(2*hour), 0), 2 * hour},
		"throttled for a moment":        {AfterThrottle(now, usual, now.Add(time.Second), 0), usual},
		"a steady clock":                {Due(now, now.Add(-minute), now.Add(hour)), hour},
		"a clock that was nudged":       {Due(now, now.Add(time.Second), now.Add(hour)), hour},
		"a clock that was set far back": {Due(now, now.Add(99*hour), now.Add(100*hour)), 0},
	} {
		if got := c.due.Sub(now); got != c.want {
			t.Errorf("%s: due in %v, want %v", name, got, c.want)
		}
	}
}

func TestValidatorsAreTrustedForAWeek(t *testing.T) {
	for age, want := range map[time.Duration]bool{0: true, 167 * hour: true, 168 * hour: false, -200 * hour: false} {
		if got := MayRevalidate(now, now.Add(-age)); got != want {
			t.Errorf("after %v: got %v", age, got)
		}
	}
}

func TestStagger(t *testing.T) {
	for _, c := range []struct {
		i, n int
		want time.Duration
	}{{0, 1, 0}, {2, 3, 2 * time.Second}, {9999, 10000, 29997 * time.Millisecond}} {
		if got := Stagger(c.i, c.n); got != c.want {
			t.Errorf("Stagger(%d, %d) = %v, want %v", c.i, c.n, got, c.want)
		}
	}
}

func TestMaxAge(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"": 0, "no-cache": 0, "max-age=-5": 0, "max-age=soon": 0, "s-maxage=60": 0,
		"max-age=60, No-Cache": 0, "no-store,max-age=60": 0, `no-cache="Set-Cookie", max-age=60`: minute,
		"public, max-age=60": minute, `Max-Age="3600" , private`: hour, "max-age=99999999999999999999": (1<<31 - 1) * time.Second,
	} {
		if got := MaxAge(header); got != want {
			t.Errorf("MaxAge(%q) = %v, want %v", header, got, want)
		}
	}
}

func TestAge(t *testing.T) {
	for header, want := range map[string]time.Duration{"": 0, "old": 0, "-5": 0, " 60 ": minute, "60, 120": minute} {
		if got := Age(header); got != want {
			t.Errorf("Age(%q) = %v, want %v", header, got, want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const unreadable = -1
	for header, want := range map[string]time.Duration{
		"": unreadable, "soon": unreadable, "-5": unreadable,
		"0": 0, " 120 ": 2 * minute, "99999999999999999999": 24 * hour,
		"Thu, 01 Jan 2026 02:00:00 GMT": 2 * hour, "Wed, 01 Jan 2025 00:00:00 GMT": 0, "Fri, 01 Jan 2027 00:00:00 GMT": 24 * hour,
	} {
		if until, ok := RetryAfter(now, header); ok != (want != unreadable) || ok && until.Sub(now) != want {
			t.Errorf("RetryAfter(%q) = %v, %v; want %v", header, until.Sub(now), ok, want)
		}
	}
}
