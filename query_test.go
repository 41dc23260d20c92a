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

func TestEveryCallHeedsEveryField(t *testing.T) {
	s := lateShelf()
	reader := rssd.NewReader(s)
	one, four := shelfPost("blog", 1, "One").ID, shelfPost("news", 4, "Four").ID
	for _, c := range []struct {
		q    rssd.Query
		want string
	}{
		{rssd.Query{Text: "zzzz"}, ""},
		{rssd.Query{Text: "costs", Limit: 2}, "Five Three"},
		{rssd.Query{Text: "rain", History: true}, "Two"},
		{rssd.Query{Limit: 1, OldestFirst: true}, "Late"},
		{rssd.Query{Keep: func(s rssd.Stub) bool { return s.Revision > 1 }}, "Three Two Late"},
		{rssd.Query{Feeds: []string{"news", "news"}}, "Four Two Late"},
		{rssd.Query{Feeds: []string{"news"}, Feed: "blog", Since: shelfDay(4)}, "Five Four"},
		{rssd.Query{Feeds: []string{}}, ""},
		{rssd.Query{IDs: []string{one, four[7:12], four[7:22]}}, "Four One"},
		{rssd.Query{IDs: []string{one[:15] + "0000", four[7:15]}}, "Four"},
		{rssd.Query{IDs: []string{}}, ""},
		{rssd.Query{Reworded: true}, "Two Three Late"},
		{rssd.Query{Reworded: true, Order: rssd.ByPublication}, "Three Two Late"},
		{rssd.Query{Order: rssd.ByLastEdit}, "Two Three Late Five Four One"},
		{rssd.Query{Order: rssd.ByLastRevision, Before: shelfDay(9)}, "Five Four One"},
	} {
		if got := shelfTitles(t, s, c.q); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.q, got, c.want)
		}
		var want, listed []rssd.Stub
		for _, e := range collect(t, reader, c.q) {
			stub, _ := rssd.StubOf(&e)
			want = append(want, stub)
		}
		for stub := range reader.List(c.q) {
			listed = append(listed, stub)
		}
		if counts, err := reader.Count(c.q); !slices.Equal(listed, want) || counts[""].Entries != len(want) || err != nil {
			t.Errorf("%+v: listed %v, and counted %v, %v", c.q, listed, counts, err)
		}
		for _, e := range collect(t, reader, rssd.Query{}) {
			stub, _ := rssd.StubOf(&e)
			if got, err := reader.Selects(c.q, &e); got != slices.Contains(want, stub) || err != nil {
				t.Errorf("%+v selects %s: got %t, %v", c.q, e.Title, got, err)
			}
		}
	}
}

func TestInvalidFields(t *testing.T) {
	for field, q := range map[string]rssd.Query{
		"Order": {Order: "title"}, "Arrived": {Arrived: true, Order: rssd.ByLastEdit}, "Limit": {Limit: -1}, "IDs": {IDs: []string{""}},
	} {
		_, err := rssd.NewReader(newShelf()).Count(q)
		if invalid, ok := errors.AsType[*rssd.QueryError](err); !ok || invalid.Field != field {
			t.Errorf("%s: got %v", field, err)
		}
	}
}
