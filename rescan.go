package rssd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/watch"
)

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
	for request, paths := range watch.Keep.Take(d.engine.store.root) {
		d.keeping.Go(func() { d.engine.keepAll(ctx, paths, keeping{request: request}) })
	}
	for request, feeds := range watch.History.Take(d.engine.store.root) {
		d.keeping.Go(func() { d.engine.answerHistory(ctx, request, strings.Join(feeds, " ")) })
	}
}

// grant makes the feeds due that were asked for.
func (d *daemon) grant(feeds map[string][]string, occasion occasion, now time.Time) {
	if len(feeds) > 0 {
		d.engine.client.Forgive() // hosts that were given up are to be tried too
	}
	for name := range feeds {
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

type daemonDefaults struct {
	valid   *Subscription // the last valid version. While there is none, no feed is polled
	seen    bool          // there was a file at the last look
	missing time.Time     // when it last went
	invalid string        // the error that was last reported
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
