package rssd

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

func (w *world) newest(feed string) Stub {
	w.Helper()
	all := w.entries(feed)
	s, _ := StubOf(&all[len(all)-1])
	return s
}

func summarizeKept(results []KeepResult) (text string) {
	for _, r := range results {
		text += fmt.Sprintf("article %v, %d files, error %v", r.Article, r.Files, r.Err != nil)
	}
	return text
}

// wantKeep keeps the newest entry of a feed, with a daemon if there is one.
func (w *world) wantKeep(feed, want string, requests ...string) {
	w.Helper()
	w.requested()
	results, err := KeepRoot(w.Context(), w.root, &Options{Transport: w}, w.newest(feed), w.newest(feed))
	w.must(err)
	w.equal("kept", summarizeKept(results), want)
	w.equal("requests", slices.Sorted(slices.Values(w.requested())), requests)
}

func (w *world) wantLastRevision(feed string, revision int, minor entry.Reason, start string) {
	w.Helper()
	e := w.entries(feed)[0]
	w.equal("revision", fmt.Sprint(e.Revision, " ", e.Minor), fmt.Sprint(revision, " ", minor))
	w.wantBody(feed, "fulltext:readability", start)
	faults, err := NewReader(DirFS(w.root)).Check()
	w.must(err)
	w.equal("faults", len(faults), 0)
}

const (
	keptArticle = "article true, 0 files, error false"
	keptNothing = "article false, 0 files, error false"
	keptFailure = "article false, 0 files, error true"
)

func TestAKeptArticleOutlastsLaterPolls(t *testing.T) {
	p := nth(1).withBody("<p>The story.</p><p>This sentence takes the story a little further.</p>")
	moved, retitled := p, p
	moved.link, retitled.title = p.link+"/moved", "Another title"
	for name, c := range map[string]struct {
		next  post
		minor entry.Reason
		start string
	}{
		"markup":          {p.withBody("<p><b>The</b> story.</p><p>This sentence takes the story a little further.</p>"), entry.MinorForm, "The story. This"},
		"link":            {moved, entry.MinorForm, "The story. This"},
		"title":           {retitled, "", "The story. This"},
		"words added":     {p.withBody(p.body + "<p>We were wrong.</p>"), "", "The story.\nThis sentence takes the story a little further.\nWe were wrong.\nThe story. This"},
		"words taken out": {p.withBody("<p>The story.</p>"), "", "The story.\nThe story. This"},
		"words struck":    {p.withBody("<p><del>The story.</del></p><p>This sentence takes the story a little further.</p>"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serve(p.link, articlePage("The story"))
			w.publish("blog", p)
			w.poll()
			w.wantKeep("blog", keptArticle, p.link)
			w.wantLastRevision("blog", 2, entry.MinorFullText, "The story. This")
			w.wantKeep("blog", keptNothing)
			w.wantSettled()

			w.requested()
			w.publish("blog", c.next)
			w.poll()
			w.equal("requests", w.requested(), []string{urlOf("blog")})
			w.wantLastRevision("blog", 3, c.minor, c.start)
			w.wantSettled()

			c.next.link += "/again"
			w.publish("blog", c.next)
			w.poll()
			w.wantLastRevision("blog", 4, entry.MinorForm, c.start)
		})
	}
}

func TestADiffOfAKeptEntryHasTheWordsThatWereReplaced(t *testing.T) {
	w := newWorld(t)
	w.serve(nth(1).link, articlePage("The story"))
	w.publish("blog", nth(1).withBody("It costs five euros."))
	w.poll()
	w.wantKeep("blog", keptArticle, nth(1).link)
	w.publish("blog", nth(1).withBody("It costs nine euros."))
	w.poll()
	change, err := w.reader.LastEdit(&w.entries("blog")[0])
	w.must(err)
	if patch := change.Diff().Patch("a", "b"); !strings.Contains(patch, "\n-│ It costs five euros.\n+│ It costs nine euros.\n") {
		t.Errorf("the diff is\n%s", patch)
	}
}

func TestKeepNeedsNoActiveSubscription(t *testing.T) {
	for name, change := range map[string]func(*world){
		"paused":  func(w *world) { w.subscribe("blog", "<paused>true</paused>") },
		"retired": func(w *world) { w.remove("feeds.d/blog.xml") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serve(nth(1).link, articlePage("The story"))
			w.publish("blog", nth(1))
			w.poll()
			change(w)
			w.poll()
			w.wantKeep("blog", keptArticle, nth(1).link)
			w.equal("state", string(w.feed("blog").State), name)
		})
	}
}

func TestKeepWhatWasPut(t *testing.T) {
	w := newWorld(t)
	put := func(item entry.Item) {
		w.engine(Options{}, func(e *Engine) {
			_, err := e.store.Put(w.Context(), "notes", item)
			w.must(err)
		})
	}
	item := nth(1).asItem()
	w.serve(item.Link, articlePage("The story"))
	put(item)
	w.wantKeep("notes", keptArticle, item.Link)
	put(item)
	w.wantLastRevision("notes", 2, entry.MinorFullText, "The story")
	item.Body = semantic.FromText("Corrected")
	put(item)
	w.wantLastRevision("notes", 3, "", "Corrected\nThe story")

	item = nth(2).asItem()
	item.Link = "http://192.168.0.1/" // the world's transport dials nothing
	w.serve(item.Link, articlePage("The router"))
	put(item)
	w.wantKeep("notes", keptFailure)
}

func TestKeepStoresTheEditThatWaitsFirst(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "<max-revisions>1</max-revisions>")
	w.serve(nth(1).link, articlePage("The story"))
	for _, body := range []string{"One", "Two", "Three"} {
		w.publish("blog", nth(1).withBody(body))
		w.poll()
	}
	w.wantKeep("blog", keptArticle, nth(1).link)
	w.wantLastRevision("blog", 4, entry.MinorFullText, "Three\nThe story")
}

func TestKeepBesideADaemon(t *testing.T) {
	simulate(t, func(w *world) {
		link := nth(1).link
		w.publish("blog", nth(1))
		w.poll()
		w.daemon(Options{}, func(b bell) {
			for _, want := range []string{keptFailure, keptArticle} {
				time.AfterFunc(time.Second, func() { b <- struct{}{} })
				w.wantKeep("blog", want, link)
				w.serve(link, articlePage("The story"))
			}
			time.AfterFunc(time.Second, func() { b <- struct{}{} })
			w.wantKeep("blog", keptNothing)
		})
	})
}

func TestADaemonKeepsWhatIsStarred(t *testing.T) {
	simulate(t, func(w *world) {
		w.Setenv("XDG_STATE_HOME", w.TempDir())
		w.Setenv("XDG_DATA_HOME", w.TempDir())
		down, gone, good := nth(1), nth(2), nth(3)
		w.serve(good.link, articlePage("The story"))
		w.serve(gone.link, answer(404))
		w.serve(down.link, answer(500))
		w.publish("blog", down, gone, good)
		w.poll()
		asked := map[string]int{}
		wantAsked := func(want ...int) {
			w.Helper()
			for _, address := range w.requested() {
				asked[address]++
			}
			w.equal("requests", []int{asked[good.link], asked[gone.link], asked[down.link]}, want)
		}
		reader, dir := NewReader(DirFS(w.root)), w.TempDir()
		w.daemon(Options{KeepStarred: NewMarks(reader, dir)}, func(bell) {
			elapse(time.Minute)
			wantAsked(0, 0, 0)
			_, _, err := NewMarks(reader, dir).SetAll(MarkStar, reader.List(Query{}))
			w.must(err)
			elapse(time.Minute)
			wantAsked(1, 1, 1)
			w.serve(down.link, articlePage("The late story"))
		})
		w.daemon(Options{KeepStarred: NewMarks(reader, dir)}, func(bell) {
			elapse(5 * time.Minute)
			wantAsked(1, 1, 1)
			elapse(3 * time.Hour)
			wantAsked(1, 1, 2)
		})
		w.wantLastRevision("blog", 2, entry.MinorFullText, "The late story")
	})
}

func TestKeepFetchesPicturesAndEnclosures(t *testing.T) {
	simulate(t, func(w *world) {
		w.Setenv("XDG_STATE_HOME", w.TempDir())
		w.Setenv("XDG_DATA_HOME", w.TempDir())
		const good, gone, down, episode = "https://cdn.example/a.png", "https://cdn.example/b.png", "https://cdn.example/c.png", "https://cdn.example/d.mp3"
		picture := document("\x89PNG\r\n\x1a\n and so on")
		w.serve(good, picture)
		w.serve(gone, answer(404))
		w.serve(down, answer(500))
		w.serve(episode, document("ID3 and so on"))
		item := nth(1).asItem()
		item.Link, item.Enclosures = episode, []entry.Enclosure{{URL: episode, Type: "audio/mpeg"}}
		item.Body, _ = semantic.FromHTML(fmt.Sprintf("<img src=%q><img src=%q><img src=%q>", good, gone, down), "")
		w.engine(Options{}, func(e *Engine) {
			_, err := e.store.Put(w.Context(), "notes", item)
			w.must(err)
		})
		w.wantKeep("notes", "article false, 2 files, error true", good, gone, down, episode)
		w.wantKeep("notes", keptFailure, gone, down)

		w.serve(down, picture)
		marks := NewMarks(w.reader, w.TempDir())
		w.must(marks.Set(MarkStar, w.newest("notes")))
		w.daemon(Options{KeepStarred: marks}, func(bell) { elapse(3 * time.Hour) })
		w.equal("the daemon's requests", w.requested(), []string{down})

		w.serve(gone, picture)
		w.wantKeep("notes", "article false, 1 files, error false", gone)
		w.wantKeep("notes", keptNothing)
	})
}

func TestOlderPagesBesideADaemon(t *testing.T) {
	simulate(t, func(w *world) {
		const older = "https://blog.example/older"
		w.publish("blog")
		w.serve(urlOf("blog"), document(`{"version": "https://jsonfeed.org/version/1.1", "next_url": "`+older+`", "items": [{"id": "2", "content_text": "Two"}]}`))
		w.serve(older, document(`{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "content_text": "One"}]}`))
		w.daemon(Options{}, func(b bell) {
			elapse(time.Minute)
			time.AfterFunc(time.Second, func() { b <- struct{}{} })
			h, err := PollHistoryRoot(w.Context(), w.root, nil, "blog")
			w.must(err)
			w.equal("history", fmt.Sprint(h.Poll.Outcome, " ", h.Pages, h.New), "unchanged 1 1")

			w.subscribe("broken", "<interval>soon</interval>")
			h, err = PollHistoryRoot(w.Context(), w.root, nil, "broken")
			w.equal("an invalid file, as with no daemon", fmt.Sprint(h.Poll.Feed, " ", h.Poll.Outcome, " ", err), "broken failed <nil>")
		})
	})
}
