package main

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/entry"
)

func exportCommand() cli.Command {
	return cli.Command{
		Name:    "export",
		Args:    "[feed]",
		Summary: "Print the entries that ls would list as one Atom feed",
		Examples: []string{
			"rss export --tag go > planet.atom",
			"rss export --starred -n 0 --title 'Worth reading' > starred.atom",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			sel := selectionFlags(flags)
			title := flags.String("title", "", "the feed's `title`")
			return inSession(flags, func(s *session, args []string) error {
				if err := sel.complete(s, args); err != nil {
					return err
				}
				return s.export(sel, *title)
			})
		},
	}
}

func (s *session) export(sel *selection, title string) error {
	source, _ := s.reader.Feed(sel.Feed) // zero for a selection from all feeds
	feed := atomFeed{
		ID:        "urn:rssd:export:" + url.PathEscape(sel.name()),
		Title:     cmp.Or(title, source.Title, "rssd: "+sel.name()),
		Updated:   time.Unix(0, 0).UTC(),
		Generator: "rss " + rssd.Version,
		Links:     alternate(source.Link),
	}
	count, err := sel.each(s, func(e *entry.Entry) error {
		if feed.Entries = append(feed.Entries, newAtomEntry(e)); e.Stored().After(feed.Updated) {
			feed.Updated = e.Stored()
		}
		return nil
	})
	if err != nil {
		return err
	} else if count == 0 {
		sel.explainEmpty(s)
	}
	doc, err := xml.MarshalIndent(feed, "", "  ")
	if err != nil {
		return err
	}
	return s.printXML(fmt.Appendf(nil, "%s%s\n", xml.Header, doc))
}

// name describes a selection in a way that stays the same from day to day.
func (sel *selection) name() string {
	name := cmp.Or(sel.Feed, "all feeds")
	if sel.Tag != "" {
		name += ", tagged " + sel.Tag
	}
	if sel.unread {
		name += ", unread"
	}
	if sel.starred {
		name += ", starred"
	}
	if sel.Edited {
		name += ", edited"
	}
	return name
}
