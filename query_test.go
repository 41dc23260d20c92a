package rssd_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// lateShelf is [newShelf] with Late, which is dated before all the others, and
// arrived on day 8. It was edited on day 9.
func lateShelf() shelf {
	s, late := newShelf(), shelfPost("news", 0, "Late")
	late.FirstSeen = shelfDay(8)
	s.put(late)
	s.edit(late, 9, "It costs more.")
	return s
}

func collect(t *testing.T, r *rssd.Reader, q rssd.Query) (entries []entry.Entry) {
	t.Helper()
	for e, err := range r.Entries(q) {
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, e)
	}
	return entries
}

func TestDatesAndRanges(t *testing.T) {
	s := lateShelf()
	reader := rssd.NewReader(s)
	for _, c := range []struct {
		q    rssd.Query
		want string
	}{
		{rssd.Query{Before: shelfDay(2)}, "One Late"},
		{rssd.Query{Before: shelfDay(2).Add(time.Millisecond)}, "Two One Late"},
		{rssd.Query{Since: shelfDay(2), Before: shelfDay(4)}, "Three Two"},
		{rssd.Query{Since: shelfDay(4), Before: shelfDay(2)}, ""},
		{rssd.Query{Arrived: true}, "Late Five Four Three Two One"},
		{rssd.Query{Arrived: true, Since: shelfDay(5), OldestFirst: true}, "Five Late"},
		{rssd.Query{Arrived: true, Before: shelfDay(2)}, "One"},
		{rssd.Query{Arrived: true, Text: "costs", Tag: "go"}, "Five Three"},
		{rssd.Query{Arrived: true, Edited: true}, "Late Three Two"},
		{rssd.Query{Edited: true, Before: shelfDay(20)}, "Three Late"},
		{rssd.Query{Edited: true, ArrivedSince: shelfDay(3)}, "Three Late"},
		{rssd.Query{ArrivedSince: shelfDay(4)}, "Five Four Late"},
		{rssd.Query{ArrivedSince: shelfDay(4), Feed: "news"}, "Four Late"},
		{rssd.Query{ArrivedSince: shelfDay(2), ArrivedBefore: shelfDay(8)}, "Five Four Three Two"},
		{rssd.Query{ArrivedBefore: shelfDay(3), Keep: func(s rssd.Stub) bool { return s.Revision == 1 }}, "One"},
	} {
		if got := shelfTitles(t, s, c.q); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.q, got, c.want)
		}
		listed := collect(t, reader, c.q)
		for _, e := range collect(t, reader, rssd.Query{}) {
			want := slices.ContainsFunc(listed, func(l entry.Entry) bool { return l.ID == e.ID })
			if got, err := reader.Selects(c.q, &e); got != want || err != nil {
				t.Errorf("%+v selects %s: got %t, %v", c.q, e.Title, got, err)
			}
		}
	}
}

func TestArrivalPassesOverDamage(t *testing.T) {
	s := lateShelf()
	s.write(s.put(shelfPost("blog", 6, "Six")).Path(), "<entry")
	if got := shelfTitles(t, s, rssd.Query{Arrived: true, Limit: 2}); got != "! Late Five" {
		t.Errorf("got %q", got)
	}
}

// Between two pages an entry arrives, and the one that gave the cursor may be
// deleted. The entries have few dates among them, so that many are tied.
func TestPagesSkipAndRepeatNothing(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for variant := range 16 {
		s, count := shelf{fstest.MapFS{}}, 0
		add := func() {
			count++
			e := shelfPost([]string{"a", "b, ü", "c"}[dice.IntN(3)], dice.IntN(4), fmt.Sprint("Пост ", count), "odd")
			e.FirstSeen = shelfDay(4 + dice.IntN(3))
			s.put(e)
			if dice.IntN(3) > 0 {
				s.edit(e, 7+dice.IntN(3), []string{"odd", "even"}[count%2])
			}
		}
		for range 30 {
			add()
		}
		q := rssd.Query{OldestFirst: variant&1 > 0, Edited: variant&2 > 0, Arrived: variant&4 > 0}
		if variant&8 > 0 {
			q.Text = "odd"
		}
		reader := rssd.NewReader(s)
		var want, got []string
		for _, e := range collect(t, reader, q) {
			want = append(want, e.Title)
		}

		q.Limit = 3
		for page := collect(t, reader, q); len(page) > 0; page = collect(t, reader, q) {
			for _, e := range page {
				if slices.Contains(got, e.Title) {
					t.Fatalf("%+v repeats %s", q, e.Title)
				}
				got = append(got, e.Title)
			}
			last := &page[len(page)-1]
			q.After = q.Cursor(last)
			if q.After != url.QueryEscape(q.After) {
				t.Errorf("%s is not safe in a URL", q.After)
			}
			if again, err := reader.Selects(q, last); again || err != nil {
				t.Errorf("%s is after itself: %t, %v", last.Title, again, err)
			}
			add()
			if stub, _ := rssd.StubOf(last); dice.IntN(2) == 0 {
				for ; stub.Revision >= 0; stub.Revision-- {
					delete(s.MapFS, stub.Path())
				}
			}
		}
		got = slices.DeleteFunc(got, func(title string) bool { return !slices.Contains(want, title) })
		if diff := cmp.Diff(want, got); diff != "" || len(want) < 6 {
			t.Errorf("%+v, of %d entries (-want +got):\n%s", q, len(want), diff)
		}
	}
}

func TestACursorLeadsBackToo(t *testing.T) {
	s := newShelf()
	three := collect(t, rssd.NewReader(s), rssd.Query{})[2]
	if got := shelfTitles(t, s, rssd.Query{After: rssd.Query{}.Cursor(&three), OldestFirst: true}); got != "Four Five" {
		t.Errorf("got %q", got)
	}
}

func TestInvalidCursors(t *testing.T) {
	reader := rssd.NewReader(newShelf())
	e := collect(t, reader, rssd.Query{})[0]
	good := rssd.Query{}.Cursor(&e)
	bad := []string{"2", "not a cursor", good + "AAAA", rssd.Query{Arrived: true}.Cursor(&e), rssd.Query{}.Cursor(&entry.Entry{})}
	for end := 1; end < len(good); end++ {
		bad = append(bad, good[:end])
	}
	for _, cursor := range bad {
		_, err := reader.Selects(rssd.Query{After: cursor}, &e)
		errs := []error{err}
		for _, err := range reader.Entries(rssd.Query{After: cursor}) {
			errs = append(errs, err)
		}
		for _, err := range errs {
			if invalid, ok := errors.AsType[*rssd.QueryError](err); !ok || invalid.Field != "After" || len(errs) != 2 {
				t.Errorf("%q: got %v, want a QueryError from each", cursor, errs)
			}
		}
	}
}
