package rssd

import (
	"context"
	"sync"
	"time"
)

// starsEvery is how often a daemon looks for new stars.
const starsEvery = 15 * time.Second

// keepStarred keeps what is starred, until ctx ends. It lists the stars when the
// marks have changed, and at times for retries, new revisions and entries that came
// after their stars.
func (e *Engine) keepStarred(ctx context.Context, marks *Marks) {
	var (
		batches  sync.WaitGroup // a long episode must not hold up a later star
		underWay sync.Map       // by path
		version  uint64
		listed   time.Time
		reported string
	)
	defer batches.Wait()
	for more := true; more; more = sleep(ctx, starsEvery) {
		_, err := marks.Refresh()
		if err == nil {
			reported = ""
		} else if err.Error() != reported {
			reported = err.Error()
			e.emit(Event{Kind: MarksUnreadable, Data: EventData{Error: reported}})
		}
		now := wallClock()
		if marks.Version() == version && now.Sub(listed).Abs() < rescanEvery {
			continue
		}
		version, listed = marks.Version(), now
		var paths []string
		for s, err := range marks.reader.List(Query{Starred: true, Marks: marks}) {
			record, tried := e.store.states.Get(s.Feed).Kept[s.Stem]
			isRevised := record.Settled != s.Revision && record.Settled > 0 // else it could not be read
			if err != nil || tried && !isRevised && !record.IsDue(now) {
				continue
			}
			if _, is := underWay.LoadOrStore(s.Symlink(), true); !is {
				paths = append(paths, s.Symlink())
			}
		}
		if len(paths) == 0 {
			continue
		}
		batches.Go(func() {
			e.keepAll(ctx, paths, keeping{unasked: true})
			for _, path := range paths {
				underWay.Delete(path)
			}
		})
	}
}
