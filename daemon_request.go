package rssd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

// requestsDir is where a file that is named after a feed asks for its poll.
const requestsDir = storefs.VarDir + "/poll"

// takenWithin is how long a daemon may need to see a request.
const takenWithin = 5 * time.Second

var errDaemonEnded = errors.New("the daemon ended before it had polled the feed")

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
	if err := request(ctx, root, feed); err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { // a daemon that is killed says nothing
		for sleep(ctx, time.Second) {
			if unlock, err := storefs.Lock(root); err == nil {
				unlock()
				cancel(errDaemonEnded)
			}
		}
	}()
	for ev, err := range reader.Follow(ctx, last) {
		switch {
		case err != nil:
			return Result{}, err
		case ev.Kind == DaemonStopping && ev.Data.Mode == "daemon":
			return Result{}, errDaemonEnded
		case ev.Feed != feed:
		case ev.Data.Forced:
			return resultOf(ev), nil
		case ev.Kind == SubscriptionRemoved:
			return Result{}, fmt.Errorf("subscription %q: %w", feed, ErrNotFound)
		}
	}
	return Result{}, context.Cause(ctx)
}

// request makes the file, and waits until a daemon has taken it.
func request(ctx context.Context, root, feed string) error {
	dir, err := makeRequestsDir(root)
	if err != nil {
		return err
	}
	file := filepath.Join(dir, feed)
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		return err
	}
	for deadline := time.Now().Add(takenWithin); time.Now().Before(deadline) && sleep(ctx, 50*time.Millisecond); {
		if _, err := os.Lstat(file); err != nil {
			return nil
		}
	}
	if os.Remove(file) != nil || ctx.Err() != nil { // it was taken at the last moment
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w, and no daemon takes requests", root, ErrLocked)
}

// takeRequests returns the names that were asked for, and deletes their files.
func takeRequests(root string) (feeds []string) {
	files, _ := os.ReadDir(filepath.Join(root, requestsDir))
	for _, file := range files {
		if os.Remove(filepath.Join(root, requestsDir, file.Name())) == nil {
			feeds = append(feeds, file.Name())
		}
	}
	return feeds
}

// makeRequestsDir does not make the root, which may have been deleted on purpose.
func makeRequestsDir(root string) (string, error) {
	for _, dir := range []string{storefs.VarDir, requestsDir} {
		if err := os.Mkdir(filepath.Join(root, dir), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return filepath.Join(root, requestsDir), nil
}
