package rssd

import (
	"slices"
	"testing"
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
	w.engine(Options{}, func(e *Engine) { w.must(e.store.PruneEntries(w.Context(), stubs...)) })
}

func TestAPrunedEntryStaysAway(t *testing.T) {
	old, other := nth(1), nth(2)
	for name, c := range map[string]struct {
		stored, listed post
		arrives        bool
	}{
		"unchanged":            {old, old, false},
		"edited":               {old, post{old.guid, old.link, "Better", "Other words", old.date}, false},
		"edited and redated":   {old, post{old.guid, old.link, old.title, "Other words", other.date}, false},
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
