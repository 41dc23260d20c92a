package rssd_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func TestFindFeed(t *testing.T) {
	var feeds []rssd.FeedInfo
	for name, title := range map[string]string{
		"hive": "Ann’s  Straße", "news": "News", "news-2": "NEWS", "c": "The C blog", "my-feed": "Other", "rust-weekly": "",
	} {
		feeds = append(feeds, rssd.FeedInfo{Feed: entry.Feed{Name: name, Title: title}})
	}
	for typed, want := range map[string]string{
		"hive": "hive", "HIVE": "hive", " ann's\u00a0STRASSE ": "hive", "news": "news", "My Feed": "my-feed", "Rust: Weekly!": "rust-weekly",
		"News": `several feeds go by "News"; name one of them: news, news-2`,
		"C++":  `feed "C++": not found`, "Ann": `feed "Ann": not found`, " ": `feed " ": not found`,
	} {
		got, err := rssd.FindFeed(feeds, typed)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestResolveAsTyped(t *testing.T) {
	s := newShelf()
	id := strings.TrimPrefix(shelfPost("blog", 1, "One").ID, "sha256:")
	s.write("store/news/feed.xml", string((&entry.Feed{Name: "news", Title: "News at 9:30"}).XML()))
	for ref, want := range map[string]string{
		"THE BLOG": "Five", "the blog:3": "One", "news at 9:30": "Four", "news at 9:30:2": "Two", id[:4]: "One", id[:3]: "",
	} {
		if e, err := rssd.NewReader(s).Resolve(ref); e.Title != want || errors.Is(err, rssd.ErrNotFound) != (want == "") {
			t.Errorf("%q: got %q and %v, want %q", ref, e.Title, err, want)
		}
	}
}

func TestUnpolledFeeds(t *testing.T) {
	s := newShelf()
	for file, content := range map[string]string{
		"blog.xml":     "<url>https://example.org/blog</url>",
		"blog (1).xml": "<name>blog</name><url>https://example.org/blog</url>",
		"other.xml":    "<url>https://example.org/news</url><name>news</name>",
		"broken.xml":   "<url>",
		"file.xml":     "<url>https://ann:secret@example.org/club</url><name>club</name><title>The Club</title><tag>fun</tag>",
	} {
		s.write("feeds.d/"+file, "<subscription>"+content+"</subscription>")
	}
	reader := rssd.NewReader(s)
	want := rssd.FeedInfo{Unpolled: true, Feed: entry.Feed{
		Name: "club", URL: "https://example.org/club", Title: "The Club", Tags: []string{"fun"}, State: entry.Active,
	}}
	feeds, err := reader.Feeds()
	if err != nil || len(feeds) != 3 || feeds[0].Unpolled || feeds[2].Unpolled {
		t.Fatalf("got %+v and %v, want blog, club and news", feeds, err)
	}
	alone, _ := reader.Feed("club")
	if diff := cmp.Diff([]rssd.FeedInfo{want, want}, []rssd.FeedInfo{feeds[1], alone}); diff != "" {
		t.Error(diff)
	}
	if got := shelfTitles(t, s, rssd.Query{Feed: "club"}); got != "" {
		t.Errorf("its entries are %q", got)
	}
}

func TestIntervalsAsTyped(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"hourly": time.Hour, " Daily ": day, "WEEKLY": 7 * day, "monthly": 30 * day, "2mo": 60 * day,
		"1m": time.Minute, "30M": 30 * time.Minute, "1H 5M": 65 * time.Minute,
		"1M": 0, "12 M": 0, "1.5M": 0, "2 daily": 0,
	} {
		if got, err := rssd.ParseInterval(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v and %v, want %v", text, got, err, want)
		}
	}
}
