package rssd

import (
	"errors"
	"testing"
	"time"
)

func TestASearchOpensOnlyWhatIsInDoubt(t *testing.T) {
	w, _ := twenty(t)
	for text, want := range map[string][2]int{ // entries, and files opened
		"heron OR rhinoceroses": {1, 1}, "-heron": {19, 1}, "title:heron": {0, 0}, "author:nobody OR has:audio": {0, 0},
		"feed:blog -is:edited": {20, 0}, "feed:other OR heron": {1, 1}, "was:heron OR edited:body": {0, 0}, "since:1990 OR heron": {20, 0},
	} {
		tree := w.view(false)
		counts, err := NewReader(tree).Count(Query{Text: text})
		w.must(err)
		w.equal(text, [2]int{counts[""].Entries, len(tree.opened)}, want)
	}
}

func TestAReaderRemembersWhatItFound(t *testing.T) {
	w, _ := twenty(t)
	for _, hideCatalog := range []bool{false, true} {
		tree := w.view(hideCatalog)
		r := NewReader(tree)
		for round := range 3 {
			for _, text := range []string{"heron", "-heron", "he", `"he"`, "title:he", "he OR title:po", "-zq -title:1", "author:x OR has:audio"} {
				want, err := NewReader(w.view(true)).Count(Query{Text: text})
				w.must(err)
				before := len(tree.opened)
				got, err := r.Count(Query{Text: text})
				w.must(err)
				w.equal(text, got, want)
				if round == 2 && !hideCatalog {
					w.equal(text+": files opened", len(tree.opened), before)
				}
			}
		}
	}
}

func TestOneSavedSearchAnswersForTheNext(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	w, _ := twenty(t)
	tree := w.view(false)
	r := NewReader(tree)
	marks := NewMarks(r, t.TempDir())
	for _, word := range []string{"zq", "zx", "zz"} { // too short for a sketch
		w.must(marks.SaveSearch(word, "-"+word))
	}
	for _, search := range marks.SavedSearches() {
		tree.opened = nil
		counts, err := r.Count(Query{Text: "@" + search.Name, Marks: marks})
		w.must(err)
		w.equal(search.Name, counts[""], Count{20, 20})
	}
	w.equal("files opened for the last", len(tree.opened), 0)
}

func TestMutesHideOnlyFromWhatIsUnread(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	w, _ := twenty(t)
	marks := NewMarks(w.reader, t.TempDir())
	w.must(marks.SaveSearch("birds", "heron OR egret"))
	w.must(marks.Mute("@birds is:unread", time.Time{}))
	for _, c := range []struct {
		q    Query
		want Count
	}{
		{Query{}, Count{20, 19}}, {Query{Limit: 20}, Count{20, 19}}, {Query{Unread: true}, Count{19, 19}}, {Query{Text: "is:unread"}, Count{19, 19}},
		{Query{Text: "@birds"}, Count{1, 0}}, {Query{Text: "heron", Unread: true}, Count{}}, {Query{Text: "-is:unread"}, Count{}},
		{Query{Text: "is:muted is:unread"}, Count{1, 1}}, {Query{Text: "is:muted", Unread: true}, Count{1, 1}},
		{Query{Text: "heron OR post", AlsoText: []string{"-is:muted"}}, Count{19, 19}},
	} {
		for _, hideCatalog := range []bool{false, true} {
			r, listed, selected := NewReader(w.view(hideCatalog)), 0, 0
			c.q.Marks = marks
			counts, err := r.Count(c.q)
			w.must(err)
			for range r.Entries(c.q) {
				listed++
			}
			for e := range r.Entries(Query{}) {
				if ok, _ := r.Selects(c.q, &e); ok {
					selected++
				}
			}
			if counts[""] != c.want || listed != c.want.Entries || selected != listed {
				t.Errorf("%+v: counted %v, listed %d and selected %d, want %v", c.q, counts[""], listed, selected, c.want)
			}
		}
	}
}

func TestCheckingAQuery(t *testing.T) {
	w, _ := twenty(t)
	for _, text := range []string{"is:unraed", "is:read", "@gone", "since:soon"} {
		if _, ok := errors.AsType[*QueryError](Query{Text: text}.Check()); !ok {
			t.Errorf("%s passes, with no marks", text)
		}
	}
	for text, unknown := range map[string]bool{"feed:blog": false, "-feed:blgo": true, "a OR tag:none": true} {
		w.equal(text, errors.Is(w.reader.CheckQuery(Query{Text: text}), ErrNotFound), unknown)
	}
}
