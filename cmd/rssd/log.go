package main

import (
	"cmp"
	"fmt"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

// A level says who wants to hear of an event.
type level int

const (
	detail  level = iota // --verbose
	news                 // the default
	trouble              // even --quiet
)

// describeEvent returns the line that is logged for an event.
func describeEvent(e rssd.Event) (level, string) {
	level, text := whatHappened(e.Kind, e.Data)
	subject := e.Feed
	if e.Data.File != "" {
		subject = "feeds.d/" + e.Data.File
	}
	if subject != "" {
		text = subject + ": " + text
	}
	return level, cli.SafeLine(text)
}

func whatHappened(kind rssd.EventKind, d rssd.EventData) (level, string) {
	title := fmt.Sprintf("%.120s", cmp.Or(d.Title, d.Link, d.Path))
	switch kind {
	case rssd.DaemonStarted:
		return news, "started"
	case rssd.DaemonStopping:
		return news, "stopping"

	case rssd.SubscriptionAdded:
		return news, "added"
	case rssd.SubscriptionChanged:
		return news, "changed"
	case rssd.SubscriptionRemoved:
		return news, "removed"
	case rssd.SubscriptionInvalid:
		return trouble, d.Error

	case rssd.FeedPollSucceeded, rssd.FeedUnchanged:
		if d.New+d.Revised > 0 || d.Forced {
			return news, changes(d.New, d.Revised)
		}
		return detail, "nothing new; next at " + d.Next.Local().Format("Jan 2 15:04:05")
	case rssd.FeedThrottled:
		return news, throttledNotice(d.Next)
	case rssd.FeedPollFailed:
		return trouble, "failed: " + d.Error
	case rssd.FeedHealthChanged:
		if d.To == string(entry.OK) && d.From != "" {
			return news, "works again"
		}
		return detail, "health is " + d.To
	case rssd.FeedCreated:
		return detail, "new in the store"
	case rssd.FeedRetired:
		return news, "retired; its entries are kept"
	case rssd.FeedRedirected:
		return news, "moved to " + d.To
	case rssd.FeedAnomaly:
		return trouble, deferredWarning(d.Deferred)
	case rssd.FeedIdentityDowngraded:
		return trouble, "its GUIDs change at every poll, so items are now matched by content"

	case rssd.EntryNew:
		return detail, "new: " + title
	case rssd.EntryRevised:
		return detail, fmt.Sprintf("revision %d: %s", d.Revision, title)
	case rssd.EntryRevisionSuppressed:
		return news, title + ": " + suppressedWarning(1)
	case rssd.EntryContentDegraded:
		return news, title + ": stored as plain text"
	case rssd.FullTextError:
		return trouble, "no full text from " + d.Link + ": " + d.Error
	}
	return detail, string(kind)
}
