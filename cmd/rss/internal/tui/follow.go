package tui

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd"
)

// settleTime gathers the events of a poll into one change.
const settleTime = 200 * time.Millisecond

// follow sends a changedMsg for what the event log tells, until ctx ends.
func follow(ctx context.Context, r *rssd.Reader, after rssd.Event, send func(tea.Msg)) {
	events := make(chan rssd.Event)
	go func() {
		defer close(events)
		for event, err := range r.Follow(ctx, after) {
			if err != nil && ctx.Err() == nil {
				send(fmt.Errorf("new entries may not appear until you press r: %w", err))
			} else if err == nil && changesTree(event) {
				events <- event
			}
		}
	}()

	for event := range events {
		changed := feedSet{}
		for settled, more := time.After(settleTime), true; more; {
			if event.Kind == rssd.DaemonStarted { // the run before may have lost events
				changed = nil
			} else if changed != nil {
				changed[event.Feed] = true
			}
			select {
			case event, more = <-events:
			case <-settled:
				more = false
			}
		}
		send(changedMsg{changed})
	}
}

func changesTree(event rssd.Event) bool {
	return event.Kind == rssd.DaemonStarted || event.Feed != "" && event.Kind != rssd.FeedUnchanged
}
