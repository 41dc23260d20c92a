package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/rssd-dev/rssd/entry"
)

func TestAWiderWindowNeverShowsLessOfAHeadline(t *testing.T) {
	d := newDriver(t).addPosts("posts", 12)
	d.tree.Put(d.tree.Post("blog", 9, strings.Repeat("ж", 300), "<p>Text.</p>"))
	d.tree.Put(d.tree.Post("news", -900, "Old, so its date is wider", ""))
	for _, title := range []string{"Posts", strings.Repeat("A long title ", 4)} {
		d.tree.Feed(entry.Feed{Name: "posts", Title: title}, 12, nil)
		for _, keys := range []string{"l", ":e blog<Enter>", "l:set width=0<Enter>", "l:set width=200<Enter>", "l:set date_format=%A, %d %B %Y<Enter>"} {
			for _, height := range []int{6, 20} {
				d.start(80, height).press(keys)
				shown, hadFeed := 0, false
				for width := 1; width <= 280; width++ {
					d.send(tea.WindowSizeMsg{Width: width, Height: height})
					row := d.m.entryRows(d.m.layout())[0]
					n, hasFeed := strings.Count(row, "ж"), strings.Contains(row, "The B")
					if n < shown || hadFeed && !hasFeed {
						t.Fatalf("%q, %d rows: %d columns show %d letters after %d:\n%s", keys, height, width, n, shown, d.frame())
					}
					shown, hadFeed = n, hasFeed
				}
			}
		}
	}
	d.start(120, 24).see("ж{50,}… +The Blog").start(150, 24).see("ж{70,}… +The Blog")
}
