package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/schedule"
)

// Poll makes one pass, and returns a result for each feed, sorted by name.
//
// With no names it polls every feed, due or not, but for those that are paused or
// gone, or whose server has asked for a pause; and it retires the feeds whose file
// is gone. Feeds that are named are polled whatever they wait for, and if one has
// no subscription, the error wraps [ErrNotFound] and none is polled.
//
// To poll again and again, use [Engine.PollDue] or [Engine.Run], which keep to
// each feed's interval.
//
// A feed that fails, or a file that is invalid, is no error but a [Result]. If
// ctx ends or the Store is closed, Poll returns that error and the results so far.
// While defaults.xml is invalid it polls nothing, and the error wraps a [*FileError].
func (e *Engine) Poll(ctx context.Context, feeds ...string) ([]Result, error) {
	return e.pass(ctx, wanted{names: feeds})
}

// PollDue is like [Engine.Poll] with no names, but polls only the feeds that
// are due. Called every few minutes, it is as polite as [Engine.Run].
func (e *Engine) PollDue(ctx context.Context) ([]Result, error) {
	return e.pass(ctx, wanted{due: true})
}

// PollRoot is [Engine.Poll], whether or not a daemon is running. If the root is
// free, it opens it for that one call. If not, it asks the daemon as [RequestPoll]
// does, and of opts, which may be nil, only OnResult applies.
func PollRoot(ctx context.Context, root string, opts *Options, feeds ...string) ([]Result, error) {
	return pollRoot(ctx, root, opts, wanted{names: feeds})
}

// PollTagged is like [PollRoot] with no names, for the feeds that have one of the
// tags in any letter case. It passes over invalid files, and retires nothing. If no
// feed has one of the tags, the error wraps [ErrNotFound] and none is polled.
func PollTagged(ctx context.Context, root string, opts *Options, tags ...string) ([]Result, error) {
	if len(tags) == 0 {
		return nil, nil
	}
	return pollRoot(ctx, root, opts, wanted{tags: tags})
}

func pollRoot(ctx context.Context, root string, opts *Options, w wanted) ([]Result, error) {
	store, err := Open(root)
	if errors.Is(err, ErrLocked) {
		return askDaemon(ctx, root, opts, w)
	} else if err != nil {
		return nil, err
	}
	defer store.Close()
	return NewEngine(store, opts).pass(ctx, w)
}

// wanted says which feeds a pass is for. At most one field is set, and with none
// it is for all.
type wanted struct {
	names, tags []string
	due         bool
}

// choose returns the subscriptions that are wanted, due or not, and the invalid
// files to report with them.
func (w wanted) choose(root string) (subs []Subscription, invalid []*FileError, err error) {
	subs, invalid, err = subscriptionsToPoll(root)
	if err != nil || w.isAll() {
		return subs, invalid, err
	}
	subs = slices.DeleteFunc(subs, func(sub Subscription) bool {
		return !slices.Contains(w.names, sub.Name) && !slices.ContainsFunc(w.tags, sub.HasTag)
	})
	invalid = slices.DeleteFunc(invalid, func(file *FileError) bool { return !slices.Contains(w.names, feedOf(file)) })
	for _, name := range w.names {
		if !slices.ContainsFunc(subs, func(sub Subscription) bool { return sub.Name == name }) &&
			!slices.ContainsFunc(invalid, func(file *FileError) bool { return feedOf(file) == name }) {
			return nil, nil, fmt.Errorf("subscription %q: %w", name, ErrNotFound)
		}
	}
	for _, tag := range w.tags {
		if !slices.ContainsFunc(subs, func(sub Subscription) bool { return sub.HasTag(tag) }) {
			return nil, nil, fmt.Errorf("tag %q: %w", tag, ErrNotFound)
		}
	}
	return subs, invalid, nil
}

func (w wanted) isAll() bool { return len(w.names)+len(w.tags) == 0 }

func (w wanted) occasion() occasion {
	switch {
	case w.due:
		return whenDue
	case len(w.names) > 0:
		return byName
	}
	return dueOrNot
}

// feedOf returns the name that an invalid subscription would have by default.
func feedOf(invalid *FileError) string {
	feed, _ := feedsd.FeedName(path.Base(invalid.Path))
	return feed
}

// pass polls the feeds that are wanted. One that is for all of them also retires
// those that have no subscription.
func (e *Engine) pass(ctx context.Context, w wanted) ([]Result, error) {
	subs, invalid, err := w.choose(e.store.root)
	mode := "poll"
	if err == nil && w.isAll() {
		mode, err = "once", e.store.checkWritable()
	}
	if err != nil {
		return nil, err
	}
	ctx, end, err := e.beginRun(ctx, mode)
	if err != nil {
		return nil, err
	}
	defer end()

	var results []Result
	for _, file := range invalid {
		results = append(results, e.reportInvalid(file))
	}
	var line []*Subscription
	subscribed, round := map[string]bool{}, wallClock()
	for i, sub := range subs {
		subscribed[sub.Name] = true
		if !w.due || !e.dueTime(&subs[i], round).After(round) {
			line = append(line, &subs[i])
		}
	}
	var mu sync.Mutex
	var downloads sync.WaitGroup
	workers := e.newPool()
	for _, sub := range e.inLine(line) {
		workers.Submit(fetch.Host(sub.URL), false, func(turn *pool.Turn) {
			result, pollErr := e.poll(ctx, sub, w.occasion(), round, turn)
			mu.Lock()
			defer mu.Unlock()
			err = cmp.Or(err, pollErr)
			if pollErr == nil {
				results = append(results, result)
				downloads.Go(func() { e.followWithMedia(ctx, sub, w.occasion(), result) })
			}
		})
	}
	workers.Wait()
	downloads.Wait()

	if w.isAll() {
		if err == nil && len(invalid) == 0 { // an invalid file may be any feed's
			err = e.retireAllBut(ctx, func(feed string) bool { return subscribed[feed] })
		}
		e.store.catalog.CatchUp(ctx)
	}
	return sortedByFeed(results), err
}

// inLine sorts feeds that are to be polled together.
func (e *Engine) inLine(subs []*Subscription) []*Subscription {
	states := e.store.states
	slices.SortFunc(subs, func(a, b *Subscription) int {
		return cmp.Or(schedule.Compare(states.Get(a.Name).State, states.Get(b.Name).State), strings.Compare(a.Name, b.Name))
	})
	return subs
}

func sortedByFeed(results []Result) []Result {
	slices.SortStableFunc(results, func(a, b Result) int { return strings.Compare(a.Feed, b.Feed) })
	return results
}
