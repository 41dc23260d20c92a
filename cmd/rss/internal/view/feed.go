package view

import (
	"cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

// Condition returns one word for how a feed is doing, and its style.
func Condition(f *rssd.FeedInfo) (string, Style) {
	switch {
	case f.Err != nil:
		return "damaged", Red
	case f.State == entry.Retired:
		return string(entry.Retired), Faint
	case f.Status.Health == entry.Failing || f.Status.Health == entry.Gone:
		return string(f.Status.Health), Red
	case f.Status.Health == entry.OK:
		return string(entry.OK), Green
	}
	return "unknown", Faint
}

// Trouble returns why a feed fails and since when, or "" if it does not.
func (l Look) Trouble(f *rssd.FeedInfo) string {
	failure := f.Status.LastError
	switch {
	case f.Err != nil:
		return cli.SafeLine(f.Err.Error())
	case failure == nil || f.State == entry.Retired:
		return ""
	case failure.Since.IsZero():
		return cli.SafeLine(cmp.Or(failure.Message, failure.Kind))
	}
	return cli.SafeLine(cmp.Or(failure.Message, failure.Kind)) + " (since " + l.FullDate(failure.Since) + ")"
}
