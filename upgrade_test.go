package rssd

import (
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rssd-dev/rssd/entry"
)

const treeLegend = `A root as rssd ` + Version + ` wrote it, and the pages that it polled. Never edit it.
A name with "->" is a symlink. A page ends before the last line end.

`

// With -update, this adds the tree and the marks of the present version.
func TestSaveTree(t *testing.T) {
	if !*updateTestdata {
		t.Skip("needs -update")
	}
	simulate(t, func(w *world) {
		web, root := w.sampler(), os.DirFS(w.root)
		tree := &txtar.Archive{Comment: []byte(treeLegend)}
		for _, address := range slices.Sorted(maps.Keys(web)) {
			tree.Files = append(tree.Files, txtar.File{Name: address, Data: []byte(web[address] + "\n")})
		}
		marks := w.sampleMarks()
		for _, folder := range []string{"feeds.d", "store", "trash", "home/rss/marks.d/searches", "home/rss/marks.d/mutes"} {
			w.must(fs.WalkDir(root, folder, func(name string, file fs.DirEntry, err error) error {
				if err != nil || file.IsDir() {
					return err
				}
				data, err := fs.ReadFile(root, name)
				if target, err := fs.ReadLink(root, name); err == nil {
					name, data = name+" -> "+target, nil
				}
				tree.Files = append(tree.Files, txtar.File{Name: name, Data: data})
				return err
			}))
		}
		f, err := os.OpenFile("testdata/trees/"+Version+".txtar", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			w.Fatal("a version's tree is written once: ", err)
		}
		defer f.Close()
		_, err = f.Write(txtar.Format(tree))
		w.must(err)
		w.must(os.WriteFile("testdata/trees/"+Version+".marks", marks, 0o666))
	})
}

// sampleMarks makes every kind of change to the feed "pinned", and returns the file.
// It also saves a search and a mute.
func (w *world) sampleMarks() []byte {
	marks, posts := w.freshMarks(), w.entries("pinned")
	for _, how := range []Marking{MarkRead, MarkStar, MarkUnread, MarkUnstar} {
		for _, n := range map[Marking][]int{MarkRead: {1, 2, 3}, MarkStar: {2, 3, 4}, MarkUnread: {3}, MarkUnstar: {3}}[how] {
			stub, _ := StubOf(&posts[n-1])
			w.must(marks.Set(how, stub))
		}
	}
	w.must(marks.SaveSearch("tides", `title:tide OR "high water"`))
	w.must(marks.Mute("feed:rss backup", time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)))
	file, err := os.ReadFile(w.path(w.glob("home/rss/marks.d/*.marks")[0]))
	w.must(err)
	return file
}

// freshMarks returns those of a new installation, which keeps its files in home/rss.
func (w *world) freshMarks() *Marks {
	w.Setenv("RSS_MARKS", w.path("home/rss/marks.d"))
	w.Setenv("XDG_DATA_HOME", w.path("home"))
	w.Setenv("XDG_STATE_HOME", w.path("home"))
	w.must(os.MkdirAll(w.path("home/rss/marks.d"), 0o777))
	return NewMarks(w.reader, "")
}

// wantSampleMarks puts a version's file of marks where that version kept it.
func (w *world) wantSampleMarks(version string) {
	file, err := os.ReadFile("testdata/trees/" + version + ".marks")
	w.must(err)
	marks, place := w.freshMarks(), "home/rss/marks.d/saved.marks"
	if version == "0.1.0" {
		place = "home/rss/marks"
	}
	w.writeFile(place, string(file))
	var got []Mark
	for _, e := range w.entries("pinned") {
		got = append(got, marks.Of(&e))
	}
	w.equal("the marks", got, []Mark{{Read: true}, {Read: true, Starred: true}, {}, {Starred: true}})
}

// unpack makes the world that of a saved tree, and returns its revisions.
func (w *world) unpack(tree *txtar.Archive) (revisions []txtar.File) {
	w.serve(urlOf("failing"), answer(404))
	for _, f := range tree.Files {
		if strings.HasPrefix(f.Name, "https://") {
			w.serve(f.Name, document(strings.TrimSuffix(string(f.Data), "\n")))
			continue
		}
		name, target, isLink := strings.Cut(f.Name, " -> ")
		w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
		if isLink {
			w.must(os.Symlink(target, w.path(name)))
		} else if w.writeFile(name, string(f.Data)); strings.Contains(name, "/entries/") {
			revisions = append(revisions, f)
		}
	}
	return revisions
}

func (w *world) feedsButForTheReading() (docs []string) {
	for _, name := range w.glob("store/*/feed.xml") {
		doc, err := os.ReadFile(w.path(name))
		w.must(err)
		docs = append(docs, regexp.MustCompile(` *<(reading|reread)>.*\n`).ReplaceAllString(string(doc), ""))
	}
	return docs
}

// wantWhatCameWith030 checks, after a poll, the kinds of file that earlier trees lack.
func (w *world) wantWhatCameWith030() {
	var withdrawn []string
	for e, err := range w.reader.Entries(Query{Withdrawn: true}) {
		w.must(err)
		withdrawn = append(withdrawn, e.Feed+": "+e.Title)
	}
	w.equal("withdrawn", withdrawn, []string{"withdrawing: Post 6"})
	w.wantEntries("held", "Post 1 r3")
	w.equal("the page's posts", len(w.entries("town")), 4)

	path, _ := w.reader.CopyPath("pictured", samplePictureURL)
	picture, _ := os.ReadFile(w.path(path))
	w.equal("the picture", string(picture), samplePicture)

	marks := w.freshMarks()
	search, err := marks.SavedSearch("tides")
	w.must(err)
	w.equal("the saved search", search.Query, `title:tide OR "high water"`)
	mutes := marks.Mutes()
	if len(mutes) != 1 || mutes[0].Query != "feed:rss backup" || mutes[0].Until.IsZero() {
		w.Errorf("the mutes are %v", mutes)
	}

	w.wantUndo(1, 0)
	w.wantEntries("backfilled", "Post 1", "Post 2")
}

// unchanging takes out of a snapshot what a poll may write: each feed.xml with the
// folder that it is in, and the feed whose edit has waited long enough.
func unchanging(mtimes map[string]time.Time) map[string]time.Time {
	maps.DeleteFunc(mtimes, func(name string, _ time.Time) bool {
		return filepath.Base(name) == "feed.xml" || filepath.Dir(name) == "store" || strings.HasPrefix(name, "store/held/")
	})
	return mtimes
}

func TestTreesOfEveryVersionOpenWholeAndStayAsTheyAre(t *testing.T) {
	files, _ := filepath.Glob("testdata/trees/*.txtar")
	if len(files) == 0 {
		t.Fatal("no trees")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			w := newWorld(t)
			tree, err := txtar.ParseFile(file)
			w.must(err)
			for _, f := range w.unpack(tree) {
				e, err := entry.Parse(f.Data)
				w.must(err)
				w.equal("what is read of "+f.Name, string(e.XML()), string(f.Data))
			}
			w.wantEntries("atom", "Every word r3", "日本語")
			w.wantEntries("pinned", "Post 1", "Post 2", "Post 3", "Post 4")
			w.wantEntries("scraped", "A lamp r3")
			w.equal("states",
				[]any{w.feed("pinned").Identity, w.feed("retired").State, w.feed("failing").Status.Health, w.entries("fulltext")[0].Origin.IsFullText()},
				[]any{entry.BasisContent, entry.Retired, entry.Failing, true})

			version := strings.TrimSuffix(filepath.Base(file), ".txtar")
			w.wantSampleMarks(version)

			before, feeds := w.snapshot(), w.feedsButForTheReading()
			others := slices.DeleteFunc(strings.Split(w.poll(), ", "), func(result string) bool {
				return strings.HasSuffix(result, " succeeded") || result == "held succeeded ~1"
			})
			w.equal("the results but for plain successes", others, []string{"failing failed http-404", "gone gone"})
			w.putSample(12)
			w.equal("the feeds", w.feedsButForTheReading(), feeds)
			w.equal("the rest of the store", unchanging(w.snapshot()), unchanging(before))
			if asked := w.requested(); slices.Contains(asked, nth(1).link) || slices.Contains(asked, samplePictureURL) {
				t.Error("the article or the picture was fetched again")
			}
			if version != "0.1.0" && version != "0.2.0" {
				w.wantWhatCameWith030()
			}
		})
	}
}

// Each of these items is read differently than 0.1.0 read it, and has a count of
// views, which changes its source hash.
func TestAnEntryThatWasReadOtherwiseStaysUntilItIsEdited(t *testing.T) {
	text, err := os.ReadFile("testdata/read-otherwise.txtar")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t)
	serve := func(old, new string) {
		for _, f := range txtar.Parse(text).Files {
			if strings.HasPrefix(f.Name, "https://") {
				doc := strings.ReplaceAll(string(f.Data), old, new)
				w.serve(f.Name, document(doc, "Content-Type", "text/plain; charset=iso-8859-1"))
			}
		}
	}
	w.unpack(txtar.Parse(text))
	for _, views := range []string{"12 views", "13 views"} {
		serve("12 views", views)
		w.wantPoll("atom succeeded, json succeeded, rss succeeded")
	}
	serve("Tides", "Currents")
	w.wantPoll("atom succeeded ~3, json succeeded ~1, rss succeeded ~3")
}

func TestTheFirstPollUnderAnotherReading(t *testing.T) {
	const whole = "<title>Tides</title><description>High at noon. Low at six.</description>"
	for name, c := range map[string]struct {
		before, after string
		want          []entry.Reason // of the current revisions
	}{
		"more words":             {"<guid>a</guid><title>Tides</title><description>High at noon.</description>", "<guid>a</guid>" + whole, []entry.Reason{entry.MinorUpgrade}},
		"other words":            {"<guid>a</guid><title>Tides</title><description>High at one.</description>", "<guid>a</guid>" + whole, []entry.Reason{""}},
		"another title":          {"<guid>a</guid><title>Tide</title><description>High at noon.</description>", "<guid>a</guid>" + whole, []entry.Reason{""}},
		"no id, and more words":  {"<title>Tides</title><description>High at noon.</description>", whole, []entry.Reason{entry.MinorUpgrade}},
		"no id, and other words": {"<title>Tides</title><description>High at one.</description>", whole, []entry.Reason{"", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			poll := func(item string) (reasons []entry.Reason) {
				w.serve(urlOf("blog"), document("<rss><channel><item>"+item+"</item></channel></rss>"))
				w.poll()
				for _, e := range w.entries("blog") {
					reasons = append(reasons, e.Minor)
				}
				return reasons
			}
			w.subscribe("blog", "")
			poll(c.before)
			w.writeFile("store/blog/feed.xml", w.feedsButForTheReading()[0])
			w.equal("the first poll", poll(c.after), c.want)
			if later := poll(strings.Replace(c.after, "six.", "six. Or not.", 1)); slices.Index(later, "") < 0 {
				t.Errorf("the poll after it stored no edit: %q", later)
			}
		})
	}
}

func TestTheFirstPollUnderAnotherReadingAsksForTheWholeFeed(t *testing.T) {
	w := newWorld(t)
	w.subscribe("blog", "")
	w.serve(urlOf("blog"), func(rw http.ResponseWriter, r *http.Request) {
		rw.Header().Set("ETag", `"1"`)
		http.ServeContent(rw, r, "", time.Time{}, strings.NewReader(rss(nth(1))))
	})
	w.wantPoll("blog succeeded +1")
	w.wantPoll("blog unchanged")
	w.engine(Options{}, func(e *Engine) {
		state := e.store.states.Get("blog")
		state.Last.BodyHash = strings.TrimPrefix(state.Last.BodyHash, bodyHashPrefix)
		e.store.states.Put("blog", state)
	})
	w.wantPoll("blog succeeded")
}
