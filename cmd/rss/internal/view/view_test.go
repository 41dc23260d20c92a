package view

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/entry"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the same cases in each run, unless the command line says otherwise
	m.Run()
}

func TestDate(t *testing.T) {
	now := time.Date(2025, 7, 13, 12, 0, 0, 0, time.FixedZone("CEST", 2*3600))
	for _, c := range []struct {
		format settings.DateFormat
		age    time.Duration
		want   string
	}{
		{settings.Relative, 59 * time.Second, "now"},
		{settings.Relative, 5 * time.Minute, "5m ago"},
		{settings.Relative, 23 * time.Hour, "23h ago"},
		{settings.Relative, 6 * 24 * time.Hour, "6d ago"},
		{settings.Relative, 7 * 24 * time.Hour, "Jul  6"},
		{settings.Relative, 365 * 24 * time.Hour, "2024-07-13"},
		{settings.Relative, -5 * time.Hour, "Jul 13"},
		{settings.ISO, 0, "2025-07-13 12:00"},
		{"Mon 1: %e %B %y, %I%p %Z 100%%", 0, "Mon 1: 13 July 25, 12PM CEST 100%"},
	} {
		if got := (Look{Dates: c.format, Now: now}).Date(now.Add(-c.age).UTC()); got != c.want {
			t.Errorf("%s, %v old: got %q, want %q", c.format, c.age, got, c.want)
		}
	}
}

func TestTableTakesFromTheWidestColumn(t *testing.T) {
	var out strings.Builder
	table := Table{Out: &out, Width: 26, Right: []int{1}}
	table.Add([]string{"日本", "7", "", "A title that is far too long"}, "a note")
	table.Add([]string{"abcde", "123", "", "Short"})
	table.Flush()
	if diff := cmp.Diff("日本     7  A title that …\na note\nabcde  123  Short\n", out.String()); diff != "" {
		t.Error(diff)
	}
}

func revision(n int, paragraphs ...string) *entry.Entry {
	e := &entry.Entry{Revision: n}
	for _, text := range paragraphs {
		e.Body = append(e.Body, entry.Node{Kind: entry.Paragraph, Children: []entry.Node{{Text: text}}})
	}
	return e
}

func TestChangedWords(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"It took a few minutes, we think.", "It took six hours, we think.", "- It took [-a few minutes-], we think.|+ It took [+six hours+], we think."},
		{"It is safe.", "It is not safe.", "- It is safe.|+ It is[+ not+] safe."},
		{"It costs 3.50 now", "It costs 3.90 now", "- It costs [-3.50-] now|+ It costs [+3.90+] now"},
		{"価格は五円です", "価格は九円です", "- 価格は[-五-]円です|+ 価格は[+九+]円です"},
		{"Nothing alike here", "Wholly other words", "- Nothing alike here|+ Wholly other words"},
	} {
		if got := strings.Join(Look{}.Diff(revision(1, c.before), revision(2, c.after))[4:], "|"); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestChangedWordsInColour(t *testing.T) {
	got := Look{Color: true}.Diff(revision(1, "It costs five"), revision(2, "It costs nine"))[5]
	if want := "\x1b[32m+\x1b[m \x1b[32mIt costs \x1b[m\x1b[32;7mnine\x1b[m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDiffPageKeepsATitleAsText(t *testing.T) {
	to := revision(2, "Text.")
	to.Title = "</title><script>"
	page := Cite(rssd.Change{Before: *revision(1, "Text."), After: *to}, rssd.FeedInfo{}).Page()
	if strings.Contains(page, "<script") || !strings.Contains(page, "<title>&lt;/title&gt;&lt;script&gt;</title>") {
		t.Error(page)
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	words := rapid.SampledFrom([]string{"a", " ", " ", "well-known", "-", " - ", "日本語の文章", "👩‍🔬", "e\u0301", "incomprehensibilities", "\u00a0"})
	rapid.Check(t, func(t *rapid.T) {
		look := Look{Color: true, Width: rapid.IntRange(4, 30).Draw(t, "width")}
		text := strings.Join(strings.Fields(strings.Join(rapid.SliceOf(words).Draw(t, "words"), "")), " ")
		lines := look.Wrap(look.Paint(Bold, text))
		for _, line := range lines {
			if ansi.StringWidth(line) > look.Width {
				t.Fatalf("%q is too wide", line)
			}
		}
		if got := ansi.Strip(strings.Join(lines, "")); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestTheHeadOfAnArticleBreaksBetweenItsParts(t *testing.T) {
	day := time.Date(2025, 7, 13, 12, 0, 0, 0, time.UTC)
	e := revision(2, "Text.")
	e.Title, e.FeedTitle, e.Authors = "What the option called --dry-run does", "Harbour notices", []string{"The pilots"}
	e.Published, e.Updated = day, day
	want := []string{
		"What the option called", "--dry-run does", "Harbour notices · The pilots", "2025-07-13 12:00",
		"✎ edited 2025-07-13 12:00", "(revision 2)", "", "Text.",
	}
	if diff := cmp.Diff(want, Look{Width: 30, Dates: settings.ISO, Now: day}.Article(e, &entry.Feed{Name: e.Feed, Title: e.FeedTitle}, nil)); diff != "" {
		t.Error(diff)
	}
}
