package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
)

// A report tells the user how a pass went.
type report struct {
	job
	quiet     bool // only failures and warnings
	everyFeed bool // also the feeds with nothing new
	warnings  []string
}

// noteEvent keeps the warnings that no result carries.
func (r *report) noteEvent(e rssd.Event) {
	if e.Kind == rssd.FullTextError || e.Kind == rssd.FeedIdentityDowngraded {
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
			r.Printf("%s\n", text)
		}
		if result.Deferred > 0 {
			r.warnings = append(r.warnings, result.Feed+": "+deferredWarning(result.Deferred))
		}
		if result.Suppressed > 0 {
			r.warnings = append(r.warnings, result.Feed+": "+suppressedWarning(result.Suppressed))
		}
	}
	for _, text := range append(r.warnings, failures...) {
		r.Warnf("%s", text)
	}
	return failIf(len(failures) > 0)
}

func hasNews(r rssd.Result) bool {
	return r.New+r.Revised > 0 || r.Outcome == rssd.Throttled || r.Outcome == rssd.Gone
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
	return r.Feed + ": " + changes(r.New, r.Revised)
}

// summary returns a line such as "6 feeds: 31 new, 1 revised, 1 failed".
func summary(results []rssd.Result) string {
	var added, revised, invalid int
	outcomes := map[rssd.Outcome]int{}
	for _, r := range results {
		added, revised = added+r.New, revised+r.Revised
		if _, ok := errors.AsType[*rssd.FileError](r.Err); ok {
			invalid++
		} else {
			outcomes[r.Outcome]++
		}
	}
	text := fmt.Sprintf("%s: %d new, %d revised", cli.Count(len(results), "feed", "feeds"), added, revised)
	return list(text, some(outcomes[rssd.Throttled], "waiting"), some(outcomes[rssd.Gone], "gone"),
		some(outcomes[rssd.Failed], "failed"), some(invalid, "invalid"))
}

func changes(added, revised int) string {
	if added+revised == 0 {
		return "nothing new"
	}
	return list(some(added, "new"), some(revised, "revised"))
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

// some returns "3 failed", or "" for none.
func some(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n, " ", what)
}

// list joins the parts that are not empty.
func list(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
