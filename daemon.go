package rssd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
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
// they happen, and takes the requests of [RequestPoll] and [PollRoot].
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
	defer d.workers.Wait()
	defer cancel()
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

	feeds      map[string]*daemonFeed
	agenda     []appointment     // soonest first
	invalid    map[string]string // the error that was last reported for each file
	unreadable string            // and for feeds.d as a whole
	defaults   daemonDefaults
	rescanAt   time.Time
}

type daemonDefaults struct {
	valid   *Subscription // the last valid version. While there is none, no feed is polled
	seen    bool          // there was a file at the last look
	missing time.Time     // when it last went
	invalid string        // the error that was last reported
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

// rescan brings the daemon in line with feeds.d, and takes the requests.
func (d *daemon) rescan(ctx context.Context, now time.Time) {
	d.rescanAt = now.Add(rescanEvery)
	err := d.engine.store.keepLock()
	if err != nil { // the feeds wait for their root to come back
		d.noteUnreadable(err, now)
		for _, f := range d.feeds {
			f.suspend(now)
		}
		return
	}
	d.watcher.Renew() // first, so that no change goes unseen
	d.engine.store.catalog.CatchUpLater()

	// Before feeds.d is read: a request may be for a file that is new.
	forced, polite := watch.Forced.Take(d.engine.store.root), watch.Polite.Take(d.engine.store.root)
	d.readSubscriptions(ctx, now)
	d.grant(forced, byName, now)
	d.grant(polite, onRequest, now)
}

// grant makes the feeds due that were asked for.
func (d *daemon) grant(feeds []string, occasion occasion, now time.Time) {
	if len(feeds) > 0 {
		d.engine.client.Forgive() // hosts that were given up are to be tried too
	}
	for _, name := range feeds {
		if f := d.feeds[name]; f != nil {
			f.occasion = max(f.occasion, occasion)
			d.schedule(f, now)
		}
	}
}

func (d *daemon) readSubscriptions(ctx context.Context, now time.Time) {
	subs, invalid, err := Subscriptions(d.engine.store.root)
	d.noteUnreadable(err, now)
	if err != nil && !errors.Is(err, ErrNoRoot) {
		return // what cannot be read is not gone
	}
	d.noteInvalid(invalid)
	started := d.defaults.valid != nil
	d.followDefaults(now)
	if d.defaults.valid == nil {
		return
	}
	applyDefaults(subs, d.defaults.valid)
	if !started {
		d.start(subs, now)
	}

	present := make(map[string]bool, len(subs))
	for i := range subs {
		present[subs[i].Name] = true
		d.notePresent(&subs[i], now)
	}
	for _, name := range slices.Sorted(maps.Keys(d.feeds)) {
		switch f := d.feeds[name]; {
		case present[name]:
		case d.invalid[f.sub.File] != "":
			d.notePresent(f.sub, now) // its last good version
		default:
			d.noteMissing(f, now)
		}
	}
	// An invalid file may be any feed's, and a missing folder may be a disk that is not mounted.
	if err == nil && len(invalid) == 0 {
		d.engine.retireAllBut(ctx, func(feed string) bool { return d.feeds[feed] != nil }) // or else at the next rescan
	}
}

// followDefaults reads defaults.xml. It keeps the last valid version while the file
// is invalid, or may be gone only because an editor is saving it.
func (d *daemon) followDefaults(now time.Time) {
	state := &d.defaults
	defaults, exists, err := readDefaults(d.engine.store.root)
	if state.seen && !exists {
		state.missing = now
	}
	state.seen = exists
	switch end := state.missing.Add(graceTime); {
	case !exists && end.After(now):
		d.rescanAt = earlier(d.rescanAt, end)
	case err == nil:
		state.valid, state.invalid = &defaults, ""
	case err.Error() != state.invalid:
		state.invalid = err.Error()
		meanwhile := "its last valid version stays in use"
		if state.valid == nil {
			meanwhile = "no feed is polled until that is mended"
		}
		d.engine.emit(Event{Kind: DefaultsInvalid, Data: EventData{Error: state.invalid + "; " + meanwhile}})
	}
}

// noteUnreadable reports an error of feeds.d once, and looks again soon: no
// notification may tell of its end.
func (d *daemon) noteUnreadable(err error, now time.Time) {
	if err == nil {
		d.unreadable = ""
		return
	}
	d.rescanAt = now.Add(graceTime)
	if err.Error() != d.unreadable {
		d.unreadable = err.Error()
		d.engine.emit(Event{Kind: SubscriptionsUnreadable, Data: EventData{Error: d.unreadable}})
	}
}

// noteInvalid reports each error once.
func (d *daemon) noteInvalid(files []*FileError) {
	reported := d.invalid
	d.invalid = map[string]string{}
	for _, file := range files {
		name := path.Base(file.Path)
		d.invalid[name] = file.Error()
		if d.invalid[name] != reported[name] {
			d.engine.reportInvalid(file)
		}
	}
}

// notePresent makes a new or changed subscription due at once.
func (d *daemon) notePresent(sub *Subscription, now time.Time) {
	f, change := d.feeds[sub.Name], SubscriptionChanged
	switch {
	case f == nil:
		f, change = &daemonFeed{}, SubscriptionAdded
		d.feeds[sub.Name] = f
	case bytes.Equal(f.sub.encode(), sub.encode()):
		if f.sub.File != sub.File {
			f.sub = new(*sub)
		}
		if !f.missing.IsZero() {
			f.missing = time.Time{}
			d.schedule(f, cmp.Or(f.due, now)) // it has no time if its poll was stopped
		}
		return
	case f.stop != nil:
		f.stop() // the old version's poll may hang for long
	}
	f.sub, f.missing = new(*sub), time.Time{} // a copy, which keeps no others in memory
	d.schedule(f, now)
	d.engine.emit(Event{Kind: change, Feed: sub.Name, Data: EventData{File: sub.File}})
}

// suspend stops polling a feed until its file is seen again.
func (f *daemonFeed) suspend(now time.Time) {
	if f.missing.IsZero() {
		f.missing = now
	}
	if f.stop != nil {
		f.stop()
	}
}

// noteMissing stops polling a feed at once, and forgets it after graceTime.
func (d *daemon) noteMissing(f *daemonFeed, now time.Time) {
	f.suspend(now)
	if end := f.missing.Add(graceTime); end.After(now) {
		d.rescanAt = earlier(d.rescanAt, end)
		return
	}
	delete(d.feeds, f.sub.Name)
	d.engine.emit(Event{Kind: SubscriptionRemoved, Feed: f.sub.Name, Data: EventData{File: f.sub.File}})
}
