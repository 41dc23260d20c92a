package main

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

const refHelp = `
A <ref> is the path of an entry's file, feed:N (1 is the newest), a feed (its
newest), or the first digits of an id, four at least. A saved search, such as
@hive, serves as a feed.`

// A target is the entry that a ref names, and the tree that it is in: a path
// may lead to another tree than the session's.
type target struct {
	entry  *entry.Entry
	root   string
	reader *rssd.Reader
}

// onEntry is [inSession] for a command whose first argument is a ref.
func onEntry(flags *pflag.FlagSet, work func(s *session, t *target, args []string) error) cli.Action {
	return inSession(flags, func(s *session, args []string) error {
		t, err := s.resolve(args[0])
		if err != nil {
			return err
		}
		return work(s, t, args[1:])
	})
}

func (s *session) resolve(ref string) (*target, error) {
	t := &target{root: s.root, reader: s.reader}
	if root, inRoot, ok := rssd.SplitEntryPath(ref); ok {
		t.root, t.reader, ref = root, rssd.NewReader(rssd.DirFS(root)), inRoot
	} else if strings.Contains(ref, "store/") {
		ref = path.Clean(ref)
	}

	resolve := s.marks.Resolve
	if t.reader != s.reader {
		resolve = t.reader.Resolve
	}
	found, err := resolve(ref)
	t.entry = &found
	if ambiguous, ok := errors.AsType[*rssd.AmbiguousError](err); ok {
		return nil, s.listCandidates(ambiguous)
	}
	if !errors.Is(err, rssd.ErrNotFound) || strings.Contains(ref, "store/") {
		return t, err
	}
	if shortID.MatchString(ref) {
		return nil, err
	}
	feed := position.ReplaceAllString(ref, "")
	if strings.HasPrefix(feed, "@") {
		if _, missing := s.marks.SavedSearch(feed); missing == nil {
			return nil, err
		}
		return nil, s.suggestSearch(err, feed)
	}
	feeds, _ := s.reader.Feeds() // they only add a hint
	if _, missing := rssd.FindFeed(feeds, feed); missing == nil {
		return nil, err
	}
	return nil, s.suggestFeed(err, feed, feeds)
}

// shortID is a ref whose error says all that there is to say.
var shortID = regexp.MustCompile(`^[0-9a-fA-F]{1,3}$`)

// position is the end of a ref such as "blog:2".
var position = regexp.MustCompile(`:\S*$`)

// suggestFeed adds to notFound the feed that the user may have meant.
func (s *session) suggestFeed(notFound error, typed string, feeds []rssd.FeedInfo) error {
	if suggestion := cli.SuggestFeed(typed, feeds); suggestion != "" {
		return fmt.Errorf("%w%s", notFound, suggestion)
	}
	return fmt.Errorf("%w; %s lists the feeds", notFound, s.hint("rss feeds"))
}

func (s *session) listCandidates(ambiguous *rssd.AmbiguousError) error {
	const most = 50
	shown := ambiguous.Candidates[:min(most, len(ambiguous.Candidates))]
	var lines strings.Builder
	for _, stub := range shown {
		digits, label := stub.Stem.IDPrefix(), stub.Stem.Slug()
		if e, err := s.reader.Load(stub); err == nil {
			// Candidates may share all the digits that lists show.
			digits, label = fmt.Sprintf("%.*s", max(12, len(ambiguous.Prefix)+4), strings.TrimPrefix(e.ID, "sha256:")), view.Label(&e)
		}
		fmt.Fprintf(&lines, "\n  %s  %s  %s", digits, stub.Feed, label)
	}
	if more := len(ambiguous.Candidates) - len(shown); more > 0 {
		fmt.Fprintf(&lines, "\n  and %d more", more)
	}
	return fmt.Errorf("%w:%s", ambiguous, &lines)
}
