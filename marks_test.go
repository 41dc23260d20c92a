package rssd

import (
	"errors"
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
	"github.com/rssd-dev/rssd/storefs"
)

// A markedTree is a tree in memory, with marks in a home folder of its own.
type markedTree struct {
	*testing.T
	*Marks
	files fstest.MapFS
}

func newMarkedTree(t *testing.T) markedTree {
	t.Setenv("HOME", t.TempDir())
	for _, variable := range []string{"RSS_MARKS", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "RSS_CONFIG"} {
		t.Setenv(variable, "")
	}
	return markedTree{T: t}.another()
}

// another returns an empty tree that has the same marks, as on a second machine.
func (tree markedTree) another() markedTree {
	tree.files = fstest.MapFS{}
	tree.Marks = NewMarks(NewReader(tree.files), "")
	return tree
}

// put stores an entry, with a revision for each content. Its id is padded with zeros.
func (tree markedTree) put(feed, id, title string, contents ...string) (s Stub) {
	id = "sha256:" + id + strings.Repeat("0", 64-len(id))
	published := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	for i, content := range contents {
		// Each revision is stored a century after the one before.
		e := entry.Entry{ID: id, Revision: i + 1, FirstSeen: published, Updated: published.AddDate(100*i, 0, 0), ContentHash: "sha256:" + strings.Repeat(content, 64)}
		e.Title, e.Published = title, published
		s = Stub{feed, storefs.NewStem(published, id, title), e.Revision}
		tree.files[s.Path()] = &fstest.MapFile{Data: e.XML()}
	}
	return s
}

func (tree markedTree) set(how Marking, stubs ...Stub) {
	tree.Helper()
	if err := tree.Set(how, stubs...); err != nil {
		tree.Fatal(err)
	}
}

func (tree markedTree) want(q Query, slugs string) {
	tree.Helper()
	q.Marks, q.OldestFirst = tree.Marks, true
	var got []string
	for stub, err := range tree.reader.List(q) {
		if err != nil {
			tree.Fatal(err)
		}
		got = append(got, stub.Stem.Slug())
	}
	if strings.Join(got, " ") != slugs {
		tree.Errorf("got %q, want %q", got, slugs)
	}
}

func TestQueriesAndCountsGoByMarks(t *testing.T) {
	tree := newMarkedTree(t)
	a, b, c := tree.put("blog", "a", "a", "1"), tree.put("blog", "b", "b", "1"), tree.put("news", "c", "c", "1")
	tree.want(Query{Unread: true}, "a b c")

	other := tree
	other.Marks = NewMarks(tree.reader, "~/.local/share/rss/marks.d")
	other.set(MarkRead, a)
	other.set(MarkStar, a, c)
	head, _ := tree.reader.LoadHead(b)
	for _, stub := range []Stub{a, b, c} {
		tree.files[stub.Path()].Data = nil // names are enough
	}
	tree.want(Query{Unread: true}, "b c")
	tree.want(Query{Unread: true, Limit: 1}, "b")
	tree.want(Query{Starred: true}, "a c")
	tree.want(Query{Unread: true, Starred: true}, "c")
	if selected, err := tree.reader.Selects(Query{Starred: true, Marks: tree.Marks}, &head); selected || err != nil {
		t.Errorf("an entry with no star: got %t, %v", selected, err)
	}
	if changed, err := tree.Refresh(); !changed || err != nil {
		t.Errorf("Refresh gave %t, %v", changed, err)
	}
	counts, err := tree.reader.Count(Query{Marks: tree.Marks})
	if diff := cmp.Diff(map[string]Count{"": {3, 2}, "blog": {2, 1}, "news": {1, 1}}, counts); diff != "" || err != nil {
		t.Error(diff, err)
	}

	var invalid *QueryError
	if _, err := tree.reader.Count(Query{Unread: true}); !errors.As(err, &invalid) {
		t.Errorf("a query with no Marks: got %v", err)
	}
}

func TestMarksGoByID(t *testing.T) {
	tree := newMarkedTree(t)
	tree.set(MarkRead, tree.put("blog", "aaaaaaaa1", "marked", "1"))
	tree.put("blog", "aaaaaaaa2", "twin", "1")
	tree.put("blog", "aaaaaaaa1", "renamed", "1")
	tree.want(Query{Unread: true}, "twin")
}

func TestSeenMeansTheSameOnAnotherMachine(t *testing.T) {
	tree := newMarkedTree(t)
	stub := tree.put("blog", "a", "a", "1", "2")
	if got := tree.Seen(stub); got != 0 {
		t.Errorf("an unread entry was seen at %d", got)
	}
	tree.set(MarkRead, stub)
	for contents, want := range map[string]int{"1 2 3": 2, "1 2 3 2": 2, "2 3": 1, "1 4 2 3": 3, "1 3": 1} {
		other := tree.another()
		if got := other.Seen(other.put("blog", "a", "a", strings.Fields(contents)...)); got != want {
			t.Errorf("with the revisions %s: got %d, want %d", contents, got, want)
		}
	}
}

func TestAReleasedMarkSawWhatWasThereWhenItsFileWasSaved(t *testing.T) {
	tree := newMarkedTree(t)
	stub, path := tree.put("blog", "a", "a", "1", "2", "3"), filepath.Join(os.Getenv("HOME"), ".local/share/rss/marks")
	err := errors.Join(
		os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path, fmt.Appendf(nil, "rss marks 1\nr- a%063d %s\n", 0, stub.Stem), 0o600),
		os.Chtimes(path, time.Time{}, time.Date(2150, 1, 1, 0, 0, 0, 0, time.UTC)),
	)
	if got := tree.Seen(stub); got != 2 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestSetAllTellsWhatItChangedAndUndoesIt(t *testing.T) {
	tree := newMarkedTree(t)
	tree.set(MarkRead, tree.put("blog", "a", "read", "1"), tree.put("blog", "b", "edited", "1"))
	edited, unread, damaged := tree.put("blog", "b", "edited", "1", "2"), tree.put("blog", "c", "unread", "1"), tree.put("blog", "d", "damaged", "1")
	tree.files[damaged.Path()].Data = nil

	changed, undo, err := tree.SetAll(MarkRead, tree.reader.List(Query{OldestFirst: true}))
	if diff := cmp.Diff([]Stub{edited, unread}, changed); diff != "" || err == nil || !isNilOrDamage(err) {
		t.Fatal(diff, err)
	}
	tree.want(Query{Unread: true}, "damaged")
	seenAfter := tree.Seen(edited)

	err = undo()
	tree.want(Query{Unread: true}, "unread damaged")
	if got := tree.Seen(edited); seenAfter != 2 || got != 1 || err != nil {
		t.Errorf("seen at %d, and after the undo at %d; %v", seenAfter, got, err)
	}
	if _, _, err := tree.SetAll(MarkRead, tree.reader.List(Query{Feed: "none"})); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown feed: got %v", err)
	}
}

func TestSetMarksAllOrNone(t *testing.T) {
	tree := newMarkedTree(t)
	good, foreign := tree.put("blog", "a", "good", "1"), tree.put("blog", "bbbbbbbb two words", "foreign", "1")
	for what, err := range map[string]error{"a foreign id": tree.Set(MarkRead, good, foreign), "an unknown marking": tree.Set("raed", good)} {
		if err == nil {
			t.Errorf("%s is accepted", what)
		}
	}
	dir, _ := DefaultMarksDir()
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder was made: %v", err)
	}
}

func TestEachUserOfMarksLearnsOfAChange(t *testing.T) {
	tree := newMarkedTree(t)
	stub, other := tree.put("blog", "a", "a", "1"), tree
	other.Marks = NewMarks(tree.reader, "")
	first := tree.Version()
	other.set(MarkRead, stub)
	tree.Refresh()
	second := tree.Version()
	changed, _ := tree.Refresh()
	again := tree.Version()
	tree.set(MarkStar, stub)
	if third := tree.Version(); changed || first >= second || again != second || second >= third {
		t.Errorf("the versions are %d, %d, %d and %d; changed again: %t", first, second, again, third, changed)
	}
}

func TestAnEmptyStubHasNoMarks(t *testing.T) {
	w := newWorld(t)
	w.equal("marks", []any{w.marks().OfStub(Stub{}), w.marks().Seen(Stub{})}, []any{Mark{}, 0})
}
