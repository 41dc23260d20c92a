package rssd

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/storefs"
)

var crashDepth = flag.Int("crashes", 1, "how many crashes in a row TestPowerLoss tries")

// A change is a step that writes, and the history that leads up to it.
type change struct {
	history    func(r *rig)
	step       func(r *rig, s *Store) error // default: a pass
	needsCache bool                         // without it, the step rightly does something else
}

var changes = map[string]change{
	"a first poll":         {history: func(r *rig) { r.publish("blog", post{title: "Undated"}, nth(2), nth(1)) }},
	"a feed with no items": {history: func(r *rig) { r.publish("blog") }},
	"an edit": {history: func(r *rig) {
		r.pollOnce(posts(2, 1)...)
		r.subscribe("blog", "<title>Renamed</title>")
		r.publish("blog", nth(3), nth(2).withBody("Corrected"), nth(1))
	}},
	"an edit alone": {history: func(r *rig) {
		r.pollOnce(nth(1))
		r.publish("blog", nth(1).withBody("Corrected"))
	}},
	"an edit that must wait": {history: func(r *rig) { r.useUpEdits() }},
	"the item of a waiting edit leaves": {history: func(r *rig) {
		r.useUpEdits()
		r.must(r.run(passing))
		r.publish("blog", nth(2))
	}},
	"a pin": {needsCache: true, history: func(r *rig) {
		r.pollOnce(rotated("a", 2, 1)...)
		r.pollOnce(rotated("b", 2, 1)...)
		r.publish("blog", rotated("c", 3, 2, 1)...)
	}},
	"a withdrawal": {needsCache: true, history: func(r *rig) {
		r.pollOnce(posts(6, 5, 4, 3, 2, 1)...)
		r.publish("blog", posts(5, 4, 3, 2, 1)...)
	}},
	"the end of a withdrawal": {history: func(r *rig) {
		r.pollOnce(posts(6, 5, 4, 3, 2, 1)...)
		r.pollOnce(posts(5, 4, 3, 2, 1)...)
		r.publish("blog", posts(6, 5, 4, 3, 2, 1)...)
	}},
	"a retirement": {history: func(r *rig) {
		r.pollOnce(nth(1))
		r.remove("feeds.d/blog.xml")
	}},
	"a symlink that became text": {history: func(r *rig) {
		r.pollOnce(nth(1))
		links, _ := fs.Glob(r.disk.files(), "store/blog/entries/*-1.xml")
		target, _ := r.disk.ReadLink(links[0])
		r.must(errors.Join(r.disk.RemoveAll(links[0]), r.disk.WriteFile(links[0], []byte(target+"\n")), r.disk.Sync(links[0], path.Dir(links[0]))))
		r.remove("var")
	}},
	"a folder renamed by hand": {history: func(r *rig) {
		r.pollOnce()
		r.must(errors.Join(r.disk.Rename("store/blog", "store/diary"), r.disk.Sync("store")))
		r.remove("feeds.d/blog.xml")
		r.remove("var")
	}},
	"a first Put": {step: putting("First")},
	"an edit by Put": {step: putting("Second"), history: func(r *rig) {
		r.must(r.run(putting("First")))
	}},
	"a Backfill":         {step: backfilling, history: func(r *rig) { r.subscribe("blog", "") }},
	"a retired Backfill": {step: backfillingRetired},
	"a prune of entries": {step: pruningEntries, history: withOldEntries},
	"an undo": {step: undoing, history: func(r *rig) {
		withOldEntries(r)
		r.must(r.run(pruningEntries))
	}},
	"a prune of copies": {step: pruningEntries, history: withOldCopies},
	"an undo of copies": {step: undoing, history: func(r *rig) {
		withOldCopies(r)
		r.must(r.run(pruningEntries))
	}},
	"an undo of a Prune": {step: undoing, history: func(r *rig) {
		withRetiredFeed(r)
		r.must(r.run(pruning))
	}},
	"a star in the trash": {step: emptying, history: func(r *rig) {
		withOldEntries(r)
		unaware := NewMarks(NewReader(r.disk), r.TempDir())
		r.must(NewMarks(NewReader(r.disk), r.path("marks")).Set(MarkStar, stubOfPost(nth(2))))
		r.must(r.run(func(r *rig, s *Store) error {
			return pruneStubs(r.Context(), s, Pruning{Marks: unaware}, []Stub{stubOfPost(nth(1)), stubOfPost(nth(2))})
		}))
	}},
	"an episode": {step: fetchingMedia, history: func(r *rig) {
		r.subscribe("blog", "<keep-episodes>1</keep-episodes>")
		r.broadcast(1)
	}},
	"a picture": {step: fetchingMedia, history: func(r *rig) {
		r.subscribe("blog", "<keep-images>true</keep-images>")
		r.serve(blogIcon, document(somePicture))
		r.publish("blog")
	}},
	"a Keep": {step: keepingFirst, history: func(r *rig) {
		r.pollOnce(nth(1))
		r.serve(nth(1).link, articlePage(`<img src="/own.png">The story`))
		r.serve(fileAt("own.png"), document(somePicture))
	}},
	"a Keep while an edit waits": {step: keepingFirst, history: func(r *rig) {
		r.useUpEdits()
		r.must(r.run(passing))
		r.serve(nth(1).link, articlePage("The story"))
	}},
	"older pages":         {step: paging, history: withOlderPage(posts(2, 1)...)},
	"undated older pages": {step: paging, history: withOlderPage(post{title: "Old"}, post{title: "Older"})},
	"the end of a watch": {history: func(r *rig) {
		r.subscribe("blog", "<fulltext>true</fulltext><watch>12h</watch><max-revisions>1</max-revisions>")
		r.publish("blog", nth(1))
		for _, headline := range []string{"Denied", "Doubted", "Admitted"} {
			r.serve(nth(1).link, headlinedPage(headline, opening))
			r.must(r.run(fetchingMedia))
		}
		r.subscribe("blog", "")
	}},
	"a Prune": {step: pruning, history: withRetiredFeed},
}

func withOldEntries(r *rig) {
	r.pollOnce(posts(3, 2, 1)...)
	r.pollOnce(nth(2).withBody("Corrected"))
	r.remove("var/events.jsonl") // its entries may rightly go
}

func withOldCopies(r *rig) {
	shared := `<img src="` + fileAt("shared.png") + `">`
	r.pollOnce(nth(3).withBody(shared), nth(2), nth(1).withBody(shared+`<img src="`+fileAt("own.png")+`">`))
	folder := storefs.MediaDir("blog")
	r.must(r.disk.Mkdir(folder))
	for _, name := range []string{"own.png", "shared.png"} {
		file := folder + "/" + storefs.MediaKey(fileAt(name)) + ".png"
		r.must(cmp.Or(r.disk.WriteFile(file, []byte(copyBytes["png"])), r.disk.Sync(file, folder, storefs.FeedDir("blog"))))
	}
	r.remove("var/events.jsonl")
}

func withRetiredFeed(r *rig) {
	r.pollOnce(posts(2, 1)...)
	r.remove("feeds.d/blog.xml")
	r.must(r.run(passing))
	r.remove("var/events.jsonl")
}

func withOlderPage(older ...post) func(*rig) {
	return func(r *rig) {
		r.subscribe("blog", "")
		r.serve(urlOf("blog"), pageBefore("/2", nth(3)))
		r.serve("https://blog.example/2", document(rss(older...)))
		r.must(r.run(passing))
	}
}

func rotated(turn string, numbers ...int) []post {
	items := posts(numbers...)
	for i := range items {
		items[i].guid += turn
	}
	return items
}

func passing(r *rig, s *Store) error {
	results, err := NewEngine(s, &Options{Transport: r.world}).Poll(r.Context())
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return err
}

func fetchingMedia(r *rig, s *Store) error {
	var missed error
	results, err := NewEngine(s, &Options{Transport: r.world, OnEvent: func(ev Event) {
		if ev.Kind == MediaError {
			missed = errors.New(ev.Data.Error)
		}
	}}).Poll(r.Context(), "blog")
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return cmp.Or(err, missed)
}

func keepingFirst(r *rig, s *Store) error {
	results, err := NewEngine(s, &Options{Transport: r.world}).Keep(r.Context(), stubOfPost(nth(1)))
	for _, result := range results {
		err = cmp.Or(err, result.Err)
	}
	return err
}

func paging(r *rig, s *Store) error {
	h, err := NewEngine(s, &Options{Transport: r.world}).PollHistory(r.Context(), "blog")
	return cmp.Or(err, h.Poll.Err)
}

func putting(title string) func(*rig, *Store) error {
	return func(r *rig, s *Store) error {
		_, err := s.Put(r.Context(), "blog", entry.Item{GUID: "b", Title: title}, entry.Item{GUID: "a", Title: "Old"})
		return err
	}
}

func pruning(_ *rig, s *Store) error {
	if err := s.Prune("blog"); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func backfilling(r *rig, s *Store) error {
	copies := append(copiesOf(posts(3, 2)...), KeptItem{Item: nth(1).asItem(), Deleted: true})
	_, err := s.Backfill(r.Context(), Subscription{Name: "blog", File: "blog.xml", URL: urlOf("blog")}, nil, copies...)
	return err
}

func backfillingRetired(r *rig, s *Store) error {
	_, err := s.Backfill(r.Context(), Subscription{URL: urlOf("blog"), Title: "Blog"}, nil, copiesOf(posts(2, 1)...)...)
	return err
}

func stubOfPost(p post) Stub {
	return Stub{"blog", storefs.NewStem(p.asItem().Published, identity.ID("blog", entry.BasisGUID, p.guid), p.title), 1}
}

func pruningEntries(r *rig, s *Store) error {
	if err := s.settleTrash(); err != nil {
		return err
	}
	if stubs, err := stubsOfFeed(r.disk, "blog"); err != nil || len(stubs) == 1 {
		return err
	}
	return pruneStubs(r.Context(), s, Pruning{StarredToo: true}, []Stub{stubOfPost(nth(1)), stubOfPost(nth(2))})
}

func undoing(r *rig, s *Store) error {
	if _, err := s.UndoPrune(r.Context()); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func emptying(r *rig, s *Store) error {
	_, err := s.EmptyTrash(r.Context(), NewMarks(NewReader(r.disk), r.path("marks")), false)
	return err
}

// A rig runs one change again and again. The store is on a disk in memory,
// while var/ is real and so loses nothing, unless a test takes it.
type rig struct {
	*world
	change
	disk *disk

	start     state
	old, want map[string]string // the store before the step, and after an undisturbed one
	seen      map[string]bool
}

// A state is a root at one moment.
type state struct {
	disk    *disk
	varDir  map[string]string
	history string
}

func newRig(w *world, c change, q quirks) *rig {
	r := &rig{world: w, change: c, disk: newDisk(q), seen: map[string]bool{}}
	if r.step == nil {
		r.step = passing
	}
	if r.history != nil {
		r.history(r)
	}
	r.start = r.capture("from the start")
	r.old = contentsOf(r.disk.files())
	r.must(r.run(r.step))
	if r.want = contentsOf(r.disk.files()); maps.Equal(r.old, r.want) {
		r.Fatal("the step changes nothing")
	}
	if faults, err := NewReader(r.disk.files()).Check(); err != nil || len(faults) > 0 {
		r.Fatal(faults, err)
	}
	return r
}

func (r *rig) pollOnce(items ...post) {
	r.publish("blog", items...)
	r.must(r.run(passing))
}

// run is a process that takes the given steps, and returns the last one's error.
func (r *rig) run(steps ...func(*rig, *Store) error) error {
	s, err := open(r.root, r.disk)
	if err != nil {
		return err
	}
	defer s.Close()
	for _, step := range steps {
		err = step(r, s)
	}
	return err
}

func (r *rig) capture(history string) state {
	s := state{r.disk.after(kill), map[string]string{}, history}
	for _, name := range r.glob("var/*") {
		if data, err := os.ReadFile(r.path(name)); err == nil {
			s.varDir[name] = string(data)
		}
	}
	return s
}

func (r *rig) restore(s state) {
	r.disk = s.disk.after(kill)
	r.must(os.RemoveAll(r.path("var")))
	r.must(os.Mkdir(r.path("var"), 0o777))
	for name, data := range s.varDir {
		r.writeFile(name, data)
	}
}

func contentsOf(files fstest.MapFS) map[string]string {
	all := map[string]string{}
	for name, file := range files {
		all[name] = string(file.Data)
	}
	return all
}

// sound returns the first promise that a state breaks, of those that hold at
// every moment.
func (r *rig) sound(s state) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", s.history, err)
		}
	}()
	files := s.disk.files()
	for name, file := range files {
		if _, isCopy := storefs.ParseMediaName(path.Base(name)); isCopy && r.want[name] != "" && string(file.Data) != r.want[name] {
			return fmt.Errorf("%s is not whole", name)
		}
		if strings.HasSuffix(name, ".xml") && !isTemp(name) {
			if doc, err := fs.ReadFile(files, name); err != nil {
				return fmt.Errorf("%s dangles", name)
			} else if xmltext.Verify(doc) != nil && (r.old[name] == "" || string(doc) != r.old[name]) {
				return fmt.Errorf("%s is not whole", name)
			}
		}
	}
	// A file may move between the store and the trash. It may go only if the step deletes it.
	has, wants := byPlaceInStore(contentsOf(files)), byPlaceInStore(r.want)
	for name, doc := range r.old {
		place := placeInStore(name)
		revision, _ := storefs.ParseName(path.Base(name))
		if wants[place] != nil && (has[place] == nil || revision.Revision > 0 && !slices.Contains(has[place], doc)) {
			return fmt.Errorf("%s is lost", name)
		}
	}
	for line := range strings.Lines(s.varDir["var/events.jsonl"]) {
		ev := decodeEvent([]byte(line))
		doc, _ := fs.ReadFile(files, cmp.Or(ev.Data.Path, storefs.FeedFile(ev.Feed)))
		e, _ := entry.Parse(doc)
		f, _ := entry.ParseFeed(doc)
		if e.Revision < ev.Data.Revision && ev.Kind != EntryRevisionSuppressed || ev.Kind == FeedCreated && f.Name == "" ||
			ev.Kind == FeedRetired && f.State != entry.Retired || ev.Kind == FeedIdentityDowngraded && f.Identity == "" {
			return fmt.Errorf("%s was logged, but is missing", ev.Kind)
		}
	}
	return nil
}

// placeInStore returns the path that a file has in the store, or had before it was pruned.
func placeInStore(name string) string { return name[max(0, strings.Index(name, "store/")):] }

func byPlaceInStore(contents map[string]string) map[string][]string {
	docs := map[string][]string{}
	for name, doc := range contents {
		if !isTemp(name) {
			docs[placeInStore(name)] = append(docs[placeInStore(name)], doc)
		}
	}
	return docs
}

func isTemp(name string) bool {
	return strings.Contains(name, "/.rssd-tmp-") || path.Ext(name) == ".part"
}

// arrived checks that the store is, byte for byte, that of an undisturbed run,
// and that a loss of power now would leave it sound.
func (r *rig) arrived(history string, err error, mayHaveTemps bool) error {
	got := contentsOf(r.disk.files())
	maps.DeleteFunc(got, func(name, _ string) bool { return mayHaveTemps && isTemp(name) })
	if err != nil {
		return fmt.Errorf("%s: %w", history, err)
	} else if !maps.Equal(got, r.want) {
		return fmt.Errorf("%s: the store differs (-want +got):\n%s", history, gocmp.Diff(r.want, got))
	}
	s := r.capture(history + ", and a loss of power")
	s.disk = s.disk.after(powerLoss)
	return r.sound(s)
}

var crashes = map[string]crash{
	"a kill":                            kill,
	"a loss of power":                   powerLoss,
	"a crash that keeps only names":     func(_ string, isFolder bool) bool { return isFolder },
	"a crash that keeps only entries/":  func(name string, _ bool) bool { return path.Base(name) == "entries" },
	"a crash that keeps all but them":   func(name string, _ bool) bool { return path.Base(name) != "entries" },
	"a crash that keeps all but store/": func(name string, _ bool) bool { return name != "store" },
}

// cutEverywhere takes the step from a state, and checks that it arrives. Then it
// does so from every state that a crash on the way can leave, depth crashes deep.
func (r *rig) cutEverywhere(from state, depth int) error {
	var cuts []state
	r.restore(from)
	r.disk.before = func(op operation) error {
		if op.writes && depth > 0 {
			cuts = append(cuts, r.capture(fmt.Sprintf("before %s %s", op.verb, op.name)))
		}
		return nil
	}
	if err := r.arrived(from.history+", then the step", r.run(r.step), false); err != nil || depth == 0 {
		return err
	}
	for _, cut := range append(cuts, r.capture("at the end")) {
		for _, name := range slices.Sorted(maps.Keys(crashes)) {
			s := state{cut.disk.after(crashes[name]), cut.varDir, fmt.Sprintf("%s; %s %s", from.history, name, cut.history)}
			if err := r.sound(s); err != nil {
				return err
			}
			for _, s := range r.fatesOfVar(s) {
				if key := fmt.Sprint(depth, s.disk.describe(), s.varDir); !r.seen[key] {
					r.seen[key] = true
					if err := r.cutEverywhere(s, depth-1); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// fatesOfVar returns what may become of var/, which is never synced.
func (r *rig) fatesOfVar(s state) []state {
	fates := []state{s}
	if !r.disk.coarseClock { // or nothing could tell that the cache is out of date
		fates = append(fates, state{s.disk, r.start.varDir, s.history + " with var/ set back"})
	}
	if !r.needsCache {
		fates = append(fates, state{s.disk, nil, s.history + " with var/ lost"})
	}
	return fates
}

// useUpEdits publishes an edit for which there is no room.
func (r *rig) useUpEdits() {
	r.subscribe("blog", "<max-revisions>1</max-revisions>")
	r.pollOnce(nth(1))
	r.pollOnce(nth(1).withBody("Corrected"))
	r.publish("blog", nth(1).withBody("Corrected again"))
}

func TestPowerLoss(t *testing.T) {
	for name, c := range changes {
		for kind, q := range map[string]quirks{"exact mtimes": {}, "coarse mtimes and hard links": {coarseClock: true, hardLinks: true}} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				simulate(t, func(w *world) {
					r := newRig(w, c, q)
					r.must(r.cutEverywhere(r.start, *crashDepth))
					r.Logf("%d states", len(r.seen))
				})
			})
		}
	}
}

func TestPowerLossIsNoticedWithoutAnFsync(t *testing.T) {
	for want, q := range map[string]quirks{"is not whole": {skipFileSync: true}, "was logged, but is missing": {skipFolderSync: true}} {
		simulate(t, func(w *world) {
			r := newRig(w, changes["a first poll"], q)
			if err := r.cutEverywhere(r.start, 1); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("with %+v: got %v, want a file that %s", q, err, want)
			}
		})
	}
}

// failAt fails the n-th operation of a process that takes the step, and those
// after it if the fault lasts. It reports whether there were that many.
func (r *rig) failAt(n int, errno syscall.Errno, lasts, restart bool) (reached bool) {
	r.restore(r.start)
	history := ""
	r.disk.before = func(op operation) error {
		if n--; n == -1 {
			history = fmt.Sprintf("%s %s: %v (lasting: %t, restart: %t)", op.verb, op.name, errno, lasts, restart)
		}
		if n == -1 || n < 0 && lasts {
			return errno
		}
		return nil
	}
	inspect := func(err error) {
		r.disk.before = nil
		s := r.capture(history)
		r.must(r.sound(s))
		s.disk = s.disk.after(powerLoss)
		r.must(r.sound(s))
		if err == nil {
			r.must(r.arrived(history+" was not reported", nil, true))
		} else if !strings.Contains(err.Error(), errno.Error()) {
			r.Fatalf("%s was reported as %q", history, err)
		}
	}
	s, err := open(r.root, r.disk)
	if err != nil {
		inspect(err)
		return true
	}
	defer s.Close()
	if inspect(r.step(r, s)); !restart {
		r.must(r.arrived(history+", then the step again", r.step(r, s), true))
	}
	s.Close()
	r.must(r.arrived(history+", then a new process", r.run(r.step), false))
	return n < 0
}

func TestFailingDisk(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			simulate(t, func(w *world) {
				r, n := newRig(w, c, quirks{}), 0
				for ; r.failAt(n, syscall.ENOSPC, false, false); n++ {
					r.failAt(n, syscall.EIO, false, true)
					r.failAt(n, syscall.EIO, true, n%2 == 0)
				}
				r.Logf("%d operations", n)
			})
		})
	}
}
