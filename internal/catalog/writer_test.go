package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// A testRoot is a root with a Writer, whose every look at a file can be watched.
type testRoot struct {
	*testing.T
	*Writer
	dir    fs.FS
	onOpen func(name string)
}

func newRoot(t *testing.T) *testRoot {
	path := t.TempDir()
	r := &testRoot{T: t, dir: os.DirFS(path), onOpen: func(string) {}}
	r.Writer = NewWriter(path, r)
	t.Cleanup(r.Close)
	return r
}

func (r *testRoot) Open(name string) (fs.File, error) {
	r.onOpen(name)
	return r.dir.Open(name)
}

func (r *testRoot) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// addFeed stores entries whose sketches are as large as those of their size get.
func (r *testRoot) addFeed(feed string, entries int) {
	files := fstest.MapFS{"feeds.d/" + feed + ".xml": {}}
	var title strings.Builder
	for n := 0; title.Len() < 3000; n++ {
		fmt.Fprintf(&title, "%x", n*n*n)
	}
	for n := range entries {
		day := time.Date(2020, 1, 1+n, 0, 0, 0, 0, time.UTC)
		e := entry.Entry{ID: fmt.Sprintf("sha256:%064x", n), Revision: 1, FirstSeen: day}
		e.Title, e.Published = title.String(), day
		e.TextHash = identity.TextHash(e.Title, e.Body)
		name := storefs.Name{Stem: storefs.NewStem(day, e.ID, "a"), Revision: 1}
		files[name.Path(feed)] = &fstest.MapFile{Data: e.AppendXML(nil)}
	}
	r.must(os.CopyFS(r.root, files))
}

// settle catches up, one feed after the other, until no work is left for later.
func (r *testRoot) settle() {
	for again := true; again; again = r.takeWork() {
		r.catchUp(r.Context(), oneByOne)
	}
}

// wantSound checks that a reader is given the feed's names and its sketches.
func (r *testRoot) wantSound(feed string) {
	r.Helper()
	term := search.NewTerm(search.TitleOrBody, "rhinoceroses", false)
	passed, err := NewReader(r.dir).Index().Feed(feed).Sift(true, func(_ *Facts, s search.Sketch) bool {
		_, ruledOut := (&search.Text{Sketch: s}).Has(&term)
		return !ruledOut
	})
	if err != nil || len(passed) > 0 {
		r.Errorf("the sketches of %s passed %d: %v", feed, len(passed), err)
	}
}

func (r *testRoot) wantFiles(want ...string) {
	r.Helper()
	got, err := fs.Glob(os.DirFS(r.path(folder)), "*")
	r.must(err)
	if diff := cmp.Diff(want, got); diff != "" {
		r.Error(diff)
	}
}

func TestALineThatCouldNotBeWrittenIsWrittenLater(t *testing.T) {
	r := newRoot(t)
	r.addFeed("a", 20)
	path := r.index.path
	r.index.path = filepath.Join(path, "nowhere")
	r.settle()
	r.index.path = path
	r.settle()
	r.wantSound("a")
}

func TestFilesDeletedDuringAJobAreMadeAgain(t *testing.T) {
	for moment, opened := range map[string]string{"between two batches": "/20221101", "at the end": ".words"} {
		t.Run(moment, func(t *testing.T) {
			r := newRoot(t)
			r.addFeed("a", 1050)
			deleted := false
			r.onOpen = func(name string) {
				if !deleted && strings.Contains(name, opened) {
					deleted = os.Remove(r.path(wordsFile("a"))) == nil
				}
			}
			r.settle()
			r.settle()
			if !deleted {
				t.Fatal("the moment never came")
			}
			r.wantSound("a")
		})
	}
}

func TestAFeedThatIsGoneLeavesNoFilesThoughTheIndexWasLost(t *testing.T) {
	r := newRoot(t)
	r.addFeed("a", 20)
	r.addFeed("index", 20)
	r.settle()
	r.must(os.Remove(r.path(indexFile)))
	r.must(os.RemoveAll(r.path(storefs.FeedDir("a"))))
	r.settle()
	r.wantFiles("clock", "index", "index.names", "index.words")
	r.wantSound("index")
}

func TestADamagedIndexNamesNoFileToDelete(t *testing.T) {
	r := newRoot(t)
	r.addFeed("a", 20)
	r.settle()
	r.must(os.WriteFile(r.path("my.words"), nil, 0o666))
	r.must(os.WriteFile(r.path(indexFile), new(line).encode("../../my"), 0o666))
	r.settle()
	_, err := os.Stat(r.path("my.words"))
	r.must(err)
	r.wantSound("a")
}

func TestAFullDiskEndsTheRound(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	r := newRoot(t)
	r.addFeed("a", 20)
	r.addFeed("b", 20)
	r.onOpen = func(name string) {
		if strings.HasPrefix(name, storefs.EntriesDir("a")+"/") {
			os.Symlink("/dev/full", r.path(wordsFile("a")))
		} else if strings.HasPrefix(name, storefs.EntriesDir("b")+"/") {
			t.Errorf("%s was read in vain", name)
		}
	}
	r.settle()
	r.onOpen = func(string) {}
	r.settle()
	r.wantSound("a")
	r.wantSound("b")
}

func TestASmallFeedTakesAThirdOfItsRoomAtMost(t *testing.T) {
	const block = 4 << 10
	for entries := 1; entries <= 17; entries++ {
		r := newRoot(t)
		r.addFeed("a", entries)
		r.settle()
		taken := stampOf(r.dir, indexFile).size * 3 / 2 // with outdated lines
		for _, file := range []string{namesFile("a"), wordsFile("a")} {
			taken += (stampOf(r.dir, file).size + block - 1) / block * block
		}
		// There are also two folders, feed.xml and status.xml. Short symlinks take no room.
		if store := int64(entries+4) * block; 3*taken > store {
			t.Errorf("%d entries take %d bytes, and their catalog %d", entries, store, taken)
		}
	}
}

func TestLargeBatchesShareOneListing(t *testing.T) {
	r := newRoot(t)
	r.addFeed("blog", 1200)
	r.settle()
	for batch := range 3 {
		added := r.Begin("blog")
		for n := range 100 {
			e := entry.Entry{ID: fmt.Sprintf("sha256:%08x%056x", 100*batch+n, 1), Revision: 1}
			e.Published = time.Date(2021-batch, 1, 1+n, 1, 0, 0, 0, time.UTC)
			name := storefs.Name{Stem: storefs.NewStem(e.Published, e.ID, "b"), Revision: 1}
			r.must(os.WriteFile(filepath.Join(r.root, name.Path("blog")), nil, 0o666)) // so that only Add can tell its facts
			e.FirstSeen = e.Published
			added.Add(name, &e, 0)
		}
		added.End()
		if len(r.index.get("blog").keys) > 0 {
			t.Errorf("batch %d was listed", batch)
		}
		if entries, _ := NewReader(r.dir).Index().Feed("blog").Entries(); len(entries) != 1300+100*batch {
			t.Errorf("after batch %d, a reader finds %d entries", batch, len(entries))
		}
	}
	r.settle()
	f := NewReader(r.dir).Index().Feed("blog")
	if _, known := f.Bounds(); !known || len(f.Keys()) != 1500 {
		t.Errorf("the catalog has %d entries, and knows their facts: %t", len(f.Keys()), known)
	}
}
