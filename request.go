package rssd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	errDaemonEnded = errors.New("the daemon ended before it had polled the feed")
	errAnswerLost  = errors.New("the daemon could not write to its event log, so the outcome of the poll is unknown; is the disk full?")
)

// PollRoot polls the named feeds whether or not a daemon is running. If the root
// is free, it opens it for one call of [Engine.Poll]. If not, it calls
// [RequestPoll] for each feed in turn, and opts, which may be nil, do not apply.
//
// With no names it makes a whole pass, which a daemon cannot be asked for: beside
// one, the error wraps [ErrLocked].
func PollRoot(ctx context.Context, root string, opts *Options, feeds ...string) ([]Result, error) {
	store, err := Open(root)
	if err == nil {
		defer store.Close()
		return NewEngine(store, opts).Poll(ctx, feeds...)
	}
	if !errors.Is(err, ErrLocked) || len(feeds) == 0 {
		return nil, err
	}
	var results []Result
	for _, feed := range slices.Compact(slices.Sorted(slices.Values(feeds))) {
		result, err := RequestPoll(ctx, root, feed)
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// RequestPoll asks the daemon of a root, which may be another process, to poll
// a feed whatever it waits for, and returns the result. The request is the file
// var/poll/<feed>, and the answer comes from the event log.
//
// The error wraps [ErrNotFound] if there is no such subscription, and
// [ErrLocked] if no daemon takes the request within five seconds. So call it
// where [Open] has failed with ErrLocked.
func RequestPoll(ctx context.Context, root, feed string) (Result, error) {
	subs, invalid, err := Subscriptions(root)
	if err == nil {
		subs, invalid, err = named([]string{feed}, subs, invalid)
	}
	if err != nil {
		return Result{}, err
	} else if len(subs) == 0 {
		return Result{Feed: feed, Outcome: Failed, Err: invalid[0]}, nil
	}

	reader := NewReader(os.DirFS(root))
	last, err := reader.LastEvent()
	if err != nil {
		return Result{}, err
	}
	seq := max(last.Seq, eventlog.Lost(reader.varDir())) // the last that the daemon gave out
	if err := request(ctx, root, feed); err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go cancelIfUnanswered(ctx, cancel, root, seq)
	for ev, err := range reader.Follow(ctx, last) {
		switch {
		case err != nil:
			return Result{}, err
		case ev.Feed == feed && ev.Data.Forced:
			return resultOf(ev), nil
		case ev.Feed == feed && ev.Kind == SubscriptionRemoved:
			return Result{}, fmt.Errorf("subscription %q: %w", feed, ErrNotFound)
		case ev.Kind == DaemonStopping && ev.Data.Mode == "daemon":
			return Result{}, errDaemonEnded
		case ev.Seq > seq+1: // the gap may hold the answer, or be older than the request
			giveUp := time.AfterFunc(answerWithin, func() { cancel(errAnswerLost) })
			defer giveUp.Stop()
		}
		seq = ev.Seq
	}
	return Result{}, context.Cause(ctx)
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

// request asks for a poll, and waits until a daemon has taken the request.
func request(ctx context.Context, root, feed string) error {
	file, err := watch.Request(root, feed)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(takenWithin)
	for time.Now().Before(deadline) && sleep(ctx, 50*time.Millisecond) {
		if _, err := os.Lstat(file); err != nil {
			return nil
		}
	}
	err = os.Remove(file)
	if err != nil || ctx.Err() != nil { // it was taken at the last moment
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w, and no daemon takes requests", root, ErrLocked)
}
