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
