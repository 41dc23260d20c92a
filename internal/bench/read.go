package main

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/storefs"
)

// A match is a use of rss, and the shell's way to a like answer.
type match struct {
	args     []string
	peer     string
	want     []string // the first column of its output
	wantText string   // or a part of it
}

// An archive is a tree to read.
type archive struct {
	sources []source
	posts   int // of each
}

func (b *bench) read() error {
	archives, err := choose(b.archives, map[string]archive{
		"large": {mixedSources(b.scaled(500)), 200},
		"vast":  {shortSources(b.scaled(10_000)), 100},
	})
	if err != nil {
		return err
	}
	for _, a := range archives {
		root, err := b.openArchive(a)
		if err != nil {
			return err
		}
		if b.serve {
			return b.offer(root)
		}
		if err := b.readArchive(root, a); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) readArchive(root string, a archive) error {
	const find, rg = "find store -type l | sort | tail", "rg -il "
	all, err1 := b.newestFirst(root, "find store -type l")
	rare, err2 := b.newestFirst(root, rg+rareWord+" store")
	usual, err3 := b.newestFirst(root, rg+usualWord+" store")
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	unread := slices.DeleteFunc(slices.Clone(all), isRead)
	var feeds []string
	for _, s := range a.sources {
		feeds = append(feeds, s.name())
	}
	matches := []match{
		{args: []string{"ls"}, peer: find, want: all[:50]},
		{args: []string{"ls", "--unread"}, peer: find, want: unread[:min(50, len(unread))]},
		{args: []string{"feeds"}, peer: find, want: feeds},
		{args: []string{"show", all[len(all)-1]}, peer: find, wantText: a.sources[0].label(0)},
		{args: []string{"mark", "unstar", all[len(all)-1]}, peer: find},
		{args: []string{"tui"}, peer: find, wantText: a.sources[len(feeds)-1].label(a.posts - 1)},
		{args: []string{"search", "-n", "0", rareWord}, peer: rg + rareWord + " store", want: rare},
		{args: []string{"search", "-n", "0", usualWord}, peer: rg + usualWord + " store", want: usual},
	}

	printHead(fmt.Sprintf("Reading %d entries in %d feeds, %d of them unread, cache warm", len(all), len(feeds), len(unread)),
		"Command", "Time", "CPU time", "Peak memory", "Against", "Its time", "Speed")
	peers := map[string]sample{}
	for _, m := range matches {
		ours, err := b.measureRSS(root, m)
		if _, known := peers[m.peer]; !known && err == nil {
			peers[m.peer], err = b.repeat(func() (sample, error) { return b.measure(root, "sh", "-c", m.peer) })
		}
		if err != nil {
			return err
		}
		theirs := peers[m.peer]
		printRow("`rss "+strings.Join(m.args, " ")+"`", duration(ours.wall), duration(ours.cpu), memory(ours.peakKiB),
			"`"+m.peer+"`", duration(theirs.wall), ratio(theirs.wall, ours.wall))
	}
	fmt.Printf("\nThe TUI's time is to its first frame. %q is in %d entries, %q in %d.\n", rareWord, len(rare), usualWord, len(usual))
	if err := b.askArchive(root, matches[2], matches[5], rare); err != nil {
		return err
	}
	return b.printRoom(root)
}

// printRoom says what the catalog takes on disk.
func (b *bench) printRoom(root string) error {
	lines, err := b.output(root, "du", "-sk", "store", "var/catalog")
	if err != nil {
		return err
	}
	var store, catalog int64
	_, err = fmt.Sscanf(strings.Join(lines, " "), "%d store %d", &store, &catalog)
	fmt.Printf("The store takes %s on disk, and the catalog %s.\n", memory(store), memory(catalog))
	return err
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
