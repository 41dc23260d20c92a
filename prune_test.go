package rssd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/trash"
)

// prune deletes the entries that have the given titles.
func (w *world) prune(feed string, titles ...string) {
	w.Helper()
	var stubs []Stub
	for _, e := range w.entries(feed) {
		if stub, _ := StubOf(&e); slices.Contains(titles, e.Title) {
			stubs = append(stubs, stub)
		}
	}
	w.engine(Options{}, func(e *Engine) { w.must(pruneStubs(w.Context(), e.store, Pruning{StarredToo: true}, stubs)) })
}

// pruneStubs prunes entries of one feed, as if p had selected them.
func pruneStubs(ctx context.Context, s *Store, p Pruning, stubs []Stub) error {
	return s.withTrash(ctx, func([]*trash.Lot) error {
		of := PrunedFeed{Feed: FeedInfo{Feed: entry.Feed{Name: stubs[0].Feed}}, Entries: stubs}
		return s.prune(ctx, p, []PrunedFeed{of}, &TrashResult{})
	})
}

func TestAPrunedEntryStaysAway(t *testing.T) {
	old, other := nth(1), nth(2)
	for name, c := range map[string]struct {
		stored, listed post
		arrives        bool
	}{
		"unchanged":            {old, old, false},
		"edited":               {old, post{old.guid, old.link, "Better", "Other words", old.date}, false},
		"redated":              {old, post{old.guid, old.link, old.title, old.body, other.date}, false},
		"a new date and text":  {old, post{old.guid, old.link, old.title, "Other words", other.date}, true},
		"edited, with no date": {post{guid: "a", title: "Post 1", body: "Words"}, post{guid: "a", title: "Post 1", body: "Others"}, true},
		"no date, a new link":  {post{guid: "a", title: "Post 1", body: "Words"}, post{guid: "a", link: old.link, title: "Post 1", body: "Words"}, false},
		"the site moved":       {old, post{"new", "https://new.example/1", old.title, old.body, old.date}, false},
		"edited, a new GUID":   {old, post{"new", old.link, "Better", "Other words", old.date}, false},
		"nothing but a text":   {post{title: "Post 1"}, post{title: "Post 1"}, false},
		"an old post":          {old, other, true},
		"another on that day":  {old, post{other.guid, other.link, other.title, other.body, old.date}, true},
		"its GUID used again":  {old, post{old.guid, other.link, other.title, other.body, other.date}, true},
		"its words said again": {old, post{other.guid, other.link, old.title, old.body, other.date}, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.publish("blog", nth(9), c.stored)
			w.poll()
			w.prune("blog", "Post 1")
			w.equal("the count", w.feed("blog").Status.EntryCount, 1)
			w.remove("var")
			w.publish("blog", nth(9), c.listed)
			w.poll()
			w.equal("it arrived", len(w.entries("blog")) == 2, c.arrives)
			w.wantSettled()
		})
	}
}

func TestPruningAgainKeepsTheTraces(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.poll()
	w.prune("blog", "Post 1")
	w.prune("blog", "Post 2")
	w.wantPoll("blog succeeded")
	w.equal("files", w.glob("store/blog/entries/*"), []string{})
}

func TestWhatAPruningSelects(t *testing.T) {
	w := newWorld(t)
	for _, feed := range []string{"back", "blog", "loved", "old", "removed"} {
		w.publish(feed, posts(3, 2, 1)...)
	}
	w.poll()
	for _, feed := range []string{"back", "loved", "old"} {
		w.remove("feeds.d/" + feed + ".xml")
	}
	w.poll()
	w.subscribe("back", "")
	w.remove("feeds.d/removed.xml")
	marks, third := w.marks(), nth(3).asItem().Published
	w.must(marks.Set(MarkStar, slices.MinFunc(w.stubs("blog"), Stub.Compare), slices.MinFunc(w.stubs("loved"), Stub.Compare)))
	notAFolder := filepath.Join(t.TempDir(), "file")
	w.must(os.WriteFile(notAFolder, nil, 0o666))

	describe := func(selected []PrunedFeed, err error) string {
		if err != nil {
			return err.Error()
		}
		var feeds []string
		for _, of := range selected {
			feeds = append(feeds, fmt.Sprintf("%s -%d *%d %t", of.Feed.Name, len(of.Entries), of.Spared, of.Whole))
		}
		return strings.Join(feeds, ", ")
	}
	for want, p := range map[string]Pruning{
		"loved -2 *1 false, old -3 *0 true":      {Marks: marks},
		"loved -3 *0 true":                       {Feeds: []string{"loved", "loved"}, StarredToo: true},
		"back -2 *0 false, blog -1 *1 false":     {Feeds: []string{"blog", "back"}, Before: third, Marks: marks},
		"loved -1 *1 false, old -2 *0 false":     {Retired: true, Before: third, Marks: marks},
		"":                                       {Before: nth(1).asItem().Published, Marks: marks},
		`the feed "blog" is not retired`:         {Feeds: []string{"old", "blog"}, Marks: marks},
		`the feed "back" is subscribed to again`: {Feeds: []string{"back"}, Marks: marks},
		`the feed "removed" is not retired until the next poll of all feeds`: {Feeds: []string{"removed"}, Marks: marks},
		`feed "": ` + ErrNotFound.Error():                                    {Feeds: []string{""}, Before: third, Marks: marks},
		"a Pruning needs Marks or StarredToo":                                {},
	} {
		w.equal("selected", describe(Prunable(w.root, p)), want)
	}

	w.store(func(s *Store) {
		_, err := s.PruneAll(w.Context(), Pruning{Marks: NewMarks(w.reader, notAFolder)})
		w.wantError(err, "cannot read the marks")
		w.equal("deleted", describe(s.PruneAll(w.Context(), Pruning{Marks: marks})), "loved -2 *1 false, old -3 *0 true")
	})
	w.equal("left", []any{len(w.entries("loved")), w.entries("loved")[0].Title, w.glob("store/old")}, []any{1, "Post 1", []string{}})
}
