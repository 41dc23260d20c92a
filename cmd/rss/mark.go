package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/internal/when"
)

func markCommand() cli.Command {
	return cli.Command{
		Name:    "mark",
		Args:    "read|unread|star|unstar [ref]...",
		Summary: "Mark entries as read, or star them",
		Details: refHelp + `
Marks are kept by id outside the root, in a folder that is safe to sync:
$RSS_MARKS, else the setting marks, else ~/.local/share/rss/marks.d.`,
		Examples: []string{
			"rss mark star 9f2c1a3b",
			"rss mark read --all rust-blog # a whole feed",
			"rss mark read --all --tag news --before 7d",
			"rss mark read --all --query 'title:sponsored OR category:ads'",
			"rss search sponsored -n 0 | cut -f1 | xargs -r rss mark read",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			all := flags.Bool("all", false, "mark all that ls would list with these flags, or those of one feed")
			ofList := pflag.NewFlagSet("", pflag.ContinueOnError)
			ofList.SortFlags = false
			sel := selectionFlags(ofList)
			ofList.Lookup("number").Usage = "only the newest `N` entries"
			ofList.MarkHidden("sort") // it does nothing here, but a line of ls may have it
			flags.AddFlagSet(ofList)

			return inSession(flags, func(s *session, args []string) error {
				how, args := rssd.Marking(args[0]), args[1:]
				var marked []rssd.Stub
				var err error
				switch given := firstGiven(ofList); {
				case *all && len(args) > 1:
					return cli.Usagef("--all takes one feed at most")
				case flags.Changed("tag") && sel.query.Tag == "", flags.Changed("since") && sel.since == "", flags.Changed("before") && sel.before == "":
					return cli.Usagef("a flag has an empty value, which would mark every entry")
				case *all && when.MayBeMonths(sel.before):
					return cli.Usagef("--before %q: %w", sel.before, when.ErrAmbiguousUnit)
				case *all && fewMInQuery.MatchString(sel.searches()):
					return cli.Usagef("--query %q: %w", sel.searches(), when.ErrAmbiguousUnit)
				case *all:
					marked, err = s.markAll(how, sel, args)
				case given != "":
					return cli.Usagef("--%s goes with --all", given)
				case len(args) == 0:
					return cli.Usagef("missing <ref>, or --all")
				default:
					marked, err = s.markRefs(how, args)
				}
				if err != nil || s.columns == 0 {
					return err
				}
				state := strings.Replace(string(how), "star", "starred", 1)
				return s.print("Marked " + cli.Count(len(marked), "entry", "entries") + " as " + state + ".\n")
			})
		},
	}
}

// fewMInQuery is an age that may be meant as months, and as minutes would mark every entry.
var fewMInQuery = regexp.MustCompile(`(?i)\b(before|since):["“(\s]*(\d|1[0-2])\s*m\b`)

// firstGiven returns the name of a flag that the user gave, or "".
func firstGiven(flags *pflag.FlagSet) (name string) {
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Changed && name == "" {
			name = f.Name
		}
	})
	return name
}

func (s *session) markAll(how rssd.Marking, sel *selection, args []string) ([]rssd.Stub, error) {
	if err := sel.complete(s, args); err != nil {
		return nil, err
	}
	if err := s.reader.CheckQuery(sel.query); err != nil { // a mistyped -tag:keep would mark every entry
		return nil, err
	}
	if s.config.Sources["number"] != "flag" {
		sel.query.Limit = 0 // "all" is not the newest 50
	}
	marked, _, err := s.marks.SetAll(how, s.reader.List(sel.query))
	if err == nil && len(marked) == 0 && sel.query.Tag != "" {
		feeds, _ := s.reader.Feeds()
		return nil, s.checkTag(feeds, sel.query.Tag)
	}
	return marked, s.skipDamaged(err)
}

// markRefs fails if any ref is bad, so that nothing is half done.
func (s *session) markRefs(how rssd.Marking, refs []string) ([]rssd.Stub, error) {
	byID, stubs := s.findIDs(refs), make([]rssd.Stub, len(refs))
	for i, ref := range refs {
		if len(byID[ref]) == 1 {
			stubs[i] = byID[ref][0]
			continue
		}
		t, err := s.resolve(ref)
		if err != nil {
			return nil, err
		}
		stubs[i], _ = rssd.StubOf(t.entry)
	}
	return stubs, s.marks.Set(how, stubs...)
}

// listedID is an id as lists show it, or longer.
var listedID = regexp.MustCompile(`^(sha256:)?[0-9a-f]{8,64}$`)

// findIDs looks up the refs that are ids in one go, since xargs may pass hundreds.
// It leaves it to [session.resolve] to tell of errors.
func (s *session) findIDs(refs []string) map[string][]rssd.Stub {
	feeds, _ := s.reader.FeedNames() // a name wins over an id
	ids, refOf := []string{}, map[string]string{}
	for _, ref := range refs {
		if short := rssd.ShortID(ref); listedID.MatchString(ref) && !slices.Contains(feeds, ref) && refOf[short] == "" {
			ids, refOf[short] = append(ids, ref), ref
		}
	}
	if len(ids) < 2 {
		return nil
	}
	found := map[string][]rssd.Stub{}
	for stub, err := range s.reader.List(rssd.Query{IDs: ids}) {
		if err != nil {
			return nil
		}
		ref := refOf[stub.Stem.IDPrefix()]
		found[ref] = append(found[ref], stub)
	}
	return found
}
