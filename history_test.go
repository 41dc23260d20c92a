package rssd_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// revise stores the next revision of e, and makes e that revision.
func (s shelf) revise(e *entry.Entry, day int, minor entry.Reason, text string) rssd.Stub {
	if minor != "" {
		e.EarlierEdit = e.LastEdit()
	} else {
		e.EarlierEdit = entry.Edit{}
	}
	e.Revision, e.Updated, e.Minor, e.Body = e.Revision+1, shelfDay(day), minor, shelfPost("", 0, "", text).Body
	return s.put(*e)
}

// noisyShelf is [newShelf] with two more entries in blog. Fare was edited on
// days 12 and 14, and had a minor revision on day 30. Votes had one on day 25.
func noisyShelf() (s shelf, fare, votes rssd.Stub) {
	s = newShelf()
	f, v := shelfPost("blog", 6, "Fare", "A red ticket."), shelfPost("blog", 7, "Votes", "Votes: 1")
	s.put(f)
	s.put(v)
	s.revise(&f, 12, "", "A blue ticket.")
	s.revise(&f, 14, "", "A green pass.")
	return s, s.revise(&f, 30, entry.MinorSitewide, "A green pass. Subscribe!"), s.revise(&v, 25, entry.MinorCounter, "Votes: 2")
}

func at(s rssd.Stub, revision int) rssd.Stub {
	s.Revision = revision
	return s
}

func revisionsOf(c rssd.Change) string { return fmt.Sprint(c.Before.Revision, ":", c.After.Revision) }

func TestQueriesOfEditsAndHistory(t *testing.T) {
	s, _, _ := noisyShelf()
	reader := rssd.NewReader(s)
	for _, c := range []struct {
		q    rssd.Query
		want string
	}{
		{rssd.Query{Edited: true}, "Fare Votes Two Three"},
		{rssd.Query{Reworded: true}, "Two Fare Three"},
		{rssd.Query{Reworded: true, Edited: true}, "Two Fare Three"},
		{rssd.Query{Reworded: true, Since: shelfDay(15)}, "Two"},
		{rssd.Query{Reworded: true, Arrived: true}, "Fare Three Two"},
		{rssd.Query{Text: "ticket"}, ""},
		{rssd.Query{Text: "ticket", History: true}, "Fare"},
		{rssd.Query{Text: "red blue", History: true}, ""},
		{rssd.Query{Text: "fare -green", History: true}, "Fare"},
		{rssd.Query{Text: "five", History: true}, "Five Three"},
		{rssd.Query{Text: "r -green -snow -nine", History: true, Reworded: true}, "Two Fare Three"},
	} {
		if got := shelfTitles(t, s, c.q); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.q, got, c.want)
		}
		listed := collect(t, reader, c.q)
		for _, e := range collect(t, reader, rssd.Query{}) {
			i := slices.IndexFunc(listed, func(l entry.Entry) bool { return l.Path == e.Path })
			if got, err := reader.Selects(c.q, &e); got != (i >= 0) || err != nil {
				t.Errorf("%+v selects %s: got %t, %v", c.q, e.Title, got, err)
			}
			next := c.q
			next.After = c.q.Cursor(&e)
			if rest := collect(t, reader, next); i >= 0 && len(rest) != len(listed)-i-1 {
				t.Errorf("%+v: %d entries follow %s", c.q, len(rest), e.Title)
			}
		}
	}
}

func TestTheDateOfAnEntryInAQuery(t *testing.T) {
	s, fare, _ := noisyShelf()
	e, _ := rssd.NewReader(s).Load(fare)
	for day, q := range map[int]rssd.Query{6: {}, 14: {Reworded: true}, 30: {Edited: true}} {
		if got := q.Date(&e); !got.Equal(shelfDay(day)) {
			t.Errorf("%+v: got %v, want day %d", q, got, day)
		}
	}
}

func TestLastEdit(t *testing.T) {
	s, fare, votes := noisyShelf()
	reader := rssd.NewReader(s)
	for stub, want := range map[rssd.Stub][]string{
		fare: {"2:3", "2:3"}, at(fare, 2): {"1:2", "1:2"}, at(fare, 1): {"0:0", "0:0"}, votes: {"0:0", "1:2"},
	} {
		e, _ := reader.LoadHead(stub)
		edit, editErr := reader.LastEdit(&e)
		change, changeErr := reader.LastEditOrMinor(&e)
		if diff := cmp.Diff(want, []string{revisionsOf(edit), revisionsOf(change)}); diff != "" || editErr != nil || changeErr != nil {
			t.Errorf("%s: %v, %v, %s", stub.Path(), editErr, changeErr, diff)
		}
		if edit.IsZero() != (len(edit.Diff()) == 0) {
			t.Errorf("%s: the diff of %s is %v", stub.Path(), revisionsOf(edit), edit.Diff())
		}
	}

	delete(s.MapFS, at(fare, 2).Path())
	e, _ := reader.Load(fare)
	_, err := reader.LastEdit(&e)
	if gone, ok := errors.AsType[*rssd.FileError](err); !ok || gone.Path != at(fare, 2).Path() {
		t.Errorf("without the revision before: %v", err)
	}
}

func TestChangedSinceItWasRead(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, fare, votes := noisyShelf()
	reader := rssd.NewReader(s)
	marks := rssd.NewMarks(reader, t.TempDir())
	e, _ := reader.Load(fare)
	for _, c := range []struct {
		how           rssd.Marking
		stub          rssd.Stub
		titles, since string
	}{
		{rssd.MarkRead, at(votes, 1), "", "0:0"},
		{rssd.MarkRead, at(fare, 1), "Fare", "1:4"},
		{rssd.MarkStar, fare, "Fare", "1:4"},
		{rssd.MarkRead, at(fare, 2), "Fare", "2:4"},
		{rssd.MarkUnread, fare, "", "0:0"},
		{rssd.MarkRead, at(fare, 3), "", "0:0"},
	} {
		if err := marks.Set(c.how, c.stub); err != nil {
			t.Fatal(err)
		}
		change, err := marks.SinceRead(&e)
		want := strings.Replace(c.since, "0:0", "2:3", 1) // or else the last edit
		if shown, err := reader.ChangeFor(rssd.Query{Marks: marks}, &e); revisionsOf(shown) != want || shown.SinceRead == change.IsZero() || err != nil {
			t.Errorf("after %s of %s: shown is %s, since read %v, %v", c.how, c.stub.Path(), revisionsOf(shown), shown.SinceRead, err)
		}
		titles := shelfTitles(t, s, rssd.Query{Changed: true, Marks: marks})
		if titles != c.titles || revisionsOf(change) != c.since || err != nil {
			t.Errorf("after %s of %s: got %q and %s, %v", c.how, c.stub.Path(), titles, revisionsOf(change), err)
		}
	}
	_, err := reader.Selects(rssd.Query{Changed: true}, &e)
	if _, ok := errors.AsType[*rssd.QueryError](err); !ok {
		t.Errorf("without marks: %v", err)
	}
}

func TestNewestMatch(t *testing.T) {
	s, fare, _ := noisyShelf()
	reader := rssd.NewReader(s)
	e, _ := reader.Load(fare)
	for text, want := range map[string]int{"green": 4, "ticket": 2, "red": 1, "ticket -blue": 1, "pink": 0} {
		match, err := reader.NewestMatch(rssd.Query{Text: text}, &e)
		if match.Revision != want || errors.Is(err, rssd.ErrNotFound) != (want == 0) {
			t.Errorf("%s: got revision %d, %v; want %d", text, match.Revision, err, want)
		}
	}

	s.write(at(fare, 2).Path(), "<entry")
	delete(s.MapFS, at(fare, 3).Path())
	for text, want := range map[string]string{"red": "Fare", "blue": "!"} {
		if got := shelfTitles(t, s, rssd.Query{Text: text, History: true}); got != want {
			t.Errorf("%s, past a damaged revision: got %q, want %q", text, got, want)
		}
	}
}

func TestAnEventLeadsToItsOwnRevision(t *testing.T) {
	s, fare, _ := noisyShelf()
	reader := rssd.NewReader(s)
	for revision, want := range map[int]int{1: 1, 2: 2, 4: 4, 5: 0} {
		e, err := reader.EntryOf(rssd.Event{Data: rssd.EventData{Path: fare.Symlink(), Revision: revision}})
		if e.Revision != want || errors.Is(err, rssd.ErrNotFound) != (want == 0) {
			t.Errorf("got revision %d, %v; want %d", e.Revision, err, want)
		}
	}
	if _, err := reader.EntryOf(rssd.Event{Kind: rssd.DaemonStarted}); !errors.Is(err, rssd.ErrNotFound) {
		t.Errorf("an event of no entry: %v", err)
	}
}

func TestFollowingAMissingRootIsAnError(t *testing.T) {
	reader := rssd.NewReader(os.DirFS(t.TempDir() + "/mistyped"))
	var got []error
	for _, err := range reader.Events(rssd.Event{}) {
		got = append(got, err)
	}
	for _, err := range reader.Follow(t.Context(), rssd.Event{}) {
		got = append(got, err)
	}
	if len(got) != 2 || !errors.Is(got[0], rssd.ErrNoRoot) || !errors.Is(got[1], rssd.ErrNoRoot) {
		t.Errorf("got %v", got)
	}
}
