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
