package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

const refHelp = `
A <ref> is the path of an entry's file, feed:N (1 is the newest), a feed (its
newest), or the first digits of an id.`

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
	if root, inRoot, ok := splitEntryPath(ref); ok {
		t.root, t.reader, ref = root, newReader(root), inRoot
	} else if strings.Contains(ref, storefs.StoreDir+"/") {
		ref = path.Clean(ref)
	}

	found, err := t.reader.Resolve(ref)
	t.entry = &found
	if ambiguous, ok := errors.AsType[*rssd.AmbiguousError](err); ok {
		return nil, s.listCandidates(ambiguous)
	}
	if !errors.Is(err, rssd.ErrNotFound) || strings.Contains(ref, storefs.StoreDir+"/") {
		return t, err
	}
	feed := position.ReplaceAllString(ref, "")
	if _, missing := s.reader.Feed(feed); missing == nil {
		return nil, err
	}
	name, err := s.feedByTitle(feed, err)
	if err != nil {
		return nil, err
	}
	found, err = s.reader.Resolve(name + strings.TrimPrefix(ref, feed))
	return t, err
}

// position is the end of a ref such as "blog:2".
var position = regexp.MustCompile(`:\S*$`)

// splitEntryPath cuts the path of an entry, as a shell gives it, into its root
// and the rest. The file need not be there: a copy may have lost its symlinks.
func splitEntryPath(file string) (root, inRoot string, ok bool) {
	name, isEntry := storefs.ParseName(filepath.Base(file))
	dir, err := filepath.Abs(filepath.Dir(file))
	if !isEntry || err != nil {
		return "", "", false
	}
	realDir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", "", false
	}
	for _, dir := range []string{dir, realDir} {
		inRoot = name.Path(filepath.Base(filepath.Dir(dir)))
		if root, ok := strings.CutSuffix(filepath.Join(dir, name.String()), "/"+inRoot); ok {
			return root + "/", inRoot, true
		}
	}
	return "", "", false
}

// feedByTitle returns the name of the feed with a title, since lists show titles.
// If there is none, it adds to notFound the feed that the user may have meant.
func (s *session) feedByTitle(typed string, notFound error) (string, error) {
	subscription := filepath.Join(s.root, storefs.SubscriptionsDir, typed+".xml")
	if _, missing := os.Stat(subscription); missing == nil {
		return "", fmt.Errorf("%w; if it is new, %s polls it", notFound, s.hint("rssd once"))
	}
	feeds, err := s.reader.Feeds()
	if err != nil {
		return "", err
	}
	var names, titled []string
	for _, f := range feeds {
		names = append(names, f.Name)
		if strings.EqualFold(view.Title(&f.Feed), typed) {
			titled = append(titled, f.Name)
		}
	}
	switch suggestion := cli.Suggest(typed, names); {
	case len(titled) == 1:
		return titled[0], nil
	case len(titled) > 1:
		return "", fmt.Errorf("several feeds have the title %q; name one of them: %s", typed, strings.Join(titled, ", "))
	case suggestion != "":
		return "", fmt.Errorf("%w%s", notFound, suggestion)
	}
	return "", fmt.Errorf("%w; %s lists the feeds", notFound, s.hint("rss feeds"))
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
