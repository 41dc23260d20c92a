package identity_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

func TestRotatingGUIDs(t *testing.T) {
	const first, stored = "b /b B y 2 | a /a A x 1", "+guid:a +guid:b"
	five := func(n int) string {
		return fmt.Sprintf("e%d - E x %[1]d | d%[1]d - D x %[1]d | c%[1]d - C x %[1]d | b%[1]d - B x %[1]d | a%[1]d - A x %[1]d", n)
	}
	tell(t, map[string]story{
		"with their dates": {first, stored,
			"b2 /b B y 2 | a2 /a A x 1", "suspect",
			"b3 /b B y 2 | a3 /a A x 1", "pin"},
		"with new dates, repeats wait and news does not": {first, stored,
			"c2 /c C z 5 | b2 /b B y 4 | a2 /a A x 3", "+guid:c2 doubted 2 suspect",
			"d3 /d D w 9 | c3 /c C z 8 | b3 /b B y 7", "+content:D pin"},
		"five need no date or link": {five(1), "+guid:a1 +guid:b1 +guid:c1 +guid:d1 +guid:e1",
			five(2), "doubted 5 suspect",
			five(3), "pin"},
		"four do": {"d - D x 1 | c - C x 1 | b - B x 1 | a - A x 1", "+guid:a +guid:b +guid:c +guid:d",
			"h - D x 2 | g - C x 2 | f - B x 2 | e - A x 2", "+guid:e +guid:f +guid:g +guid:h"},
		"the same ids again release the repeats": {first, stored,
			"d /b B y 4 | c /a A x 3", "doubted 2 suspect",
			"d /b B y 4 | c /a A x 3", "+guid:c +guid:d"},
		"and so does one of them": {first, stored,
			"d /b B y 4 | c /a A x 3", "doubted 2 suspect",
			"e /a A x 5 | d /b B y 4", "+guid:d +guid:e"},
		"two suspects must come in a row": {first, stored,
			"b2 /b B y 2 | a2 /a A x 1", "suspect",
			first, "",
			"b3 /b B y 2 | a3 /a A x 1", "suspect"},
		"a known id clears a fetch": {"c /c C z 3 | " + first, stored + " +guid:c",
			"c /c C z 3 | e /b B y 5 | d /a A x 4", "+guid:d +guid:e"},
		"one repeat is not enough": {first, stored, "d /d D w 4 | c /a A x 3", "+guid:c +guid:d"},
		"nor two of one text": {"b /b A x 2 | a /a A x 1", stored,
			"d /b A x 4 | c /a A x 3", "+guid:c +guid:d"},
		"nor a link that is shared": {"b / B y 2 | a / A x 1", stored,
			"d / B y 4 | c / A x 3", "+guid:c +guid:d"},
	})
	tell(t, map[string]story{
		"detection is off": {first, stored, "d /b B y 4 | c /a A x 3", "+guid:c +guid:d"},
	}, func(r *identity.Rules) { r.DetectRotation = false })
	tell(t, map[string]story{
		"pinned, by title and body": {"1 /a A x 1", "+content:A", "2 /a A x 2", ""},
		"pinned, by a link":         {"1 /a A x 1", "+content:A", "2 /a New new 2", "~content:New", "3 /a New new 3", ""},
		"pinned, not by a shared link, or by the guid": {
			"1 / A x 1", "+content:A",
			"1 / C z 3 | 2 / B y 2", "+content:B +content:C"},
		"pinned, a text that comes back finds a free id": {
			"- /1 A x", "+content:A",
			"- /2 A x | - /1 B x", "~content:A +content:B"},
	}, func(r *identity.Rules) { r.Pinned = true })
}

func TestACounterFreesAnID(t *testing.T) {
	f := newFeed()
	photo := func(n int) entry.Item {
		return entry.Item{Title: "Photo", Body: paragraph(entry.Node{Kind: entry.Image, URL: fmt.Sprint("/photo?id=", n)})}
	}
	f.pollItems(photo(3), photo(2), photo(1))
	f.pollItems(photo(4), photo(3), photo(2), photo(1))
	if len(f.byID) != 4 {
		t.Errorf("%d ids for 4 photos", len(f.byID))
	}
}

func TestEditsInADay(t *testing.T) {
	f := newFeed()
	f.rules.MaxRevisions = 2
	for _, turn := range []struct {
		at         time.Duration
		body, want string
	}{
		{0, "first", "+guid:a"},
		{time.Hour, "1", "~guid:a"},
		{2 * time.Hour, "2", "~guid:a"},
		{3 * time.Hour, "3", "suppressed guid:a"},
		{25*time.Hour - time.Second, "3", "suppressed guid:a"},
		{25 * time.Hour, "3", "~guid:a"},
		{25 * time.Hour, "4", "suppressed guid:a"},
		{25 * time.Hour, "3", ""},
		{-1000 * time.Hour, "5", "~guid:a"}, // the clock had been wrong
	} {
		f.now = start.Add(turn.at)
		if got := describe(f.poll("a /a A " + turn.body)); got != turn.want {
			t.Errorf("at %v: got %q, want %q", turn.at, got, turn.want)
		}
	}
}

func TestFloods(t *testing.T) {
	const flood = "d /d D x 4 | f /f F x 6 | b /b B x 2 | e /e E x 5 | c /c C x 3"
	tell(t, map[string]story{
		"no cap on an empty feed": {flood, "+guid:b +guid:c +guid:d +guid:e +guid:f"},
		"oldest first": {"a /a A x 1", "+guid:a",
			flood, "+guid:b +guid:c deferred 3",
			flood, "+guid:d +guid:e deferred 1",
			flood, "+guid:f"},
		"without dates, the last first": {"a /a A x", "+guid:a",
			"d /d D x | c /c C x | b /b B x", "+guid:b +guid:c deferred 1"},
		"edits do not count": {"a /a A x 1", "+guid:a",
			"c /c C x 3 | b /b B x 2 | a /a A y 1", "~guid:a +guid:b +guid:c"},
		"nor do repeats that wait": {"c /c C x 3 | b /b B x 2 | a /a A x 1", "+guid:a +guid:b +guid:c",
			"f /c C x 6 | e /b B x 5 | d /a A x 4", "doubted 3 suspect"},
	}, func(r *identity.Rules) { r.MaxNew = 2 })
}

func TestDates(t *testing.T) {
	type dates struct {
		Published, Claimed time.Time
		Origin             entry.DateOrigin
	}
	tomorrow := start.Add(24 * time.Hour)
	tooFar := tomorrow.Add(time.Second)
	items := []entry.Item{
		{GUID: "newest"}, {GUID: "too far", Title: "Too far", Published: tooFar}, {GUID: "oldest", Title: "Oldest"},
		{GUID: "tomorrow", Published: tomorrow},
		{GUID: "zoned", Published: january(1).In(time.FixedZone("JST", 9*60*60))},
	}
	want := map[string]dates{
		"newest":   {Published: start, Origin: entry.DateFirstSeen},
		"too far":  {Published: start.Add(-time.Second), Claimed: tooFar, Origin: entry.DateClamped},
		"oldest":   {Published: start.Add(-2 * time.Second), Origin: entry.DateFirstSeen},
		"tomorrow": {Published: tomorrow, Origin: entry.DateFeed},
		"zoned":    {Published: january(1), Origin: entry.DateFeed},
	}
	f := newFeed()
	check := func(plan identity.Plan, updated time.Time) {
		t.Helper()
		got := map[string]dates{}
		for _, e := range plan.Writes {
			got[e.GUID] = dates{e.Published, e.Claimed, e.DateOrigin}
			if e.FirstSeen != start || e.Updated != updated || e.Published.Location() != time.UTC {
				t.Errorf("%s: first seen %v, updated %v, published %v", e.GUID, e.FirstSeen, e.Updated, e.Published)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
	f.now = start.Add(time.Second / 2).In(time.FixedZone("EST", -5*60*60))
	check(f.pollItems(items...), time.Time{})

	// A clamped item is known by the date that it claims.
	items[1].GUID = "another"
	if got := describe(f.pollItems(items...)); got != "" {
		t.Errorf("under a new guid: %q", got)
	}

	// No edit moves a date.
	items[1].GUID = "too far"
	for i := range items {
		items[i].Title, items[i].Published = "Edited", january(10+i)
	}
	check(f.pollItems(items...), start.Add(2*time.Hour))
}
