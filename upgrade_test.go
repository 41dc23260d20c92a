package rssd

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rssd-dev/rssd/entry"
)

const treeLegend = `A root as rssd ` + Version + ` wrote it, and the pages that it polled. Never edit it.
A name with "->" is a symlink. A page ends before the last line end.

`

// With -update, this adds the tree of the present version.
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
		for _, name := range slices.Concat(w.glob("feeds.d/*"), w.glob("store/*/*.xml"), w.glob("store/*/entries/*")) {
			data, err := fs.ReadFile(root, name)
			w.must(err)
			if target, err := fs.ReadLink(root, name); err == nil {
				name, data = name+" -> "+target, nil
			}
			tree.Files = append(tree.Files, txtar.File{Name: name, Data: data})
		}
		f, err := os.OpenFile("testdata/trees/"+Version+".txtar", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			w.Fatal("a version's tree is written once: ", err)
		}
		defer f.Close()
		_, err = f.Write(txtar.Format(tree))
		w.must(err)
	})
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

			before := w.snapshot()
			w.wantPoll("atom succeeded, failing failed http-404, fulltext succeeded, gone gone, json succeeded, moved succeeded, pinned succeeded, rss succeeded")
			w.putSample(12)
			w.equal("the store", w.snapshot(), before)
			if slices.Contains(w.requested(), nth(1).link) {
				t.Error("the article was fetched again")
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
