package rssd

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"iter"
	"time"

	"github.com/rssd-dev/rssd/internal/eventlog"
	"github.com/rssd-dev/rssd/storefs"
)

// followEvery is how often Follow looks at the log. An fs.FS cannot be watched.
const followEvery = 100 * time.Millisecond

// Follow yields the events that come after the given one, and waits for more
// until ctx ends. It carries on through rotations of the log and a deleted
// var/. Given the zero Event, or one that the log no longer has, it starts with
// the oldest; to start with the next, pass it [Reader.LastEvent].
//
// An error means that the log cannot be read, and ends the sequence.
func (r *Reader) Follow(ctx context.Context, after Event) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		cursor := eventlog.NewCursor(r.varDir(), eventlog.Mark{Seq: after.Seq, Time: after.Time})
		for more := true; more; {
			err := cursor.Read(func(line []byte) bool {
				more = ctx.Err() == nil && yield(decodeEvent(line), nil)
				return more
			})
			if err != nil {
				yield(Event{}, err)
				return
			}
			more = more && sleep(ctx, followEvery)
		}
	}
}

// LastEvent returns the newest event in the log, or the zero Event.
func (r *Reader) LastEvent() (Event, error) {
	line, err := eventlog.Last(r.varDir())
	return decodeEvent(line), err
}

func (r *Reader) varDir() fs.FS {
	dir, _ := fs.Sub(r.fsys, storefs.VarDir) // it fails only for an invalid name
	return dir
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// log gives the events their numbers and their time, and appends them to the log.
func (s *Store) log(events []Event) error {
	if len(events) == 0 {
		return nil
	}
	return s.events.Append(func(first int64) []byte {
		now := wallClock().Truncate(time.Millisecond)
		for i := range events {
			events[i].Seq, events[i].Time = first+int64(i), now
		}
		return encodeEvents(events)
	})
}

// An eventLine is an Event as the log has it.
type eventLine struct {
	Version int       `json:"v"`
	Seq     int64     `json:"seq"`
	Time    string    `json:"ts"` // of one length, so that it sorts as text
	Kind    EventKind `json:"event"`
	Feed    string    `json:"feed,omitempty"`
	Data    struct {
		EventData
		// A poll has its counts even where they are zero.
		New     *int `json:"new,omitempty"`
		Revised *int `json:"revised,omitempty"`
	} `json:"data"`
}

func encodeEvents(events []Event) []byte {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, ev := range events {
		line := eventLine{Version: 1, Seq: ev.Seq, Time: ev.Time.Format("2006-01-02T15:04:05.000Z"), Kind: ev.Kind, Feed: ev.Feed}
		line.Data.EventData = ev.Data
		if _, ok := outcomeOf[ev.Kind]; ok {
			line.Data.New, line.Data.Revised = &ev.Data.New, &ev.Data.Revised
		}
		encoder.Encode(line) // it has no field that can fail
	}
	return lines.Bytes()
}

// decodeEvent reads what it can of a line: a later version may write more.
func decodeEvent(line []byte) (ev Event) {
	json.Unmarshal(line, &ev)
	return ev
}
