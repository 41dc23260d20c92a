package entry

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func episode() Entry {
	return Entry{ID: "sha256:9f2c", Revision: 1, Item: Item{
		Body: Body{el(Paragraph, link("https://a.example", text("Notes")))},
		Enclosures: []Enclosure{
			{URL: "https://b.example", Type: "audio/mpeg", Duration: 3723 * time.Second, Description: "The whole <talk>, with the questions after it"},
			{URL: "https://c.example", Duration: 65 * time.Second, Description: "Notes"},
		},
		Comments: "https://d.example", Related: []string{"https://a.example", "javascript:no()", "https://e.example"}, Image: "https://f.example",
	}}
}

func TestAttachmentsAreStored(t *testing.T) {
	e := episode()
	got, err := Parse(e.XML())
	if diff := cmp.Diff(e, got); err != nil || diff != "" {
		t.Errorf("%v, -want +got:\n%s", err, diff)
	}
	f := Feed{Name: "talks", Image: "https://f.example"}
	if got, err := ParseFeed(f.XML()); err != nil || got.Image != f.Image {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAttachmentsAreNumberedLast(t *testing.T) {
	const want = `Notes[1]

[1] https://a.example (related)
[2] https://b.example (audio/mpeg, 1:02:03)
    The whole <talk>, with the questions
    after it
[3] https://c.example (enclosure, 1:05)
[4] https://d.example (comments)
[5] https://e.example (related)
[6] https://f.example (picture)
`
	e := episode()
	if diff := cmp.Diff(want, e.Text(TextOptions{Width: 40})); diff != "" {
		t.Error(diff)
	}
}

func TestAttachmentsAreExported(t *testing.T) {
	e := episode()
	atom, err := xml.Marshal(newAtomEntry(&e))
	if err != nil {
		t.Fatal(err)
	}
	for got, wanted := range map[string][]string{
		e.HTML():     {"(audio/mpeg, 1:02:03): The whole &lt;talk&gt;", "https://d.example</a> (comments)", "https://f.example</a> (picture)"},
		e.Markdown(): {"1:02:03", "https://d.example", "https://e.example", "https://f.example"},
		string(atom): {
			`title="The whole &lt;talk&gt;`, `url="https://b.example" duration="3723"`, `rel="replies" href="https://d.example"`,
			`rel="related" href="https://e.example"`, `<media:thumbnail xmlns:media="` + mediaNamespace + `" url="https://f.example"`,
		},
	} {
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("no %s in\n%s", want, got)
			}
		}
	}
}

func TestEpisode(t *testing.T) {
	for want, files := range map[string][]Enclosure{
		"a":     {{URL: "cover", Type: "image/png"}, {URL: "notes.pdf"}, {URL: "a", Type: "Audio/mpeg"}},
		"a.mp3": {{URL: "cover"}, {URL: "a.mp3", Type: "application/octet-stream"}},
		"a.pdf": {{URL: "cover.JPG?w=1"}, {URL: "a.pdf"}},
		"":      {{URL: "cover.png"}},
	} {
		if got := (&Item{Enclosures: files}).MainEnclosure().URL; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatAPagePlaysCountsAsMedia(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.example/a.mp3#t=10": "audio", "https://a.example/a.FLAC?x=1": "audio", "https://a.example/a.wav": "audio",
		"https://a.example/a.mov": "video", "https://example.mov": "", "https://a.example/?f=a.mp3": "",
	} {
		it := Item{Body: Body{{Kind: Embed, URL: address}}}
		if got := strings.Join(it.MediaKinds(), " "); got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
		if html := it.Body.HTML(); strings.HasPrefix(html, "<iframe") != (want == "") || !strings.HasPrefix(html, "<"+want) {
			t.Errorf("%s is shown as %s", address, html)
		}
	}
}
