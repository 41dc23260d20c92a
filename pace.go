package rssd

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/schedule"
)

// AutoInterval is the Interval of a [Subscription] whose feed is polled as often as its own
// entries and edits call for, from every 15 minutes to every 12 hours. In a file it is "auto".
const AutoInterval = schedule.Auto

// A knownPace spares a poll that finds nothing the reading of any entry.
type knownPace struct {
	schedule.Pace
	Of uint64 `json:"of,omitempty"` // a hash of the listing, and of the mtime of entries/
}

// interval returns the time to the feed's next poll, before hints and backoff. With
// AutoInterval, it is the default one unless the poll has left nothing to fetch.
func (p *poll) interval(result Result, err error, now time.Time) time.Duration {
	u, asked := p.update, p.sub.Interval
	if asked <= 0 && p.sub.Page != "" {
		asked = time.Hour
	}
	usual := schedule.Interval(asked, p.sub.isFile() || fetch.IsLoopback(fetch.Host(p.sub.URL)))
	if p.sub.Interval != AutoInterval || p.sub.isFile() || err != nil || u.state.Last.BodyHash == "" {
		return usual
	}
	of := xxhash.Sum64(binary.BigEndian.AppendUint64(nil, uint64(u.state.Mtimes.Entries))) ^ xxhash.Sum64(u.state.Listing.Packed)
	if of != u.state.Pace.Of || result.Revised > 0 { // mtimes are coarse
		stored := u.openArchive()
		pace := schedule.PaceOf(activity(stored, u.state.Listing.Dates()))
		if stored.Err() != nil {
			return usual
		}
		if p.sub.Page == PageWhole { // its one entry never drops out
			pace.Window = 0
		}
		u.state.Pace.Pace, u.state.Pace.Of = pace, of
	}
	return u.state.Pace.Wait(usual, now)
}

// activity returns what came in a feed, given the date of each key that it lists.
func activity(stored *archive.Archive, listed map[uint32]uint32) (arrivals []schedule.Arrival, edits []time.Time) {
	const newest = 200
	earlierEdits := 20 // that are looked up, beyond the last one of each entry

	entries, isRecent := stored.Newest(newest), map[*entry.Entry]bool{}
	for _, e := range entries {
		isRecent[e] = true
	}
	isListed := map[*entry.Entry]bool{}
	for key, date := range listed {
		e := stored.ByPrefix(fmt.Sprintf("%08x", key))
		switch isListed[e] = true; {
		case e == nil && date == 0:
			arrivals = append(arrivals, schedule.Arrival{Listed: true})
		case e == nil:
			arrivals = append(arrivals, schedule.Arrival{Listed: true, Dated: time.Unix(int64(date), 0).UTC()})
		case !isRecent[e]:
			entries = append(entries, e)
		}
	}
	for _, e := range entries {
		a := schedule.Arrival{Seen: e.FirstSeen, Backlog: e.Backlog, Listed: isListed[e]}
		if e.DateOrigin == entry.DateFeed {
			a.Dated = e.Published
		}
		arrivals = append(arrivals, a)
		for edit := e.LastEdit(); !edit.Time.IsZero(); earlierEdits-- {
			edits = append(edits, edit.Time)
			if earlierEdits <= 0 || !isRecent[e] {
				break
			}
			before, _ := stored.Head(e, edit.Revision-1)
			edit = before.LastEdit()
		}
	}
	return arrivals, edits
}
