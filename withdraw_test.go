package rssd

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func (w *world) withdrawals() entry.Withdrawals {
	all, err := readOptional(os.DirFS(w.root), storefs.WithdrawnFile("blog"), entry.ParseWithdrawals)
	w.must(err)
	return all
}

func (w *world) wantWithdrawn(want ...string) {
	w.Helper()
	var got []string
	for stem, one := range w.withdrawals() {
		got = append(got, storefs.Stem(stem).Slug()+" "+string(one.Reason))
	}
	slices.Sort(got)
	w.equal("withdrawn", got, want)
}

func (w *world) list(numbers ...int) {
	w.publish("blog", posts(numbers...)...)
	w.poll("blog")
}

func TestAnUnlistedItemIsWithdrawnUntilItIsBack(t *testing.T) {
	simulate(t, func(w *world) {
		w.list(7, 6, 5, 4, 3, 2, 1)
		elapse(time.Hour)
		w.poll("blog")
		lastListed := time.Now().UTC()
		elapse(time.Hour)
		w.list(7, 5, 4, 3, 2, 1)
		want := entry.Withdrawals{string(stubOfPost(nth(6)).Stem): {Reason: entry.WithdrawnUnlisted, Since: time.Now().UTC(), LastListed: lastListed}}
		w.equal("withdrawals", w.withdrawals(), want)
		w.wantEvents("entry.withdrawn", EntryWithdrawn)
		w.wantSettled()
		w.remove("var")
		w.poll("blog")
		w.equal("withdrawals without var/", w.withdrawals(), want)
		w.list(7, 6, 5, 4, 3, 2, 1)
		w.wantWithdrawn()
	})
}

func TestWhatWithdrawsNothing(t *testing.T) {
	for name, step := range map[string]func(*world){
		"a filter": func(w *world) {
			w.subscribe("blog", "<skip>Post 6</skip>")
			w.publish("blog", append([]post{nth(7), nth(6).withBody("Corrected")}, posts(5, 4, 3, 2, 1)...)...)
		},
		"max-new": func(w *world) {
			w.subscribe("blog", "<max-new>1</max-new>")
			w.list(10, 9, 8, 7, 6, 5, 4, 3, 2, 1)
		},
		"another URL": func(w *world) {
			w.writeFile("feeds.d/blog.xml", "<subscription><url>"+urlOf("blog")+"?tag=go</url></subscription>")
			w.serve(urlOf("blog")+"?tag=go", document(rss(posts(7, 5, 4, 3, 2, 1)...)))
		},
		"a redirect": func(w *world) {
			w.serve(urlOf("blog"), answer(302, "Location", urlOf("other")))
			w.serve(urlOf("other"), document(rss(posts(7, 5, 4, 3, 2, 1)...)))
		},
		"an import": func(w *world) {
			w.engine(Options{}, func(e *Engine) {
				_, err := e.store.Backfill(w.Context(), Subscription{Name: "blog", File: "blog.xml", URL: urlOf("blog")}, nil, copiesOf(nth(8))...)
				w.must(err)
			})
			w.list(9, 7, 6, 5, 4, 3, 2, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.list(7, 6, 5, 4, 3, 2, 1)
			step(w)
			if summary := w.poll("blog"); strings.Contains(summary, "failed") {
				t.Fatal(summary)
			}
			w.wantWithdrawn()
		})
	}
}

func TestAWithdrawalOutlastsAPruneAndItsUndoing(t *testing.T) {
	w := newWorld(t)
	w.list(6, 5, 4, 3, 2, 1)
	w.list(5, 4, 3, 2, 1)
	w.engine(Options{}, func(e *Engine) {
		w.must(pruneStubs(w.Context(), e.store, Pruning{StarredToo: true}, []Stub{stubOfPost(nth(6))}))
		faults, err := NewReader(e.store.fsys).Check()
		w.must(err)
		w.equal("faults", len(faults), 0)
		_, err = e.store.UndoPrune(w.Context())
		w.must(err)
	})
	w.poll("blog")
	w.wantWithdrawn("post-6 unlisted")
}

func TestDamagedWithdrawalsAreReportedAndKept(t *testing.T) {
	w := newWorld(t)
	w.list(6, 5, 4, 3, 2, 1)
	w.writeFile(storefs.WithdrawnFile("blog"), "<withdr")
	faults, _ := NewReader(os.DirFS(w.root)).Check()
	w.equal("faults", len(faults), 1)
	w.list(5, 4, 3, 2, 1)
	w.wantWithdrawn("post-6 unlisted")
	w.equal("copies", len(w.glob("store/blog/*.damaged")), 1)
}

// watching lists three posts, whose pages are there.
func (w *world) watching(settings string) {
	w.subscribe("blog", settings+"<watch>3d</watch>")
	for _, p := range posts(3, 2, 1) {
		w.serve(p.link, articlePage("The story of "+p.title))
	}
	w.list(3, 2, 1)
}

func TestWatchAloneLooksAtAPageOnceItsItemHasLeft(t *testing.T) {
	w := newWorld(t)
	w.watching("")
	w.poll("blog")
	w.equal("requests", w.requested(), []string{urlOf("blog"), urlOf("blog")})
	w.serve(nth(1).link, answer(404))
	w.list(3, 2)
	w.serve(nth(1).link, answer(500))
	w.poll("blog")
	w.serve(nth(1).link, answer(410))
	w.poll("blog")
	w.wantWithdrawn()
	w.poll("blog")
	w.wantWithdrawn("post-1 gone")
	w.equal("last listed is unknown", w.withdrawals()[string(stubOfPost(nth(1)).Stem)].LastListed.IsZero(), false)

	w.remove("var")
	w.serve(nth(1).link, articlePage("Another story"))
	w.wantPoll("blog succeeded", "blog")
	w.wantWithdrawn()

	w.serve(nth(1).link, answer(404))
	w.poll("blog")
	w.poll("blog")
	w.wantWithdrawn("post-1 gone")
	w.requests = nil
	w.list(3, 2, 1)
	w.wantWithdrawn()
	w.equal("requests", w.requested(), []string{urlOf("blog")})
}

func TestAPageIsGoneUnlessMostAre(t *testing.T) {
	for _, c := range []struct {
		absent []int
		after  time.Duration
		want   []string
	}{
		{[]int{2}, 0, []string{"post-2 gone"}},
		{[]int{2}, 55 * time.Hour, []string{"post-2 gone"}}, // before the last look
		{[]int{1, 2}, 0, nil},
		{[]int{1, 2, 3}, 0, nil},
	} {
		simulate(t, func(w *world) {
			w.watching("<fulltext>true</fulltext>")
			w.daemon(Options{}, func(bell) {
				elapse(c.after)
				for _, p := range posts(c.absent...) {
					w.serve(p.link, answer(404))
				}
				elapse(4 * 24 * time.Hour)
			})
			w.list(3, 2)
			w.wantWithdrawn(c.want...)
		})
	}
}
