package identity_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// An archive holds entries in memory, and counts what it is asked.
type archive struct {
	entries []*entry.Entry // in the order of their arrival
	byDate  []*entry.Entry // oldest first
	byID    map[string]*entry.Entry
	stored  map[string][]entry.Entry // the revisions of each
	traces  []string                 // of the entries that were pruned

	work int // questions, and the entries in the answers
}

func newArchive() *archive {
	return &archive{byID: map[string]*entry.Entry{}, stored: map[string][]entry.Entry{}}
}

func (a *archive) Len() int { return len(a.entries) }

func (a *archive) Find(basis entry.Basis, value string) *entry.Entry {
	a.work++
	return a.byID[identity.ID("blog", basis, value)]
}

func (a *archive) Dated(t time.Time, _ string, n int) (twins []*entry.Entry) {
	i, _ := slices.BinarySearchFunc(a.byDate, t, func(e *entry.Entry, t time.Time) int { return e.Published.Compare(t) })
	for ; i < len(a.byDate) && len(twins) < n && a.byDate[i].Published.Equal(t); i++ {
		twins = append(twins, a.byDate[i])
	}
	a.work += 1 + len(twins)
	return twins
}

func (a *archive) Newest(n int) []*entry.Entry {
	newest := slices.Clone(a.byDate[max(len(a.byDate)-n, 0):])
	slices.Reverse(newest)
	a.work += 1 + len(newest)
	return newest
}

func (a *archive) Titled(title string, from, to time.Time, n int) (found []*entry.Entry) {
	for _, e := range a.byDate {
		if len(found) < n && e.Title == title && !e.Published.Before(from) && !e.Published.After(to) {
			found = append(found, e)
		}
	}
	a.work += 1 + len(found)
	return found
}

func (a *archive) Pruned(trace string) bool { return slices.Contains(a.traces, trace) }

func (a *archive) Head(e *entry.Entry, revision int) (entry.Entry, bool) { return a.Whole(e, revision) }

func (a *archive) Whole(e *entry.Entry, revision int) (entry.Entry, bool) {
	a.work++
	return a.stored[e.ID][revision-1], true
}

// carryOut stores a plan's revisions. Only Whole gives their bodies.
func (a *archive) carryOut(plan identity.Plan) {
	for _, e := range plan.Writes {
		if e.Revision != len(a.stored[e.ID])+1 {
			panic(fmt.Sprintf("revision %d of %q follows revision %d", e.Revision, e.GUID, len(a.stored[e.ID])))
		}
		a.stored[e.ID] = append(a.stored[e.ID], e)
		if e.Body = nil; e.Revision == 1 {
			a.byID[e.ID] = &e
			a.entries, a.byDate = append(a.entries, &e), append(a.byDate, &e)
		}
		*a.byID[e.ID] = e
	}
	slices.SortStableFunc(a.byDate, func(x, y *entry.Entry) int { return x.Published.Compare(y.Published) })
}

// A feed carries from one poll to the next what a poller would.
type feed struct {
	*archive
	rules  identity.Matching
	judged *identity.Rules // nil: every revision is stored
	now    time.Time
	mapped int
}

var start = time.Date(2026, 7, 13, 12, 0, 0, 0, time.UTC)

func newFeed() *feed {
	return &feed{archive: newArchive(), now: start, rules: identity.Matching{Feed: "blog", DetectRotation: true}}
}

// poll stores a document, whose items are divided by "|". An hour passes.
func (f *feed) poll(document string) identity.Plan {
	var items []entry.Item
	for spec := range strings.SplitSeq(document, "|") {
		items = append(items, item(spec))
	}
	return f.pollItems(items...)
}

func (f *feed) pollItems(items ...entry.Item) identity.Plan {
	document := make([]identity.Item, len(items))
	for i, whole := range items {
		head := whole
		head.Body = nil
		document[i] = identity.Item{
			Item:       head,
			SourceHash: fmt.Sprintf("%x", sha256.Sum256((&entry.Entry{Item: whole}).XML())),
			Map:        func() entry.Item { f.mapped++; return whole },
		}
	}
	plan := identity.Decide(document, f.archive, f.rules, f.now)
	if f.judged != nil {
		identity.Judge(&plan, f.archive, *f.judged, f.now)
	}
	f.carryOut(plan)
	f.rules.Suspects, f.rules.Pinned = plan.Suspects, f.rules.Pinned || plan.Pin
	f.now = f.now.Add(time.Hour)
	return plan
}

// item reads "guid link title body date", where "-" is none and the date is a
// day of January 2026, perhaps with a time, as in "2+9h41m". An enclosure and a
// category may follow.
func item(spec string) entry.Item {
	field := make([]string, 7)
	for i, word := range strings.Fields(spec) {
		field[i] = strings.TrimPrefix(word, "-")
	}
	it := entry.Item{GUID: field[0], Link: field[1], Title: field[2], Categories: strings.Fields(field[6])}
	if field[3] != "" {
		it.Body = paragraph(text(field[3]))
	}
	var day int
	date, clock, _ := strings.Cut(field[4], "+")
	if _, err := fmt.Sscan(date, &day); err == nil {
		sinceMidnight, _ := time.ParseDuration(clock)
		it.Published = january(day).Add(sinceMidnight)
	}
	if field[5] != "" {
		it.Enclosures = []entry.Enclosure{{URL: field[5]}}
	}
	return it
}

func january(day int) time.Time { return time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC) }

func text(s string) entry.Node { return entry.Node{Kind: entry.Text, Text: s} }

func paragraph(inline ...entry.Node) entry.Body {
	return entry.Body{{Kind: entry.Paragraph, Children: inline}}
}

// describe gives a plan as "+guid:a ~link:/b": a new entry, and an edit.
func describe(plan identity.Plan) string {
	var words []string
	name := func(e entry.Entry) string {
		if e.Basis == entry.BasisContent {
			return "content:" + e.Title
		}
		return string(e.Basis) + ":" + e.GUID
	}
	for _, e := range plan.Writes {
		if e.Revision == 1 {
			words = append(words, "+"+name(e))
		} else {
			words = append(words, "~"+name(e))
		}
	}
	for _, e := range plan.Suppressed {
		words = append(words, "suppressed "+name(e))
	}
	if plan.Deferred > 0 {
		words = append(words, fmt.Sprint("deferred ", plan.Deferred))
	}
	if plan.Doubted > 0 {
		words = append(words, fmt.Sprint("doubted ", plan.Doubted))
	}
	if plan.Suspects != nil {
		words = append(words, "suspect")
	}
	if plan.Pin {
		words = append(words, "pin")
	}
	return strings.Join(words, " ")
}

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
	}, func(r *identity.Matching) { r.DetectRotation = false })
	tell(t, map[string]story{
		"pinned, by title and body": {"1 /a A x 1", "+content:A", "2 /a A x 2", ""},
		"pinned, by a link":         {"1 /a A x 1", "+content:A", "2 /a New new 2", "~content:New", "3 /a New new 3", ""},
		"pinned, not by a shared link, or by the guid": {
			"1 / A x 1", "+content:A",
			"1 / C z 3 | 2 / B y 2", "+content:B +content:C"},
		"pinned, a text that comes back finds a free id": {
			"- /1 A x", "+content:A",
			"- /2 A x | - /1 B x", "~content:A +content:B"},
	}, func(r *identity.Matching) { r.Pinned = true })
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
	f.judged = &identity.Rules{MaxRevisions: 2}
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
		"newest first": {"a /a A x 1", "+guid:a",
			flood, "+guid:e +guid:f deferred 3",
			flood, "+guid:c +guid:d deferred 1",
			flood, "+guid:b"},
		"without dates, from the top": {"a /a A x", "+guid:a",
			"d /d D x | c /c C x | b /b B x", "+guid:c +guid:d deferred 1"},
		"edits do not count": {"a /a A x 1", "+guid:a",
			"c /c C x 3 | b /b B x 2 | a /a A y 1", "~guid:a +guid:b +guid:c"},
		"nor do repeats that wait": {"c /c C x 3 | b /b B x 2 | a /a A x 1", "+guid:a +guid:b +guid:c",
			"f /c C x 6 | e /b B x 5 | d /a A x 4", "doubted 3 suspect"},
	}, func(r *identity.Matching) { r.MaxNew = 2 })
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

func TestAnUnchangedItemIsNotMapped(t *testing.T) {
	const old = "c /c C x 3 | - /b B x 2 | - - A x 1 | - - Undated x"
	f := newFeed()
	for _, turn := range []struct {
		document string
		want     int
	}{{old, 4}, {old, 0}, {"d /d D x 4 | " + old, 1}, {"d /d D edited 4 | " + old, 1}} {
		f.mapped = 0
		if f.poll(turn.document); f.mapped != turn.want {
			t.Errorf("%q: %d items were mapped, want %d", turn.document, f.mapped, turn.want)
		}
	}
}

func TestAnotherMappingRevisesNothing(t *testing.T) {
	a := newArchive()
	for version, want := range []string{"+content:A", ""} {
		it := identity.Item{Item: item("- - A"), SourceHash: "same", Map: func() entry.Item { return item(fmt.Sprint("- - A ", version)) }}
		plan := identity.Decide([]identity.Item{it}, a, identity.Matching{Feed: "blog"}, start)
		if a.carryOut(plan); describe(plan) != want {
			t.Errorf("version %d: got %q, want %q", version, describe(plan), want)
		}
	}
}

// alike makes the n-th item of feeds whose items differ as little as they can.
var alike = map[string]func(n int) entry.Item{
	"by guid and link": func(n int) entry.Item {
		return entry.Item{GUID: fmt.Sprint(n), Link: fmt.Sprint("/", n), Title: "A", Published: start}
	},
	"by date": func(n int) entry.Item { return entry.Item{Link: "/", Title: "A", Published: january(-n)} },
	"by an image's query": func(n int) entry.Item {
		return entry.Item{GUID: "g", Published: start, Body: paragraph(entry.Node{Kind: entry.Image, URL: fmt.Sprint("/?", n)})}
	},
}

// series returns the items from first to last, changed by a guid's prefix.
func series(nth func(int) entry.Item, first, last int, prefix string) (items []entry.Item) {
	for n := first; n <= last; n++ {
		it := nth(n)
		it.GUID = prefix + it.GUID
		items = append(items, it)
	}
	return items
}

var alikeItems = flag.Int("items", 2_000, "the length of the documents in TestWorkIsBoundedByTheDocument")

func TestWorkIsBoundedByTheDocument(t *testing.T) {
	const perItem = 25
	size := *alikeItems
	for name, nth := range alike {
		t.Run(name, func(t *testing.T) {
			f := newFeed()
			poll := func(items []entry.Item) {
				t.Helper()
				f.work, f.mapped = 0, 0
				if f.pollItems(items...); f.work > perItem*len(items) || f.mapped > len(items) {
					t.Errorf("%d items cost %d answers and %d mappings", len(items), f.work, f.mapped)
				}
			}
			poll(series(nth, 1, size, ""))
			poll(series(nth, 1, size, "moved-"))
			if f.Len() != size {
				t.Errorf("%d entries for %d items", f.Len(), size)
			}
			poll(series(nth, size-4, size+5, "again-"))
		})
	}
}

func BenchmarkDecideAlike(b *testing.B) {
	for name, nth := range alike {
		for _, size := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				f, moved := newFeed(), series(nth, 1, size, "moved-")
				f.pollItems(series(nth, 1, size, "")...)
				for b.Loop() {
					f.pollItems(moved...)
				}
			})
		}
	}
}
