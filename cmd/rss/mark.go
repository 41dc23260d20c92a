package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/marks"
	"github.com/rssd-dev/rssd/storefs"
)

func markCommand() cli.Command {
	return cli.Command{
		Name:    "mark",
		Args:    "read|unread|star|unstar [ref]...",
		Summary: "Mark entries as read, or star them",
		Details: refHelp + `
Marks are kept by id in ~/.local/share/rss/marks, outside the root.`,
		Examples: []string{
			"rss mark star 9f2c1a3b",
			"rss mark read --all rust-blog # a whole feed",
			"rss search sponsored -n 0 | cut -f1 | xargs rss mark read",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			all := flags.Bool("all", false, "mark every entry, or those of one feed")
			return inSession(flags, func(s *session, args []string) error { return s.mark(args[0], args[1:], *all) })
		},
	}
}

func (s *session) mark(verb string, args []string, all bool) error {
	mark, on := marks.Read, !strings.HasPrefix(verb, "un")
	if strings.HasSuffix(verb, "star") {
		mark, verb = marks.Starred, verb+"red"
	}
	var changes []marks.Change
	var err error
	switch {
	case all && len(args) > 1:
		return cli.Usagef("--all takes one feed at most")
	case all:
		changes, err = s.changesOfFeed(args, mark, on)
	case len(args) == 0:
		return cli.Usagef("missing <ref>, or --all")
	default:
		changes, err = s.changesOfRefs(args, mark, on)
	}
	if err != nil {
		return err
	}
	file, err := marksFile()
	if err != nil {
		return err
	}
	if _, err := file.Update(changes...); err != nil || s.columns == 0 {
		return err
	}
	return s.print("Marked " + cli.Count(len(changes), "entry", "entries") + " as " + verb + ".\n")
}

// changesOfRefs fails if any ref is bad, so that nothing is half done.
func (s *session) changesOfRefs(refs []string, mark marks.Mark, on bool) (changes []marks.Change, _ error) {
	for _, ref := range s.idsToPaths(refs) {
		t, err := s.resolve(ref)
		if err != nil {
			return nil, err
		}
		changes = append(changes, marks.ChangeOf(t.entry, mark, on))
	}
	return changes, nil
}

// idsToPaths turns ids into paths where one listing of the tree can tell. Else
// each of the hundreds that xargs may pass would cost a listing of its own.
func (s *session) idsToPaths(refs []string) []string {
	if len(refs) == 1 {
		return refs
	}
	candidates := map[string][]rssd.Stub{}
	for _, ref := range refs {
		candidates[storefs.IDPrefix(ref)] = nil
	}
	for stub, err := range s.reader.List(rssd.Query{}) {
		if err != nil {
			return refs
		}
		if known, wanted := candidates[stub.Stem.IDPrefix()]; wanted {
			candidates[stub.Stem.IDPrefix()] = append(known, stub)
		}
	}
	refs = slices.Clone(refs)
	for i, ref := range refs {
		found := candidates[storefs.IDPrefix(ref)]
		if _, noFeed := s.reader.Feed(ref); len(found) == 1 && noFeed != nil {
			if head, _ := s.reader.LoadHead(found[0]); strings.HasPrefix(head.ID, "sha256:"+strings.TrimPrefix(ref, "sha256:")) {
				refs[i] = filepath.Join(s.root, head.Path)
			}
		}
	}
	return refs
}

func (s *session) changesOfFeed(args []string, mark marks.Mark, on bool) (changes []marks.Change, _ error) {
	feed, err := s.feedArg(args)
	if err != nil {
		return nil, err
	}
	set, err := loadMarks()
	if err != nil {
		return nil, err
	}
	var stubs []rssd.Stub
	for stub, err := range s.reader.List(rssd.Query{Feed: feed}) {
		if err == nil {
			stubs = append(stubs, stub)
		} else if err := s.skipDamaged(err); err != nil {
			return nil, err
		}
	}
	changes, damage := set.ChangesOf(s.reader, stubs, mark, on)
	return changes, s.skipDamaged(damage)
}
