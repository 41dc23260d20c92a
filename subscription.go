package rssd

import (
	"regexp"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// A Subscription is one file in a root's feeds.d. Only URL is required.
type Subscription struct {
	URL      string        // http or https; it may hold a user and password
	Name     string        // of the feed's folder; default: the file's name
	Title    string        // default: the feed's own
	Interval time.Duration // default: 15 minutes
	Tags     []string
	FullText bool // take each item's body from its web page

	// An item is stored unless one of Skip matches it, or there are Only
	// filters and none of them matches.
	Skip, Only []Filter

	Headers []Header // sent to the host and port of URL alone

	// Identity fixes the basis that ids start from, and turns off the
	// detection of rotating GUIDs: BasisGUID, BasisLink or BasisContent.
	Identity entry.Basis

	MaxNew       int // new entries a poll; default: 100
	MaxRevisions int // edits of one entry in 24 hours; default: 8

	// File is the name of the file in feeds.d that the subscription was read
	// from or written to.
	File string

	// NameHint is text that [Subscribe] makes a free name from, where there is
	// no Name. It is no part of the file.
	NameHint string
}

// A Filter matches the items in which Pattern is found.
type Filter struct {
	Field   string // "title" (the default), "author", "category", "link" or "body"
	Pattern *regexp.Regexp
}

// A Header is an HTTP header for a private feed.
type Header struct {
	Name  string
	Value string
	Env   string // if set, the environment variable that holds the value
}

// filterFields are the values of [Filter.Field].
var filterFields = []string{"title", "author", "category", "link", "body"}

// wants reports whether the filters let an item through. A filter on the body
// needs an item whose Body is set.
func (s *Subscription) wants(it entry.Item) bool {
	matches := func(f Filter) bool { return f.matches(it) }
	return !slices.ContainsFunc(s.Skip, matches) && (len(s.Only) == 0 || slices.ContainsFunc(s.Only, matches))
}

func (f Filter) matches(it entry.Item) bool {
	switch f.Field {
	case "author":
		return slices.ContainsFunc(it.Authors, f.Pattern.MatchString)
	case "category":
		return slices.ContainsFunc(it.Categories, f.Pattern.MatchString)
	case "link":
		return f.Pattern.MatchString(it.Link)
	case "body":
		return f.Pattern.MatchString(it.Body.PlainText())
	default:
		return f.Pattern.MatchString(it.Title)
	}
}

// hasSecrets reports whether the subscription's file is for its owner's eyes only.
func (s *Subscription) hasSecrets() bool {
	return s.PublicURL() != s.URL || slices.ContainsFunc(s.Headers, func(h Header) bool { return h.Value != "" })
}
