package rssd

import (
	"os"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func copiesOf(posts ...post) (copies []KeptItem) {
	for _, p := range posts {
		copies = append(copies, KeptItem{Item: p.asItem()})
	}
	return copies
}

func (w *world) backfill(feed string, posts ...post) (stored int) {
	w.Helper()
	return w.backfillCopies(feed, nil, copiesOf(posts...)...)
}

func (w *world) backfillCopies(feed string, marks *Marks, copies ...KeptItem) (stored int) {
	w.Helper()
	w.store(func(s *Store) {
		var err error
		stored, err = s.Backfill(w.Context(), Subscription{Name: feed, File: feed + ".xml", URL: urlOf(feed)}, marks, copies...)
		w.must(err)
	})
	return stored
}

// marks returns those of a home folder of the test's own.
func (w *world) marks() *Marks {
	newMarkedTree(w.T)
	return NewMarks(w.reader, "")
}

func (w *world) stubs(feed string) (all []Stub) {
	for _, e := range w.entries(feed) {
		stub, _ := StubOf(&e)
		all = append(all, stub)
	}
	return all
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
		"another body":            {p.withBody("Body…"), rss(p), entry.MinorImport},
		"an Atom id":              {post{p.guid, "", p.title, "Body…", p.date}, atom, entry.MinorImport},
		"a made-up GUID":          {post{p.link + p.date, p.link, p.title, "Body…", p.date}, rss(post{"", p.link, p.title, p.body, p.date}), entry.MinorImport},
		"the link for a GUID":     {post{p.link, p.link, "", "Body…", p.date}, rss(post{link: p.link, title: p.title}), entry.MinorImport},
		"a made-up GUID and date": {post{p.title, "", p.title, "Body…", p.date}, rss(post{title: p.title, body: p.body}), entry.MinorImport},
	} {
		t.Run(name+", copy first", func(t *testing.T) {
			w := newWorld(t)
			w.subscribe("blog", "")
			w.serve(urlOf("blog"), document(c.feed))
			w.backfill("blog", c.copy)
			w.remove("var")
			w.poll()
			stored := w.backfill("blog", c.copy)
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
			marks := w.marks()
			w.backfillCopies("blog", marks, KeptItem{Item: c.copy.asItem(), Mark: Mark{Read: true}})
			w.equal("the mark", marks.OfStub(w.stubs("blog")[0]), Mark{Read: true})
			w.equal("the store", w.snapshot(), before)
		})
	}
}

func TestAfterABackfill(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(3, 2)...)
	w.equal("stored", w.backfill("blog", posts(2, 1)...), 2)
	w.equal("first seen", w.entries("blog")[0].FirstSeen, nth(1).asItem().Published)
	w.wantPoll("blog succeeded +1")
	for _, ev := range w.events("entry.new") {
		w.equal("backlog of "+ev.Data.Title, ev.Data.Backlog, true)
	}

	w.publish("blog", nth(2).withBody("Corrected"))
	w.wantPoll("blog succeeded ~1")

	w.prune("blog", "Post 1")
	w.equal("stored of a pruned copy", w.backfill("blog", nth(1)), 0)
}

func TestADeletedCopyStaysOut(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.backfillCopies("blog", nil, KeptItem{Item: nth(1).withBody("In short").asItem(), Deleted: true})
	w.wantPoll("blog succeeded +1")

	// One that is stored already stays, and goes on being revised.
	w.backfillCopies("blog", nil, KeptItem{Item: nth(2).asItem(), Deleted: true})
	w.publish("blog", nth(2).withBody("Corrected"), nth(1))
	w.wantPoll("blog succeeded ~1")
}

func TestACopyWithAMadeUpDateStaysOut(t *testing.T) {
	p := nth(1)
	tracked := p.link + "?utm_source=feed"
	for name, c := range map[string]struct{ copy, item post }{
		"a link for a GUID": {post{tracked, tracked, p.title, p.body, p.date}, post{link: tracked, title: p.title, body: p.body}},
		"only a title":      {post{"", "", p.title, "In short", p.date}, post{title: p.title, body: p.body}},
		"only a body":       {post{body: p.body, date: p.date}, post{body: p.body}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.publish("blog", nth(2), c.item)
			w.backfillCopies("blog", nil, KeptItem{Item: c.copy.asItem(), Deleted: true})
			w.wantPoll("blog succeeded +1")
		})
	}
}

func TestTheMarksOfCopies(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	marks, both := w.marks(), Mark{Read: true, Starred: true}
	again := nth(1)
	again.guid = "rotated"
	copies := copiesOf(nth(2), nth(1), again)
	copies[0].Mark, copies[2].Mark = both, both
	wantMarks := func(when string, want ...Mark) {
		t.Helper()
		fresh, stubs := NewMarks(w.reader, ""), w.stubs("blog")
		w.equal(when, []Mark{fresh.OfStub(stubs[0]), fresh.OfStub(stubs[1])}, want)
	}

	w.equal("stored", w.backfillCopies("blog", nil, copies...), 2) // as if cut short before the marks
	w.backfillCopies("blog", marks, copies...)
	wantMarks("completed", both, both)

	w.must(marks.Set(MarkUnstar, w.stubs("blog")...))
	w.backfillCopies("blog", NewMarks(w.reader, ""), copies...)
	wantMarks("taken off", Mark{Read: true}, Mark{Read: true})

	// Another machine imports later, before the folders have met.
	elsewhere := t.TempDir()
	w.backfillCopies("blog", NewMarks(w.reader, elsewhere), copies...)
	here, _ := DefaultMarksDir()
	w.must(os.CopyFS(here, os.DirFS(elsewhere)))
	wantMarks("synced", Mark{Read: true}, Mark{Read: true})
}

func TestBackfillsInARowNeedNoListing(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "")
		d, listings := newDisk(quirks{coarseClock: true}), 0
		d.before = func(op operation) error {
			if op.verb == "read" && op.name == "store/blog/entries" {
				listings++
			}
			return nil
		}
		s, err := open(w.root, d)
		w.must(err)
		defer s.Close()
		backfill := func(wantStored int, numbers ...int) {
			w.Helper()
			stored, err := s.Backfill(w.Context(), Subscription{Name: "blog", File: "blog.xml", URL: urlOf("blog")}, nil, copiesOf(posts(numbers...)...)...)
			w.must(err)
			w.equal("stored", stored, wantStored)
		}
		backfill(2, 6, 3)
		backfill(3, 7, 6, 4, 1)
		backfill(2, 7, 6, 5, 4, 3, 2, 1)
		backfill(0, 7, 6, 5, 4, 3, 2, 1)
		w.equal("listings", listings, 0)

		w.publish("blog", nth(8))
		_, err = NewEngine(s, &Options{Transport: w}).Poll(w.Context())
		w.must(err)
		backfill(1, 9, 8)

		w.must(d.RemoveAll("store/blog"))
		backfill(2, 9, 8)
	})
}
