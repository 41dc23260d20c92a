package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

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
