package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func showCommand() cli.Command {
	return cli.Command{
		Name:    "show",
		Args:    "<ref>",
		Summary: "Print an entry",
		Details: refHelp,
		Examples: []string{
			"rss show rust-blog # the feed's newest entry",
			"rss show 9f2c1a3b --rev 1 # as it was first published",
			"rss show rust-blog:3 --format markdown > note.md",
			"rss show 9f2c1a3b --format html --standalone > post.html",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			format := formatFlag(flags, "text", "markdown", "html", "xml")
			revision := flags.Int("rev", 0, "print revision `N`, not the current one")
			standalone := flags.Bool("standalone", false, "print a whole page of HTML, with the kept pictures inside")
			settings.AddFlags(flags, "width", "date_format")
			return format.checked(onEntry(flags, func(s *session, t *target, _ []string) error {
				if *standalone && flags.Changed("format") && format.name != "html" {
					return cli.Usagef("--standalone goes only with --format html")
				}
				if flags.Changed("rev") {
					chosen, err := t.revision(*revision)
					if err != nil {
						return err
					}
					t.entry = &chosen
				}
				if *standalone {
					return s.showStandalone(t)
				}
				return s.show(t, format.name)
			}))
		},
	}
}

func (s *session) show(t *target, format string) error {
	switch format {
	case "markdown":
		return s.print(t.entry.Markdown())
	case "html":
		return s.print(t.entry.HTML())
	case "xml": // the file itself, which may hold more than this version knows
		doc, err := os.ReadFile(filepath.Join(t.root, t.entry.Path))
		if err != nil {
			return err
		}
		return s.printXML(string(doc))
	}
	return s.printLines(s.look.Article(t.entry, new(t.reader.DescribeFeed(t.entry.Feed)), t.withdrawal()))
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
			settings.AddFlags(flags, "date_format")
			return onEntry(flags, func(s *session, t *target, _ []string) error {
				s.loadMarks()
				mark := s.marks.Of(t.entry)
				if !*asJSON {
					return s.printInfo(t, mark)
				}
				return s.printJSON(struct {
					entryRow
					Origin entry.Origin `json:"origin"`
					Hash   string       `json:"hash"`
					Basis  entry.Basis  `json:"basis"`
				}{newEntryRow(t.entry, mark, t.reader.DescribeFeed(t.entry.Feed).Tags, t.withdrawal()), t.entry.Origin, t.entry.ContentHash, t.entry.Basis})
			})
		},
	}
}

func (s *session) printInfo(t *target, mark rssd.Mark) error {
	e := t.entry
	var lines []string
	field := func(name, value string) {
		value = cli.SafeLine(value)
		if value != "" {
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
	field("comments", e.Comments)
	for _, url := range e.Related {
		field("related", url)
	}
	field("picture", e.Image)
	field("published", s.look.FullDate(e.Published)+" ("+string(e.DateOrigin)+")")
	field("first seen", s.look.FullDate(e.FirstSeen))
	if view.Edited(e) {
		field("edited", s.look.FullDate(e.LastEdit().Time))
	}
	if w := t.withdrawal(); w != nil {
		field("withdrawn", s.look.FullDate(w.Since)+" ("+s.look.Seen(w)+")")
	}
	field("revision", strconv.Itoa(e.Revision)+view.MinorNote(e))
	field("marks", markWords(e, mark, t.withdrawal()))
	field("id", e.ID)
	field("basis", string(e.Basis)+" "+e.GUID)
	field("origin", string(e.Origin))
	if e.Degraded {
		field("degraded", "its markup could not be mapped, so only the text was kept")
	}
	field("hash", e.ContentHash)
	field("path", filepath.Join(t.root, e.Path))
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
			return onEntry(flags, func(s *session, t *target, args []string) error {
				address, err := addressArg(t, args)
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
			settings.AddFlags(flags, "browser")
			return onEntry(flags, func(s *session, t *target, args []string) error {
				address, err := addressArg(t, args)
				if err != nil {
					return err
				}
				return s.browse(address, true)
			})
		},
	}
}

// browse waits for the browser, which may run until the user closes it.
func (s *session) browse(address string, inTerminal bool) error {
	browser, err := s.config.Settings.Browser.Command(address)
	if err != nil {
		return err
	}
	if inTerminal {
		browser.Stdin, browser.Stdout, browser.Stderr = os.Stdin, os.Stdout, os.Stderr
	} else {
		browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or Ctrl-C would close all its windows
	}
	if err := browser.Run(); err != nil {
		return fmt.Errorf("the browser %s failed: %w", browser.Args[0], err)
	}
	return nil
}

// addressArg returns the link whose number is in args, or else the entry's own.
func addressArg(t *target, args []string) (string, error) {
	if len(args) == 0 {
		return view.Address(t.entry, 0)
	}
	number, err := strconv.Atoi(args[0])
	if err != nil || number < 1 {
		return "", cli.Usagef("%q is not the number of a link", args[0])
	}
	return view.Address(t.entry, number)
}

func linksCommand() cli.Command {
	return cli.Command{
		Name:     "links",
		Args:     "<ref>",
		Summary:  "List an entry's links, images, enclosures and other addresses",
		Details:  refHelp,
		Examples: []string{"rss links rust-blog", "rss links 9f2c1a3b | cut -f2 # the addresses alone"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			asJSON := jsonFlag(flags)
			return onEntry(flags, func(s *session, t *target, _ []string) error { return s.printLinks(t, *asJSON) })
		},
	}
}

func (s *session) printLinks(t *target, asJSON bool) error {
	type link struct {
		N    int     `json:"n"`
		URL  string  `json:"url"`
		Text string  `json:"text"`
		Kind string  `json:"kind"`
		File *string `json:"file"`
	}
	links := []link{}
	for _, ref := range t.entry.References() {
		l := link{ref.Number, ref.URL, ref.Text, ref.Kind, nil}
		if file, ok := t.reader.CopyPath(t.entry.Feed, ref.URL); ok {
			l.File = &file
		}
		links = append(links, l)
	}
	switch {
	case asJSON:
		return s.printJSON(links)
	case len(links) == 0:
		s.notef("the entry has no links; %s prints its own address", s.hint("rss link "+view.ShortID(t.entry)))
	case s.columns > 0:
		return s.printLines(s.look.Links(t.entry))
	}
	table := s.table()
	for _, l := range links {
		table.Add([]string{strconv.Itoa(l.N), l.URL, l.Text})
	}
	return table.Flush()
}
