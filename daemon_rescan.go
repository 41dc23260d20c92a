package rssd

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"
)

// graceTime is how long a file may be gone before its feed is retired. Some
// editors save by deleting a file and making it again.
const graceTime = 1500 * time.Millisecond

// rescan brings the daemon in line with feeds.d and var/poll.
func (d *daemon) rescan(ctx context.Context, now time.Time) {
	d.rescanAt = now.Add(rescanEvery)
	d.watcher.renew() // first, so that no change goes unseen

	requests := takeRequests(d.store.root) // before feeds.d is read: one may be for a file that is new
	d.readSubscriptions(ctx, now)
	for _, name := range requests {
		if f := d.feeds[name]; f != nil {
			f.forced = true
			d.schedule(f, now)
		}
	}
}

func (d *daemon) readSubscriptions(ctx context.Context, now time.Time) {
	subs, invalid, err := Subscriptions(d.store.root)
	if err != nil && !errors.Is(err, ErrNoRoot) {
		d.rescanAt = now.Add(graceTime) // what cannot be read is not gone
		return
	}
	d.noteInvalid(invalid)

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
		d.retireAllBut(ctx, func(feed string) bool { return d.feeds[feed] != nil }) // or else at the next rescan
	}
}

// noteInvalid reports each error once.
func (d *daemon) noteInvalid(files []*FileError) {
	reported := d.invalid
	d.invalid = map[string]string{}
	for _, file := range files {
		name := path.Base(file.Path)
		if d.invalid[name] = file.Error(); d.invalid[name] != reported[name] {
			d.reportInvalid(file)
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
			d.schedule(f, d.dueAgain(f, now))
		}
		return
	case f.stop != nil:
		f.stop() // the old version's poll may hang for long
	}
	f.sub, f.missing = new(*sub), time.Time{} // a copy, which keeps no others in memory
	d.schedule(f, now)
	d.emit(Event{Kind: change, Feed: sub.Name, Data: EventData{File: sub.File}})
}

// dueAgain returns when a feed is due whose file has come back unchanged.
func (d *daemon) dueAgain(f *daemonFeed, now time.Time) time.Time {
	if f.due.IsZero() {
		return now // its poll was stopped
	}
	return f.due
}

// noteMissing stops polling a feed at once, and forgets it after graceTime.
func (d *daemon) noteMissing(f *daemonFeed, now time.Time) {
	if f.missing.IsZero() {
		f.missing = now
	}
	if f.stop != nil {
		f.stop()
	}
	if end := f.missing.Add(graceTime); end.After(now) {
		d.rescanAt = earlier(d.rescanAt, end)
		return
	}
	delete(d.feeds, f.sub.Name)
	d.emit(Event{Kind: SubscriptionRemoved, Feed: f.sub.Name, Data: EventData{File: f.sub.File}})
}
