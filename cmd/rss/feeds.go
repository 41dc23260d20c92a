package main

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

func feedsCommand() cli.Command {
	return cli.Command{
		Name:     "feeds",
		Summary:  "List the feeds, with their counts, health and next poll",
		Details:  "In a pipe, tabs separate the columns: name, unread, entries, health, title, tags,\nthe cause of a failure, the date of the newest entry and that of the next poll.",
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
					return s.printJSON(s.feedRows(feeds))
				case len(feeds) == 0:
					(&selection{query: rssd.Query{Tag: tag}}).explainEmpty(s)
					return nil
				case s.columns == 0:
					return s.printPlainFeeds(feeds)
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
	count rssd.Count
}

func (s *session) countedFeeds(tag string) (feeds []countedFeed, _ error) {
	var counts map[string]rssd.Count
	var countErr error
	var counting sync.WaitGroup
	counting.Go(func() {
		s.loadMarks()
		counts, countErr = s.reader.Count(rssd.Query{Tag: tag, Marks: s.marks})
	})
	infos, err := s.reader.Feeds()
	counting.Wait()
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		if tag == "" || info.HasTag(tag) {
			s.skipDamaged(info.Err)
			feeds = append(feeds, countedFeed{info, counts[info.Name]})
		}
	}
	return feeds, s.skipDamaged(countErr)
}

// printFeeds is for a terminal, where feeds go by their titles.
func (s *session) printFeeds(feeds []countedFeed) error {
	columns := 8
	if s.columns < roomForDates {
		columns = 4
	} else if s.columns < roomForAll {
		columns = 6
	}
	header := []string{"FEED", "UNREAD", "ALL", "HEALTH", "LATEST", "DUE", "NAME", ""}
	if slices.ContainsFunc(feeds, func(f countedFeed) bool { return len(f.Tags) > 0 }) {
		header[7] = "TAGS"
	}
	table := s.headed(s.table(1, 2), header[:columns]...)
	slices.SortStableFunc(feeds, func(a, b countedFeed) int { return view.ByLetter(view.Title(&a.Feed), view.Title(&b.Feed)) })
	for _, f := range feeds {
		condition, style := view.Condition(&f.FeedInfo)
		var notes []string
		if trouble := s.look.Trouble(&f.FeedInfo); trouble != "" {
			notes = view.Look{Width: s.columns}.Hang("  └ ", s.look.Paint(view.Red, trouble))
		}
		table.Add([]string{
			s.look.Paint(view.Cyan, view.Title(&f.Feed)), strconv.Itoa(f.count.Unread), strconv.Itoa(f.count.Entries),
			s.look.Paint(style, condition), s.latest(f), s.look.Due(&f.FeedInfo), cli.SafeLine(f.Name),
			s.look.Paint(view.Faint, cli.SafeLine(strings.Join(f.Tags, ","))),
		}[:columns], notes...)
	}
	return table.Flush()
}

func (s *session) printPlainFeeds(feeds []countedFeed) error {
	table := s.table()
	for _, f := range feeds {
		condition, _ := view.Condition(&f.FeedInfo)
		var due string
		if !f.Due.IsZero() {
			due = s.look.FullDate(f.Due)
		}
		table.Add([]string{
			cli.SafeLine(f.Name), strconv.Itoa(f.count.Unread), strconv.Itoa(f.count.Entries), condition,
			cli.SafeLine(f.Title), cli.SafeLine(strings.Join(f.Tags, ",")), s.look.Trouble(&f.FeedInfo), s.latest(f), due,
		})
	}
	return table.Flush()
}

func (s *session) latest(f countedFeed) string {
	if f.Latest.IsZero() {
		return ""
	}
	return s.look.Date(f.Latest)
}

type feedRow struct {
	Name       string       `json:"name"`
	Title      string       `json:"title"`
	URL        string       `json:"url"`
	Tags       []string     `json:"tags"`
	State      entry.State  `json:"state"`
	Health     entry.Health `json:"health"`
	Error      *string      `json:"error"`
	Entries    int          `json:"entries"`
	Unread     int          `json:"unread"`
	Latest     *string      `json:"latest"`
	Due        *string      `json:"due"`
	MediaBytes int64        `json:"media_bytes"`
}

func (s *session) feedRows(feeds []countedFeed) []feedRow {
	rows := make([]feedRow, len(feeds))
	for i, f := range feeds {
		rows[i] = feedRow{
			Name: f.Name, Title: f.Title, URL: f.URL, Tags: jsonList(f.Tags),
			State: f.State, Health: f.Status.Health, Entries: f.count.Entries, Unread: f.count.Unread,
			Latest: jsonTime(f.Latest), Due: jsonTime(f.Due),
		}
		size, _, err := s.reader.CopiesSize(f.Name)
		s.skipDamaged(err)
		rows[i].MediaBytes = size
		if f.Unpolled {
			rows[i].Health = "unpolled"
		}
		if failure := f.Status.LastError; failure != nil {
			rows[i].Error = &failure.Message
		}
	}
	return rows
}
