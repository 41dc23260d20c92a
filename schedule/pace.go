package schedule

import (
	"slices"
	"time"
)

// Auto is the interval of a feed that is polled at its own [Pace].
const Auto time.Duration = -1

const (
	maxAuto     = 12 * time.Hour * 10 / 11 // and 12 hours with the jitter
	fewestGaps  = 10                       // that are averaged
	pollsPerGap = 12
	silenceCost = 400            // so that a busy feed's long weekend still gives 15 minutes
	shortWindow = 10             // a feed that lists fewer may keep no more
	backdating  = 24 * time.Hour // that a bare day or a wrong zone explains
)

// An Arrival is an entry of a feed, or an item that the feed lists and that has
// no entry, since it was filtered out or pruned.
type Arrival struct {
	Dated   time.Time // by the publisher; zero if it was not
	Seen    time.Time // when it was stored; zero if it has no entry
	Backlog bool      // it was no news then
	Listed  bool      // it is in the feed now
}

// A Pace is what [Pace.Wait] needs to know of a feed's past. The zero Pace is that
// of a feed of which nothing is known.
type Pace struct {
	Last   time.Time     `json:"last,omitzero"`    // the latest entry or edit
	Gap    time.Duration `json:"gap,omitempty"`    // the usual time between two
	Burst  time.Duration `json:"burst,omitempty"`  // the longest wait that its bursts allow; zero for any
	Window time.Duration `json:"window,omitempty"` // and that its length does
}

// PaceOf returns the pace of a feed, from all that it lists, its recent entries and the
// times of their edits, each in any order.
func PaceOf(arrivals []Arrival, edits []time.Time) Pace {
	var entries, unstored []Arrival
	var kept int // of the entries, those that are listed
	for _, a := range arrivals {
		if a.Seen.IsZero() {
			unstored = append(unstored, a)
			continue
		}
		entries = append(entries, a)
		if a.Listed {
			kept++
		}
	}
	listed := kept + len(unstored)
	stored := whenTheyCame(entries, listed)
	dates := datesOf(unstored)
	if listed == 0 || len(dates) < len(unstored) {
		return Pace{} // there is no telling how fast its items pass
	}
	all := sorted(stored, distinct(dates))
	events := sorted(all, distinct(edits))

	// Of what a filter drops, only the present is known. So the entries that pass it are
	// also held against the room that they have in the feed.
	p := Pace{Last: events[len(events)-1], Gap: usualGap(events)}
	p.Burst = shorter(fastest(all, listed), fastest(stored, kept))
	if listed < shortWindow {
		p.Window = 75 * time.Second << listed
	}
	return p
}

// Wait returns the interval of a feed that was polled at now, and is at least floor.
func (p Pace) Wait(floor time.Duration, now time.Time) time.Duration {
	if p.Last.IsZero() {
		return floor
	}
	silence := now.Sub(p.Last)
	wait := min(max(p.Gap/pollsPerGap, silence/silenceCost), silence, maxAuto)
	wait = shorter(max(wait, floor), shorter(p.Burst, p.Window))
	return max(wait, floor)
}

// whenTheyCame returns when entries appeared in a feed that lists so many, oldest first.
func whenTheyCame(entries []Arrival, listed int) []time.Time {
	slices.SortFunc(entries, func(a, b Arrival) int { return a.Seen.Compare(b.Seen) })
	var news, backlog []time.Time
	var before time.Time // when the batch before this one was stored
	for len(entries) > 0 {
		seen, size := entries[0].Seen, 1
		for size < len(entries) && entries[size].Seen.Equal(seen) {
			size++
		}
		batch := entries[:size]
		datedAlike := size > 1 && len(distinct(datesOf(batch))) == 1
		for _, a := range batch {
			came := a.Dated
			if came.IsZero() || came.After(seen) || datedAlike {
				came = seen
			}
			switch {
			case a.Backlog || before.IsZero() || size > listed: // no poll brings more than is listed
				backlog = append(backlog, came)
			case before.Sub(came) > backdating: // it was not there then
				news = append(news, seen)
			default:
				news = append(news, came)
			}
		}
		before, entries = seen, entries[size:]
	}
	return sorted(news, distinct(backlog))
}

// usualGap returns the least mean of the last gaps between times, for ten gaps or
// more, or else the mean of all.
func usualGap(times []time.Time) (gap time.Duration) {
	last := len(times) - 1
	for n := max(min(fewestGaps, last), 1); n <= last; n++ {
		gap = shorter(gap, max(times[last].Sub(times[last-n])/time.Duration(n), 1))
	}
	return gap
}

// fastest returns the shortest time in which more than half of a window came, or zero
// if that never happened.
func fastest(times []time.Time, window int) (span time.Duration) {
	half := max((window+1)/2, 1)
	for i := half; i < len(times); i++ {
		span = shorter(span, max(times[i].Sub(times[i-half]), 1))
	}
	return span
}

// shorter returns the shorter of two times, of which zero is none.
func shorter(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func datesOf(arrivals []Arrival) (dates []time.Time) {
	for _, a := range arrivals {
		if !a.Dated.IsZero() {
			dates = append(dates, a.Dated)
		}
	}
	return dates
}

func sorted(lists ...[]time.Time) []time.Time {
	times := slices.Concat(lists...)
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func distinct(times []time.Time) []time.Time {
	return slices.CompactFunc(sorted(times), time.Time.Equal)
}
