package rssd_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

// A shelf is a tree in memory, for a Reader.
type shelf struct{ fstest.MapFS }

func shelfDay(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }

// shelfPost returns the first revision of an entry with a paragraph for each text.
func shelfPost(feed string, day int, title string, texts ...string) entry.Entry {
	e := entry.Entry{
		ID:       fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, feed, day, title))),
		Revision: 1, Feed: feed, FirstSeen: shelfDay(day),
		Item: entry.Item{Title: title, Published: shelfDay(day)},
	}
	for _, text := range texts {
		e.Body = append(e.Body, entry.Node{Kind: entry.Paragraph, Children: []entry.Node{{Text: text}}})
	}
	return e
}

// put stores a revision and points its symlink at it.
func (s shelf) put(e entry.Entry) rssd.Stub {
	name := storefs.Name{Stem: storefs.NewStem(e.Published, e.ID, e.Title), Revision: e.Revision}
	s.MapFS[name.Path(e.Feed)] = &fstest.MapFile{Data: e.XML()}
	s.MapFS[name.Link().Path(e.Feed)] = &fstest.MapFile{Data: []byte(name.String()), Mode: fs.ModeSymlink}
	return rssd.Stub{Feed: e.Feed, Stem: name.Stem, Revision: e.Revision}
}

func (s shelf) edit(e entry.Entry, day int, text string) rssd.Stub {
	e.Revision, e.Updated, e.Body = e.Revision+1, shelfDay(day), shelfPost("", 0, "", text).Body
	return s.put(e)
}

func (s shelf) write(path, text string) { s.MapFS[path] = &fstest.MapFile{Data: []byte(text)} }

// newShelf returns a tree in which blog holds One, Three and Five, and news
// holds Two and Four. Three was edited on day 10, and Two on day 20.
func newShelf() shelf {
	s := shelf{fstest.MapFS{}}
	s.write("store/blog/feed.xml", string((&entry.Feed{Name: "blog", Title: "The blog", Tags: []string{"Go"}}).XML()))
	s.write("store/blog/status.xml", string((&entry.Status{Name: "blog", Health: entry.OK, EntryCount: 3}).XML()))
	two, three := shelfPost("news", 2, "Two", "Rain is due."), shelfPost("blog", 3, "Three", "It costs five euros.")
	for _, e := range []entry.Entry{
		shelfPost("blog", 1, "One", "Hello."), two, three, shelfPost("news", 4, "Four"),
		shelfPost("blog", 5, "Five", "The quick brown fox costs nothing."),
	} {
		s.put(e)
	}
	s.edit(three, 10, "It costs nine euros.")
	s.edit(two, 20, "Snow is due.")
	return s
}

// shelfTitles returns the titles that q selects, with "!" for each damaged file.
func shelfTitles(t *testing.T, fsys fs.FS, q rssd.Query) string {
	t.Helper()
	var titles []string
	for e, err := range rssd.NewReader(fsys).Entries(q) {
		if _, damaged := errors.AsType[*rssd.FileError](err); damaged {
			e.Title = "!"
		} else if err != nil {
			t.Fatal(err)
		}
		titles = append(titles, e.Title)
	}
	return strings.Join(titles, " ")
}

func TestEntries(t *testing.T) {
	bare := newShelf()
	maps.DeleteFunc(bare.MapFS, func(_ string, f *fstest.MapFile) bool { return f.Mode&fs.ModeSymlink != 0 })
	for _, c := range []struct {
		q    rssd.Query
		want string
	}{
		{rssd.Query{}, "Five Four Three Two One"},
		{rssd.Query{OldestFirst: true, Limit: 3}, "One Two Three"},
		{rssd.Query{Limit: 1}, "Five"},
		{rssd.Query{Feed: "news"}, "Four Two"},
		{rssd.Query{Tag: "gO"}, "Five Three One"},
		{rssd.Query{Tag: "go", Feed: "news"}, ""},
		{rssd.Query{Since: shelfDay(4)}, "Five Four"},
		{rssd.Query{Since: shelfDay(4).Add(time.Second)}, "Five"},
		{rssd.Query{Edited: true}, "Two Three"},
		{rssd.Query{Edited: true, OldestFirst: true}, "Three Two"},
		{rssd.Query{Edited: true, Since: shelfDay(11)}, "Two"},
		{rssd.Query{Text: "costs"}, "Five Three"},
		{rssd.Query{Text: "costs", Limit: 1, OldestFirst: true}, "Three"},
		{rssd.Query{Text: "rain"}, ""},
		{rssd.Query{Limit: 2, Keep: func(s rssd.Stub) bool { return s.Revision == 1 && s.Feed == "blog" }}, "Five One"},
	} {
		for name, tree := range map[string]shelf{"whole": newShelf(), "without symlinks": bare} {
			if got := shelfTitles(t, tree, c.q); got != c.want {
				t.Errorf("%s, %+v: got %q, want %q", name, c.q, got, c.want)
			}
		}
	}
}

func TestEntriesOfAnUnknownFeed(t *testing.T) {
	for _, feed := range []string{"nope", "..", "blog/entries", "."} {
		var got []error
		for _, err := range rssd.NewReader(newShelf()).Entries(rssd.Query{Feed: feed}) {
			got = append(got, err)
		}
		if len(got) != 1 || !errors.Is(got[0], rssd.ErrNotFound) {
			t.Errorf("%q: got %v, want ErrNotFound alone", feed, got)
		}
	}
}

func TestEntriesPassOverDamage(t *testing.T) {
	s := newShelf()
	s.write(s.put(shelfPost("blog", 6, "Six")).Path(), "<entry")
	s.write("store/blog/entries/notes.txt", "no entry")
	for text, want := range map[string]string{"": "! Five Four", "fox": "! Five"} {
		if got := shelfTitles(t, s, rssd.Query{Text: text, Limit: 2}); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestBriefEntries(t *testing.T) {
	s := shelf{fstest.MapFS{}}
	s.put(shelfPost("blog", 3, "Titled", "A body."))
	s.put(shelfPost("blog", 2, "", "A body alone."))
	torn := shelfPost("blog", 1, "Torn", "A body.")
	s.write(s.put(torn).Path(), strings.Replace(string(torn.XML()), "</paragraph>", "", 1))
	for text, want := range map[string][]string{
		"":     {"Titled|", "A body alone.|A body alone.", "damaged"},
		"body": {"Titled|A body.", "A body alone.|A body alone.", "damaged"},
	} {
		var got []string
		for e, err := range rssd.NewReader(s).Entries(rssd.Query{Text: text, Brief: true}) {
			if err != nil {
				got = append(got, "damaged")
			} else {
				got = append(got, e.Label()+"|"+e.Body.PlainText())
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

// A countedShelf counts the entry files that are opened.
type countedShelf struct {
	fs.FS
	opened atomic.Int64
}

func (c *countedShelf) Open(name string) (fs.File, error) {
	if strings.Contains(name, "/entries/") {
		c.opened.Add(1)
	}
	return c.FS.Open(name)
}

func TestReaderOpensOnlyWhatItNeeds(t *testing.T) {
	s := newShelf()
	for day := range 300 {
		s.put(shelfPost("big", day, "Post", "Common words."))
	}
	for name, c := range map[string]struct {
		use  func(*rssd.Reader)
		most int64
	}{
		"a limit": {func(r *rssd.Reader) {
			for range r.Entries(rssd.Query{Limit: 7}) {
			}
		}, 7},
		"a search for a common word": {func(r *rssd.Reader) {
			for range r.Entries(rssd.Query{Text: "common", Limit: 7}) {
			}
		}, 14},
		"stubs": {func(r *rssd.Reader) {
			for range r.List(rssd.Query{}) {
			}
		}, 0},
		"an id":      {func(r *rssd.Reader) { r.Resolve(shelfPost("big", 9, "Post").ID[:15]) }, 1},
		"a position": {func(r *rssd.Reader) { r.Resolve("big:200") }, 1},
	} {
		tree := &countedShelf{FS: s}
		if c.use(rssd.NewReader(tree)); tree.opened.Load() > c.most {
			t.Errorf("%s: opened %d entries, want %d at most", name, tree.opened.Load(), c.most)
		}
	}
}

func TestFeedsOfAReader(t *testing.T) {
	s := newShelf()
	s.write("store/torn/status.xml", "<status")
	feeds, err := rssd.NewReader(s).Feeds()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range feeds {
		got = append(got, fmt.Sprintf("%s|%s|%s|%t", f.Name, f.Title, f.Status.Health, f.Err != nil))
	}
	if diff := cmp.Diff([]string{"blog|The blog|ok|false", "news|||false", "torn|||true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFeedOfAReader(t *testing.T) {
	reader := rssd.NewReader(newShelf())
	if f, err := reader.Feed("blog"); err != nil || f.Title != "The blog" || f.Status.EntryCount != 3 {
		t.Errorf("got %+v, %v", f, err)
	}
	if _, err := reader.Feed(""); !errors.Is(err, rssd.ErrNotFound) {
		t.Errorf("no name: got %v, want ErrNotFound", err)
	}
}

func TestRevisionsOfAnEntry(t *testing.T) {
	s, e := newShelf(), shelfPost("long", 1, "Draft", "Take 1")
	s.put(e)
	for ; e.Revision < 11; e.Revision++ {
		if stub := s.edit(e, e.Revision+1, fmt.Sprint("Take ", e.Revision+1)); stub.Revision == 3 {
			s.write(stub.Path(), "")
		}
	}
	reader := rssd.NewReader(s)
	newest, err := reader.Resolve("long")
	if err != nil || newest.Body.PlainText() != "Take 11" {
		t.Fatalf("got %q, %v", newest.Body.PlainText(), err)
	}
	revisions, err := reader.Revisions(&newest)
	if damaged, ok := errors.AsType[*rssd.FileError](err); !ok || !strings.HasSuffix(damaged.Path, ".r3.xml") {
		t.Errorf("got %v, want revision 3 named", err)
	}
	var got []int
	for _, r := range revisions {
		if got = append(got, r.Revision); !strings.HasSuffix(r.Path, fmt.Sprintf(".r%d.xml", r.Revision)) {
			t.Errorf("revision %d has the path %s", r.Revision, r.Path)
		}
	}
	if diff := cmp.Diff([]int{1, 2, 4, 5, 6, 7, 8, 9, 10, 11}, got); diff != "" {
		t.Error(diff)
	}
}

func TestLoadHead(t *testing.T) {
	s := newShelf()
	stub := s.put(shelfPost("blog", 6, "Six", "A body."))
	e, err := rssd.NewReader(s).LoadHead(stub)
	if again, _ := rssd.StubOf(&e); err != nil || e.Title != "Six" || e.Body != nil || again != stub {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestResolve(t *testing.T) {
	s := newShelf()
	three := shelfPost("blog", 3, "Three")
	link := "store/blog/entries/20250103T000000Z-" + three.ID[7:15] + "-three.xml"
	first := strings.Replace(link, ".xml", ".r1.xml", 1)
	for ref, want := range map[string]string{
		link: link, first: first, "blog:2": link, three.ID: link,
		three.ID[7:]: link, three.ID[:12]: link, strings.ToUpper(three.ID[7:15]): link,
	} {
		if e, err := rssd.NewReader(s).Resolve(ref); err != nil || e.Path != want {
			t.Errorf("%s: got %q, %v; want %s", ref, e.Path, err, want)
		}
	}

	delete(s.MapFS, link)
	if e, err := rssd.NewReader(s).Resolve(link); err != nil || !strings.HasSuffix(e.Path, "-three.r2.xml") {
		t.Errorf("a lost symlink: got %q, %v", e.Path, err)
	}

	for _, ref := range []string{
		"", "nope", "nope:1", "blog:0", "blog:-1", "blog:4", "blog:", "sha256:", "0000000000", three.ID + "0", "../blog",
		strings.Replace(link, ".xml", ".r3.xml", 1), strings.Replace(link, "blog", "news", 1),
	} {
		if _, err := rssd.NewReader(s).Resolve(ref); !errors.Is(err, rssd.ErrNotFound) {
			t.Errorf("%q: got %v, want ErrNotFound", ref, err)
		}
	}
}

func TestResolveTwinPrefixes(t *testing.T) {
	s := newShelf()
	a, b := shelfPost("blog", 7, "A"), shelfPost("blog", 8, "B")
	a.ID, b.ID = "sha256:cafe0000"+strings.Repeat("a", 56), "sha256:cafe0000"+strings.Repeat("b", 56)
	older, newer := s.put(a), s.put(b)
	reader := rssd.NewReader(s)

	_, err := reader.Resolve("cafe0000")
	if e, ok := errors.AsType[*rssd.AmbiguousError](err); !ok || len(e.Candidates) != 2 || e.Candidates[0] != newer || e.Candidates[1] != older {
		t.Errorf("got %#v, want both candidates", err)
	}
	if e, err := reader.Resolve("cafe0000a"); e.Title != "A" {
		t.Errorf("a ninth digit: got %q, %v", e.Title, err)
	}
	s.put(shelfPost("cafe", 1, "Coffee"))
	if e, err := reader.Resolve("cafe"); e.Title != "Coffee" {
		t.Errorf("a feed goes before an id: got %q, %v", e.Title, err)
	}
}

func FuzzResolve(f *testing.F) {
	for _, ref := range []string{"blog", "news:2", "sha256:9", "e", "store/blog/entries/20250103T000000Z-00000000-x.r1.xml", "blog:99999999999999999999"} {
		f.Add(ref)
	}
	reader := rssd.NewReader(newShelf())
	f.Fuzz(func(t *testing.T, ref string) {
		e, err := reader.Resolve(ref)
		if _, ambiguous := errors.AsType[*rssd.AmbiguousError](err); ambiguous || errors.Is(err, rssd.ErrNotFound) {
			return
		}
		if again, _ := reader.Resolve(e.Path); err != nil || again.ID != e.ID || again.Revision != e.Revision {
			t.Errorf("%q gave %q, %v, which leads to %q", ref, e.Path, err, again.Path)
		}
	})
}

func TestMatchesAndSnippetOfAQuery(t *testing.T) {
	q, e := rssd.Query{Text: "fox -wolf"}, shelfPost("blog", 1, "Fox", "A short Fox.")
	if diff := cmp.Diff([][2]int{{2, 5}}, q.Matches("A Fox, a wolf")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := rssd.NewReader(fstest.MapFS{}).Snippet(q, &e); got != "A short Fox." {
		t.Errorf("the snippet is %q", got)
	}
}
