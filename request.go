package rssd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/internal/eventlog"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/storefs"
)

const (
	takenWithin  = 5 * time.Second // how long a daemon may need to see a request
	answerWithin = time.Minute     // how long to wait for an answer that may have been lost
)

var (
	errDaemonEnded = errors.New("the daemon ended before it had answered")
	errAnswerLost  = errors.New("the daemon could not write to its event log, so the outcome is unknown; is the disk full?")
)

// RequestPoll asks the daemon of a root, which may be another process, to poll
// a feed whatever it waits for, and returns the result. The request is the file
// var/poll/<feed>, and the answer comes from the event log.
//
// The error wraps [ErrNotFound] if there is no such subscription, and
// [ErrLocked] if no daemon takes the request within five seconds. So call it
// where [Open] has failed with ErrLocked.
func RequestPoll(ctx context.Context, root, feed string) (Result, error) {
	results, err := askDaemon(ctx, root, nil, wanted{names: []string{feed}})
	if err != nil {
		return Result{}, err
	}
	return results[len(results)-1], nil // after that of an invalid file with the same name
}

// askDaemon is a pass that the daemon of a root carries out.
func askDaemon(ctx context.Context, root string, opts *Options, w wanted) (results []Result, err error) {
	subs, invalid, err := w.choose(root)
	if err != nil {
		return nil, err
	}
	queue := watch.Polite
	if w.occasion() == byName {
		queue = watch.Forced
	}
	report := func(r Result) {
		results = append(results, r)
		if opts != nil && opts.OnResult != nil {
			opts.OnResult(r)
		}
	}
	for _, file := range invalid {
		report(invalidResult(file))
	}
	awaited := map[string][]string{}
	for _, sub := range subs {
		awaited[sub.Name] = nil
	}
	if len(awaited) == 0 {
		return sortedByFeed(results), nil
	}
	err = converse(ctx, root, queue, awaited, func(ev Event) (done bool, _ error) {
		_, isAwaited := awaited[ev.Feed]
		switch {
		case !isAwaited:
		case ev.Data.Forced || ev.Data.Requested && queue == watch.Polite:
			delete(awaited, ev.Feed)
			report(resultOf(ev))
		case ev.Kind == SubscriptionRemoved && queue == watch.Polite:
			delete(awaited, ev.Feed)
		case ev.Kind == SubscriptionRemoved:
			return true, fmt.Errorf("subscription %q: %w", ev.Feed, ErrNotFound)
		}
		return len(awaited) == 0, nil
	})
	return sortedByFeed(results), err
}

// converse makes requests, given as the lines of each by its name. It passes the
// events that follow to hear, until that has all its answers.
func converse(ctx context.Context, root string, queue watch.Queue, requests map[string][]string, hear func(Event) (done bool, _ error)) error {
	reader := NewReader(os.DirFS(root))
	last, err := reader.LastEvent()
	if err != nil {
		return err
	}
	before := max(last.Seq, eventlog.Lost(reader.varDir())) // the last that the daemon gave out
	if err := request(ctx, root, queue, requests); err != nil {
		return err
	}
	taken, err := reader.LastEvent() // a writer that starts after this has replaced the one that took them
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait() // it tries the root's lock, which the caller may want next
	defer cancel(nil)
	watching.Go(func() { cancelIfUnanswered(ctx, cancel, root, before) })
	seq := before
	for ev, err := range reader.Follow(ctx, last) {
		if err != nil {
			return err
		}
		if done, err := hear(ev); done {
			return err
		}
		if ev.Kind == DaemonStopping && ev.Data.Mode == "daemon" || ev.Kind == DaemonStarted && ev.Seq > taken.Seq {
			return errDaemonEnded
		}
		if ev.Seq > seq+1 { // the gap may hold an answer, or be older than the request
			giveUp := time.AfterFunc(answerWithin, func() { cancel(errAnswerLost) })
			defer giveUp.Stop()
		}
		seq = ev.Seq
	}
	return context.Cause(ctx)
}

// cancelIfUnanswered watches for what the log cannot tell: that the daemon was
// killed, or has lost an event after the one with the number seq.
func cancelIfUnanswered(ctx context.Context, cancel context.CancelCauseFunc, root string, seq int64) {
	varDir := os.DirFS(filepath.Join(root, storefs.VarDir))
	for sleep(ctx, time.Second) {
		unlock, err := storefs.Lock(root)
		if err == nil {
			unlock()
			cancel(errDaemonEnded)
		} else if eventlog.Lost(varDir) > seq {
			cancel(errAnswerLost)
		}
	}
}

// request makes requests, and waits until a daemon has taken them.
func request(ctx context.Context, root string, queue watch.Queue, requests map[string][]string) error {
	var files []string
	for name, lines := range requests {
		file, err := queue.Request(root, name, lines...)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	deadline := time.Now().Add(takenWithin)
	for len(files) > 0 && time.Now().Before(deadline) && sleep(ctx, 50*time.Millisecond) {
		files = slices.DeleteFunc(files, func(file string) bool {
			_, err := os.Lstat(file)
			return err != nil
		})
	}
	withdrawn := false
	for _, file := range files {
		if err := os.Remove(file); err == nil { // else it was taken at the last moment
			withdrawn = true
		}
	}
	if !withdrawn || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w, and no daemon takes requests", root, ErrLocked)
}
