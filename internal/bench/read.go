package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/storefs"
)

// A match is a use of rss, and the shell's way to a like answer.
type match struct {
	args     []string
	peer     string
	want     []string // the first column of its output
	wantText string   // or a part of it
}

func (b *bench) read() error {
	const posts = 200
	sources := mixedSources(b.scaled(500))
	srv := newServer(0)
	defer srv.close()
	root, err := b.newTree(srv, sources, posts)
	if err != nil {
		return err
	}
	if b.serve {
		return b.offer(root)
	}

	const find, rgRare, rgCommon = "find store -type l | sort | tail", "rg -il " + rareWord + " store", "rg -il " + commonWord + " store"
	all, err1 := b.newestFirst(root, "find store -type l")
	rare, err2 := b.newestFirst(root, rgRare)
	common, err3 := b.newestFirst(root, rgCommon)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	var names []string
	for _, s := range sources {
		names = append(names, s.name())
	}
	matches := []match{
		{args: []string{"ls"}, peer: find, want: all[:50]},
		{args: []string{"feeds"}, peer: find, want: names},
		{args: []string{"show", all[len(all)-1]}, peer: find, wantText: sources[0].label(0)},
		{args: []string{"tui"}, peer: find, wantText: sources[len(sources)-1].label(posts - 1)},
		{args: []string{"search", "-n", "0", rareWord}, peer: rgRare, want: rare},
		{args: []string{"search", commonWord}, peer: rgCommon, want: common[:min(50, len(common))]},
	}

	printHead(fmt.Sprintf("Reading %d entries in %d feeds, cache warm", len(all), len(sources)),
		"Command", "Time", "CPU time", "Peak memory", "Against", "Its time", "Speed")
	for _, m := range matches {
		ours, err := b.measureRSS(root, m)
		if err != nil {
			return err
		}
		theirs, err := b.repeat(func() (sample, error) { return b.measure(root, "sh", "-c", m.peer) })
		if err != nil {
			return err
		}
		printRow("`rss "+strings.Join(m.args, " ")+"`", duration(ours.wall), duration(ours.cpu), memory(ours.peakKiB),
			"`"+m.peer+"`", duration(theirs.wall), ratio(theirs.wall, ours.wall))
	}
	fmt.Printf("\nThe TUI's time is to its first frame. %q is in %d entries, %q in %d.\n", rareWord, len(rare), commonWord, len(common))
	return nil
}

// measureRSS checks the answer of rss, which warms the cache, and then times it.
func (b *bench) measureRSS(root string, m match) (sample, error) {
	if m.args[0] == "tui" {
		return b.repeat(func() (sample, error) { return b.firstFrame(root, m.wantText) })
	}
	argv := append([]string{b.rss}, m.args...)
	lines, err := b.output(root, argv...)
	if err != nil {
		return sample{}, err
	}
	isFirstColumn := func(line, want string) bool { return strings.HasPrefix(line, want) }
	if m.want != nil && !slices.EqualFunc(lines, m.want, isFirstColumn) || !strings.Contains(strings.Join(lines, "\n"), m.wantText) {
		return sample{}, fmt.Errorf("rss %v printed %.60q, not %q", m.args, lines, append(m.want, m.wantText))
	}
	return b.repeat(func() (sample, error) { return b.measure(root, argv...) })
}

// newestFirst returns the short ids of the entries whose files a shell command lists.
func (b *bench) newestFirst(root, command string) ([]string, error) {
	found, err := b.output(root, "sh", "-c", command)
	slices.SortFunc(found, func(a, b string) int { return strings.Compare(path.Base(b), path.Base(a)) })
	for i, file := range found {
		name, ok := storefs.ParseName(path.Base(file))
		if !ok {
			return nil, fmt.Errorf("%s lists %s, which is no entry", command, file)
		}
		found[i] = name.Stem.IDPrefix()
	}
	return found, err
}

// newTree returns a root that is subscribed to the sources and holds so many
// posts of each, as polls would have stored them, but without their fsyncs.
func (b *bench) newTree(srv *server, sources []source, posts int) (string, error) {
	log.Printf("writing %d entries", len(sources)*posts)
	root, err := b.install(b.rssdPoller(), srv, sources)
	if err != nil {
		return "", err
	}
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, s := range sources {
		group.Go(func() error { return b.writeFeed(root, s, srv.url(s), posts) })
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	_, err = b.output(root, b.rssd, "check")
	return root, err
}

func (b *bench) writeFeed(root string, s source, url string, posts int) error {
	dir := filepath.Join(root, storefs.EntriesDir(s.name()))
	if err := errors.Join(b.ctx.Err(), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	const batch = 1000 // posts, which keeps a document within the parser's limits
	f := entry.Feed{Name: s.name(), URL: url, State: entry.Active}
	for first := 0; first < posts; first += batch {
		doc, err := feed.Parse(s.document(first, min(first+batch, posts)), "", url)
		if err != nil {
			return err
		}
		f.Title, f.Link, f.Description = doc.Title, doc.Link, doc.Description
		for _, item := range doc.Items {
			if err := writeEntry(dir, firstRevision(&f, doc.GUIDBasis, item)); err != nil {
				return err
			}
		}
	}
	status := entry.Status{Name: f.Name, Health: entry.OK, EntryCount: posts}
	return files{storefs.FeedFile(f.Name): string(f.XML()), storefs.StatusFile(f.Name): string(status.XML())}.write(root)
}

func firstRevision(f *entry.Feed, basis entry.Basis, item identity.Item) *entry.Entry {
	it := item.Map()
	text := identity.TextHash(it.Title, it.Body)
	return &entry.Entry{
		ID: identity.ID(f.Name, basis, it.GUID), Revision: 1, FirstSeen: it.Published,
		Item: it, Basis: basis, DateOrigin: entry.DateFeed,
		Feed: f.Name, FeedTitle: f.Title, FeedURL: f.URL,
		SourceHash: item.SourceHash, TextHash: text, ContentHash: identity.ContentHash(it, text),
	}
}

func writeEntry(dir string, e *entry.Entry) error {
	name := storefs.Name{Stem: storefs.NewStem(e.Published, e.ID, e.Title), Revision: e.Revision}
	if err := os.WriteFile(filepath.Join(dir, name.String()), e.AppendXML(nil), 0o666); err != nil {
		return err
	}
	return os.Symlink(name.String(), filepath.Join(dir, name.Link().String()))
}
