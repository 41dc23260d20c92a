package main

import (
	"cmp"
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
		Details: "With --edited, --minor or --changed, each entry starts with what changed.\n" +
			"Enclosures and pictures that hold the key of a private feed are left out.",
		Examples: []string{
			"rss export --tag go > planet.atom",
			"rss export --starred -n 0 --title 'Worth reading' > starred.atom",
			"rss export --edited > corrections.atom",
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

// export prints an entry at a time, since the selection can be a whole archive.
func (s *session) export(sel *selection, title string) error {
	updated, err := s.lastStored(sel)
	if err != nil {
		return err
	}
	feeds, _ := s.reader.Feeds() // the listing reports what is wrong
	byName := map[string]rssd.FeedInfo{}
	for _, f := range feeds {
		byName[f.Name] = f
	}
	source := byName[sel.query.Feed] // zero for a selection from all feeds
	atom := entry.NewAtomWriter(xmlOutput{s}, entry.AtomFeed{
		ID:        "urn:rssd:export:" + url.PathEscape(sel.name()),
		Title:     cmp.Or(title, source.Title, "rssd: "+sel.name()),
		Updated:   updated,
		Link:      source.Link,
		Image:     source.PublicImage(),
		Generator: "rss " + rssd.Version,
	})
	count, err := sel.each(s, func(e *entry.Entry) error {
		change, err := sel.changeOf(s, e)
		if err := s.skipDamaged(err); err != nil { // the entry is of use without its diff
			return err
		}
		for _, revision := range []*entry.Entry{e, &change.Before, &change.After} {
			revision.Redact(byName[e.Feed].Status.MovedTo)
		}
		e.FeedTitle = byName[e.Feed].Title
		return atom.WriteEdit(e, change.Diff())
	})
	if err != nil {
		return err
	} else if count == 0 {
		sel.explainEmpty(s)
	}
	return atom.Close()
}

// changeOf returns the change that an entry was selected for, if any.
func (sel *selection) changeOf(s *session, e *entry.Entry) (rssd.Change, error) {
	q := sel.query
	if !sel.ofEdits() {
		return rssd.Change{}, nil
	} else if !q.Changed {
		q.Marks = nil // a feed of edits is the same whatever the user has read
	}
	return s.reader.ChangeFor(q, e)
}

// An xmlOutput prints what is written to it as XML that is safe for a terminal.
type xmlOutput struct{ s *session }

func (o xmlOutput) Write(text []byte) (int, error) { return len(text), o.s.printXML(string(text)) }

// lastStored returns when the selection last changed, which Atom wants before
// the entries. It leaves damaged files for the listing to report.
func (s *session) lastStored(sel *selection) (time.Time, error) {
	last := time.Unix(0, 0).UTC()
	for stub, err := range s.reader.List(sel.query) {
		if rssd.IsDamage(err) {
			continue
		} else if err != nil {
			return last, err
		}
		if head, _ := s.reader.LoadHead(stub); head.Stored().After(last) {
			last = head.Stored()
		}
	}
	return last, nil
}

// name describes a selection in a way that stays the same from day to day.
func (sel *selection) name() string {
	name := cmp.Or(sel.query.Feed, sel.saved, "all feeds")
	if sel.query.Tag != "" {
		name += ", tagged " + sel.query.Tag
	}
	for _, text := range sel.query.AlsoText {
		if text != sel.saved {
			name += ", matching " + text
		}
	}
	q := sel.query
	for i, is := range []bool{q.Unread, q.Starred, q.Reworded, q.Edited, q.Changed, q.Withdrawn} {
		if is {
			name += ", " + []string{"unread", "starred", "edited", "revised", "changed", "withdrawn"}[i]
		}
	}
	return name
}
