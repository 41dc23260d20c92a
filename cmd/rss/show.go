package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func showCommand() cli.Command {
	const formats = "text|markdown|html|xml"
	return cli.Command{
		Name:    "show",
		Args:    "<ref>",
		Summary: "Print an entry",
		Details: refHelp,
		Examples: []string{
			"rss show rust-blog # the feed's newest entry",
			"rss show 9f2c1a3b --rev 1 # as it was first published",
			"rss show rust-blog:3 --format markdown > note.md",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			format := flags.StringP("format", "f", "text", "print it as `"+formats+"`")
			revision := flags.Int("rev", 0, "print revision `N`, not the current one")
			settingFlags(flags, "width", "date_format")
			show := onEntry(flags, func(s *session, e *located, _ []string) (err error) {
				if flags.Changed("rev") {
					if e.Entry, err = e.revision(*revision); err != nil {
						return err
					}
				}
				return s.show(e, *format)
			})
			return func(env *cli.Env, args []string) error {
				known := strings.Split(formats, "|")
				if *format = strings.ToLower(*format); !slices.Contains(known, *format) {
					return cli.Usagef("--format %q is not one of %s", *format, strings.Join(known, ", "))
				}
				return show(env, args)
			}
		},
	}
}

func (s *session) show(e *located, format string) error {
	switch format {
	case "markdown":
		return s.print(e.Markdown())
	case "html":
		return s.print(e.HTML())
	case "xml": // the file itself, which may hold more than this version knows
		doc, err := os.ReadFile(filepath.Join(e.root, e.Path))
		if err != nil {
			return err
		}
		return s.printXML(string(doc))
	}
	return s.printLines(s.look.Article(&e.Entry))
}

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

func linkCommand() cli.Command {
	return cli.Command{
		Name:     "link",
		Args:     "<ref> [number]",
		Summary:  "Print an entry's address, or that of one of its links",
		Details:  refHelp,
		Examples: []string{"rss link rust-blog", `mpv "$(rss link podcast 1)" # the link that show numbers [1]`},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			return onEntry(flags, func(s *session, e *located, args []string) error {
				address, err := addressArg(e, args)
				if err != nil {
					return err
				}
				return s.print(address + "\n")
			})
		},
	}
}

func openCommand() cli.Command {
	return cli.Command{
		Name:     "open",
		Args:     "<ref> [number]",
		Summary:  "Open an entry, or one of its links, in the browser",
		Details:  refHelp,
		Examples: []string{"rss open rust-blog", "rss open 9f2c1a3b 2 --browser w3m # the link that show numbers [2]"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			settingFlags(flags, "browser")
			return onEntry(flags, func(s *session, e *located, args []string) error {
				address, err := addressArg(e, args)
				if err != nil {
					return err
				}
				browser, err := s.config.Browser.Command(address)
				if err != nil {
					return err
				}
				browser.Stdin, browser.Stdout, browser.Stderr = os.Stdin, os.Stdout, os.Stderr
				if err := browser.Run(); err != nil {
					return fmt.Errorf("the browser %s failed: %w", browser.Args[0], err)
				}
				return nil
			})
		},
	}
}

// addressArg returns the link whose number is in args, or else the entry's own.
func addressArg(e *located, args []string) (string, error) {
	if len(args) == 0 {
		return view.Address(&e.Entry, 0)
	}
	number, err := strconv.Atoi(args[0])
	if err != nil || number < 1 {
		return "", cli.Usagef("%q is not the number of a link", args[0])
	}
	return view.Address(&e.Entry, number)
}

func linksCommand() cli.Command {
	return cli.Command{
		Name:     "links",
		Args:     "<ref>",
		Summary:  "List an entry's links, images, embeds and enclosures",
		Details:  refHelp,
		Examples: []string{"rss links rust-blog", "rss links 9f2c1a3b | cut -f2 # the addresses alone"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			return onEntry(flags, func(s *session, e *located, _ []string) error { return s.printLinks(e, *asJSON) })
		},
	}
}

func (s *session) printLinks(e *located, asJSON bool) error {
	type link struct {
		N    int    `json:"n"`
		URL  string `json:"url"`
		Text string `json:"text"`
	}
	links := []link{}
	for _, ref := range e.References() {
		links = append(links, link{ref.Number, ref.URL, ref.Text})
	}
	switch {
	case asJSON:
		return s.printJSON(links)
	case len(links) == 0:
		s.notef("the entry has no links; %s prints its own address", s.hint("rss link "+view.ShortID(&e.Entry)))
	case s.columns > 0:
		return s.printLines(s.look.Links(&e.Entry))
	}
	table := s.table()
	for _, l := range links {
		table.Add([]string{strconv.Itoa(l.N), l.URL, l.Text})
	}
	return table.Flush()
}
