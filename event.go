package rssd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"reflect"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/eventlog"
	"github.com/rssd-dev/rssd/storefs"
)

// An Event is one line of the log var/events.jsonl. An entry's event is
// written after its file is durable, but a crash or a full disk can lose events:
// a consumer that must miss nothing scans the tree when it sees [DaemonStarted],
// or a Seq that is not the last one plus one.
//
// An Event survives a round trip through encoding/json, so a consumer can save
// its place for [Reader.Follow].
type Event struct {
	Seq  int64     `json:"seq"` // rises by one, but skips lost events; starts again only if var/ is deleted
	Time time.Time `json:"ts"`  // to the millisecond
	Kind EventKind `json:"event"`
	Feed string    `json:"feed,omitempty"`
	Data EventData `json:"data"`
}

// EventData holds the details of an event. Its kind says which are set.
type EventData struct {
	Mode string `json:"mode,omitempty"` // "daemon", "once" or "poll"
	File string `json:"file,omitempty"` // a subscription's file name

	ID       string `json:"id,omitempty"`
	Path     string `json:"path,omitempty"` // the entry's symlink, from the root; see [Reader.EntryOf]
	Title    string `json:"title,omitempty"`
	Link     string `json:"link,omitempty"`
	Revision int    `json:"revision,omitempty"`
	Minor    bool   `json:"minor,omitempty"`   // the revision is no edit
	Backlog  bool   `json:"backlog,omitempty"` // a new entry is no news; see [entry.Entry.Backlog]

	Withdrawn entry.WithdrawalReason `json:"withdrawn,omitempty"` // why the entry counts as taken down

	Next           time.Time `json:"next,omitzero"` // when the feed is due again
	New            int       `json:"new,omitempty"`
	Revised        int       `json:"revised,omitempty"`
	MinorRevisions int       `json:"minor_revisions,omitempty"` // how many of Revised are no edits
	Deferred       int       `json:"deferred,omitempty"`        // how many items wait for later polls
	Suppressed     int       `json:"suppressed,omitempty"`      // how many edits do
	Filtered       int       `json:"filtered,omitempty"`        // how many items the filters left out
	Forced         bool      `json:"forced,omitempty"`          // the poll was asked for by name
	Requested      bool      `json:"requested,omitempty"`       // it is part of a pass that a daemon was asked for
	Reason         Outcome   `json:"reason,omitempty"`          // why the feed was skipped: Paused or Gone

	Article bool   `json:"article,omitempty"` // an entry's article was stored
	Files   int    `json:"files,omitempty"`   // how many of its pictures and enclosures were copied
	Pages   int    `json:"pages,omitempty"`   // how many older pages were read
	Request string `json:"request,omitempty"` // the name of the file in var/keep or var/history that asked for it

	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`

	ErrorKind string `json:"kind,omitempty"` // as in entry.Failure
	Error     string `json:"error,omitempty"`
}

// LogValue makes an Event a group of attributes for [log/slog]: seq, ts, event,
// and those of feed and the fields of its data that are set, each named as in
// the log.
func (ev Event) LogValue() slog.Value {
	attrs := []slog.Attr{slog.Int64("seq", ev.Seq), slog.Time("ts", ev.Time), slog.String("event", string(ev.Kind))}
	if ev.Feed != "" {
		attrs = append(attrs, slog.String("feed", ev.Feed))
	}
	data := reflect.ValueOf(ev.Data)
	for i := range data.NumField() {
		if field := data.Field(i); !field.IsZero() {
			name, _, _ := strings.Cut(data.Type().Field(i).Tag.Get("json"), ",")
			attrs = append(attrs, slog.Any(name, field.Interface()))
		}
	}
	return slog.GroupValue(attrs...)
}

// An EventKind says what happened.
type EventKind string

// The kinds of event, each with the fields of [EventData] that it sets.
const (
	DaemonStarted  EventKind = "daemon.started"  // Mode; every run that polls has one
	DaemonStopping EventKind = "daemon.stopping" // Mode

	SubscriptionAdded   EventKind = "subscription.added"   // File
	SubscriptionChanged EventKind = "subscription.changed" // File
	SubscriptionRemoved EventKind = "subscription.removed" // File
	SubscriptionInvalid EventKind = "subscription.invalid" // File, Error

	// SubscriptionsUnreadable is a daemon's word that feeds.d cannot be read, or
	// that the whole root is away.
	SubscriptionsUnreadable EventKind = "subscriptions.unreadable" // Error

	// DefaultsInvalid is a daemon's word that it cannot use defaults.xml.
	DefaultsInvalid EventKind = "defaults.invalid" // Error

	// MarksUnreadable is a daemon's word that it may miss stars; see [Options.KeepStarred].
	MarksUnreadable EventKind = "marks.unreadable" // Error

	FeedCreated            EventKind = "feed.created"
	FeedRetired            EventKind = "feed.retired"
	FeedIdentityDowngraded EventKind = "feed.identity-downgraded"
	FeedHealthChanged      EventKind = "feed.health-changed" // From, To
	FeedRedirected         EventKind = "feed.redirected"     // From, To
	FeedAnomaly            EventKind = "feed.anomaly"        // Deferred

	// FeedHistoryRead answers [PollHistoryRoot]. Link is [HistoryResult.NextPage].
	FeedHistoryRead EventKind = "feed.history-read" // Pages, New, Link, Error, Request

	// One of these four ends a poll, with Next, Forced and Requested. A failure
	// that repeats the last has none, unless the poll was forced or requested.
	FeedPollSucceeded EventKind = "feed.poll-succeeded" // New, Revised, MinorRevisions, Deferred, Suppressed, Filtered
	FeedUnchanged     EventKind = "feed.unchanged"
	FeedThrottled     EventKind = "feed.throttled"
	FeedPollFailed    EventKind = "feed.poll-failed" // ErrorKind, Error

	// FeedSkipped stands in for those if a requested feed is not to be polled.
	FeedSkipped EventKind = "feed.skipped" // Reason, Requested

	// These four have ID, Path, Title, Link, Revision and Minor.
	EntryNew                EventKind = "entry.new"
	EntryRevised            EventKind = "entry.revised"
	EntryRevisionSuppressed EventKind = "entry.revision-suppressed"
	EntryContentDegraded    EventKind = "entry.content-degraded"

	EntryWithdrawn EventKind = "entry.withdrawn" // ID, Path, Title, Link, Revision, Withdrawn

	// EntryKept tells of a [KeepResult]. If nothing was fetched and nothing failed,
	// there is one only in answer to a request.
	EntryKept EventKind = "entry.kept" // Path, Title, Article, Files, Error, Request

	FullTextError EventKind = "fulltext.error" // Link, Error
	MediaError    EventKind = "media.error"    // Link, Error
)

// followEvery is how often Follow looks at the log. An fs.FS cannot be watched.
const followEvery = 100 * time.Millisecond

// Follow yields the events that come after the given one, and waits for more
// until ctx ends. It carries on through rotations of the log and a deleted
// var/. Given the zero Event, or one that the log no longer has, it starts with
// the oldest; to start with the next, pass it [Reader.LastEvent].
//
// An error ends the sequence: the log cannot be read, or there was no tree to
// begin with, which is [ErrNoRoot].
func (r *Reader) Follow(ctx context.Context, after Event) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if err := r.findLog(); err != nil {
			yield(Event{}, err)
			return
		}
		cursor := r.cursorAfter(after)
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

// Events is like [Reader.Follow], but does not wait: it ends with the event that
// is the newest when the iteration begins.
func (r *Reader) Events(after Event) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		last, err := r.LastEvent()
		if err = cmp.Or(err, r.findLog()); err == nil && last.Seq > 0 {
			err = r.cursorAfter(after).Read(func(line []byte) bool {
				ev := decodeEvent(line)
				return yield(ev, nil) && ev.Seq < last.Seq
			})
		}
		if err != nil {
			yield(Event{}, err)
		}
	}
}

// findLog tells a root that has no log yet from one that is mistyped.
func (r *Reader) findLog() error {
	_, err := fs.Stat(r.fsys, storefs.VarDir)
	if err != nil {
		_, err = r.allFeeds()
	}
	return err
}

// EntryOf returns the revision that an entry's event tells of, even if later ones
// have been stored since. The error is a [*FileError], or [ErrNotFound] if the
// event is of no stored revision, or that has been deleted.
func (r *Reader) EntryOf(ev Event) (entry.Entry, error) {
	s, ok := parseEntryPath(ev.Data.Path)
	if !ok || ev.Kind == EntryRevisionSuppressed {
		return entry.Entry{}, fmt.Errorf("entry of event %d: %w", ev.Seq, ErrNotFound)
	}
	s.Revision = ev.Data.Revision
	return r.Resolve(s.Path())
}

func (r *Reader) cursorAfter(ev Event) *eventlog.Cursor {
	return eventlog.NewCursor(r.varDir(), eventlog.Mark{Seq: ev.Seq, Time: ev.Time})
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
		if _, ok := outcomeOf[ev.Kind]; ok || ev.Kind == FeedHistoryRead {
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

// outcomeOf holds the kinds of event that end a poll.
var outcomeOf = map[EventKind]Outcome{
	FeedPollSucceeded: Succeeded, FeedUnchanged: Unchanged, FeedThrottled: Throttled, FeedPollFailed: Failed,
}

// event returns the event that ends the poll.
func (r Result) event(occasion occasion) Event {
	ev := Event{Feed: r.Feed, Data: EventData{
		New: r.New, Revised: r.Revised, MinorRevisions: r.Minor, Deferred: r.Deferred, Suppressed: r.Suppressed, Filtered: r.Filtered,
		Next: r.Next.Truncate(time.Second), Forced: occasion == byName, Requested: occasion == onRequest,
	}}
	for kind, outcome := range outcomeOf {
		if outcome == r.Outcome {
			ev.Kind = kind
		}
	}
	if ev.Kind == "" {
		ev.Kind, ev.Data.Reason = FeedSkipped, r.Outcome
	}
	if failure, ok := errors.AsType[*entry.Failure](r.Err); ok {
		ev.Data.ErrorKind, ev.Data.Error = failure.Kind, failure.Message
	}
	return ev
}

// resultOf is the inverse of [Result.event].
func resultOf(ev Event) Result {
	d := ev.Data
	r := Result{
		Feed: ev.Feed, Outcome: cmp.Or(outcomeOf[ev.Kind], d.Reason),
		New: d.New, Revised: d.Revised, Minor: d.MinorRevisions, Deferred: d.Deferred, Suppressed: d.Suppressed,
		Filtered: d.Filtered, Next: d.Next,
	}
	if r.Outcome == Failed {
		r.Err = &entry.Failure{Kind: d.ErrorKind, Message: d.Error}
	}
	return r
}
