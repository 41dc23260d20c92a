package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// askArchive measures what the query language costs: beside a plain search with as many
// hits, and as saved searches and mutes. rare holds the entries that have the rare word.
func (b *bench) askArchive(root string, feeds, tui match, rare []string) error {
	printHead("Searching, for about as many hits each", "Query", "Hits", "Time", "CPU time")
	for _, query := range []string{rareWord, rareWord + " OR unheard", rareWord + " -(unheard OR title:unseen)", `"` + rareWord + `"`,
		rareWord + " author:editors", "title:.199:", "link:/posts/199/", "feed:feed-00000 OR feed:feed-00001 OR feed:feed-00002"} {
		m := match{args: []string{"search", "-n", "0", query}}
		if strings.Contains(query, rareWord) {
			m.want = rare
		}
		hits, _ := b.output(root, append([]string{b.rss}, m.args...)...)
		if len(hits) == 0 { // the archive is too small for it
			continue
		}
		s, err := b.measureRSS(root, m)
		if err != nil {
			return err
		}
		printRow("`"+query+"`", fmt.Sprint(len(hits)), duration(s.wall), duration(s.cpu))
	}

	printHead("With ten saved searches and five mutes", "Command", "Time without", "Time with", "CPU time without", "CPU time with")
	for _, m := range []match{feeds, tui} {
		without, err := b.measureRSS(root, m)
		if err != nil {
			return err
		}
		with, err := b.withQuestions(root, m)
		if err != nil {
			return err
		}
		printRow("`rss "+m.args[0]+"`", duration(without.wall), duration(with.wall), duration(without.cpu), duration(with.cpu))
	}
	fmt.Println()
	return nil
}

// withQuestions measures a command with saved searches and mutes, and takes them away again.
func (b *bench) withQuestions(root string, m match) (_ sample, err error) {
	marks := filepath.Join(root, ".local/share/rss/marks.d")
	defer func() {
		err = errors.Join(err, os.RemoveAll(filepath.Join(marks, "searches")), os.RemoveAll(filepath.Join(marks, "mutes")))
	}()
	var commands [][]string
	for i, query := range []string{rareWord, usualWord, commonWord, "title:garden", "kitchen OR river", `"design memory"`, "author:editors",
		"is:starred", "has:image since:7d", "was:winter"} {
		commands = append(commands, []string{"saved", "add", fmt.Sprint("search", i), query})
	}
	for _, query := range []string{rareWord, "title:winter", "sponsored OR giveaway", "author:advertiser", `feed:feed-00003 "city"`} {
		commands = append(commands, []string{"mute", query})
	}
	for _, args := range commands {
		if _, err := b.output(root, append([]string{b.rss}, args...)...); err != nil {
			return sample{}, err
		}
	}
	return b.measureRSS(root, m)
}
