package rssd

import (
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func TestASearchThatSkimsFindsMatchesAndDamage(t *testing.T) {
	tree := fstest.MapFS{storefs.FeedFile("blog"): {Data: (&entry.Feed{Name: "blog"}).XML()}}
	for n := range 1000 {
		at := time.Date(2020, 1, 1, n, 0, 0, 0, time.UTC)
		e := entry.Entry{ID: fmt.Sprintf("sha256:%064x", n), Feed: "blog", Revision: 1, FirstSeen: at}
		e.Title, e.Published = "Plain", at
		if n%100 == 0 {
			e.Title = "R&D in QZ"
		}
		doc := e.XML()
		if n == 1 {
			doc = doc[:len(doc)/2]
		}
		tree[Stub{"blog", storefs.NewStem(at, e.ID, e.Title), 1}.Path()] = &fstest.MapFile{Data: doc}
	}
	counts, err := NewReader(tree).Count(Query{Text: "qz r&d"})
	if counts[""].Entries != 10 || !IsDamage(err) {
		t.Errorf("got %v and %v, want 10 entries and a damaged file", counts, err)
	}
}
