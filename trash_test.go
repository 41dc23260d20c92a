package rssd

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/storefs"
)

// pruneBy prunes what is older than a moment ago.
func (w *world) pruneBy(marks *Marks) (pruned []PrunedFeed) {
	w.Helper()
	w.store(func(s *Store) {
		var err error
		pruned, err = s.PruneAll(w.Context(), Pruning{Before: time.Now().Add(-time.Minute), Marks: marks, StarredToo: marks == nil})
		w.must(err)
	})
	return pruned
}

func (w *world) wantUndo(restored, left int) {
	w.Helper()
	w.store(func(s *Store) {
		result, err := s.UndoPrune(w.Context())
		w.must(err)
		w.equal("restored and left", []int{len(result.Restored), len(result.Left)}, []int{restored, left})
	})
}

// wantKept checks the store, its titles in blog, and how many entries the trash has.
func (w *world) wantKept(trashed int, titles ...string) {
	w.Helper()
	var got []string
	for _, e := range w.entries("blog") {
		got = append(got, e.Title)
	}
	slices.Sort(got)
	n, _, err := CountTrash(w.root)
	faults, checkErr := w.reader.Check()
	w.must(errors.Join(err, checkErr))
	w.equal("titles, trashed and faults", []any{got, n, len(faults)}, []any{titles, trashed, 0})
}

func TestUndoGoesBackLotByLot(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.poll()
	w.prune("blog", "Post 1")
	w.prune("blog", "Post 2")
	w.publish("blog", posts(3, 2, 1)...)
	w.poll()
	w.wantUndo(1, 0)
	w.poll()
	w.wantKept(1, "Post 2", "Post 3")
	w.wantUndo(1, 0)
	w.wantKept(0, "Post 1", "Post 2", "Post 3")
	w.equal("traces", w.glob("store/blog/pruned.xml"), []string{})
}

func TestUndoLeavesAnEntryWhoseIDIsTaken(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.poll()
	w.pruneBy(nil)
	news := nth(3)
	news.guid = nth(1).guid
	w.publish("blog", news)
	w.poll()
	w.wantUndo(1, 1)
	w.wantKept(1, "Post 2", "Post 3")
}

func TestAWholeFeedComesBackAsItWas(t *testing.T) {
	for _, subscribedAgain := range []bool{false, true} {
		w := newWorld(t)
		w.publish("blog", posts(2, 1)...)
		w.poll()
		w.prune("blog", "Post 1")
		w.remove("feeds.d/blog.xml")
		w.poll()
		w.must(os.Mkdir(w.path("store/blog/media"), 0o777))
		w.writeFile("store/blog/media/a.mp3", "sound")
		w.must(os.Chmod(w.path("store/blog"), 0o700))
		wantClosed := func(pattern string) {
			info, err := os.Stat(w.path(slices.Max(w.glob(pattern))))
			w.must(err)
			w.equal(pattern, info.Mode().Perm(), fs.FileMode(0o700))
		}
		w.store(func(s *Store) { w.must(s.Prune("blog")) })
		wantClosed("trash/*/store/blog")
		if subscribedAgain {
			w.publish("blog", nth(3))
			w.poll()
		}
		w.wantUndo(1, 0)
		wantClosed("store/blog")
		w.equal("media", w.glob("store/blog/media/*"), []string{"store/blog/media/a.mp3"})
		w.publish("blog", posts(3, 2, 1)...)
		w.poll()
		w.wantKept(1, "Post 2", "Post 3")
	}
}

func TestOldLotsGoButForTheirStars(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", posts(3, 2, 1)...)
		w.poll()
		marks, unaware := w.marks(), NewMarks(w.reader, t.TempDir())
		w.must(marks.Set(MarkStar, stubOfPost(nth(2)), stubOfPost(nth(3))))
		w.prune("blog", "Post 3") // starred too
		w.pruneBy(unaware)
		time.Sleep(trashKeeps - time.Hour)
		w.pruneBy(unaware)
		w.wantKept(3)
		time.Sleep(2 * time.Hour)
		w.pruneBy(nil)
		w.wantKept(2)
		w.equal("restored", w.pruneBy(marks)[0].Restored, 1)
		w.wantKept(0, "Post 2")
		w.equal("the trash", w.glob("trash/*"), []string{})
	})
}

// A starringFS calls star before the first file is deleted.
type starringFS struct {
	storefs.FS
	star func()
}

func (f *starringFS) RemoveAll(name string) error {
	if star := f.star; star != nil {
		f.star = nil
		star()
	}
	return f.FS.RemoveAll(name)
}

func TestAStarThatIsSetDuringAPruneCounts(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.poll()
	dir := t.TempDir()
	s, err := open(w.root, &starringFS{storefs.Dir(w.root), func() {
		w.must(NewMarks(w.reader, dir).Set(MarkStar, stubOfPost(nth(2))))
	}})
	w.must(err)
	defer s.Close()
	pruned, err := s.PruneAll(w.Context(), Pruning{Before: time.Now(), Marks: NewMarks(w.reader, dir)})
	w.must(err)
	w.equal("pruned and spared", []int{len(pruned[0].Entries), pruned[0].Spared}, []int{1, 1})
	w.wantKept(1, "Post 2")
}

func TestAnEntryThatWasJustEditedIsNotOld(t *testing.T) {
	w := newWorld(t)
	w.publish("blog", posts(2, 1)...)
	w.poll()
	w.publish("blog", nth(2), nth(1).withBody("Corrected"))
	w.poll()
	w.pruneBy(nil)
	w.wantKept(1, "Post 1")
}
