package rssd

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestCheckNamesEachFault(t *testing.T) {
	const r1, r2, link = "store/blog/entries/*.r1.xml", "store/blog/entries/*.r2.xml", "store/blog/entries/*-1.xml"
	replace := func(old, new string) func(*world, string) {
		return func(w *world, file string) {
			doc, _ := os.ReadFile(w.path(file))
			w.writeFile(file, strings.ReplaceAll(string(doc), old, new))
		}
	}
	relink := func(suffix string) func(*world, string) {
		return func(w *world, file string) {
			w.remove(file)
			w.must(os.Symlink(strings.TrimSuffix(path.Base(file), ".xml")+suffix, w.path(file)))
		}
	}
	for _, c := range []struct {
		file   string
		damage func(w *world, file string)
		want   string
	}{
		{r1, replace("</entry>", ""), "unexpected EOF"},
		{r1, replace("</entry>", "</entry>more"), "after the end"},
		{r1, replace("Body 1", "<blink>Body 1</blink>"), "no <blink> in <paragraph>"},
		{r1, replace("paragraph>", "row>"), "no <row> in <content>"},
		{r1, replace("Body 1", "Body one"), "title or body does not match"},
		{r1, replace("site.example", "other.example"), "content hash"},
		{r1, replace("id-1", "id-2"), "id is not that of its guid"},
		{r1, replace("1999-01-01", "1999-01-02"), "does not have its date"},
		{r1, replace(`name="blog"`, `name="other"`), `belongs to the feed "other"`},
		{r1, replace(`revision="1"`, `revision="3"`), "holds revision 3"},
		{r1, replace("feed:summary", "guess"), "origin of its content"},
		{r1, (*world).remove, "missing"},
		{r2, replace(`first-seen="2`, `first-seen="1`), "not that of revision 1"},
		{r2, replace("updated=", "edited="), "updated time"},
		{link, (*world).remove, "symlink is missing"},
		{link, relink(".r1.xml"), "does not lead to revision 2"},
		{link, func(w *world, file string) { w.remove(file); w.writeFile(file, "") }, "not a symlink"},
		{"store/blog/feed.xml", replace("active", "asleep"), "state is unknown"},
		{"store/blog/feed.xml", (*world).remove, "missing"},
		{"store/blog/status.xml", replace(">1<", ">7<"), "counts 7 entries, but there are 1"},
		{"store/blog/status.xml", replace(">ok<", ">failing<"), "last-error"},
	} {
		t.Run(c.want, func(t *testing.T) {
			w := newWorld(t)
			w.damaged = true
			for _, p := range []post{nth(1), nth(1).withBody("Edited")} {
				w.publish("blog", p)
				w.poll()
			}
			file := w.glob(c.file)[0]
			c.damage(w, file)
			faults, err := w.reader.Check()
			if err != nil || len(faults) != 1 || faults[0].Path != file || !strings.Contains(faults[0].Error(), c.want) {
				t.Errorf("got %v, %v", faults, err)
			}
		})
	}
}

func TestCheckNamesStrayFilesAndSecondCopies(t *testing.T) {
	w := newWorld(t)
	w.damaged = true
	w.publish("blog", nth(1))
	w.poll()
	original := w.glob("store/blog/entries/*.r1.xml")[0]
	stem := strings.TrimSuffix(original, ".r1.xml")
	w.must(os.Link(w.path(original), w.path(stem+"-2.r1.xml")))
	w.must(os.Symlink("nowhere", w.path(stem+"-3.xml")))
	w.writeFile("store/blog/entries/notes.xml", "")
	w.writeFile("store/blog/entries/.rssd-tmp-1", "")

	faults, err := w.reader.Check()
	w.must(err)
	var got []string
	for _, fault := range faults {
		got = append(got, strings.ReplaceAll(path.Base(fault.Error()), path.Base(stem), "STEM"))
	}
	w.equal("faults", got, []string{
		"STEM-2.r1.xml: STEM has the same id", "STEM-2.xml: the symlink is missing", "STEM-3.xml: the entry has no revision",
		"notes.xml: its name is not that of an entry", "status.xml: it counts 1 entries, but there are 2",
	})
}

func TestAMistypedRootIsNoEmptyOne(t *testing.T) {
	w := newWorld(t)
	if _, err := w.reader.Feeds(); err != nil {
		t.Errorf("an empty root: %v", err)
	}
	typo := NewReader(os.DirFS(w.path("typo")))
	_, checkErr := typo.Check()
	_, feedsErr := typo.Feeds()
	errs := []error{checkErr, feedsErr}
	for _, err := range typo.Entries(Query{}) {
		errs = append(errs, err)
	}
	if !slices.Equal(errs, []error{ErrNoRoot, ErrNoRoot, ErrNoRoot}) {
		t.Errorf("got %v", errs)
	}
}

func (w *world) wantFeeds(want ...string) {
	w.Helper()
	feeds, err := w.reader.Feeds()
	w.must(err)
	var got []string
	for _, f := range feeds {
		got = append(got, f.Name)
	}
	w.equal("feeds", got, want)
}

func (w *world) wantStrangers(want ...string) {
	w.Helper()
	strangers, err := w.reader.Strangers()
	w.must(err)
	var got []string
	for _, stranger := range strangers {
		got = append(got, stranger.Error())
	}
	w.equal("strangers", got, want)
}

func TestStrangersInTheStoreAreLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.publish("news", nth(1))
	w.poll()
	w.must(os.CopyFS(w.path("store/news.bak"), os.DirFS(w.path("store/news"))))
	w.remove("store/news.bak/entries/*-1.xml") // which a feed would get back
	w.must(os.Mkdir(w.path("store/lost+found"), 0o777))
	w.writeFile("store/lost+found/.rssd-tmp-1", "")
	w.writeFile("store/news/status (1).xml", "")
	strangers := func() any {
		all := w.snapshot()
		for name := range maps.Keys(all) {
			if !strings.Contains(name, ".bak") && !strings.Contains(name, "lost+found") {
				delete(all, name)
			}
		}
		return all
	}
	before := strangers()

	w.publish("news", posts(2, 1)...)
	w.wantPoll("news succeeded +1")
	w.wantFeeds("news")
	w.wantStrangers(
		"store/lost+found: it is not a feed's folder",
		"store/news/status (1).xml: it is no part of the feed",
		`store/news.bak: it is a copy of the feed "news"`,
	)
	if _, err := w.reader.Resolve("news.bak"); !errors.Is(err, ErrNotFound) {
		t.Errorf("the copy's newest entry: %v", err)
	}

	w.remove("feeds.d/news.xml")
	w.poll()
	w.store(func(s *Store) { w.must(s.Prune("news")) })
	w.poll()
	w.store(func(s *Store) {
		if err := s.Prune("news.bak"); !errors.Is(err, ErrNotFound) {
			t.Errorf("pruning the copy: %v", err)
		}
	})
	w.wantFeeds()
	w.equal("the strangers", strangers(), before)

	sub, err := Subscribe(w.root, Subscription{URL: "https://news.bak/feed"})
	w.must(err)
	w.equal("a name that the copy has taken", sub.Name, "news.bak-2")
}

func TestARenamedFolderStaysAFeed(t *testing.T) {
	w := newWorld(t)
	w.damaged = true // its entries have the old name in them
	w.publish("blog", nth(1))
	w.poll()
	w.must(os.Rename(w.path("store/blog"), w.path("store/blog-2019")))
	w.wantFeeds("blog", "blog-2019") // the first is still subscribed to
	w.publish("blog", nth(2))
	w.poll()
	w.wantEntries("blog", "Post 2")
	w.wantEntries("blog-2019", "Post 1")
	w.equal("state", w.feed("blog-2019").State, entry.Retired)
}

func TestStrangersAmongSubscriptions(t *testing.T) {
	const conflict = "blog.sync-conflict-20250101-120000-ABCDEFG"
	w := newWorld(t)
	for _, feed := range []string{"blog", "news", "news-2", "old"} {
		w.publish(feed, nth(1))
	}
	w.subscribe("blog", "<name>blog</name>")
	w.remove("feeds.d/news-2.xml")
	w.subscribe("news 2", "<url>"+urlOf("news-2")+"</url>") // no copy, for all its name
	w.poll()

	w.subscribe(conflict, "<name>blog</name>")
	w.writeFile("feeds.d/new.xml.txt", "")
	w.writeFile("feeds.d/.news.xml.swp", "")
	w.must(os.Mkdir(w.path("feeds.d/more"), 0o777))
	w.writeFile("feeds.d/old (conflicted copy 2025-01-01 120000).xml", "<subscr")
	w.remove("feeds.d/old.xml")
	w.wantPoll("blog unchanged, news unchanged, news-2 unchanged")
	w.store(func(s *Store) { w.must(s.Prune("old")) })
	w.wantStrangers(
		"feeds.d/"+conflict+".xml: it is a sync tool's conflict copy",
		"feeds.d/more: it is a folder",
		"feeds.d/new.xml.txt: its name does not end in .xml",
		"feeds.d/old (conflicted copy 2025-01-01 120000).xml: it is a sync tool's conflict copy",
	)
}

func TestTheRecordOfPrunedEntriesIsNoStranger(t *testing.T) {
	w := newWorld(t)
	w.publish("news", posts(2, 1)...)
	w.poll()
	w.prune("news", "Post 1")
	w.wantStrangers()
}
