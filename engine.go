package rssd

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/internal/fetch"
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

	Workers int           // feeds polled at once; default: 32
	Timeout time.Duration // for one request; default: 30 seconds

	// PollNow makes [Engine.Run] begin with every feed, due or not, and without
	// spreading them over its first 30 seconds.
	PollNow bool

	// OnEvent is called with each of the engine's events once it is in the log,
	// and OnResult when a feed's poll has ended. The calls come one at a time,
	// and polls wait for them: slow work belongs in [Reader.Follow].
	OnEvent  func(Event)
	OnResult func(Result)
}

// An Engine polls the subscriptions of a root into its [Store]. It is safe for
// concurrent use.
type Engine struct {
	store   *Store
	opts    Options
	client  *fetch.Client
	watch   func(root string) (watcher, error)
	jitter  func() float64
	telling sync.Mutex // keeps the callbacks in order
}

// NewEngine returns an Engine that writes to store. opts may be nil.
func NewEngine(store *Store, opts *Options) *Engine {
	e := &Engine{store: store, opts: opts.withDefaults(), client: newClient(opts), watch: watchRoot, jitter: rand.Float64}
	for _, feed := range store.memos.Keys() {
		e.client.Hold(store.memos.Get(feed).pause(wallClock()))
	}
	return e
}

func (o *Options) withDefaults() Options {
	opts := *cmp.Or(o, &Options{})
	opts.Workers = cmp.Or(max(opts.Workers, 0), 32)
	opts.Timeout = cmp.Or(max(opts.Timeout, 0), 30*time.Second)
	return opts
}

func newClient(o *Options) *fetch.Client {
	opts := o.withDefaults()
	return fetch.NewClient(opts.Transport, "rssd/"+Version+" (+https://github.com/rssd-dev/rssd)", opts.Timeout)
}

// Poll makes one pass, and returns a result for each feed, sorted by name.
//
// With no names it polls every feed, due or not, but for those that are gone or
// whose server has asked for a pause; and it retires the feeds whose file is
// gone. Feeds that are named are polled whatever they wait for, and if one has
// no subscription, the error wraps [ErrNotFound] and none is polled.
//
// To poll again and again, use [Engine.PollDue] or [Engine.Run], which keep to
// each feed's interval.
//
// A feed that fails, or a file that is invalid, is no error but a [Result]. If
// ctx ends, Poll returns its error and the results so far.
func (e *Engine) Poll(ctx context.Context, feeds ...string) ([]Result, error) {
	subs, invalid, err := Subscriptions(e.store.root)
	if err != nil {
		return nil, err
	}
	if len(feeds) == 0 {
		return e.pass(ctx, subs, subs, invalid)
	}
	if subs, invalid, err = named(feeds, subs, invalid); err != nil {
		return nil, err
	}
	defer e.begin("poll")()
	return e.pollAll(ctx, subs, invalid, true)
}

// PollDue is like [Engine.Poll] with no names, but polls only the feeds that
// are due. Called every few minutes, it is as polite as [Engine.Run].
func (e *Engine) PollDue(ctx context.Context) ([]Result, error) {
	subs, invalid, err := Subscriptions(e.store.root)
	if err != nil {
		return nil, err
	}
	now := wallClock()
	due := slices.DeleteFunc(slices.Clone(subs), func(sub Subscription) bool { return e.dueTime(&sub, now).After(now) })
	return e.pass(ctx, due, subs, invalid)
}

// pass polls some of all the subscriptions, and retires the feeds that have none.
func (e *Engine) pass(ctx context.Context, some, all []Subscription, invalid []*FileError) ([]Result, error) {
	defer e.begin("once")()
	results, err := e.pollAll(ctx, some, invalid, false)
	if err == nil && len(invalid) == 0 { // an invalid file may be any feed's
		err = e.retireAllBut(ctx, func(feed string) bool {
			_, found := slices.BinarySearchFunc(all, feed, func(sub Subscription, feed string) int { return strings.Compare(sub.Name, feed) })
			return found
		})
	}
	return results, err
}

func (e *Engine) pollAll(ctx context.Context, subs []Subscription, invalid []*FileError, forced bool) (results []Result, err error) {
	for _, file := range invalid {
		results = append(results, e.reportInvalid(file))
	}
	var mu sync.Mutex
	workers := newPool(e.opts.Workers)
	for i := range subs {
		workers.submit(fetch.Host(subs[i].URL), false, func(fetched func()) {
			result, pollErr := e.poll(ctx, &subs[i], forced, fetched)
			mu.Lock()
			defer mu.Unlock()
			if err = cmp.Or(err, pollErr); pollErr == nil {
				results = append(results, result)
			}
		})
	}
	workers.wait()
	slices.SortStableFunc(results, func(a, b Result) int { return strings.Compare(a.Feed, b.Feed) })
	return results, err
}

// named picks the subscriptions of the given feeds.
func named(feeds []string, subs []Subscription, invalid []*FileError) ([]Subscription, []*FileError, error) {
	for _, feed := range feeds {
		if !slices.ContainsFunc(subs, func(sub Subscription) bool { return sub.Name == feed }) &&
			!slices.ContainsFunc(invalid, func(file *FileError) bool { return feedOf(file) == feed }) {
			return nil, nil, fmt.Errorf("subscription %q: %w", feed, ErrNotFound)
		}
	}
	return slices.DeleteFunc(subs, func(sub Subscription) bool { return !slices.Contains(feeds, sub.Name) }),
		slices.DeleteFunc(invalid, func(file *FileError) bool { return !slices.Contains(feeds, feedOf(file)) }), nil
}

// feedOf returns the name that an invalid subscription would have by default.
func feedOf(invalid *FileError) string {
	feed, _ := defaultFeedName(path.Base(invalid.Path))
	return feed
}

// dueTime returns when a feed is due. A new or changed one has always been.
func (e *Engine) dueTime(sub *Subscription, now time.Time) time.Time {
	m := e.store.memos.Get(sub.Name)
	if m.Subscription != e.store.keyOf(sub) {
		return time.Time{}
	}
	return schedule.Due(now, m.Polled, m.Due)
}

// retireAllBut retires the feeds in the store that are not subscribed to.
func (e *Engine) retireAllBut(ctx context.Context, subscribed func(feed string) bool) error {
	feeds, err := storefs.Feeds(e.store.fsys)
	for _, feed := range slices.DeleteFunc(feeds, subscribed) {
		events, retireErr := e.store.retire(ctx, feed)
		e.emit(events...)
		err = cmp.Or(err, retireErr)
	}
	return err
}

// wallClock returns the time without a monotonic reading, which stands still
// while a laptop sleeps.
func wallClock() time.Time { return time.Now().UTC() }
