package fetch

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestAPageThatRefreshesIsARedirect(t *testing.T) {
	const stays, moved, passed = "stays", "moved", "passed"
	meta := func(content string) string { return `<META content="` + content + `" http-equiv=Refresh>` }
	for page, want := range map[string]string{
		meta("0;url=/new"): moved,
		`<?xml version="1.0"?><!doctype html><html><title>Moved</title>` + meta(" 0.0 , URL = 'new' ") + "<p>Go on": moved,
		meta("0; https://a.example/new#top"):                           moved,
		"<noscript>" + meta("0;url=/new") + "</noscript>":              moved,
		meta("5; url=/new"):                                            passed,
		meta("0;url=/302/new"):                                         moved,
		meta("600; url=/new"):                                          stays,
		meta("5"):                                                      stays,
		meta("0;url=/old#top"):                                         stays,
		meta("0;url=app://open"):                                       stays,
		"<!--" + meta("0;url=/new") + "-->":                            stays,
		"<rss><channel><description>" + meta("0;url=/new"):             stays,
		`{"content_html": "<meta http-equiv=refresh content=0;/new>"}`: stays,
		"<noscript>" + meta("0;url=/new") + "</noscript>" + strings.Repeat("<p>Text", 400): stays,
		meta("0;url=http://10.0.0.1/new"):                                                  "redirect",
		meta("0;url=/302/old"):                                                             "redirect",
	} {
		resp, err := clientOf(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", "tag")
			switch {
			case r.URL.Path == "/old":
				io.WriteString(w, page)
			case r.URL.Path == "/new" && r.Header.Get("If-None-Match") != "":
				t.Errorf("%.80s: the old address's validators went to the new", page)
			default:
				redirecting(w, r)
			}
		}).Get(t.Context(), Request{URL: "https://a.example/old", Validators: Validators{ETag: "old"}})

		got := kindOf(err)
		switch {
		case err != nil:
		case resp.URL != "https://a.example/new":
			got = stays
		case resp.MovedTo != "" && resp.Validators().ETag == "tag":
			got = moved
		case resp.MovedTo == "" && resp.Validators().ETag == "":
			got = passed
		}
		if got != want {
			t.Errorf("%.120s: got %s, want %s", page, got, want)
		}
	}
}

func FuzzRefresh(f *testing.F) {
	f.Add([]byte(`<noscript><meta http-equiv=refresh content="0; url='/new'">`))
	f.Fuzz(func(t *testing.T, page []byte) {
		before := string(page)
		if target, _ := refreshOf(page); target != strings.TrimSpace(target) || string(page) != before {
			t.Errorf("got %q, and the page is now %q", target, page)
		}
	})
}
