package rssd

import (
	"fmt"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func (w *world) backfill(feed string, copies ...post) (entries []Stub, stored int) {
	w.Helper()
	var items []entry.Item
	for _, p := range copies {
		items = append(items, p.asItem())
	}
	w.engine(Options{}, func(e *Engine) {
		var err error
		entries, stored, err = e.store.Backfill(w.Context(), Subscription{Name: feed, File: feed + ".xml", URL: urlOf(feed)}, items...)
		w.must(err)
	})
	return entries, stored
}

func TestACopyAndTheFeedsItemAreOneEntry(t *testing.T) {
	p := nth(1)
	atom := `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>id-1</id><title>Post 1</title><content>Body 1</content></entry></feed>`
	for name, c := range map[string]struct {
		copy  post
		feed  string
		minor entry.Reason
	}{
		"alike":                   {p, rss(p), ""},
		"another body":            {p.withBody("In short"), rss(p), entry.MinorImport},
		"an Atom id":              {post{p.guid, "", p.title, "In short", p.date}, atom, entry.MinorImport},
		"a made-up GUID":          {post{p.link + p.date, p.link, p.title, "In short", p.date}, rss(post{"", p.link, p.title, p.body, p.date}), entry.MinorImport},
		"the link for a GUID":     {post{p.link, p.link, "Post", "In short", p.date}, rss(post{link: p.link, title: p.title}), entry.MinorImport},
		"a made-up GUID and date": {post{p.title, "", p.title, "In short", p.date}, rss(post{title: p.title, body: p.body}), entry.MinorImport},
	} {
		t.Run(name+", copy first", func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			w.serve(urlOf("blog"), document(c.feed))
			w.backfill("blog", c.copy)
			w.remove("var")
			w.poll()
			_, stored := w.backfill("blog", c.copy)
			all := w.entries("blog")
			w.equal("entries, stored again, reason, last edit", []any{len(all), stored, all[0].Minor, all[0].LastEdit()}, []any{1, 0, c.minor, entry.Edit{}})
			w.wantSettled()
		})
		t.Run(name+", poll first", func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			w.serve(urlOf("blog"), document(c.feed))
			w.poll()
			before := w.snapshot()
			entries, _ := w.backfill("blog", c.copy)
			want, _ := StubOf(&w.entries("blog")[0])
			w.equal("entries", entries, []Stub{want})
			w.equal("the store", w.snapshot(), before)
		})
	}
}

func TestAfterABackfill(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(3, 2)...)
	entries, stored := w.backfill("blog", posts(2, 1)...)
	w.equal("stored", fmt.Sprint(stored, " ", entries[0].Stem.Slug(), " ", entries[1].Stem.Slug()), "2 post-2 post-1")
	w.equal("first seen", w.entries("blog")[0].FirstSeen, nth(1).asItem().Published)
	w.wantPoll("blog succeeded +1")
	for _, ev := range w.events("entry.new") {
		w.equal("backlog of "+ev.Data.Title, ev.Data.Backlog, true)
	}

	w.publish("blog", nth(2).withBody("Corrected"))
	w.wantPoll("blog succeeded ~1")

	w.prune("blog", "Post 1")
	entries, stored = w.backfill("blog", nth(1))
	w.equal("a pruned copy", []any{entries, stored}, []any{[]Stub{{}}, 0})
}
