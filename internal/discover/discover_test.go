package discover

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/internal/feedsd"
)

func TestFeedLinks(t *testing.T) {
	const site = "https://example.org"
	for page, want := range map[string][]string{
		`<LINK REL="Alternate home" TYPE="Application/RSS+XML; charset=utf-8" HREF=" all?a=1&amp;b=2#top ">`: {site + "/blog/all?a=1&b=2"},
		`<base href="/other/"><link rel=alternate type=application/atom+xml href=a>`:                         {site + "/other/a"},
		`<link rel="alternate" type="application/json" href="/feed.json"/>`:                                  {site + "/feed.json"},
		`<link rel="feed" href="//ann:pw@cdn.example/f">`:                                                    {"https://cdn.example/f"},
		`<a href="/rss.xml"></a><a href="/feed/"></a><link rel="feed" href="/feed/">`:                        {site + "/feed/", site + "/rss.xml"},

		`<link rel=alternate type=application/json href=/posts.json><link rel=feed href=/all>`:                                  {site + "/all", site + "/posts.json"},
		`<link rel=feed href=/comments/feed/><link rel=feed href=/feed/>`:                                                       {site + "/feed/", site + "/comments/feed/"},
		`<link rel=feed href="/?feed=comments-rss2"><a href=/rss></a>`:                                                          {site + "/rss", site + "/?feed=comments-rss2"},
		`<link rel=feed href=/a title="Tides » Kommentar-Feed"><link rel=feed href=/b title=Commentary><link rel=feed href=/c>`: {site + "/b", site + "/c", site + "/a"},

		`<link rel="alternate" type="application/json" href="/wp-json/posts/1">`:   nil,
		`<link rel="alternate" hreflang="de" href="/de/">`:                         nil,
		`<link rel="feed" href="file:///feed"><link rel="feed">`:                   nil,
		`<a href="https://friend.example/feed"></a><a href="/feedback"></a>`:       nil,
		`<!-- <link rel=feed href=a> --><script>"<link rel=feed href=b>"</script>`: nil,
	} {
		if diff := cmp.Diff(want, Links([]byte(page), site+"/blog/")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", page, diff)
		}
	}
	var many string
	for n := range 50 {
		many += fmt.Sprintf("<link rel=feed href=%d>", n)
	}
	if got := Links([]byte(many), site); len(got) != maxLinks {
		t.Errorf("took %d links of 50", len(got))
	}
}

func FuzzFeedLinks(f *testing.F) {
	f.Add(`<base href="//a/b/"><link rel=feed href="../c"><a href="/feed">`)
	f.Fuzz(func(t *testing.T, page string) {
		for _, link := range Links([]byte(page), "https://example.org/") {
			if _, err := feedsd.ParseURL(WithUserOf("https://ann:pw@example.org/", link)); err != nil {
				t.Errorf("%q: %v", link, err)
			}
		}
	})
}

func TestSpellings(t *testing.T) {
	for typed, want := range map[string][]string{
		" HTTP://example.org ":     {"HTTP://example.org"},
		"example.org:8080/?u=x://": {"https://example.org:8080/?u=x://", "http://example.org:8080/?u=x://"},
		"feed://example.org/@a":    {"https://example.org/@a", "http://example.org/@a"},
		"feed:https://example.org": {"https://example.org"},
		"ann:pw@example.org":       {"https://ann:pw@example.org"}, // a password is never sent in the clear unasked
	} {
		if diff := cmp.Diff(want, Spellings(typed)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", typed, diff)
		}
	}
}
