package rssd

import "time"

// An Event is one line of the log var/events.jsonl. An entry's event is
// written after its file is durable, but a crash can lose events: a consumer
// that must miss nothing scans the tree when it sees [DaemonStarted].
//
// An Event survives a round trip through encoding/json, so a consumer can save
// its place for [Reader.Follow].
type Event struct {
	Seq  int64     `json:"seq"` // rises by one; starts again only if var/ is deleted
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
	Path     string `json:"path,omitempty"` // the entry's symlink, from the root
	Title    string `json:"title,omitempty"`
	Link     string `json:"link,omitempty"`
	Revision int    `json:"revision,omitempty"`

	Next       time.Time `json:"next,omitzero"` // when the feed is due again
	New        int       `json:"new,omitempty"`
	Revised    int       `json:"revised,omitempty"`
	Deferred   int       `json:"deferred,omitempty"`   // how many items wait for later polls
	Suppressed int       `json:"suppressed,omitempty"` // how many edits do
	Forced     bool      `json:"forced,omitempty"`     // the poll was asked for by name

	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`

	ErrorKind string `json:"kind,omitempty"` // as in entry.Failure
	Error     string `json:"error,omitempty"`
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

	FeedCreated            EventKind = "feed.created"
	FeedRetired            EventKind = "feed.retired"
	FeedIdentityDowngraded EventKind = "feed.identity-downgraded"
	FeedHealthChanged      EventKind = "feed.health-changed" // From, To
	FeedRedirected         EventKind = "feed.redirected"     // From, To
	FeedAnomaly            EventKind = "feed.anomaly"        // Deferred

	// One of these four ends a poll, with Next and Forced. A failure that
	// repeats the last has none, unless the poll was forced.
	FeedPollSucceeded EventKind = "feed.poll-succeeded" // New, Revised, Deferred, Suppressed
	FeedUnchanged     EventKind = "feed.unchanged"
	FeedThrottled     EventKind = "feed.throttled"
	FeedPollFailed    EventKind = "feed.poll-failed" // ErrorKind, Error

	// These four have ID, Path, Title, Link and Revision.
	EntryNew                EventKind = "entry.new"
	EntryRevised            EventKind = "entry.revised"
	EntryRevisionSuppressed EventKind = "entry.revision-suppressed"
	EntryContentDegraded    EventKind = "entry.content-degraded"

	FullTextError EventKind = "fulltext.error" // Link, Error
)
