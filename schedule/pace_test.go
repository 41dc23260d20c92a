package schedule

import (
	"slices"
	"testing"
	"time"
)

const week = 7 * day

// series returns n entries that came a gap apart, the newest first and so long ago.
// Each was stored at once.
func series(n int, gap, ago time.Duration) (all []Arrival) {
	for i := range n {
		came := now.Add(-ago - time.Duration(i)*gap)
		all = append(all, Arrival{Dated: came, Seen: came})
	}
	return all
}

func each(all []Arrival, change func(*Arrival)) []Arrival {
	for i := range all {
		change(&all[i])
	}
	return all
}

func seen(ago time.Duration, all []Arrival) []Arrival {
	return each(all, func(a *Arrival) { a.Seen = now.Add(-ago) })
}

func undated(all []Arrival) []Arrival { return each(all, func(a *Arrival) { a.Dated = time.Time{} }) }
func dropped(all []Arrival) []Arrival { return each(all, func(a *Arrival) { a.Seen = time.Time{} }) }
func backlog(all []Arrival) []Arrival { return each(all, func(a *Arrival) { a.Backlog = true }) }

// listing returns a feed that lists the first n of its arrivals.
func listing(n int, parts ...[]Arrival) []Arrival {
	all := slices.Concat(parts...)
	each(all[:n], func(a *Arrival) { a.Listed = true })
	return all
}

func TestPace(t *testing.T) {
	weekly := func(ago time.Duration) []Arrival { return series(30, week, ago) }
	dated := func(date time.Time, all []Arrival) []Arrival { return each(all, func(a *Arrival) { a.Dated = date }) }
	for name, c := range map[string]struct {
		arrivals []Arrival
		edits    []time.Duration // ago
		want     time.Duration
	}{
		"nothing is known":           {nil, nil, usual},
		"busy":                       {listing(20, series(200, hour, minute)), nil, usual},
		"busy, after a long weekend": {listing(50, series(200, hour, 4*day)), nil, usual},
		"busy until 200 hours ago":   {listing(50, series(200, hour, 200*hour)), nil, 30 * minute},
		"busy until two years ago":   {listing(10, series(200, hour, 730*day)), nil, 5 * hour},
		"busy since this morning":    {listing(40, series(11, 10*minute, 5*hour), weekly(week)), nil, usual},
		"daily":                      {listing(10, series(30, day, 5*hour)), nil, 2 * hour},
		"weekly":                     {listing(10, weekly(day)), nil, maxAuto},
		"weekly, after a post":       {listing(10, weekly(hour)), nil, hour},
		"dormant":                    {listing(10, weekly(900*day)), nil, maxAuto},
		"dormant, and awake again":   {listing(10, series(1, 0, minute), weekly(900*day)), nil, usual},
		"one post, long ago":         {listing(1, series(1, 0, 300*day)), nil, usual},

		"an edit":                 {listing(10, weekly(day)), []time.Duration{2 * hour}, 2 * hour},
		"edits of one poll":       {listing(10, weekly(2*day)), slices.Repeat([]time.Duration{day}, 20), maxAuto},
		"one entry, often edited": {listing(10, series(1, 0, 11*day), weekly(2*week)), []time.Duration{day, 2 * day, 3 * day, 4 * day, 5 * day, 6 * day, 7 * day, 8 * day, 9 * day, 10 * day}, 2 * hour},

		"keeps none":             {listing(0, weekly(day)), nil, usual},
		"keeps three":            {listing(3, weekly(day)), nil, usual},
		"keeps five":             {listing(5, weekly(day)), nil, 40 * minute},
		"keeps five, and sleeps": {listing(5, weekly(900*day)), nil, 40 * minute},
		"keeps eight":            {listing(8, weekly(day)), nil, 320 * minute},
		"has only had three":     {listing(3, series(3, week, day)), nil, usual},
		"five in its first poll": {listing(5, seen(0, series(5, week, day))), nil, 40 * minute},

		"a burst of over half the window": {listing(10, weekly(day), series(6, 10*minute, 40*week)), nil, 50 * minute},
		"a smaller burst":                 {listing(20, weekly(day), series(6, 10*minute, 40*week)), nil, maxAuto},
		"a burst over a year ago":         {listing(10, weekly(day), series(6, 10*minute, 60*week)), nil, 50 * minute},
		"a burst in the first poll":       {listing(10, seen(0, series(4, week, day)), seen(0, series(6, 10*minute, 9*week))), nil, 50 * minute},
		"a poll that was all new":         {listing(10, seen(20*day, series(10, 30*minute, 20*day)), weekly(21*day)), nil, 72 * minute},
		"and undated":                     {listing(10, undated(seen(20*day, series(10, 0, 0))), weekly(21*day)), nil, usual},
		"and backdated":                   {listing(10, seen(20*day, series(10, week, 900*day)), weekly(21*day)), nil, usual},
		"all new after weeks offline":     {listing(10, seen(0, series(10, week, day)), weekly(11*week)), nil, maxAuto},

		"a first poll":                  {listing(10, seen(0, series(10, week, day))), nil, maxAuto},
		"undated":                       {listing(10, undated(seen(hour, series(10, 0, 0)))), nil, usual},
		"undated, and silent since":     {listing(10, undated(seen(100*day, series(10, 0, 0)))), nil, 6 * hour},
		"undated and weekly":            {listing(10, undated(weekly(day)), undated(seen(31*week, series(10, 0, 0)))), nil, maxAuto},
		"all dated alike":               {listing(10, seen(0, series(10, 0, 100*day))), nil, usual},
		"and silent since":              {listing(10, seen(100*day, series(10, 0, 900*day))), nil, 6 * hour},
		"all dated alike, and daily":    {listing(10, dated(now.Add(-900*day), series(30, day, 5*hour))), nil, 2 * hour},
		"dated in the future":           {listing(10, dated(now.Add(900*day), weekly(day))), nil, maxAuto},
		"an import":                     {listing(10, weekly(day), backlog(seen(0, series(8, week, 31*week)))), nil, maxAuto},
		"many old entries put at once":  {listing(10, weekly(day), seen(0, series(50, week, 31*week))), nil, maxAuto},
		"all pruned":                    {listing(10, dropped(series(10, week, 400*day))), nil, maxAuto},
		"most pruned":                   {listing(10, series(3, week, day), dropped(series(7, week, day+3*week))), nil, maxAuto},
		"busy, with nearly all skipped": {listing(20, dropped(series(19, hour, 9*hour)), weekly(day)), nil, usual},
		"undated, with one pinned":      {listing(10, undated(dropped(series(9, 0, 0))), weekly(90*day)), nil, usual},
		"undated, with all skipped":     {listing(10, undated(dropped(series(10, 0, 0))), weekly(day)), nil, usual},
	} {
		var edits []time.Time
		for _, ago := range c.edits {
			edits = append(edits, now.Add(-ago))
		}
		if got := PaceOf(c.arrivals, edits).Wait(usual, now); got != c.want {
			t.Errorf("%s: the wait is %v, want %v", name, got, c.want)
		}
	}
}

func TestTheLongestAutomaticWait(t *testing.T) {
	o := Outcome{Interval: Pace{Last: now.AddDate(-50, 0, 0)}.Wait(usual, now), Hints: Hints{MaxAge: 999 * hour}}
	if got := After(State{}, o, now, 1).Due.Sub(now); got > 12*hour || got < 12*hour-minute {
		t.Errorf("with the most jitter, the wait is %v", got)
	}
}
