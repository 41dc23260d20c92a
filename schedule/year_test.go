package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// A habit gives the times of day at which a publisher posts on the nth day.
type habit func(r *rand.Rand, n int) []time.Duration

// between returns n times of day between two hours.
func between(r *rand.Rand, n int, from, to time.Duration) (times []time.Duration) {
	for range n {
		times = append(times, from*hour+time.Duration(r.Int64N(int64((to-from)*hour))))
	}
	return times
}

// newsroom posts day and night, but mostly by day.
func newsroom(r *rand.Rand, _ int) []time.Duration {
	return append(between(r, 15+r.IntN(15), 6, 22), between(r, r.IntN(3), 0, 6)...)
}

// office posts in working hours, and has some Mondays off.
func office(r *rand.Rand, n int) []time.Duration {
	if n%7 >= 5 || n%56 == 0 {
		return nil
	}
	return between(r, 12+r.IntN(12), 9, 17)
}

func daily(r *rand.Rand, _ int) []time.Duration {
	return between(r, []int{0, 1, 1, 1, 2}[r.IntN(5)], 7, 23)
}

// aboutEvery posts once in so many days, at random. One time in ten, that is a
// burst of up to so many posts in an hour.
func aboutEvery(days, burst int) habit {
	return func(r *rand.Rand, _ int) []time.Duration {
		if r.IntN(days) > 0 {
			return nil
		}
		n, from := 1, time.Duration(8+r.IntN(14))
		if r.IntN(10) == 0 {
			n += r.IntN(burst)
		}
		return between(r, n, from, from+1)
	}
}

// sixInAnHour posts each week, and every tenth time six posts, ten minutes apart.
func sixInAnHour(_ *rand.Rand, n int) []time.Duration {
	switch {
	case n%70 == 40:
		return []time.Duration{0, 10 * minute, 20 * minute, 30 * minute, 40 * minute, 50 * minute}
	case n%7 == 5:
		return []time.Duration{0}
	}
	return nil
}

// dormant posted weekly until half a year ago, and hardly since.
func dormant(r *rand.Rand, n int) []time.Duration {
	if n < 180 {
		return aboutEvery(7, 3)(r, n)
	}
	return aboutEvery(300, 3)(r, n)
}

// waking stops before the year begins, and is a newsroom from its 300th day.
func waking(r *rand.Rand, n int) []time.Duration {
	if n >= 365+300 {
		return newsroom(r, n)
	} else if n < 200 {
		return daily(r, n)
	}
	return nil
}

// published returns the posts of the year before now and the year after.
func (h habit) published(r *rand.Rand) (posts []time.Time) {
	for n := range 2 * 365 {
		for _, at := range h(r, n) {
			posts = append(posts, now.Add(time.Duration(n-365)*day+at))
		}
	}
	return sorted(posts)
}

type tally struct {
	requests, lost, news int
	delay, longest       time.Duration // of the news: in all, and at most
}

// follow polls a feed that lists the last of its posts, with the automatic interval.
func follow(r *rand.Rand, posts []time.Time, window int, hasDates bool, from, to time.Time) (t tally) {
	var stored []Arrival
	var pace Pace
	var out int // how many posts were out at the last poll
	for s := (State{Due: from}); s.Due.Before(to); t.requests++ {
		if n, _ := slices.BinarySearchFunc(posts, s.Due, time.Time.Compare); n > out {
			first := max(out, n-window)
			for _, posted := range posts[first:n] {
				a := Arrival{Seen: s.Due, Backlog: t.requests == 0}
				if hasDates {
					a.Dated = posted
				}
				if stored = append(stored, a); !a.Backlog {
					t.news, t.delay, t.longest = t.news+1, t.delay+s.Due.Sub(posted), max(t.longest, s.Due.Sub(posted))
				}
			}
			if t.requests > 0 {
				t.lost += first - out
			}
			recent := slices.Clone(stored[max(len(stored)-max(200, window), 0):])
			each(recent[max(len(recent)-window, 0):], func(a *Arrival) { a.Listed = true })
			pace, out = PaceOf(recent, nil), n
		}
		s = After(s, Outcome{Interval: pace.Wait(usual, s.Due), Hints: Hints{Validators: true}}, s.Due, r.Float64())
	}
	return t
}

func TestAYear(t *testing.T) {
	const usualRequests = float64(365*day) / (1.05 * float64(usual)) // of one feed, with the mean jitter
	var feeds, requests, shortFeeds, shortRequests int
	for i, kind := range []struct {
		name          string
		feeds, window int
		habit         habit
		undated, busy bool
		short         bool // it lists under ten items
	}{
		{name: "newsroom", feeds: 2, window: 10, habit: newsroom, busy: true},
		{name: "office", feeds: 1, window: 20, habit: office, busy: true},
		{name: "daily", feeds: 9, window: 10, habit: daily},
		{name: "daily, undated", feeds: 1, window: 10, habit: daily, undated: true},
		{name: "weekly", feeds: 30, window: 10, habit: aboutEvery(7, 3)},
		{name: "weekly, with bursts", feeds: 22, window: 20, habit: aboutEvery(7, 6)},
		{name: "weekly, undated", feeds: 3, window: 15, habit: aboutEvery(7, 3), undated: true},
		{name: "weekly, keeping three", feeds: 1, window: 3, habit: aboutEvery(7, 3), short: true},
		{name: "six in an hour, keeping five", feeds: 1, window: 5, habit: sixInAnHour, short: true},
		{name: "rare, with a post or two", feeds: 5, window: 10, habit: aboutEvery(150, 3), short: true},
		{name: "dormant", feeds: 24, window: 10, habit: dormant},
		{name: "waking", feeds: 1, window: 30, habit: waking},
	} {
		var sum tally
		for n := range kind.feeds {
			r := rand.New(rand.NewPCG(uint64(i), uint64(n)))
			got := follow(r, kind.habit.published(r), kind.window, !kind.undated, now, now.Add(365*day))
			sum = tally{sum.requests + got.requests, sum.lost + got.lost, sum.news + got.news, sum.delay + got.delay, max(sum.longest, got.longest)}
		}
		t.Logf("%-28s %5.1f%% of the requests; news after %v, and %v at most", kind.name,
			100*float64(sum.requests)/float64(kind.feeds)/usualRequests, (sum.delay / time.Duration(sum.news)).Round(minute), sum.longest.Round(time.Second))
		if sum.lost > 0 || sum.longest > 12*hour || kind.busy && sum.longest > usual+usual/10 {
			t.Errorf("%s: %d entries were lost, and one was seen after %v", kind.name, sum.lost, sum.longest)
		}
		if kind.short {
			shortFeeds, shortRequests = shortFeeds+kind.feeds, shortRequests+sum.requests
		} else {
			feeds, requests = feeds+kind.feeds, requests+sum.requests
		}
	}
	share := float64(requests) / float64(feeds) / usualRequests
	t.Logf("%d feeds make %.1f%% of the requests, and with the %d short ones %.1f%%", feeds, 100*share,
		shortFeeds, 100*float64(requests+shortRequests)/float64(feeds+shortFeeds)/usualRequests)
	if share > 0.1 {
		t.Error("that is over a tenth")
	}
}

func TestAShortFeedsFirstBurst(t *testing.T) {
	for _, window := range []int{1, 3, 5, 7} {
		for _, quiet := range []time.Duration{hour, 3 * day, 400 * day} {
			var posts []time.Time
			for i := range window {
				posts = append(posts, now.Add(-time.Duration(i+1)*week))
			}
			for i := range 3 * window {
				posts = append(posts, now.Add(quiet+time.Duration(i)*30*minute))
			}
			if got := follow(rand.New(rand.NewPCG(1, 1)), sorted(posts), window, true, now, now.Add(quiet+day)); got.lost > 0 {
				t.Errorf("a feed of %d items lost %d, %v after its first poll", window, got.lost, quiet)
			}
		}
	}
}
