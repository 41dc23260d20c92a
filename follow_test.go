package rssd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func newsOf(e *entry.Entry) string { return fmt.Sprintf("%s r%d", e.Title, e.Revision) }

// news catches up from the world's state file.
func (w *world) news(q Query) (told []string) {
	w.Helper()
	w.must(NewReader(os.DirFS(w.root)).FollowNews(w.Context(), NewsOptions{Query: q, StateFile: w.path("place"), Once: true}, func(c Change) error {
		w.equal("the revision before", c.Before.Revision, c.After.Revision-1)
		told = append(told, newsOf(&c.After))
		return nil
	}))
	return told
}

func TestNewsLeavesOutBacklogAndWhatComesBack(t *testing.T) {
	w := newWorld(t)
	for _, items := range [][]post{posts(1), posts(2, 1)} {
		w.publish("blog", items...)
		w.poll()
	}
	prune := func(e *Engine) {
		_, err := e.store.PruneAll(t.Context(), Pruning{Before: time.Now(), StarredToo: true})
		w.must(err)
	}
	undo := func(e *Engine) { _, err := e.store.UndoPrune(t.Context()); w.must(err) }
	w.engine(Options{}, prune)
	w.equal("the first run", w.news(Query{}), []string(nil))
	w.engine(Options{}, undo)

	w.publish("blog", nth(3), nth(1).withBody("Other words"))
	w.publish("fresh", nth(4))
	w.poll()
	w.publish("fresh", nth(5), nth(4))
	w.poll()
	w.engine(Options{}, func(e *Engine) {
		subs, _, _ := Subscriptions(w.root)
		_, err := e.store.Backfill(t.Context(), subs[0], nil, KeptItem{Item: entry.Item{GUID: "kept", Title: "Undated"}})
		w.must(err)
	})
	w.remove("var")
	w.equal("the news", slices.Sorted(slices.Values(w.news(Query{}))), []string{"Post 1 r2", "Post 3 r1", "Post 5 r1"})

	w.engine(Options{}, prune)
	w.equal("after a prune", w.news(Query{}), []string(nil))
	w.engine(Options{}, undo)
	w.equal("after its undoing", w.news(Query{}), []string(nil))
}

func TestNewsRefusesADamagedPlace(t *testing.T) {
	w := newWorld(t)
	for _, text := range []string{"", "{}", "null", "my notes\n", `{"rssd_follow":1,"since":0,"feeds":{`} {
		w.writeFile("place", text)
		err := w.reader.FollowNews(t.Context(), NewsOptions{StateFile: w.path("place"), Once: true}, nil)
		if kept, _ := os.ReadFile(w.path("place")); err == nil || string(kept) != text {
			t.Errorf("%q gave %v, and became %q", text, err, kept)
		}
	}
}

func TestNewsAsItIsStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		ctx, cancel := context.WithCancel(t.Context())
		var told []string
		var run sync.WaitGroup
		run.Go(func() {
			if err := w.reader.FollowNews(ctx, NewsOptions{Query: Query{Text: "-2"}}, func(c Change) error {
				told = append(told, newsOf(&c.After))
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
		for n := range 3 {
			synctest.Wait()
			w.engine(Options{}, func(e *Engine) { _, err := e.store.Put(ctx, "notes", nth(n+1).asItem()); w.must(err) })
			time.Sleep(2 * time.Second)
		}
		cancel()
		run.Wait()
		w.equal("the news", told, []string{"Post 1 r1", "Post 3 r1"})
	})
}

// The stored times wander by days around the follower's clock, and often share a
// second. Feeds go away and come back, handlers fail, and two runs share the place.
func TestNewsIsToldExactlyOnce(t *testing.T) {
	for seed := range uint64(8) {
		synctest.Test(t, func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 0))
			w.damaged = true // it has only the revisions' files
			var entries []*entry.Entry
			var want, got []string
			var mu sync.Mutex
			errRefused := errors.New("refused")
			catchUp := func(failAfter int) {
				err := w.reader.FollowNews(t.Context(), NewsOptions{StateFile: w.path("place"), Once: true}, func(c Change) error {
					if failAfter--; failAfter == -1 {
						return errRefused
					}
					mu.Lock()
					defer mu.Unlock()
					got = append(got, newsOf(&c.After))
					return nil
				})
				if err != nil && err != errRefused {
					t.Error(err)
				}
			}
			for step := range 150 {
				const start = 20
				if step == start {
					catchUp(-1)
				}
				stored := time.Now().Add(time.Duration(random.IntN(3)-1) * time.Duration(random.IntN(3)) * 24 * time.Hour)
				e := &entry.Entry{ID: fmt.Sprintf("sha256:%08x%056d", step, 0), Feed: fmt.Sprint("feed", random.IntN(4)), FirstSeen: stored}
				e.Title, e.Published, e.Backlog = fmt.Sprint("Post ", step), stored, random.IntN(4) == 0
				switch action := random.IntN(10); {
				case action < 3 || step == 0:
					entries = append(entries, e)
				case action < 6:
					e = entries[random.IntN(len(entries))]
					e.Updated, e.Backlog, e.Minor = stored, false, []entry.Reason{"", "", "form"}[random.IntN(3)]
				case action == 6:
					time.Sleep(time.Duration(random.IntN(6*24)) * time.Hour)
					continue
				case step < start:
					continue
				case action == 7:
					catchUp(-1)
					if os.Rename(w.path("store/"+e.Feed), w.path("away")) == nil {
						catchUp(-1)
						w.must(os.Rename(w.path("away"), w.path("store/"+e.Feed)))
					}
					continue
				default:
					var runs sync.WaitGroup
					for _, failAfter := range []int{random.IntN(3), random.IntN(3)} {
						runs.Go(func() { catchUp(failAfter) })
					}
					runs.Wait()
					continue
				}
				e.Revision++
				file := storefs.Name{Stem: storefs.NewStem(e.Published, e.ID, e.Title), Revision: e.Revision}.Path(e.Feed)
				w.must(os.MkdirAll(filepath.Dir(w.path(file)), 0o777))
				w.writeFile(storefs.FeedFile(e.Feed), string((&entry.Feed{Name: e.Feed, State: entry.Active}).XML()))
				w.writeFile(file, string(e.XML()))
				if step >= start && !e.Backlog && e.Minor == "" {
					want = append(want, newsOf(e))
				}
			}
			time.Sleep(10 * 24 * time.Hour)
			catchUp(-1)
			byEntry := func(a, b string) int { return strings.Compare(strings.Fields(a)[1], strings.Fields(b)[1]) }
			slices.SortStableFunc(got, byEntry)
			slices.SortStableFunc(want, byEntry)
			w.equal(fmt.Sprint("the news of seed ", seed), got, want)
			if place, _ := os.ReadFile(w.path("place")); len(place) > 250 {
				t.Errorf("after a quiet week the place is %s", place)
			}
		})
	}
}

func TestFirstPollAfterAnImportIsBacklogWithoutVar(t *testing.T) {
	w := newWorld(t)
	w.news(Query{})
	w.publish("blog", posts(2, 1)...)
	w.engine(Options{}, func(e *Engine) {
		subs, _, _ := Subscriptions(w.root)
		_, err := e.store.Backfill(t.Context(), subs[0], nil, KeptItem{Item: nth(1).asItem()})
		w.must(err)
	})
	for range 2 {
		w.remove("var")
		w.poll()
		w.publish("blog", posts(3, 2, 1)...)
	}
	w.equal("the news", w.news(Query{}), []string{"Post 3 r1"})
}
