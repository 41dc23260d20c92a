package storefs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	stemA = "20260101T000000Z-aaaaaaaa-a"
	stemB = "20260102T000000Z-bbbbbbbb-b"
)

// filesOf returns the content of each entry's file, or "-> target".
func filesOf(t *testing.T, fsys FS) map[string]string {
	t.Helper()
	names, err := readNames(fsys, EntriesDir("f"))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range names {
		content, _ := fs.ReadFile(fsys, EntriesDir("f")+"/"+name)
		files[name] = string(content)
		if target, err := fsys.ReadLink(EntriesDir("f") + "/" + name); err == nil {
			files[name] = "-> " + target
		}
	}
	return files
}

func TestABatchMakesFoldersAndPointsSymlinks(t *testing.T) {
	fsys := Dir(t.TempDir())
	for i, doc := range []string{"<one/>", "<two/>"} {
		b := NewBatch(fsys)
		b.AddRevision("f", Name{stemA, i + 1}, []byte(doc))
		if err := b.Commit(); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]string{stemA + ".r1.xml": "<one/>", stemA + ".r2.xml": "<two/>", stemA + ".xml": "-> " + stemA + ".r2.xml"}
	if diff := cmp.Diff(want, filesOf(t, fsys)); diff != "" {
		t.Error(diff)
	}
}

func TestABatchWithAFlawedDocumentWritesNothing(t *testing.T) {
	for _, doc := range []string{"", "<a>", "<a></b>", "<a/><a/>", "<a>&nbsp;</a>", "<a>\x01</a>", "<a>\xff</a>", "<a b=c/>", "<a/>text", `<a b="1" b="2"/>`} {
		fsys := Dir(t.TempDir())
		b := NewBatch(fsys)
		b.AddRevision("f", Name{stemA, 1}, []byte("<fine/>"))
		b.AddRevision("f", Name{stemB, 1}, []byte(doc))
		if err := b.Commit(); err == nil || len(filesOf(t, fsys)) > 0 {
			t.Errorf("%q: got %v and %v", doc, err, filesOf(t, fsys))
		}
	}
}

func TestABatchReplacesNoRevision(t *testing.T) {
	fsys := Dir(t.TempDir())
	for _, c := range []struct {
		doc  string
		want error
	}{{"<first/>", nil}, {"<second/>", fs.ErrExist}} {
		b := NewBatch(fsys)
		b.AddRevision("f", Name{stemA, 1}, []byte(c.doc))
		if err := b.Commit(); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", c.doc, err)
		}
	}
	want := map[string]string{stemA + ".r1.xml": "<first/>", stemA + ".xml": "-> " + stemA + ".r1.xml"}
	if diff := cmp.Diff(want, filesOf(t, fsys)); diff != "" {
		t.Error(diff)
	}
}

func TestMend(t *testing.T) {
	const link, r1, r2 = stemA + ".xml", stemA + ".r1.xml", stemA + ".r2.xml"
	type files = map[string]string
	for name, c := range map[string]struct{ before, after files }{
		"a temp file":           {files{tempPrefix + "1": "<", "notes": "mine"}, files{"notes": "mine"}},
		"no symlink":            {files{r1: "1"}, files{r1: "1", link: "-> " + r1}},
		"a stale symlink":       {files{r1: "1", r2: "2", link: "-> " + r1}, files{r1: "1", r2: "2", link: "-> " + r2}},
		"a revision is deleted": {files{r1: "1", link: "-> " + r2}, files{r1: "1", link: "-> " + r1}},
		"all are deleted":       {files{link: "-> " + r1}, files{}},
		"a copy of a revision":  {files{r1: "1", link: "1"}, files{r1: "1", link: "-> " + r1}},
		"a symlink as text":     {files{r1: "1", link: r1}, files{r1: "1", link: "-> " + r1}},
		"a stale one as text":   {files{r1: "1", r2: "2", link: r1 + "\r\n"}, files{r1: "1", r2: "2", link: "-> " + r2}},
		"one from an SMB share": {files{r1: "1", link: "XSym\n0034\n0f\n" + r1 + "\n   "}, files{r1: "1", link: "-> " + r1}},
		"a copy of a symlink":   {files{stemA + "-laptop.xml": "-> " + r1}, files{stemA + "-laptop.xml": "-> " + r1}},
		"someone's own file":    {files{r1: "1", link: "edited"}, files{r1: "1", link: "edited"}},
	} {
		root := t.TempDir()
		folder := filepath.Join(root, EntriesDir("f"))
		os.MkdirAll(folder, 0o777)
		for file, content := range c.before {
			if target, ok := strings.CutPrefix(content, "-> "); ok {
				os.Symlink(target, filepath.Join(folder, file))
			} else {
				os.WriteFile(filepath.Join(folder, file), []byte(content), 0o666)
			}
		}
		entries, err := Mend(Dir(root), "f")
		if diff := cmp.Diff(c.after, filesOf(t, Dir(root))); diff != "" || err != nil || entries != len(c.after[r1]) {
			t.Errorf("%s: %d entries, %v\n%s", name, entries, err, diff)
		}
	}
}
