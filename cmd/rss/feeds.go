package main

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func feedsCommand() cli.Command {
	return cli.Command{
		Name:     "feeds",
		Summary:  "List the feeds, with their counts and health",
		Details:  "In a pipe, tabs part the columns: name, unread, entries, health, title, tags\nand the cause of a failure.",
		Examples: []string{"rss feeds", `rss feeds --json | jq '.[] | select(.health != "ok")'`},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var tag string
			tagFlag(flags, &tag)
			asJSON := jsonFlag(flags)
			return inSession(flags, func(s *session, _ []string) error {
				feeds, err := s.countedFeeds(tag)
				switch {
				case err != nil:
					return err
				case *asJSON:
					return s.printJSON(feedRows(feeds))
				case len(feeds) == 0:
					(&selection{Query: rssd.Query{Tag: tag}}).explainEmpty(s)
					return nil
				}
				return s.printFeeds(feeds)
			})
		},
	}
}

// A countedFeed has the counts of its folder, which may differ from those of
// status.xml: a user can delete entries.
type countedFeed struct {
	rssd.FeedInfo
	entries, unread int
}

func (s *session) countedFeeds(tag string) ([]countedFeed, error) {
	infos, err := s.reader.Feeds()
	if err != nil {
		return nil, err
	}
	infos = slices.DeleteFunc(infos, func(f rssd.FeedInfo) bool { return tag != "" && !hasTag(f.Tags, tag) })

	set := s.marksIfAny()
	feeds, faults := make([]countedFeed, len(infos)), make([]error, len(infos))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, info := range infos {
		group.Go(func() error {
			feeds[i], faults[i] = count(s.reader, info, set)
			return nil
		})
	}
	group.Wait()
	for i, f := range feeds {
		s.passOver(f.Err)
		s.passOver(faults[i])
	}
	return feeds, nil
}

func hasTag(tags []string, tag string) bool {
	return slices.ContainsFunc(tags, func(t string) bool { return strings.EqualFold(t, tag) })
}

func count(r *rssd.Reader, info rssd.FeedInfo, set marks.Set) (countedFeed, error) {
	f := countedFeed{FeedInfo: info}
	for stub, err := range r.List(rssd.Query{Feed: f.Name}) {
		if err != nil {
			return f, err
		}
		if f.entries++; !set.OfStub(r, stub).Has(marks.Read) {
			f.unread++
		}
	}
	return f, nil
}

func (s *session) printFeeds(feeds []countedFeed) error {
	table, columns := s.table(1, 2), 6
	if 0 < s.columns && s.columns < roomForAll {
		columns = 4
	}
	if s.columns > 0 {
		header := []string{"FEED", "UNREAD", "ALL", "HEALTH", "TITLE", ""}
		if slices.ContainsFunc(feeds, func(f countedFeed) bool { return len(f.Tags) > 0 }) {
			header[5] = "TAGS"
		}
		for i, name := range header {
			header[i] = s.look.Paint(view.Faint, name)
		}
		table.Add(header[:columns])
	}
	for _, f := range feeds {
		condition, style := view.Condition(&f.FeedInfo)
		cells := []string{
			s.look.Paint(view.Cyan, cli.SafeLine(f.Name)), strconv.Itoa(f.unread), strconv.Itoa(f.entries),
			s.look.Paint(style, condition), cli.SafeLine(f.Title), s.look.Paint(view.Faint, cli.SafeLine(strings.Join(f.Tags, ","))),
		}[:columns]
		var notes []string
		if trouble := s.look.Trouble(&f.FeedInfo); s.columns == 0 {
			cells = append(cells, trouble)
		} else if trouble != "" {
			notes = view.Look{Width: s.columns}.Hang("  └ ", s.look.Paint(view.Red, trouble))
		}
		table.Add(cells, notes...)
	}
	return table.Flush()
}

type feedRow struct {
	Name    string       `json:"name"`
	Title   string       `json:"title"`
	URL     string       `json:"url"`
	Tags    []string     `json:"tags"`
	State   entry.State  `json:"state"`
	Health  entry.Health `json:"health"`
	Error   *string      `json:"error"`
	Entries int          `json:"entries"`
	Unread  int          `json:"unread"`
}

func feedRows(feeds []countedFeed) []feedRow {
	rows := make([]feedRow, len(feeds))
	for i, f := range feeds {
		rows[i] = feedRow{
			Name: f.Name, Title: f.Title, URL: f.URL, Tags: append([]string{}, f.Tags...),
			State: f.State, Health: f.Status.Health, Entries: f.entries, Unread: f.unread,
		}
		if failure := f.Status.LastError; failure != nil {
			rows[i].Error = &failure.Message
		}
	}
	return rows
}
