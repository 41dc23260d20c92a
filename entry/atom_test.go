package entry

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var someFeed = AtomFeed{ID: "urn:example:feed", Title: "Odds & ends", Updated: time.Unix(0, 0).UTC()}

func TestAtomShowsAnEditAboveTheBody(t *testing.T) {
	from, to := withParagraphs("Pay <5>."), withParagraphs("Pay <9>.")
	to.ID = "sha256:9f2c"
	var out strings.Builder
	w := NewAtomWriter(&out, someFeed)
	w.Write(to)
	w.WriteEdit(to, Compare(from, to))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Bodies []string `xml:"entry>content"`
	}
	if err := xml.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	const body = "<p>Pay &lt;9&gt;.</p>\n"
	const edit = "<div class=\"diff\">\n<p dir=\"auto\">Pay &lt;<del>5</del><ins>9</ins>&gt;.</p>\n</div>\n"
	if diff := cmp.Diff([]string{body, edit + "<hr>\n" + body}, got.Bodies); diff != "" {
		t.Error(diff)
	}
}

func TestAtomTakesOnlyMediaTypes(t *testing.T) {
	const url = "https://example.org/1.mp3"
	e := Entry{Item: Item{Enclosures: []Enclosure{{URL: url, Type: "audio/mpeg"}, {URL: url, Type: "mp3"}}}}
	want := []atomLink{{Rel: "enclosure", Href: url, Type: "audio/mpeg"}, {Rel: "enclosure", Href: url}}
	if diff := cmp.Diff(want, newAtomEntry(&e).Links); diff != "" {
		t.Error(diff)
	}
}

func TestAtomCloseReportsTheFirstError(t *testing.T) {
	broken, pipe := io.Pipe()
	broken.CloseWithError(errors.New("no room"))
	closed := NewAtomWriter(io.Discard, someFeed)
	closed.Close()
	for want, w := range map[string]*AtomWriter{
		"needs an ID, a Title": NewAtomWriter(io.Discard, AtomFeed{Title: "Only a title"}),
		`"Nameless" has no ID`: NewAtomWriter(io.Discard, someFeed),
		"no room":              NewAtomWriter(pipe, someFeed),
		"is closed":            closed,
	} {
		w.Write(withParagraphs("Nameless"))
		if err := w.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
