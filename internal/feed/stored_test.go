package feed

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

func TestAStoredItemIsNotReadAgain(t *testing.T) {
	const (
		post = `<entry><id>a</id><title>Tides</title><link href="https://example.org/a"/>` +
			`<published>2026-07-13T00:00:00Z</published><content>High at noon.</content></entry>`
		desk = `<author><name>The desk</name></author>`
	)
	signed := strings.Replace(post, "<title>", "<author><name>A guest</name></author><title>", 1)
	for _, test := range []struct {
		name, before, after string
		known               bool
	}{
		{name: "the same", before: post, after: post, known: true},
		{name: "with the feed's author", before: desk + post, after: desk + post, known: true},
		{name: "with an author of its own", before: signed, after: desk + signed, known: true},
		{name: "edited", before: post, after: strings.Replace(post, "noon", "one", 1)},
		{name: "the feed gains an author", before: post, after: desk + post},
		{name: "the feed loses its author", before: desk + post, after: post},
	} {
		t.Run(test.name, func(t *testing.T) {
			first := parse(t, atomDoc(test.before)).Items[0]
			stored := first.Item
			stored.Title = "as stored"
			doc, err := Scan([]byte(atomDoc(test.after)), "", feedURL)
			if err == nil {
				err = doc.ReadItems(map[string]entry.Item{first.SourceHash: stored})
			}
			if err != nil {
				t.Fatal(err)
			}
			got, want := doc.Items[0], parse(t, atomDoc(test.after)).Items[0]
			if known := got.Title == stored.Title; known != test.known || got.SourceHash != want.SourceHash {
				t.Errorf("known: %v, with the hash %s; want %v and %s", known, got.SourceHash, test.known, want.SourceHash)
			}
			if diff := cmp.Diff(want.Map(), got.Map()); diff != "" {
				t.Errorf("mapped, -want +got:\n%s", diff)
			}
		})
	}
}
