package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

// A report tells the user how a pass went.
type report struct {
	env       *cli.Env
	quiet     bool // only failures and warnings
	everyFeed bool // also the feeds with nothing new
	warnings  []string
}

// noteEvent keeps the warnings that no result carries.
func (r *report) noteEvent(e rssd.Event) {
	if e.Kind == rssd.FullTextError || e.Kind == rssd.MediaError || e.Kind == rssd.FeedIdentityDowngraded {
		_, text := describeEvent(e)
		r.warnings = append(r.warnings, text)
	}
}

// print writes a line for each feed that has news, and then those of the feeds
// in trouble, so that they are the last on screen. It fails if one of them did.
func (r *report) print(results []rssd.Result) error {
	var failures []string
	for _, result := range results {
		text := cli.SafeLine(describeResult(result))
		switch {
		case result.Err != nil:
			failures = append(failures, text)
		case !r.quiet && (r.everyFeed || hasNews(result)):
			r.env.Printf("%s\n", text)
		}
		if result.Deferred > 0 {
			r.warnings = append(r.warnings, result.Feed+": "+deferredWarning(result.Deferred))
		}
		if result.Suppressed > 0 {
			r.warnings = append(r.warnings, result.Feed+": "+suppressedWarning(result.Suppressed))
		}
	}
	for _, text := range append(r.warnings, failures...) {
		r.env.Warnf("%s", text)
	}
	return failIf(len(failures) > 0)
}

func hasNews(r rssd.Result) bool {
	return r.New+r.Revised+r.Filtered > 0 || r.Outcome == rssd.Throttled || r.Outcome == rssd.Gone
}

func describeResult(r rssd.Result) string {
	if fault, ok := errors.AsType[*rssd.FileError](r.Err); ok {
		return fault.Error()
	}
	switch r.Outcome {
	case rssd.Failed:
		return r.Feed + ": " + r.Err.Error()
	case rssd.Throttled:
		return r.Feed + ": " + throttledNotice(r.Next)
	case rssd.Gone:
		return r.Feed + ": gone (410), and not polled until its URL changes or rssd poll names it"
	}
	return r.Feed + ": " + changes(r.New, r.Revised, r.Minor, r.Filtered)
}

// summary returns a line such as "6 feeds: 31 new, 1 revised, 2 minor, 1 failed".
func summary(results []rssd.Result) string {
	var added, edits, minor, filtered, invalid int
	outcomes := map[rssd.Outcome]int{}
	for _, r := range results {
		added, edits, minor, filtered = added+r.New, edits+r.Revised-r.Minor, minor+r.Minor, filtered+r.Filtered
		if _, ok := errors.AsType[*rssd.FileError](r.Err); ok {
			invalid++
		} else {
			outcomes[r.Outcome]++
		}
	}
	text := fmt.Sprintf("%s: %d new, %d revised", cli.Count(len(results), "feed", "feeds"), added, edits)
	return commaList(text, ifAny(minor, "minor"), ifAny(filtered, "filtered out"),
		ifAny(outcomes[rssd.Throttled], "waiting"), ifAny(outcomes[rssd.Paused], "paused"),
		ifAny(outcomes[rssd.Gone], "gone"), ifAny(outcomes[rssd.Failed], "failed"), ifAny(invalid, "invalid"))
}

// changes counts the minor revisions apart, so that "revised" stands for edits.
func changes(added, revised, minor, filtered int) string {
	if added+revised+filtered == 0 {
		return "nothing new"
	}
	return commaList(ifAny(added, "new"), ifAny(revised-minor, "revised"), ifAny(minor, "minor"), ifAny(filtered, "filtered out"))
}

func deferredWarning(n int) string {
	return cli.Count(n, "item waits", "items wait") + " for a later poll; raise <max-new> in the subscription to take more at once"
}

func suppressedWarning(n int) string {
	return cli.Count(n, "edit waits", "edits wait") + " until there is room; raise <max-revisions> in the subscription to keep more a day"
}

func throttledNotice(next time.Time) string {
	return "the server asks for a pause; next due at " + next.Local().Format("Jan 2 15:04:05")
}

// ifAny returns "3 failed", or "" for none.
func ifAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n, " ", what)
}

// commaList joins the parts that are not empty.
func commaList(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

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
	case rssd.SubscriptionInvalid, rssd.DefaultsInvalid:
		return trouble, d.Error
	case rssd.SubscriptionsUnreadable:
		return trouble, "feeds.d cannot be read: " + d.Error

	case rssd.FeedPollSucceeded, rssd.FeedUnchanged:
		if d.New+d.Revised+d.Filtered > 0 || d.Forced {
			return news, changes(d.New, d.Revised, d.MinorRevisions, d.Filtered)
		}
		return detail, "nothing new; next at " + d.Next.Local().Format("Jan 2 15:04:05")
	case rssd.FeedSkipped:
		return detail, "not polled: it is " + string(d.Reason)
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
	case rssd.FeedHistoryRead:
		return news, commaList(fmt.Sprintf("%d new from %s", d.New, cli.Count(d.Pages, "older page", "older pages")), d.Error)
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
		if d.Minor {
			return detail, fmt.Sprintf("minor revision %d: %s", d.Revision, title)
		}
		return detail, fmt.Sprintf("revision %d: %s", d.Revision, title)
	case rssd.EntryRevisionSuppressed:
		return news, title + ": " + suppressedWarning(1)
	case rssd.EntryContentDegraded:
		return news, title + ": stored as plain text"
	case rssd.EntryWithdrawn:
		return detail, "withdrawn: " + title
	case rssd.EntryKept:
		return describeKept(title, d)
	case rssd.MarksUnreadable:
		return trouble, "stars may be missed: " + d.Error
	case rssd.MediaError:
		return trouble, "no copy of " + cmp.Or(d.Link, "its media") + ": " + d.Error
	case rssd.FullTextError:
		return trouble, "no full text from " + d.Link + ": " + d.Error
	}
	return detail, string(kind)
}
