package rssd_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
)

func TestAnOverviewAgreesWithCountingAfresh(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	s, dir := newShelf(), t.TempDir()
	r := rssd.NewReader(s)
	marks, elsewhere := rssd.NewMarks(r, dir), rssd.NewMarks(r, dir)
	a, b := s.put(shelfPost("one", 20, "A")), s.put(shelfPost("two", 21, "B"))
	o := marks.Overview()
	o.Refresh()

	for i, change := range []func() error{
		func() error { return nil },
		func() error { return marks.Set(rssd.MarkRead, a) },
		func() error { return marks.Set(rssd.MarkStar, b) },
		func() error { return marks.SetAt(time.Now().Add(-time.Hour), rssd.MarkUnread, a) },
		func() error { return elsewhere.Set(rssd.MarkUnread, a) },
		func() error { return marks.Mute("feed:two", time.Time{}) },
		func() error { s.put(shelfPost("three", 22, "C")); _, err := o.Refresh(); return err },
		func() error { s.put(shelfPost("four", 23, "D")); o.Invalidate("four"); return nil },
		func() error { s.put(shelfPost("one", 24, "E")); o.Invalidate(""); return nil },
	} {
		if err := change(); err != nil {
			t.Fatal(err)
		}
		marks.Refresh()
		for _, search := range []string{"", "is:starred"} {
			want, _ := r.Count(rssd.Query{Text: search, Marks: marks})
			got, err := o.Count(search)
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Errorf("step %d, %q: %v\n%s", i, search, err, diff)
			}
		}
		for want := range r.List(rssd.Query{Unread: true, Marks: marks, Limit: 1}) {
			if got := o.NewestUnread()[0]; got != want {
				t.Errorf("step %d: the newest unread is %v, want %v", i, got, want)
			}
		}
	}
}

func TestAnOverviewThatForgetsCountsAFileThatWasRepairedInPlace(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, post := newShelf(), shelfPost("blog", 20, "Owls", "They hoot.")
	s.put(post)
	for path, file := range s.MapFS {
		if strings.Contains(path, "owls") && file.Mode.IsRegular() {
			file.Data = []byte("<cut")
		}
	}
	o := rssd.NewMarks(rssd.NewReader(s), t.TempDir()).Overview()
	o.Refresh()
	if counts, _ := o.Count("hoot"); counts[""].Entries != 0 {
		t.Fatalf("a damaged entry was found: %v", counts)
	}
	s.put(post)
	o.Invalidate("blog")
	if counts, err := o.Count("hoot"); counts[""].Entries != 1 || err != nil {
		t.Errorf("got %v, %v, want one entry", counts, err)
	}
}
