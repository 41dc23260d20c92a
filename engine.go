package rssd

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// Options change how an [Engine] works. The zero value, like nil, is right for
// most programs.
type Options struct {
	// Transport makes the requests. The default uses the proxies that the
	// environment names. With another, the guard on private addresses cannot
	// see what is dialled, and judges a host by its spelling alone.
	Transport http.RoundTripper

	// PublicOnly refuses files and private addresses. Set it to give [Discover] or
	// [Preview] an address from a stranger.
	PublicOnly bool

	// Workers is the number of feeds that are polled at once. By default that is
	// 32, and up to 192 while their servers answer that nothing has changed.
	Workers int

	Timeout time.Duration // for one request; default: 30 seconds

	// PollNow makes [Engine.Run] begin with every feed, due or not, and without
	// spreading them over its first 30 seconds.
	PollNow bool

	// KeepStarred makes [Engine.Run] do as [Engine.Keep] for what is starred in these
	// marks, within a minute of a new star. A failure that may pass is tried again for
	// three days, and any other is left alone.
	KeepStarred *Marks

	// OnEvent is called with each of the engine's events once it is in the log,
	// and OnResult when a feed's poll has ended. The calls come one at a time,
	// and polls wait for them: slow work belongs in [Reader.Follow]. Either may
	// call [Engine.Poll]; the calls for that poll come once it has returned.
	OnEvent  func(Event)
	OnResult func(Result)

	// OnKept is called in the same way when an entry has been kept, as far as it can be.
	OnKept func(KeepResult)

	// Rewrite is called with each item that is new or that its publisher has
	// changed, before it is stored. It may change the item, or return false to
	// drop it. Items are told apart, and changes found, by what the publisher
	// sent, so nothing that Rewrite does causes a revision. What it leaves must
	// be valid as for [Store.Put], or the poll fails with an [*ItemError].
	//
	// It is called for several feeds at once, and must not poll or Put.
	Rewrite func(feed string, item *entry.Item) (keep bool)
}

// An Engine polls the subscriptions of a root into its [Store]. It is safe for
// concurrent use.
type Engine struct {
	store  *Store
	opts   Options
	client *fetch.Client
	watch  func(root string) (watch.Watcher, error) // tests on a simulated clock cannot wait for the kernel
	jitter func() float64

	pictures chan struct{} // holds a token for each that is being fetched

	outageMu  sync.Mutex
	outage    schedule.Outage
	recovered chan struct{} // tells the daemon that an outage has ended

	logging   sync.Mutex   // keeps OnEvent in the order of the log
	callbacks *pool.Serial // OnEvent and OnResult
}

// NewEngine returns an Engine that writes to store. opts may be nil.
func NewEngine(store *Store, opts *Options) *Engine {
	e := &Engine{store: store, opts: opts.withDefaults(), client: newClient(opts), watch: watch.Root, jitter: rand.Float64, callbacks: pool.NewSerial()}
	e.recovered, e.pictures = make(chan struct{}, 1), make(chan struct{}, mostPictures)
	for _, feed := range store.states.Keys() {
		state := store.states.Get(feed)
		if state.IsPaused(wallClock()) {
			e.client.Hold(fetch.Pause(state.Pause))
		}
		e.outage.Add(feed, state.Outage)
	}
	return e
}

func (o *Options) withDefaults() Options {
	opts := *cmp.Or(o, &Options{})
	opts.Timeout = cmp.Or(max(opts.Timeout, 0), 30*time.Second)
	return opts
}

func newClient(o *Options) *fetch.Client {
	opts := o.withDefaults()
	client := fetch.NewClient(opts.Transport, "rssd/"+Version+" (+https://github.com/rssd-dev/rssd)", opts.Timeout)
	client.PublicOnly = opts.PublicOnly
	return client
}

// newPool returns the workers of a pass or a daemon. An answer of 304 takes next to
// no bandwidth or memory, so many more of those may be awaited than of feeds.
func (e *Engine) newPool() *pool.Pool {
	limits := pool.Limits{Heavy: 32, Light: fetch.MostAtOnce, PerHost: fetch.PerHost}
	if e.opts.Workers > 0 {
		limits.Heavy, limits.Light = e.opts.Workers, e.opts.Workers
	}
	return pool.New(limits)
}

// A Result says how the poll of one feed went.
type Result struct {
	Feed    string
	Outcome Outcome

	New, Revised int // entries stored
	Minor        int // how many of Revised are no edits
	Deferred     int // new items that wait for later polls; see [Subscription.MaxNew]
	Suppressed   int // edits that wait; see [Subscription.MaxRevisions]
	Filtered     int // listed items that are not stored because of [Subscription.Skip] or Only

	Next time.Time // when the feed is due again; zero if never

	// Err is set if Outcome is Failed. It is an [*entry.Failure], or a
	// [*FileError] if the subscription is invalid.
	Err error
}

// An Outcome is the way in which a poll ended.
type Outcome string

// The outcomes of a poll.
const (
	Succeeded Outcome = "succeeded" // the feed was read, whether or not it had news
	Unchanged Outcome = "unchanged" // it is as it was at the last poll
	Throttled Outcome = "throttled" // its server has asked for a pause, now or earlier
	Gone      Outcome = "gone"      // it was not requested, since it once failed with a 410
	Paused    Outcome = "paused"    // it was not requested, since its subscription says so
	Failed    Outcome = "failed"
)

// dueTime returns when a feed or one of its pages or copies is due. A new or changed feed
// has always been.
func (e *Engine) dueTime(sub *Subscription, now time.Time) time.Time {
	state := e.store.states.Get(sub.Name)
	switch {
	case state.Subscription != e.store.subscriptionKey(sub):
		return time.Time{}
	case sub.Paused:
		return now.AddDate(100, 0, 0) // only a change ends the wait
	}
	return state.followUpBefore(state.DueAt(now))
}

// wakeAfter returns when a feed that was just polled is to be looked at again.
// Pages that the poll left over wait a minute, whatever kept it from them.
func (e *Engine) wakeAfter(r Result) time.Time {
	first, soonest := e.store.states.Get(r.Feed).Pages.Before(r.Next), wallClock().Add(time.Minute)
	if first.Before(soonest) {
		return earlier(r.Next, soonest)
	}
	return first
}

// retireAllBut retires the feeds in the store that are not subscribed to.
func (e *Engine) retireAllBut(ctx context.Context, subscribed func(feed string) bool) error {
	feeds, err := storefs.Feeds(e.store.fsys)
	for _, feed := range slices.DeleteFunc(feeds, subscribed) {
		err = cmp.Or(err, e.retire(ctx, feed))
		e.callbacks.Run()
	}
	return err
}

func (e *Engine) retire(ctx context.Context, feed string) error {
	u, err := e.store.begin(ctx, feed)
	if err != nil {
		return err
	}
	defer u.release()
	err = u.retire()
	e.log(u.events)
	return err
}

// beginRun starts a pass or the daemon. The context that it returns also ends
// when the store is closed.
func (e *Engine) beginRun(ctx context.Context, mode string) (_ context.Context, end func(), _ error) {
	if err := context.Cause(e.store.open); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(e.store.open, func() { cancel(context.Cause(e.store.open)) })
	e.callbacks.MayBeNested()
	e.client.Forgive()

	// A pass beside another run is no start or stop of the writer.
	running := e.store.runs.Add(1)
	if mode == "daemon" || running == 1 {
		e.store.started.Store(&mode)
		e.emit(Event{Kind: DaemonStarted, Data: EventData{Mode: mode}})
	}
	return ctx, func() {
		unwatch()
		cancel(nil)
		e.client.CloseIdle()
		running := e.store.runs.Add(-1)
		if mode != "daemon" && running > 0 {
			return // the last to end tells of it
		}
		started := e.store.started.Swap(nil)
		if started != nil {
			e.emit(Event{Kind: DaemonStopping, Data: EventData{Mode: *started}})
		}
	}, nil
}

// log appends events to the log, and queues them for OnEvent in the same order.
// Only a poll reports the error: a log that cannot be written must not keep
// entries from being stored.
func (e *Engine) log(events []Event) error {
	e.logging.Lock()
	defer e.logging.Unlock()
	err := e.store.log(events)
	if e.opts.OnEvent != nil {
		for _, ev := range events {
			e.callbacks.Add(func() { e.opts.OnEvent(ev) })
		}
	}
	return err
}

// emit logs an event that belongs to no update, and passes it to OnEvent.
func (e *Engine) emit(ev Event) {
	if e.store.open.Err() == nil {
		e.log([]Event{ev})
		e.callbacks.Run()
	}
}

// report passes a result to OnResult, after the events that wait for OnEvent.
func (e *Engine) report(r Result) {
	if e.opts.OnResult != nil {
		e.callbacks.Add(func() { e.opts.OnResult(r) })
	}
	e.callbacks.Run()
}

func invalidResult(file *FileError) Result {
	return Result{Feed: feedOf(file), Outcome: Failed, Err: file}
}

func (e *Engine) reportInvalid(file *FileError) Result {
	r := invalidResult(file)
	e.emit(Event{Kind: SubscriptionInvalid, Feed: r.Feed, Data: EventData{File: path.Base(file.Path), Error: file.Err.Error()}})
	e.report(r)
	return r
}
