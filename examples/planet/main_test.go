package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/examples/internal/testsite"
)

func TestPlanet(t *testing.T) {
	site := testsite.New(t)
	root := site.NewRoot(t)
	const (
		typed = `<title>The &lt;script&gt; element</title><link>https://site.example/?a=1&amp;b="2"</link>
			<pubDate>2025-03-02T10:00:00Z</pubDate>
			<description><![CDATA[<p onclick="go()">Write <b>&lt;p&gt;</b>.<script>go()</script> <a href="javascript:go()">Go</a>]]></description>`
		bare    = `<guid>bare</guid><pubDate>2025-03-01T10:00:00Z</pubDate><enclosure url="https://site.example/a.mp3" type="audio/mpeg"/>`
		damaged = `<title>Damaged</title><pubDate>2025-03-03T10:00:00Z</pubDate>`
	)
	site.Publish(damaged, typed, bare)
	testsite.Poll(t, root)
	site.Publish(typed, bare+"<description>No title here</description>")
	testsite.Poll(t, root)
	files, _ := filepath.Glob(root + "/store/site/entries/*-damaged.r1.xml")
	testsite.Must(t, os.WriteFile(files[0], []byte("<entry"), 0o666))

	for tag, wanted := range map[string][]string{
		"none": {"Nothing has been published yet."},
		"news": {
			`<a href="https://site.example/?a=1&amp;b=%222%22">The &lt;script&gt; element</a>`,
			`<bdi>Tools &amp; &lt;Toys&gt;</bdi>, 2 March 2025` + "\n",
			`<p>Write <strong>&lt;p&gt;</strong>. Go</p>`,
			`<a >No title here</a>`,
			`1 March 2025, edited `,
			`<a href="https://site.example/a.mp3">Attachment (audio/mpeg)</a>`,
		},
	} {
		var out strings.Builder
		testsite.Must(t, run(&out, root, rssd.Query{Tag: tag}))
		rest, found := out.String(), false
		for _, want := range wanted {
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%s is missing or out of order in:\n%s", want, &out)
			}
		}
		if strings.Contains(out.String(), "go()") {
			t.Errorf("a script survives in:\n%s", &out)
		}
	}
}

func TestNoRoot(t *testing.T) {
	if run(io.Discard, t.TempDir(), rssd.Query{}) == nil {
		t.Error("a mistyped root gives a page")
	}
}
