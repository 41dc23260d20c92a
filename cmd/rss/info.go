package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// A row is an entry in JSON.
type row struct {
	ID        string  `json:"id"`
	Feed      string  `json:"feed"`
	Title     string  `json:"title"`
	Link      string  `json:"link"`
	Published *string `json:"published"`
	Updated   *string `json:"updated"`
	Revision  int     `json:"revision"`
	Path      string  `json:"path"`
	Unread    bool    `json:"unread"`
	Starred   bool    `json:"starred"`
	Snippet   *string `json:"snippet,omitempty"`
}

func newRow(e *entry.Entry, mark marks.Mark) row {
	return row{
		ID: e.ID, Feed: e.Feed, Title: e.Title, Link: e.Link,
		Published: jsonTime(e.Published), Updated: jsonTime(e.Updated), Revision: e.Revision, Path: e.Path,
		Unread: !mark.Has(marks.Read), Starred: mark.Has(marks.Starred),
	}
}

// jsonTime returns a time as the documents have it, and null for none.
func jsonTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

func infoCommand() cli.Command {
	return cli.Command{
		Name:     "info",
		Args:     "<ref>",
		Summary:  "Show all that is known about an entry",
		Details:  refHelp,
		Examples: []string{"rss info 9f2c1a3b", "rss info rust-blog --json | jq -r .path"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			settingFlags(flags, "date_format")
			return onEntry(flags, func(s *session, e *located, _ []string) error {
				mark := s.marksIfAny().Of(&e.Entry)
				if !*asJSON {
					return s.printInfo(e, mark)
				}
				return s.printJSON(struct {
					row
					FirstSeen *string      `json:"first_seen"`
					Origin    entry.Origin `json:"origin"`
					Hash      string       `json:"hash"`
					Basis     entry.Basis  `json:"basis"`
				}{newRow(&e.Entry, mark), jsonTime(e.FirstSeen), e.Origin, e.ContentHash, e.Basis})
			})
		},
	}
}

func (s *session) printInfo(e *located, mark marks.Mark) error {
	var lines []string
	field := func(name, value string) {
		if value = cli.SafeLine(value); value != "" {
			lines = append(lines, view.Fit(s.look.Paint(view.Faint, name), len("first seen  "))+value)
		}
	}
	field("title", e.Title)
	field("feed", e.Feed)
	field("link", e.Link)
	field("authors", strings.Join(e.Authors, ", "))
	field("categories", strings.Join(e.Categories, ", "))
	for _, file := range e.Enclosures {
		field("enclosure", file.URL+" "+file.Type)
	}
	field("published", s.look.FullDate(e.Published)+" ("+string(e.DateOrigin)+")")
	field("first seen", s.look.FullDate(e.FirstSeen))
	if !e.Updated.IsZero() {
		field("edited", s.look.FullDate(e.Updated))
	}
	field("revision", strconv.Itoa(e.Revision))
	field("marks", markWords(&e.Entry, mark))
	field("id", e.ID)
	field("basis", string(e.Basis)+" "+e.GUID)
	field("origin", string(e.Origin))
	if e.Degraded {
		field("degraded", "its markup could not be mapped, so only the text was kept")
	}
	field("hash", e.ContentHash)
	field("path", filepath.Join(e.root, e.Path))
	return s.printLines(lines)
}
