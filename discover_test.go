package rssd

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDiscoverTriesUsualPaths(t *testing.T) {
	for _, c := range []struct {
		page, feedAt     string
		others, requests int // the status of other paths, and how many are asked in all
		found            bool
	}{
		{"<html>", "/blog/feed.xml", 404, 3, true},
		{"<html>", "/index.xml", 200, 11, true},
		{"<html>", "/feed.xml", 429, 2, false},
		{"<html>", "/feed.xml", 503, 2, false},
		{"<rss><channel>", "/feed.xml", 404, 1, false},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			switch r.URL.Path {
			case "/blog/":
				fmt.Fprint(w, c.page)
			case c.feedAt:
				fmt.Fprint(w, `<rss><channel><title>Blog</title></channel></rss>`)
			default:
				w.WriteHeader(c.others)
			}
		}))
		got, err := Discover(t.Context(), server.URL+"/blog/", nil)
		server.Close()
		if (got.URL == server.URL+c.feedAt) != c.found || got.Others != nil || int(requests.Load()) != c.requests {
			t.Errorf("%+v: got %+v, %v after %d requests", c, got, err, requests.Load())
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
		"/all":     feed,
		"/blog/":   `<html><link rel=feed href=/missing><link rel=feed href=/plain><link rel=feed href=../all><link rel=feed href=/more>`,
		"/plain":   `<html><p>Hello`,
		"/broken":  `<html><link rel=feed href=/missing>`,
		"/outward": `<html><link rel=feed href=` + elsewhere.URL + `/all>`,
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
	more := []string{server.URL + "/more"}

	for address, want := range map[string]Discovery{
		server.URL + "/all":   {URL: server.URL + "/all", Title: "Blog", Items: 1, Others: nil},
		host + "/all":         {URL: server.URL + "/all", Title: "Blog", Items: 1, Others: nil},
		server.URL + "/moved": {URL: server.URL + "/all", Title: "Blog", Items: 1, Others: more},
		private + "/blog/":    {URL: private + "/all", Title: "Blog", Items: 1, Others: more},
		private + "/outward":  {URL: elsewhere.URL + "/all", Title: "Blog", Items: 1, Others: []string{}},
	} {
		got, err := Discover(t.Context(), address, nil)
		want.Preview = got.Preview
		if diff := cmp.Diff(want, got); len(got.Preview) != want.Items || err != nil || diff != "" {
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
