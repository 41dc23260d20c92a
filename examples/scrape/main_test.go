package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/examples/internal/testsite"
)

func TestScrape(t *testing.T) {
	const (
		pool = `<article id="pool"><h2>Pool &amp; café</h2><time datetime="2025-03-01">%s</time>
			<p>Open from %s. <a href="map">Map</a></article>`
		bins = `<article><p>Bins go out on Friday.</article>`
	)
	site, root := testsite.New(t), t.TempDir()
	for _, step := range []struct{ page, want string }{
		{fmt.Sprintf(pool, "today", "May"), "1 new, 0 revised"},
		{fmt.Sprintf(pool, "yesterday", "May"), "0 new, 0 revised"},
		{bins + fmt.Sprintf(pool, "last week", "June"), "1 new, 1 revised"},
		{bins, "0 new, 0 revised"},
		{"<p>We have a new design!", "scraping town: the page has no <article>"},
		{bins + strings.Repeat(" ", 5<<20), "scraping town: http: request body too large"},
		{"", "scraping town: HTTP status 404"},
	} {
		if site.Serve("/notices/", step.page); step.page == "" {
			site.Handle("/notices/", nil)
		}
		result, err := run(root, "town", site.URL+"/notices/")
		got := fmt.Sprintf("%d new, %d revised", result.New, result.Revised)
		if err != nil {
			got = err.Error()
		}
		if got != step.want {
			t.Fatalf("after %.200q: got %q, want %q", step.page, got, step.want)
		}
	}

	reader := rssd.NewReader(os.DirFS(root))
	e, err := reader.Resolve("town:2")
	testsite.Must(t, err)
	got := []string{e.Title, e.Link, e.Published.Format("Jan 2"), e.Body.Markdown()}
	want := []string{"Pool & café", site.URL + "/notices/#pool", "Mar 1", "Open from June. [Map](" + site.URL + "/notices/map)\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if faults, err := reader.Check(); len(faults) > 0 || err != nil {
		t.Error(faults, err)
	}
}
