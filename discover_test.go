package rssd

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFeedLinks(t *testing.T) {
	const site = "https://example.org"
	for page, want := range map[string][]string{
		`<LINK REL="Alternate home" TYPE="Application/RSS+XML; charset=utf-8" HREF=" all?a=1&amp;b=2#top ">`: {site + "/blog/all?a=1&b=2"},
		`<base href="/other/"><link rel=alternate type=application/atom+xml href=a>`:                         {site + "/other/a"},
		`<link rel="alternate" type="application/json" href="/feed.json"/>`:                                  {site + "/feed.json"},
		`<link rel="feed" href="//ann:pw@cdn.example/f">`:                                                    {"https://cdn.example/f"},
		`<a href="/rss.xml"></a><a href="/feed/"></a><link rel="feed" href="/feed/">`:                        {site + "/feed/", site + "/rss.xml"},

		`<link rel="alternate" type="application/json" href="/wp-json/posts/1">`:   nil,
		`<link rel="alternate" hreflang="de" href="/de/">`:                         nil,
		`<link rel="feed" href="file:///feed"><link rel="feed">`:                   nil,
		`<a href="https://friend.example/feed"></a><a href="/feedback"></a>`:       nil,
		`<!-- <link rel=feed href=a> --><script>"<link rel=feed href=b>"</script>`: nil,
	} {
		if diff := cmp.Diff(want, feedLinks([]byte(page), site+"/blog/")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", page, diff)
		}
	}
	var many string
	for n := range 50 {
		many += fmt.Sprintf("<link rel=feed href=%d>", n)
	}
	if got := feedLinks([]byte(many), site); len(got) != maxFeedLinks {
		t.Errorf("took %d links of 50", len(got))
	}
}

func FuzzFeedLinks(f *testing.F) {
	f.Add(`<base href="//a/b/"><link rel=feed href="../c"><a href="/feed">`)
	f.Fuzz(func(t *testing.T, page string) {
		for _, link := range feedLinks([]byte(page), "https://example.org/") {
			if _, err := parseFeedURL(withUserOf("https://ann:pw@example.org/", link)); err != nil {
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
		if diff := cmp.Diff(want, spellings(typed)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", typed, diff)
		}
	}
}

func TestDiscover(t *testing.T) {
	const feed = `<rss version="2.0"><channel><title>Blog</title><item><title>One</title></item></channel></rss>`
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the password went to another port")
		}
		fmt.Fprint(w, feed)
	}))
	defer elsewhere.Close()
	pages := map[string]string{
		"/feed":    feed,
		"/blog/":   `<html><link rel=feed href=/missing><link rel=feed href=/plain><link rel=feed href=../feed><link rel=feed href=more>`,
		"/plain":   `<html><p>Hello`,
		"/broken":  `<html><link rel=feed href=/missing>`,
		"/outward": `<html><link rel=feed href=` + elsewhere.URL + `/feed>`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/blog/", http.StatusFound)
		} else if page, ok := pages[r.URL.Path]; ok {
			fmt.Fprint(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "http://")
	private := "http://ann:s3cret@" + host
	more := []string{server.URL + "/blog/more"}

	for address, want := range map[string]Discovery{
		server.URL + "/feed":  {server.URL + "/feed", "Blog", 1, nil},
		host + "/feed":        {server.URL + "/feed", "Blog", 1, nil},
		server.URL + "/moved": {server.URL + "/feed", "Blog", 1, more},
		private + "/blog/":    {private + "/feed", "Blog", 1, more},
		private + "/outward":  {elsewhere.URL + "/feed", "Blog", 1, []string{}},
	} {
		got, err := Discover(t.Context(), address, nil)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", address, err, diff)
		}
	}
	for path, cause := range map[string]string{"/plain": "nor a link to one", "/broken": "/missing: 404", "/missing": "404"} {
		_, err := Discover(t.Context(), private+path, nil)
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "s3cret") ||
			errors.Is(err, ErrNotFound) == (path == "/missing") {
			t.Errorf("%s: got %v, want %q", path, err, cause)
		}
	}
}
