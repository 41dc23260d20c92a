package marks

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
	"github.com/rssd-dev/rssd/entry"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the same cases in each run, unless the command line says otherwise
	m.Run()
}

func numbered(n int) *entry.Entry {
	return &entry.Entry{ID: fmt.Sprintf("sha256:%064x", n), Path: "store/blog/entries/20250101T000000Z-00000000-post.xml"}
}

func text(s Set) string {
	var out strings.Builder
	s.write(&out)
	return out.String()
}

// The file in testdata is as users have it: it must open for ever.
func TestFormat1OpensWhole(t *testing.T) {
	set, err := File("testdata/format-1").Load()
	if err != nil {
		t.Fatal(err)
	}
	reader := treetest.Sample(t, t.TempDir()).Reader()
	var got []Mark
	for stub := range reader.List(rssd.Query{}) {
		got = append(got, set.OfStub(reader, stub))
	}
	if diff := cmp.Diff([]Mark{Read, Read, 0, Read | Starred, Starred}, got); diff != "" {
		t.Error(diff)
	}
	if file, _ := os.ReadFile("testdata/format-1"); text(set) != string(file) {
		t.Errorf("it is written as:\n%s", text(set))
	}
}

func TestMarksGoByID(t *testing.T) {
	tree := treetest.Tree{T: t, Root: t.TempDir()}
	marked, twin := tree.Post("blog", 1, "Marked", ""), tree.Post("blog", 1, "Twin", "")
	twin.ID = marked.ID[:15] + strings.Repeat("0", 56)
	head, _ := tree.Reader().LoadHead(tree.Put(marked))
	set := Set{}.With(ChangeOf(&head, Read, true))

	if got := set.OfStub(tree.Reader(), tree.Put(twin)); got != 0 {
		t.Errorf("an id that starts alike has the marks %d", got)
	}
	marked.Published, marked.Title = treetest.Day(9), "Stored again"
	if got := set.OfStub(tree.Reader(), tree.Put(marked)); got != Read {
		t.Errorf("the same id under another name has the marks %d", got)
	}
}

func TestWithAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set Set
		var want [6]Mark
		for range 4 {
			var changes []Change
			for range rapid.IntRange(0, 8).Draw(t, "changes") {
				n, mark := rapid.IntRange(0, len(want)-1).Draw(t, "entry"), rapid.SampledFrom([]Mark{Read, Starred}).Draw(t, "mark")
				on := rapid.Bool().Draw(t, "on")
				if changes, want[n] = append(changes, ChangeOf(numbered(n), mark, on)), want[n]&^mark; on {
					want[n] |= mark
				}
			}
			set = set.With(changes...)
			for n := range want {
				if got := set.Of(numbered(n)); got != want[n] {
					t.Fatalf("entry %d has %d, want %d", n, got, want[n])
				}
			}
		}
	})
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	file := File(filepath.Join(t.TempDir(), "new", "folder", "marks"))
	var wg sync.WaitGroup
	for n := range 16 {
		wg.Go(func() {
			if _, err := file.Update(ChangeOf(numbered(n), Starred, true)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if set, err := file.Load(); len(set.records) != 16 {
		t.Errorf("got %d marks, %v", len(set.records), err)
	}
}

func TestWhatCannotBeReadIsNotOverwritten(t *testing.T) {
	for content, want := range map[string]string{
		"{}":                     "not a marks file",
		"rss marks 2\nnew\n":     "format 2",
		"rss marks 1\n\nrs 12\n": "line 3",
	} {
		path := filepath.Join(t.TempDir(), "marks")
		os.WriteFile(path, []byte(content), 0o600)
		_, err := File(path).Update(ChangeOf(numbered(1), Read, true))
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != content {
			t.Errorf("%q: got %v, and the file holds %q", content, err, after)
		}
	}
}

func TestAForeignIDCannotSpoilTheFile(t *testing.T) {
	file, e := File(filepath.Join(t.TempDir(), "marks")), numbered(1)
	e.ID = "sha256:two\nlines"
	if _, err := file.Update(ChangeOf(e, Read, true)); err == nil {
		t.Error("it was marked")
	}
}

func TestASymlinkStays(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "synced"), nil, 0o600)
	os.Symlink("synced", filepath.Join(dir, "marks"))
	if _, err := File(filepath.Join(dir, "marks")).Update(ChangeOf(numbered(1), Read, true)); err != nil {
		t.Fatal(err)
	}
	if set, _ := File(filepath.Join(dir, "synced")).Load(); set.Of(numbered(1)) != Read {
		t.Error("the mark is not in the link's target")
	}
}

func TestLinesOfTwoFilesUnite(t *testing.T) {
	one := text(Set{}.With(ChangeOf(numbered(2), Read, true)))
	_, other, _ := strings.Cut(text(Set{}.With(ChangeOf(numbered(1), Read, true), ChangeOf(numbered(2), Starred, true))), "\n")
	set, err := parse("\uFEFF" + strings.ReplaceAll(one+other, "\n", "\r\n"))
	if err != nil || set.Of(numbered(1)) != Read || set.Of(numbered(2)) != Read|Starred {
		t.Errorf("got %v, %v", set, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(text(Set{}.With(ChangeOf(numbered(1), Read, true), ChangeOf(numbered(2), Starred, true))))
	f.Fuzz(func(t *testing.T, content string) {
		if set, err := parse(content); err == nil {
			if again, err := parse(text(set)); err != nil || !again.Equal(set) {
				t.Errorf("%q does not survive being written: %v", content, err)
			}
		}
	})
}
