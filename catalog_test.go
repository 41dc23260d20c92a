package rssd

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A viewedTree is a root as a Reader sees it. It notes what is opened in the store.
type viewedTree struct {
	fs.ReadLinkFS
	hideCatalog bool

	mu     sync.Mutex
	opened []string
}

func (w *world) view(hideCatalog bool) *viewedTree {
	return &viewedTree{ReadLinkFS: os.DirFS(w.root).(fs.ReadLinkFS), hideCatalog: hideCatalog}
}

func (v *viewedTree) Open(name string) (fs.File, error) {
	if v.hideCatalog && strings.HasPrefix(name, "var/catalog") {
		return nil, fs.ErrNotExist
	}
	if strings.Contains(name, "/entries") {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.opened = append(v.opened, name)
	}
	return v.ReadLinkFS.Open(name)
}

func (v *viewedTree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(v.ReadLinkFS, name) }

// catalogFiles returns the content of each.
func (w *world) catalogFiles() map[string]string {
	files := map[string]string{}
	for _, name := range w.glob("var/catalog/*") {
		content, _ := os.ReadFile(w.path(name))
		files[name] = string(content)
	}
	return files
}

// answers returns what a Reader says to each kind of question.
func answers(r *Reader, marks string) (all []string) {
	day := func(n int) time.Time { return time.Date(1999, 1, n, 0, 0, 0, 0, time.UTC) }
	for _, q := range []Query{
		{}, {Limit: 5}, {OldestFirst: true, Limit: 5}, {Feed: "b"}, {Since: day(8), Before: day(20)},
		{Edited: true}, {Reworded: true, OldestFirst: true}, {Arrived: true, Limit: 9}, {ArrivedSince: day(1)},
		{Unread: true}, {Starred: true}, {Changed: true},
		{Text: "heron"}, {Text: "ott -heron"}, {Text: "ΨΑΡΙ"}, {Text: `"post 1"`}, {Text: "heron", History: true},
		{Text: "heron OR ψάρι"}, {Text: `-("heron" OR dives)`}, {Text: "is:starred OR otter feed:b"}, {Text: "title:post -link:post-1"},
		{Text: "was:heron OR edited:title"}, {Text: "is:edited -has:image", Arrived: true}, {Text: "-heron is:unread", History: true},
		{Text: "before:1999-01-08 OR is:changed"}, {Text: "since:1999-01-08 dives", Order: ByLastEdit},
	} {
		label := fmt.Sprintf("%+v", q)
		q.Marks = NewMarks(r, marks)
		counts, err := r.Count(q)
		all = append(all, fmt.Sprint(label, counts, err))
		for e, err := range r.Entries(q) {
			all = append(all, fmt.Sprint(e.Path, e.Revision, err))
		}
	}
	for _, digits := range []string{"0000", "5a5a", "ffff"} {
		e, err := r.Resolve(digits)
		all = append(all, fmt.Sprint(e.Path, err))
	}
	for e := range r.Entries(Query{Limit: 3}) {
		for _, length := range []int{11, 15} {
			found, err := r.Resolve(e.ID[:min(len(e.ID), length)])
			all = append(all, fmt.Sprint(found.Path, err))
		}
	}
	return all
}

// A shuffler changes a root at random, as polls, users and crashes do.
type shuffler struct {
	*world
	dice  *rand.Rand
	marks string
	feeds map[string][]post
	saved map[string]string // an earlier catalog
}

func (s *shuffler) pick(from ...string) string {
	if len(from) == 0 {
		return "nothing"
	}
	return from[s.dice.IntN(len(from))]
}

func (s *shuffler) body() string {
	return "<p>" + s.pick("A heron", "An otter", "Ένα ψάρι") + s.pick(" waits", " <b>waits</b>", " dives") + "</p>"
}

func (s *shuffler) post(feed string, count int) {
	for range count {
		s.feeds[feed] = append(s.feeds[feed], nth(len(s.feeds[feed])+1).withBody(s.body()))
	}
	s.publish(feed, s.feeds[feed]...)
}

// step returns what it did.
func (s *shuffler) step() string {
	feed := s.pick("a", "b", "c")
	revision := s.pick(s.glob("store/" + feed + "/entries/*.r?.xml")...)
	part := s.pick(s.glob("var/catalog/*")...)
	content, _ := os.ReadFile(s.path(part))
	steps := map[string]func(){
		"a pass": func() { s.poll() },
		"news": func() {
			s.post(feed, 1+s.dice.IntN(4))
			s.poll(feed)
		},
		"an edit": func() {
			s.feeds[feed][s.dice.IntN(len(s.feeds[feed]))].body = s.body()
			s.post(feed, 0)
			s.poll(feed)
		},
		"a prune": func() {
			s.engine(Options{}, func(e *Engine) {
				before := time.Date(1999, 1, s.dice.IntN(6), 0, 0, 0, 0, time.UTC)
				e.store.PruneAll(s.Context(), Pruning{Feeds: []string{feed}, Before: before, StarredToo: true})
			})
		},
		"a mark": func() {
			stub, _ := parseEntryPath(revision)
			NewMarks(s.reader, s.marks).Set(Marking(s.pick("read", "star")), stub)
		},
		"a deleted file":   func() { os.Remove(s.path(revision)) },
		"a deleted folder": func() { os.RemoveAll(s.path("store/" + feed + s.pick("", "/entries"))) },
		"a replaced file": func() {
			if doc, err := os.ReadFile(s.path(revision)); err == nil {
				s.writeFile("new", s.pick(strings.ReplaceAll(string(doc), "otter", "heron"), "<entry"))
				s.must(os.Rename(s.path("new"), s.path(revision)))
			}
		},
		"a lost part": func() { os.Remove(s.path(part)) },
		"a torn part": func() { os.Truncate(s.path(part), int64(s.dice.IntN(len(content)+1))) },
		"a damaged part": func() {
			if len(content) > 0 {
				content[s.dice.IntN(len(content))] ^= 1 << s.dice.IntN(8)
				s.writeFile(part, string(content))
			}
		},
		"parts set back": func() {
			now := s.catalogFiles()
			for _, name := range slices.Sorted(maps.Keys(s.saved)) {
				if s.dice.IntN(3) > 0 {
					s.writeFile(name, s.saved[name])
				}
			}
			s.saved = now
		},
	}
	name := s.pick(append(slices.Sorted(maps.Keys(steps)), "news", "an edit", "an edit", "a pass")...)
	steps[name]()
	return name
}

func TestTheCatalogChangesNoAnswer(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	for seed := range *modelSeeds / 6 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := shuffler{world: newWorld(t), dice: rand.New(rand.NewPCG(uint64(seed), 0)), marks: t.TempDir(), feeds: map[string][]post{}}
			s.damaged = true
			s.post("a", 12)
			s.post("b", 9)
			s.post("c", 5)
			s.poll()
			s.saved = s.catalogFiles()
			with, without := NewReader(s.view(false)), NewReader(s.view(true))
			var story []string
			for range 20 {
				story = append(story, s.step())
				s.equal(fmt.Sprint("the answers after ", strings.Join(story, ", ")), answers(with, s.marks), answers(without, s.marks))
				if t.Failed() {
					return
				}
			}
		})
	}
}

// twenty returns a world with a feed of twenty posts, of which one has a heron.
func twenty(t *testing.T) (*world, []post) {
	w := newWorld(t)
	var all []post
	for n := range 20 {
		all = append(all, nth(20-n))
	}
	all[12].body = "<p>A heron</p>"
	w.publish("blog", all...)
	w.poll()
	return w, all
}

// wantCatalog checks that a search opens only the file that it finds.
func (w *world) wantCatalog() {
	w.Helper()
	tree := w.view(false)
	var found []string
	for e, err := range NewReader(tree).Entries(Query{Text: "heron", Arrived: true}) {
		w.must(err)
		stub, _ := StubOf(&e)
		found = append(found, stub.Path())
	}
	w.equal("found", len(found), 1)
	w.equal("opened", tree.opened, found)
}

func TestAnyWriterBringsTheCatalogUpToDate(t *testing.T) {
	for name, write := range map[string]func(*world){
		"a pass":        func(w *world) { w.poll() },
		"a named poll":  func(w *world) { w.poll("blog") },
		"a mere opener": func(w *world) { w.engine(Options{}, func(*Engine) {}) },
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := twenty(t)
			w.damaged = true // only a poll corrects the count in status.xml
			w.wantCatalog()
			for _, lost := range []string{"var", "var/catalog/index", "var/catalog/*.words", "store/blog/entries/*post-2.*"} {
				w.remove(lost)
				write(w)
				w.wantCatalog()
			}
		})
	}
}

func TestTheCatalogOnlyGrowsWithNews(t *testing.T) {
	w, all := twenty(t)
	before := w.catalogFiles()
	w.poll()
	w.equal("the catalog after no news", w.catalogFiles(), before)

	w.publish("blog", append(all, nth(21))...)
	w.poll()
	for name, content := range w.catalogFiles() {
		if added, ok := strings.CutPrefix(content, before[name]); path.Base(name) != "clock" && (!ok || added == "") {
			t.Errorf("%s was not added to", name)
		}
	}
	w.wantCatalog()
}

func TestTheCatalogOfAPrunedFeedGoesToo(t *testing.T) {
	w, _ := twenty(t)
	w.remove("feeds.d/*")
	w.poll()
	w.engine(Options{}, func(e *Engine) { w.must(e.store.Prune("blog")) })
	w.equal("the catalog", w.catalogFiles(), map[string]string{"var/catalog/clock": "", "var/catalog/index": ""})
}

func TestARevisionThatIsRepairedInPlace(t *testing.T) {
	w, _ := twenty(t)
	var file string
	for e := range w.reader.Entries(Query{Text: "heron"}) {
		stub, _ := StubOf(&e)
		file = stub.Path()
	}
	backup, err := os.ReadFile(w.path(file))
	w.must(err)
	spoil := func(old, new string) {
		w.must(os.WriteFile(w.path(file), []byte(strings.Replace(string(backup), old, new, 1)), 0o666))
		w.remove("var/catalog")
		w.engine(Options{}, func(*Engine) {})
		w.must(os.WriteFile(w.path(file), backup, 0o666))
	}
	faults := func() string {
		faults, err := w.reader.Check()
		w.must(err)
		return fmt.Sprint(faults)
	}

	spoil("heron", "hxxxn") // which its hash shows
	found := 0
	for _, err := range w.reader.Entries(Query{Text: "heron"}) {
		w.must(err)
		found++
	}
	w.equal("found", found, 1)
	w.equal("faults", faults(), "[]")

	spoil(`first-seen="20`, `first-seen="19`) // which nothing shows
	w.equal("faults", faults(), "["+file+": it was changed in place, which searches miss until you touch its folder]")
	w.must(os.Chtimes(w.path("store/blog/entries"), time.Now(), time.Now()))
	w.equal("faults", faults(), "[]")
}
