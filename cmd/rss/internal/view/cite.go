package view

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

// A Citation is a change with where and when it was seen. It is made to be passed
// on, as JSON or as a page, and so holds no key of a private feed.
type Citation struct {
	ID        string        `json:"id"`
	Feed      string        `json:"feed"`
	FeedTitle string        `json:"feed_title"`
	FeedURL   string        `json:"feed_url"` // empty unless it is on the web, with no query
	Title     string        `json:"title"`
	Link      string        `json:"link"`
	Before    citedRevision `json:"before"`
	After     citedRevision `json:"after"`
	Changes   []citedChange `json:"changes"`
	Keyed     bool          `json:"keyed"` // addresses that may hold a key are left out

	label string
	diff  entry.Diff
}

type citedRevision struct {
	Revision int           `json:"revision"`
	Hash     string        `json:"hash"`
	Stored   time.Time     `json:"stored"`
	Minor    *entry.Reason `json:"minor"`
}

type citedChange struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Cite takes keyed addresses out of the change's own revisions, bodies included.
func Cite(change rssd.Change, feed rssd.FeedInfo) Citation {
	from, to := &change.Before, &change.After
	keyed := from.Keyed || to.Keyed
	revision := func(e *entry.Entry) citedRevision {
		e.Keyed = keyed // what goes from one alone would look like a change
		e.Redact(feed.Status.MovedTo)
		cited := citedRevision{Revision: e.Revision, Hash: e.ContentHash, Stored: e.Stored().UTC()}
		if e.Minor != "" {
			cited.Minor = &e.Minor
		}
		return cited
	}
	before, after := revision(from), revision(to)
	c := Citation{
		ID: to.ID, Feed: feed.Name, FeedTitle: cmp.Or(feed.Title, to.FeedTitle), Title: to.Title, Link: to.Link,
		Before: before, After: after, Changes: []citedChange{}, Keyed: keyed,
		label: Label(to), diff: entry.Compare(from, to),
	}
	if IsOnWeb(to.FeedURL) && !strings.Contains(to.FeedURL, "?") { // a short key there looks like any other value
		c.FeedURL = to.FeedURL
	}
	for _, change := range entry.FieldChanges(from, to) {
		c.Changes = append(c.Changes, citedChange(change))
	}
	return c
}

// IsOnWeb reports whether an address is one to link to: that of HTTP or HTTPS.
func IsOnWeb(address string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(address), "://")
	return found && (scheme == "http" || scheme == "https")
}

// Page returns a web page that needs no other file.
func (c Citation) Page() string {
	var facts strings.Builder
	fact := func(name, markup string) {
		if markup != "" {
			fmt.Fprintf(&facts, "<dt>%s</dt><dd>%s</dd>\n", name, markup)
		}
	}
	fact("Feed", strings.TrimSpace("<bdi>"+escape(cmp.Or(c.FeedTitle, c.Feed))+"</bdi> "+anchor(c.FeedURL)))
	fact("Entry", anchor(c.Link))
	fact("Before", c.Before.html())
	fact("After", c.After.html())
	return fmt.Sprintf(page, escape(c.label), facts.String(), cmp.Or(c.diff.HTML(), "<p>"+noChange+"</p>\n"), c.Note())
}

// Note says what the citation is evidence of.
func (c Citation) Note() string {
	note := "This is what one copy of rssd stored. The times are by its clock, and the change may have been made earlier."
	if c.Keyed {
		note += " Enclosures and pictures whose addresses may hold the feed’s key are left out."
	}
	return note
}

func (r citedRevision) html() string {
	text := fmt.Sprintf("Revision %d, stored %s UTC", r.Revision, r.Stored.Format(time.DateTime))
	if r.Minor != nil {
		text += MinorNote(&entry.Entry{Minor: *r.Minor})
	}
	return escape(text) + "<br><code>" + escape(r.Hash) + "</code>"
}

func anchor(address string) string {
	if !IsOnWeb(address) {
		return escape(address)
	}
	return fmt.Sprintf(`<a href="%[1]s" rel="noreferrer">%[1]s</a>`, escape(address))
}

// escape also serves a page that is printed on a terminal.
func escape(text string) string { return html.EscapeString(cli.SafeLine(text)) }

const page = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>%[1]s</title>
<style>
  body { max-width: 42rem; margin: auto; padding: 1rem; font: 1.1rem/1.5 system-ui; overflow-wrap: anywhere }
  dl { display: grid; grid-template-columns: max-content 1fr; gap: .3rem 1rem; font-size: .9rem }
  dd { margin: 0 }
  .diff p { white-space: pre-wrap }
  del { background: #f004 }
  ins { background: #0b04 }
</style>
<h1 dir="auto">%[1]s</h1>
<dl>
%[2]s</dl>
%[3]s<p><small>%[4]s</small></p>
`
