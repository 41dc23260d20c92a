package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/when"
)

// A selection is the entries that ls, search, export and mark are asked for.
type selection struct {
	query         rssd.Query
	since, before string
	minor         bool
	saved         string // "@name", if that stands for the feed; query.AlsoText has it too
}

func selectionFlags(flags *pflag.FlagSet) *selection {
	var sel selection
	settings.AddFlags(flags, "number")
	flags.StringArrayVar(&sel.query.AlsoText, "query", nil, "only entries that match a `query`, as for search")
	tagFlag(flags, &sel.query.Tag)
	flags.StringVar(&sel.since, "since", "", "only entries since a `time`: 12h, 7d, 2w, today or 2026-07-13")
	flags.StringVar(&sel.before, "before", "", "only entries before a `time`")
	flags.BoolVar(&sel.query.Arrived, "arrived", false, "go by when entries were stored, not by their dates")
	flags.BoolVarP(&sel.query.Unread, "unread", "u", false, "only unread entries")
	flags.BoolVarP(&sel.query.Starred, "starred", "s", false, "only starred entries")
	flags.BoolVarP(&sel.query.Reworded, "edited", "e", false, "only edited entries, by the time of the last edit")
	flags.BoolVar(&sel.minor, "minor", false, "like --edited, but minor revisions count too")
	flags.BoolVar(&sel.query.Changed, "changed", false, "only entries that were edited after you read them")
	flags.BoolVar(&sel.query.Withdrawn, "withdrawn", false, "only entries that the publisher took down")
	settings.AddFlags(flags, "sort")
	return &sel
}

// tagFlag refuses a second tag, which would else replace the first in silence.
func tagFlag(flags *pflag.FlagSet, tag *string) {
	flags.FuncP("tag", "t", "only feeds with this `tag`", func(value string) error {
		if *tag != "" {
			return errors.New("give one tag at a time")
		}
		*tag = value
		return nil
	})
}

// complete makes the query whole, once the flags are parsed. It takes the name
// of a feed from args, if there is one.
func (sel *selection) complete(s *session, args []string) (err error) {
	sel.query.Since, err = s.parseTime("--since", sel.since)
	if err != nil {
		return err
	}
	sel.query.Before, err = s.parseTime("--before", sel.before)
	if err != nil {
		return err
	}
	if sel.minor && sel.query.Changed {
		return cli.Usagef("--minor goes with --edited, not with --changed")
	} else if sel.minor {
		sel.query.Reworded, sel.query.Edited = false, true
	}
	if slices.ContainsFunc(sel.query.AlsoText, isBlank) {
		return cli.Usagef("the query is empty")
	}
	sel.query.Feed, err = s.feedArg(args)
	if err != nil {
		return err
	} else if strings.HasPrefix(sel.query.Feed, "@") {
		sel.saved, sel.query.Feed = sel.query.Feed, ""
		sel.query.AlsoText = slices.Insert(sel.query.AlsoText, 0, sel.saved)
	}
	sel.query.Limit = s.config.Settings.Number
	sel.query.Marks = s.marks
	if err := sel.query.Check(); err != nil {
		return refusal(err)
	}
	if text := sel.searches(); smallOr.MatchString(text) && !strings.ContainsAny(text, `"“”`) {
		s.notef("\"or\" is searched for as a word; to find either side, write OR")
	}
	if !sel.query.Unread && !sel.query.Starred && !sel.query.Changed {
		s.loadMarks() // else the query does, and fails without them
	}
	return nil
}

func isBlank(query string) bool { return strings.TrimSpace(query) == "" }

var smallOr = regexp.MustCompile(`\S\s+or\s+\S`)

// searches returns the text of all queries, to look through.
func (sel *selection) searches() string {
	return strings.TrimSpace(sel.query.Text + " " + strings.Join(sel.query.AlsoText, " "))
}

// parseTime returns the zero time for a flag that was not given.
func (s *session) parseTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	t, err := when.Parse(text, s.look.Now)
	if err != nil {
		return t, cli.Usagef("%s %q: %w", flag, text, err)
	}
	return t, nil
}

// ofEdits reports whether the entries are selected for how they changed.
func (sel *selection) ofEdits() bool {
	return sel.query.Reworded || sel.query.Edited || sel.query.Changed
}

// each calls do for each entry, in the order of the setting sort, and returns
// how many there were. A limit keeps the newest, whichever end comes first.
func (sel *selection) each(s *session, do func(*entry.Entry) error) (count int, err error) {
	q, limit, oldestFirst := sel.query, sel.query.Limit, s.config.Settings.Sort == settings.Oldest
	q.OldestFirst = oldestFirst && limit == 0
	if limit > 0 && s.config.Sources["number"] != "flag" {
		q.Limit++ // to tell of a cut that the user has not asked for
	}
	var held []*entry.Entry // to be reversed
	for e, err := range s.reader.Entries(q) {
		if limit > 0 && count == limit {
			s.notef("these are the newest %d; -n 0 gives all", limit)
			break
		}
		if err == nil && q.OldestFirst == oldestFirst {
			count, err = count+1, do(&e)
		} else if err == nil {
			count, held = count+1, append(held, &e)
		}
		if err := s.skipDamaged(err); err != nil {
			return count, err
		}
	}
	for _, e := range slices.Backward(held) {
		if err := s.skipDamaged(do(e)); err != nil {
			return count, err
		}
	}
	return count, nil
}

// explainEmpty says why nothing was selected, and what to do next.
func (sel *selection) explainEmpty(s *session) {
	feeds, _ := s.reader.Feeds()
	stored, polled := 0, false
	for _, f := range feeds {
		if sel.query.Feed == "" || sel.query.Feed == f.Name {
			stored += f.Status.EntryCount
			polled = polled || !f.Unpolled
		}
	}
	// Only a filter that is alone can be named as the cause.
	filters := 0
	for _, isSet := range []bool{sel.searches() != "", sel.query.Tag != "", sel.since != "", sel.before != "", sel.query.Unread, sel.query.Starred, sel.query.Withdrawn, sel.ofEdits()} {
		if isSet {
			filters++
		}
	}
	where := ""
	if sel.query.Feed != "" {
		where = " in " + sel.query.Feed
	}
	unknownName := s.reader.CheckQuery(sel.query)
	switch unknownTag := s.checkTag(feeds, sel.query.Tag); {
	case len(feeds) == 0:
		s.notef("nothing is stored yet; subscribe with 'rssd add <url>', then poll with %s", s.hint("rssd once"))
	case unknownTag != nil:
		s.notef("%v", unknownTag)
	case unknownName != nil:
		s.notef("%v; %s lists the feeds and their tags", unknownName, s.hint("rss feeds"))
	case !polled:
		s.notef("nothing is stored yet%s; %s polls the feeds", where, s.hint("rssd poll --all"))
	case stored == 0 && sel.query.Text == "":
		s.notef("no entries are stored yet; %s shows whether polls fail", s.hint("rss feeds"))
	case filters == 1 && (sel.query.AlsoText != nil || strings.ContainsAny(sel.query.Text, ":@") || strings.Contains(sel.query.Text, "OR")):
		s.notef("no entry matches")
	case filters == 1 && sel.query.History:
		s.notef("no entry matches; each word has to be in the title or the body of one revision")
	case filters == 1 && sel.query.Text != "":
		s.notef("no entry matches; each word has to be in the title or the body")
	case filters == 1 && sel.query.Starred:
		s.notef("nothing is starred%s; 'rss mark star <ref>' stars an entry", where)
	case filters == 1 && sel.query.Unread && len(s.marks.Mutes()) > 0:
		s.notef("nothing unread%s, but for what may be muted; 'rss mute' lists the mutes", where)
	case filters == 1 && sel.query.Unread:
		s.notef("nothing unread%s; leave out --unread to see the rest", where)
	case filters == 1 && sel.query.Withdrawn:
		s.notef("no entry%s was seen to be withdrawn", where)
	case filters == 1 && sel.query.Changed:
		s.notef("no entry%s was edited after you read it; --edited lists all edits", where)
	case filters == 1 && sel.query.Reworded:
		s.notef("no entry%s was edited since it was stored; --minor takes in minor revisions", where)
	case filters == 1 && sel.query.Edited:
		s.notef("no entry%s has more than one revision", where)
	default:
		s.notef("no entry fits; try with fewer flags")
	}
}

// checkTag returns an error if a tag is given that none of the feeds has.
func (s *session) checkTag(feeds []rssd.FeedInfo, tag string) error {
	if tag == "" {
		return nil
	}
	var tags []string
	for _, f := range feeds {
		if f.HasTag(tag) {
			return nil
		}
		tags = append(tags, f.Tags...)
	}
	if strings.Contains(tag, ",") {
		return fmt.Errorf("no feed has the tag %q: give one tag at a time", tag)
	}
	return fmt.Errorf("no feed has the tag %q%s; %s shows the tags", tag, cli.Suggest(tag, tags), s.hint("rss feeds"))
}

// feedArg returns the feed that an optional argument names, "@name" for a saved
// search, or "" for all.
func (s *session) feedArg(args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	if search, err := s.findSearch(args[0]); search != "" || err != nil {
		return search, err
	}
	if _, err := s.reader.Feed(args[0]); !errors.Is(err, rssd.ErrNotFound) {
		return args[0], err
	}
	feeds, err := s.reader.Feeds()
	if err != nil {
		return "", err
	}
	name, err := rssd.FindFeed(feeds, args[0])
	if errors.Is(err, rssd.ErrNotFound) {
		return "", s.suggestFeed(err, args[0], feeds)
	}
	return name, err
}
