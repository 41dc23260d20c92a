package schedule

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	minute = time.Minute
	hour   = time.Hour
	day    = 24 * hour
	usual  = 15 * minute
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
	success := func(interval time.Duration, hints Hints, jitter float64) time.Time {
		return After(State{}, Outcome{Interval: interval, Hints: hints}, now, jitter).Due
	}
	failure := func(interval time.Duration, nth int, network bool, jitter float64) time.Time {
		kind := map[bool]string{false: "http-500", true: "network"}[network]
		return After(State{Failures: nth - 1}, Outcome{Interval: interval, Failure: kind}, now, jitter).Due
	}
	throttle := func(interval time.Duration, until time.Time, jitter float64) time.Time {
		return After(State{}, Outcome{Interval: interval, Pause: Pause{Until: until}}, now, jitter).Due
	}
	for name, c := range map[string]struct {
		due  time.Time
		want time.Duration
	}{
		"success":                       {success(usual, Hints{Validators: true}, 0), usual},
		"jitter adds a tenth":           {success(hour, Hints{Validators: true}, 1), 66 * minute},
		"no validators":                 {success(usual, Hints{}, 0), 30 * minute},
		"max-age raises it":             {success(usual, Hints{MaxAge: 2 * hour, TTL: hour}, 0), 2 * hour},
		"ttl raises it":                 {success(usual, Hints{TTL: hour}, 0), hour},
		"hints do not lower it":         {success(usual, Hints{MaxAge: minute, Validators: true}, 0), usual},
		"hints have a ceiling":          {success(usual, Hints{MaxAge: 999 * hour}, 0), 6 * hour},
		"the interval has none":         {success(24*hour, Hints{MaxAge: 999 * hour}, 0), 24 * hour},
		"one failure":                   {failure(usual, 1, false, 0.5), 30 * minute},
		"three failures":                {failure(usual, 3, false, 0.5), 2 * hour},
		"a quarter less":                {failure(usual, 3, false, 0), 90 * minute},
		"a quarter more":                {failure(usual, 3, false, 1), 150 * minute},
		"failures without end":          {failure(usual, 1e9, false, 1), 6 * hour},
		"failures of the network":       {failure(usual, 9, true, 1), hour},
		"failure with a long interval":  {failure(24*hour, 9, false, 0), 24 * hour},
		"a daily feed and the network":  {failure(24*hour, 1, true, 1), hour},
		"its third such failure":        {failure(24*hour, 3, true, 0), 3 * hour},
		"such failures without end":     {failure(24*hour, 1e9, true, 1), 24 * hour},
		"age uses up max-age":           {success(usual, Hints{MaxAge: 3 * hour, Age: hour}, 0), 2 * hour},
		"an answer that is stale":       {success(usual, Hints{MaxAge: hour, Age: 2 * hour, Validators: true}, 0), usual},
		"throttled":                     {throttle(usual, now.Add(2*hour), 0), 2 * hour},
		"throttled for a moment":        {throttle(usual, now.Add(time.Second), 0), usual},
		"a steady clock":                {State{Polled: now.Add(-minute), Due: now.Add(hour)}.DueAt(now), hour},
		"a clock that was nudged":       {State{Polled: now.Add(time.Second), Due: now.Add(hour)}.DueAt(now), hour},
		"a clock that was set far back": {State{Polled: now.Add(99 * hour), Due: now.Add(100 * hour)}.DueAt(now), 0},
	} {
		if got := c.due.Sub(now); got != c.want {
			t.Errorf("%s: due in %v, want %v", name, got, c.want)
		}
	}
}

func TestAfter(t *testing.T) {
	in := now.Add
	failing := State{Polled: in(-minute), Due: in(10 * minute), Failures: 2}
	paused := State{Polled: in(-minute), Due: in(3 * hour), Pause: Pause{Until: in(3 * hour)}, PausedSince: in(-hour)}
	for name, c := range map[string]struct {
		was     State
		outcome Outcome
		want    State
	}{
		"a success ends all trouble": {paused, Outcome{File: true}, State{Polled: now, Due: in(usual)}},
		"a file has no backoff":      {failing, Outcome{File: true, Failure: "file"}, State{Polled: now, Due: in(usual), Failures: 3}},
		"a timeout":                  {failing, Outcome{Failure: "timeout"}, State{Polled: now, Due: in(hour), Failures: 3, TimedOut: true}},
		"an outage":                  {failing, Outcome{Failure: "http-502", InOutage: true}, State{Polled: now, Due: in(hour), Failures: 3}},
		"not asked":                  {failing, Outcome{Failure: "timeout", Skipped: in(minute)}, State{Polled: in(-minute), Due: in(minute), Failures: 2}},
		"by hand, early":             {failing, Outcome{Failure: "http-500", ByHand: true}, State{Polled: now, Due: in(10 * minute), Failures: 2}},
		"by hand, when due":          {State{Failures: 2}, Outcome{Failure: "http-500", ByHand: true}, State{Polled: now, Due: in(2 * hour), Failures: 3}},
		"by name, when due":          {State{Failures: 2}, Outcome{Failure: "http-500", ByName: true}, State{Polled: now, Due: in(hour), Failures: 2}},
		"an answer ends a pause":     {paused, Outcome{Failure: "http-500"}, State{Polled: now, Due: in(30 * minute), Failures: 1}},
		"a fault of ours does not":   {paused, Outcome{Failure: "storage"}, State{Polled: now, Due: in(3 * hour), Failures: 1, Pause: paused.Pause, PausedSince: in(-hour)}},
		"a second pause":             {paused, Outcome{Pause: Pause{Until: in(hour)}}, State{Polled: now, Due: in(63 * minute), Pause: Pause{Until: in(hour)}, PausedSince: in(-hour)}},
	} {
		c.outcome.Interval = usual
		if diff := cmp.Diff(c.want, After(c.was, c.outcome, now, 0.5)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWhichOutagesAreOurs(t *testing.T) {
	fell := func(host string) OutageMember { return OutageMember{Host: host, Fell: now} }
	for name, c := range map[string]struct {
		kind          string
		second        OutageMember
		private, want bool // of the feed that works
	}{
		"two hosts":              {"network", fell("b"), false, true},
		"one host":               {"network", fell("a"), false, false},
		"one was failing before": {"network", OutageMember{Host: "b"}, false, false},
		"a server's own answer":  {"http-410", fell("b"), false, false},
		"only our network is up": {"network", fell("b"), true, false},
	} {
		var o Outage
		o.Fail("first", "network", fell("a"), now, now)
		o.Fail("second", c.kind, c.second, now, now)
		if _, got := o.End(c.private, now.Add(hour), now.Add(hour)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// TestAMonth follows feeds for 30 days. Their publishers post once a day, but
// for the last, and list their last ten posts.
func TestAMonth(t *testing.T) {
	well := Outcome{Hints: Hints{Validators: true}}
	// With the jitter fixed at its middle, a healthy feed is polled every 15¾ minutes: 91.4 times a day.
	for name, want := range map[string]struct {
		usually, trouble          Outcome
		troubled                  func(day int) bool
		requests, posts, failures int // runs of them
	}{
		"healthy": {usually: well, requests: 2743, posts: 29},
		"bare":    {requests: 1372, posts: 29},
		"cached":  {usually: Outcome{Hints: Hints{Validators: true, MaxAge: day}}, requests: 115, posts: 29},
		// It answers 304 to any validator, so its posts arrive once a week, the last on day 29.
		"stuck": {usually: well, requests: 2743, posts: 29},
		// Out for each fourth day, seven in all, and seen to be back up to 6 hours late.
		"flapping": {well, Outcome{Failure: "http-500"}, func(day int) bool { return day%4 == 0 }, 2112, 29, 7},
		// Days 10 to 16, soon at one request in 6 hours.
		"down":       {well, Outcome{Failure: "http-502"}, func(day int) bool { return day >= 10 && day < 17 }, 2129, 29, 1},
		"throttling": {well, Outcome{Pause: Pause{Host: "host"}}, func(day int) bool { return day%2 == 0 && day < 30 }, 1483, 29, 0},
	} {
		var s State
		var whole time.Time
		requests, failures, posts := 0, 0, map[int]bool{}
		for at := now; at.Sub(now) < 30*day; at = s.DueAt(at) {
			today, o := 1+int(at.Sub(now)/day), want.usually
			if want.troubled != nil && want.troubled(today) {
				o = want.trouble
			} else if name != "stuck" || !MayRevalidate(at, whole) {
				whole = at
				for n := min(today, 29); n > max(today-10, 0); n-- {
					posts[n] = true
				}
			}
			if o.Pause.Host != "" {
				o.Pause.Until, _ = RetryAfter(at, "14400")
			}
			o.Interval = Interval(0, false)
			s = After(s, o, at, 0.5)
			requests++
			if s.Failures == 1 || s.PausedTooLong() {
				failures++
			}
		}
		if got, want := [3]int{requests, len(posts), failures}, [3]int{want.requests, want.posts, want.failures}; got != want {
			t.Errorf("%s: requests, posts and failures are %v, want %v", name, got, want)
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
		if got, _ := Lifetime(now, http.Header{"Cache-Control": {header}}); got != want {
			t.Errorf("%q lasts %v, want %v", header, got, want)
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
