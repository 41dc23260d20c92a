package rssd

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/schedule"
)

const (
	longestSleep = time.Minute            // timers stand still while a laptop sleeps
	rescanEvery  = 5 * time.Minute        // for changes that no notification told of
	settleTime   = 200 * time.Millisecond // for an editor to finish writing

	// graceTime is how long a file may be gone before its feed is retired. Some
	// editors save by deleting a file and making it again.
	graceTime = 1500 * time.Millisecond
)

// Run polls each feed when it is due, until ctx ends; then it returns nil, and
// leaves no goroutine behind. It follows changes to feeds.d and defaults.xml as
// they happen, and takes the requests of [RequestPoll], [PollRoot], [PollHistoryRoot] and [KeepRoot].
//
// Feeds that fail and files that are invalid do not stop it: they are reported
// as events and results. If the Store is closed, it ends with an error that
// wraps [io/fs.ErrClosed].
func (e *Engine) Run(ctx context.Context) error {
	watcher, err := e.watch(e.store.root)
	if err != nil {
		return err
	}
	defer watcher.Close()
	subs, _, err := Subscriptions(e.store.root)
	if err != nil {
		return err
	}
	defaults, exists, defaultsErr := readDefaults(e.store.root) // the first rescan reports it
	ctx, end, err := e.beginRun(ctx, "daemon")
	if err != nil {
		return err
	}
	defer end()

	ctx, cancel := context.WithCancel(ctx)
	d := &daemon{engine: e, watcher: watcher, workers: e.newPool(), feeds: map[string]*daemonFeed{}, ended: make(chan endedPoll)}
	defer d.downloads.Wait()
	defer d.workers.Wait()
	defer d.keeping.Wait()
	defer cancel()
	if marks := e.opts.KeepStarred; marks != nil {
		d.keeping.Go(func() { e.keepStarred(ctx, marks) })
	}
	d.defaults.seen = exists
	if defaultsErr == nil {
		d.defaults.valid = &defaults
		applyDefaults(subs, &defaults)
		d.start(subs, wallClock())
	}
	return d.loop(ctx)
}

// A daemon is the state of [Engine.Run]. Only the goroutine of loop touches it.
type daemon struct {
	engine  *Engine
	watcher watch.Watcher
	workers *pool.Pool
	ended   chan endedPoll
	keeping sync.WaitGroup // the goroutines that keep entries whole

	downloads sync.WaitGroup // and those that follow a poll with its media

	feeds      map[string]*daemonFeed
	agenda     []appointment     // soonest first
	invalid    map[string]string // the error that was last reported for each file
	unreadable string            // and for feeds.d as a whole
	defaults   daemonDefaults
	rescanAt   time.Time
}

type daemonFeed struct {
	sub      *Subscription
	missing  time.Time          // since when its file has been gone, if it is
	due      time.Time          // zero if it is not waiting for a time
	stop     context.CancelFunc // set while it is being polled
	occasion occasion           // of its next poll
}

// An appointment holds only as long as the feed's due time is still the same.
type appointment struct {
	feed *daemonFeed
	due  time.Time
}

type endedPoll struct {
	feed *daemonFeed
	next time.Time
	owed occasion // its own, if it was stopped
	err  error    // other than its being stopped
}

// start schedules the feeds where the last run left off. Those that are overdue
// go longest waiting first, and not all at once.
func (d *daemon) start(subs []Subscription, now time.Time) {
	var overdue []appointment
	for _, sub := range subs {
		f := &daemonFeed{sub: &sub}
		d.feeds[sub.Name] = f
		switch due := d.engine.dueTime(&sub, now); {
		case d.engine.opts.PollNow:
			f.occasion = dueOrNot
			d.schedule(f, now)
		case due.After(now):
			d.schedule(f, due)
		default:
			overdue = append(overdue, appointment{f, due})
		}
	}
	d.stagger(overdue, now)
}

// catchUp schedules the feeds that the end of an outage has made due.
func (d *daemon) catchUp(now time.Time) {
	var overdue []appointment
	for _, name := range slices.Sorted(maps.Keys(d.feeds)) {
		f := d.feeds[name]
		if f.due.After(now) && !d.engine.dueTime(f.sub, now).After(now) {
			overdue = append(overdue, appointment{f, f.due})
		}
	}
	d.stagger(overdue, now)
}

func (d *daemon) stagger(overdue []appointment, now time.Time) {
	slices.SortStableFunc(overdue, func(a, b appointment) int { return a.due.Compare(b.due) })
	for i, a := range overdue {
		d.schedule(a.feed, now.Add(schedule.Stagger(i, len(overdue))))
	}
}

func (d *daemon) loop(ctx context.Context) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for last := wallClock(); ; {
		now := wallClock()
		if last.Sub(now) > longestSleep {
			d.moveBack(last.Sub(now))
		}
		last = now
		if !d.rescanAt.After(now) {
			d.rescan(ctx, now)
		}
		d.launchDue(ctx, now)

		wake := d.rescanAt
		if len(d.agenda) > 0 {
			wake = earlier(wake, d.agenda[0].due)
		}
		timer.Reset(min(wake.Sub(wallClock()), longestSleep))
		select {
		case <-ctx.Done():
			return context.Cause(d.engine.store.open)
		case <-timer.C:
		case <-d.watcher.Changes():
			d.rescanAt = earlier(d.rescanAt, wallClock().Add(settleTime))
		case <-d.engine.recovered:
			d.catchUp(wallClock())
		case poll := <-d.ended:
			if poll.err != nil {
				return poll.err
			}
			d.reschedule(poll)
		}
	}
}

// schedule sets when a feed is polled next, in place of any other time.
func (d *daemon) schedule(f *daemonFeed, due time.Time) {
	f.due = due
	after, _ := slices.BinarySearchFunc(d.agenda, due.Add(1), func(a appointment, t time.Time) int { return a.due.Compare(t) })
	d.agenda = slices.Insert(d.agenda, after, appointment{f, due})
}

// launchDue starts the polls whose time has come.
func (d *daemon) launchDue(ctx context.Context, now time.Time) {
	var due []*Subscription
	for len(d.agenda) > 0 && !d.agenda[0].due.After(now) {
		a := d.agenda[0]
		d.agenda = d.agenda[1:]
		if f := a.feed; f.due.Equal(a.due) && f.stop == nil && f.missing.IsZero() {
			f.due = time.Time{}
			due = append(due, f.sub)
		}
	}
	for _, sub := range d.engine.inLine(due) {
		d.launch(ctx, d.feeds[sub.Name], now)
	}
}

func (d *daemon) launch(ctx context.Context, f *daemonFeed, now time.Time) {
	sub, occasion := f.sub, f.occasion
	pollCtx, stop := context.WithCancel(ctx)
	f.occasion, f.stop = whenDue, stop
	d.workers.Submit(fetch.Host(sub.URL), occasion == byName, func(turn *pool.Turn) {
		result, err := d.engine.poll(pollCtx, sub, occasion, now, turn)
		ended := endedPoll{feed: f, next: d.engine.wakeAfter(result), err: err}
		if err != nil && pollCtx.Err() != nil {
			ended.owed, ended.err = occasion, nil
		}
		stop()
		if err == nil {
			d.downloads.Go(func() { d.engine.tendMedia(ctx, sub, occasion, result) })
		}
		select {
		case d.ended <- ended:
		case <-ctx.Done():
		}
	})
}

// reschedule keeps a time that was set while the poll ran, or else the poll's own.
func (d *daemon) reschedule(poll endedPoll) {
	f := poll.feed
	f.stop, f.occasion = nil, max(f.occasion, poll.owed)
	if f.due.IsZero() {
		f.due = poll.next
	}
	if !f.due.IsZero() {
		d.schedule(f, f.due)
	}
}

// moveBack keeps every wait as long as it was, after the clock was set back.
func (d *daemon) moveBack(by time.Duration) {
	d.agenda, d.rescanAt = nil, time.Time{}
	d.defaults.missing = d.defaults.missing.Add(-by)
	for _, f := range d.feeds {
		if !f.missing.IsZero() {
			f.missing = f.missing.Add(-by)
		}
		if !f.due.IsZero() {
			d.schedule(f, f.due.Add(-by))
		}
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
