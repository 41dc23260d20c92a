package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// The scripts have no terminal, so what only a terminal gets is tested here.
func TestListsOnATerminal(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	tree := treetest.Sample(t, t.TempDir())
	for columns, want := range map[int]string{
		70: `
d818f0df  2d ago  The Blog  ●   Foxes
          Findings The quick brown fox reads the first and the second…
8489922e  4d ago  The Blog  ● ✎ Prices
          Kept. It costs nine euros.
FEED       UNREAD  ALL  HEALTH   LATEST  DUE      NAME  TAGS
Down            0    0  failing          unknown  down
  └ 404 Not Found (since 2025-01-06 12:00)
The Blog        3    3  ok       2d ago  unknown  blog  Go,work
Town News       2    2  ok       3d ago  unknown  news
`,
		32: `
d818f0df  ●   Foxes
          Findings The quick br…
8489922e  ● ✎ Prices
          Kept. It costs nine e…
FEED       UNREAD  ALL  HEALTH
Down            0    0  failing
  └ 404 Not Found (since
    2025-01-06 12:00)
The Blog        3    3  ok
Town News       2    2  ok
`,
	} {
		var out strings.Builder
		s := &session{
			root: tree.Root, reader: tree.Reader(), config: &settings.Config{Settings: settings.Default()},
			feeds: map[string]*entry.Feed{}, out: &out, columns: columns, look: view.Look{Dates: settings.Relative, Now: treetest.Day(7)},
		}
		t.Setenv("XDG_DATA_HOME", t.TempDir())
		s.marks = rssd.NewMarks(s.reader, t.TempDir())
		s.list(&selection{query: rssd.Query{Text: "costs -wolf e"}}, false)
		feeds, _ := s.countedFeeds("")
		s.printFeeds(feeds)
		if diff := cmp.Diff(want[1:], out.String()); diff != "" {
			t.Errorf("at %d columns: %s", columns, diff)
		}
	}
}

func TestASnippetShowsItsMatchOnANarrowTerminal(t *testing.T) {
	e := treetest.Tree{}.Post("blog", 1, "Foxes", "<p>The quick brown fox jumps over the lazy dog.</p>")
	for columns, want := range map[int]string{
		80: "The quick brown fox jumps over the lazy dog.",
		36: "The quick brown fox jumps…",
		35: "…jumps over the lazy dog.",
	} {
		got := (&session{columns: columns}).snippetLines(&selection{query: rssd.Query{Text: "jumps"}}, &e)
		if len(got) != 1 || strings.TrimSpace(got[0]) != want {
			t.Errorf("at %d columns: got %q, want %q", columns, got, want)
		}
	}
}

func TestPager(t *testing.T) {
	for _, c := range []struct{ program, text, wantShown, wantPaged string }{
		{"cat", "1\n2\n", "1\n2\n", ""},
		{"cat", "1\n2\n3\n4\n", "", "1\n2\n3\n4\n"},
		{"LESS=R cat", "1\n2\n3\n", "", "1\n2\n3\n"},
		{`"cat"`, "1\n2\n3\n", "", "1\n2\n3\n"},
		{"cat|cat", "1\n2\n3\n", "", "1\n2\n3\n"},
		{"cat\t-u", "1\n2\n3\n", "", "1\n2\n3\n"},
		{"exec cat", "1\n2\n3\n", "", "1\n2\n3\n"},
		{"${NO_SUCH_VARIABLE:-cat}", "1\n2\n3\n", "", "1\n2\n3\n"},
		{"no-such-pager", "1\n2\n3\n4\n", "1\n2\n3\n4\n", ""},
	} {
		var shown strings.Builder
		file := filepath.Join(t.TempDir(), "paged")
		p := &pager{terminal: &shown, rows: 3, command: c.program + " > '" + file + "'", wait: func() {}}
		for line := range strings.Lines(c.text) {
			io.WriteString(p, line)
		}
		p.Close()
		if paged, _ := os.ReadFile(file); shown.String() != c.wantShown || string(paged) != c.wantPaged {
			t.Errorf("%s, %q: shown %q, paged %q", c.program, c.text, &shown, paged)
		}
	}
}
