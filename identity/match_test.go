package identity_test

import (
	"slices"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

// A story is documents, each followed by what its poll must plan.
type story []string

// tell also checks that a document which was stored whole has no more to give.
func tell(t *testing.T, stories map[string]story, setUp ...func(*identity.Matching)) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			f := newFeed()
			for _, change := range setUp {
				change(&f.rules)
			}
			var plan identity.Plan
			for turn := range slices.Chunk(s, 2) {
				if plan = f.poll(turn[0]); describe(plan) != turn[1] {
					t.Fatalf("%q\n got %q\nwant %q", turn[0], describe(plan), turn[1])
				}
			}
			if again := f.poll(s[len(s)-2]); plan.Complete() && len(again.Writes) > 0 {
				t.Errorf("a second poll plans %q", describe(again))
			}
		})
	}
}

func TestBases(t *testing.T) {
	tell(t, map[string]story{
		"a guid":              {"a /a A x 1", "+guid:a"},
		"else the link":       {"- /a A x 1", "+link:/a"},
		"else the content":    {"- - A x 1", "+content:A"},
		"an id is as written": {"HTTP://A/ - A x 2 | http://a - B y 1", "+guid:http://a +guid:HTTP://A/"},
		"a fragment counts":   {"- /a#2 B y 2 | - /a#1 A x 1", "+link:/a#1 +link:/a#2"},

		"a shared guid":          {"g /b B y 2 | g /a A x 1", "+link:/a +link:/b"},
		"a shared guid and link": {"g / B y 2 | g / A x 1", "+content:A +content:B"},
		"a link that becomes shared": {
			"- / A x 1", "+link:/",
			"- / B y 2 | - / A x 1", "+content:B"},
		"a guid that stops being shared": {
			"g /b B y 2 | g /a A x 1", "+link:/a +link:/b",
			"g /b B edited 2", "~link:/b"},
		"the date tells equal texts apart":   {"- - A x 2 | - - A x 1", "+content:A +content:A"},
		"and after it the enclosures":        {"- - A x 1 2.mp3 | - - A x 1 1.mp3", "+content:A +content:A"},
		"even by their query":                {"- - A x 1 get?2 | - - A x 1 get?1", "+content:A +content:A"},
		"an item that is listed twice":       {"a /a A x 1 | a /a A x 1", "+guid:a"},
		"an item under two guids":            {"a /a A x 1 | b /a A x 1", "+guid:a"},
		"an item under two guids, reordered": {"a /a A x | b /a A x | c /c A x", "+guid:c +guid:a", "b /a A x | a /a A x | c /c A x", ""},

		"a taken guid gives way to the link": {
			"0 /a A x 1", "+guid:0",
			"0 /b B y 2 | 1 /a A x 1", "+link:/b"},
		"a taken link gives way to the content": {
			"- /0 A x 1", "+link:/0",
			"- /0 B y 2 | - /1 A x 1", "~link:/0 +content:B"},
	})
	tell(t, map[string]story{"an Atom id": {"a /a A x 1", "+atom-id:a"}},
		func(r *identity.Matching) { r.GUIDBasis = entry.BasisAtomID })
	tell(t, map[string]story{"from the link": {"a /a A x 1 | b - B y 2", "+link:/a +content:B", "c /a New new 3", "~link:/a"}},
		func(r *identity.Matching) { r.From = entry.BasisLink })
	tell(t, map[string]story{"from the content": {"a /a A x 1", "+content:A", "a /a B y 2", "+content:B"}},
		func(r *identity.Matching) { r.From = entry.BasisContent })
}

func TestMatching(t *testing.T) {
	tell(t, map[string]story{
		"1: id, title and body": {
			"b / A x 2 | a / A x 1", "+guid:a +guid:b",
			"b / A x 1 | a / A x 2", ""},

		"2: title, body and date":      {"a /a A x 1", "+guid:a", "new /a A x 1", ""},
		"2: a move is an edit":         {"a /a A x 1", "+guid:a", "new /new A x 1", "~guid:a"},
		"2: not on another date":       {"a /a A x 1", "+guid:a", "b /a A x 2", "+guid:b"},
		"2: with no date on either":    {"a - A x", "+guid:a", "new - A x", ""},
		"2: not with a date on one":    {"a - A x", "+guid:a", "b - A x 1", "+guid:b"},
		"2: not if the text is shared": {"a /a A x", "+guid:a", "c /c A x | b /b A x", "+guid:b +guid:c"},
		"2: before the id": {
			"0 /b B y 2 | 1 /a A x 1", "+guid:1 +guid:0",
			"0 /c C z 3 | 1 /b B y 2 | 2 /a A x 1", "+link:/c"},
		"2: of two, the one with its link": {
			"b /b A x 1 | a /a A x 1", "+guid:a +guid:b",
			"c /a A x 1 new.mp3 | d /b A x 1 new.mp3", "~guid:b ~guid:a"},
		"2: of two, the one with its enclosure": {
			"a - A x 1 1.mp3", "+guid:a",
			"c - A x 1 2.mp3 | b - A x 1 1.mp3", "+guid:c"},

		"3: the id":        {"a /a A x 1", "+guid:a", "a /new New new 2", "~guid:a"},
		"3: a change back": {"a /a A x 1", "+guid:a", "a /a A y 1", "~guid:a", "a /a A x 1", "~guid:a"},
		"3: before the link": {
			"b /b B y 1 | a /a A x 1", "+guid:a +guid:b",
			"a /b New new 1", "~guid:a"},

		"6: link and date":             {"a /a A x 1", "+guid:a", "new /a New new 1", "~guid:a"},
		"6: not if the link is shared": {"a / A x 1", "+guid:a", "c / C z 1 | b / B y 1", "+guid:b +guid:c"},
		"7: link and title": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"new /b B new 3 | a /a A x 1", "~guid:b"},
		"7: link and body": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"new /b New y 3 | a /a A x 1", "~guid:b"},
		"7: not both, which is a repeat": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"c /b B y 3 | a /a A x 1", "+guid:c"},
		"7: not the link alone": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"c /b C z 3 | a /a A x 1", "+guid:c"},
		"7: an empty title is no sign": {
			"b /b - y 2 | a /a A x 1", "+guid:a +guid:b",
			"c /b - z 3 | a /a A x 1", "+guid:c"},
		"7: nor is an empty body": {
			"b /b B - 2 | a /a A x 1", "+guid:a +guid:b",
			"c /b C - 3 | a /a A x 1", "+guid:c"},
		"7: not if no id is stored": {"a /a A x 1", "+guid:a", "b /a A y 2", "+guid:b"},
		"7: not if only its own is": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"a /b B z 3 | c /a A x 1", "+link:/b"},

		"an entry takes one item": {"a /a A x 1", "+guid:a", "c /c A x 1 | b /a A x 1", "+guid:c"},
		"a site moves, and goes on": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"C /C C z 3 | B /B B y 2 | A /A A x 1", "~guid:a ~guid:b +guid:C suspect",
			"C /C C z 3 | B /B B edited 2", "~guid:b"},
		"news pushes no entry out of sight": {
			"d /d D x | c /c C x | b /b B x | a /a A x", "+guid:a +guid:b +guid:c +guid:d",
			"e /e E x | new /a A x", "+guid:e"},
		"an entry that another item's date brought into sight stays there": {
			"f - F x 9 | e - E x 8 | d - D x 7 | c - C x 6 | b - B x 5 | z - Z x 4 | y - Y x 3 | x - X x 2 | a /a A x 1",
			"+guid:a +guid:x +guid:y +guid:z +guid:b +guid:c +guid:d +guid:e +guid:f",
			"new /a A edited 10 | g - G x 1 | f - F x 9", "~guid:a +guid:g",
			"new /a A edited 10 | g - G x 1 | f - F x 9", ""},
		"a status feed loses nothing": {
			"1 / Backup OK 1", "+guid:1",
			"2 / Backup OK 2", "+guid:2",
			"4 / Backup OK 4 | 3 / Backup OK 3", "+guid:3 +guid:4"},
	})
}

// news is enough later posts to push an entry out of the newest.
const news, newsStored = "z - Z z 29 | y - Y y 28 | x - X x 27 | w - W w 26 | v - V v 25", "+guid:v +guid:w +guid:x +guid:y +guid:z"

func TestRespelledAddresses(t *testing.T) {
	tell(t, map[string]story{
		"a slash, with the title":      {"/a - A x 1", "+guid:/a", "/a/ - A y 2", "~guid:/a"},
		"index.html, with the body":    {"/a/index.html - A x", "+guid:/a/index.html", "/a/ - B x", "~guid:/a/index.html"},
		"www and https, with the date": {"- http://www.s/a?p=1 A x 1", "+link:http://www.s/a?p=1", "- https://s/a/?p=1 B y 1", "~link:http://www.s/a?p=1"},
		"the guid and date alone":      {"http://s/a - A x 1", "+guid:http://s/a", "https://s/a - A x 2", ""},
		"the link, under a new guid":   {"a /a A x 1", "+guid:a", "b /a/ B y 1", "~guid:a"},
		"an old entry":                 {"http://s/a - A x 1", "+guid:http://s/a", news, newsStored, "https://www.s/a/ - A y 2", "~guid:http://s/a"},
		"and its next edit":            {"- /a A x 1", "+link:/a", "- /a/ A x 1", "~link:/a", "- /a/ A y 2", "~link:/a"},

		"not with nothing else in common": {"/a - A x 1", "+guid:/a", "/a/ - B y 2", "+guid:/a/"},
		"not another query or fragment":   {"- /a?1#1 A x", "+link:/a?1#1", "- /a?1#2 A y", "+link:/a?1#2", "- /a?2#1 A z", "+link:/a?2#1"},
		"not another file":                {"- /a A x", "+link:/a", "- /aindex.html A y", "+link:/aindex.html"},
		"two posts keep apart": {
			"- /a A x 1", "+link:/a",
			"- /a/ A y 1 | - /a A x 1", "+link:/a/",
			"- /a/ A edited 1", "~link:/a/",
			"- /a A again 1", "~link:/a"},
		"neither of two takes a third's entry": {"- /a A x 1", "+link:/a", "- /a/ A y 1 | - /a/index.html A z 1", "+link:/a/index.html +link:/a/"},
	})
}

func TestTitleAndTime(t *testing.T) {
	stories := map[string]story{
		"a new id":      {"a /a A x 1+9h41m", "+guid:a", "b /b A y 1+9h41m", "~guid:a"},
		"an old entry":  {"- /a A x 1+7s", "+link:/a", news, newsStored, "- /b A y 1+7s", "~link:/a"},
		"half past ten": {"a /a A x 1+10h30m", "+guid:a", "b /b A y 1+10h30m", "~guid:a"},

		"not at another time":        {"a /a A x 1+7s", "+guid:a", "b /b A y 1+8s", "+guid:b"},
		"not without a title":        {"a /a - x 1+7s", "+guid:a", "b /b - y 1+7s", "+guid:b"},
		"not while the id is listed": {"a /a A x 1+7s", "+guid:a", "b /b A y 1+7s | a /c C z 2 | a /d D w 3", "+guid:b +link:/c +link:/d"},
		"not if two items have both": {"a /a A x 1+7s", "+guid:a", "c /c A z 1+7s | b /b A y 1+7s", "+guid:b +guid:c"},
		"nor if two entries have":    {"b /b A y 1+7s | a /a A x 1+7s", "+guid:a +guid:b", "c /c A z 1+7s", "+guid:c"},
	}
	for zone, midnight := range map[string]string{"London": "1", "New York": "1+5h", "Delhi": "1+18h30m", "Kathmandu": "1+18h15m", "St. John's": "1+3h30m"} {
		stories["not at midnight in "+zone] = story{"a /a A x " + midnight, "+guid:a", "b /b A y " + midnight, "+guid:b"}
	}
	tell(t, stories)
}

func TestRelistedStories(t *testing.T) {
	const first, second = "a#2 /a A x 1", "a#5 /a A x 1+6h"
	tell(t, map[string]story{
		"in one fetch":                   {second + "|" + first, "+guid:a#2", second, ""},
		"in the next":                    {second, "+guid:a#5", second + "|" + first, "", first, ""},
		"in the other's place":           {first, "+guid:a#2", "a /a A x 1+23h", ""},
		"both edited":                    {first, "+guid:a#2", "a#5 /a A y 1+6h | a#2 /a A y 1", "~guid:a#2"},
		"both edited, under other guids": {first, "+guid:a#2", "a#6 /a A y 1+6h | a#3 /a A y 1", "~guid:a#2"},
		"one a day is kept":              {"a#3 /a A x 2+16h | a#2 /a A x 1+20h | a#1 /a A x 1", "+guid:a#1 +guid:a#3"},

		"not a day apart":        {first, "+guid:a#2", "a#5 /a A x 2", "+guid:a#5"},
		"not with another body":  {"a#5 /a A y 1+6h |" + first, "+guid:a#2 +guid:a#5", "a#7 /a A z 1+7h", "+guid:a#7"},
		"not with another link":  {"a#5 /a#5 A x 1+6h |" + first, "+guid:a#2 +guid:a#5", "a#7 /a#7 A x 1+7h", "+guid:a#7"},
		"not with another file":  {second + " 5.mp3 |" + first, "+guid:a#2 +guid:a#5", "a#7 /a A x 1+7h 7.mp3", "+guid:a#7"},
		"not under another guid": {"b#5 /a A x 1+6h |" + first, "+guid:a#2 +guid:b#5", "c#2 /a A x 1+7h", "+guid:c#2"},
	})
	tell(t, map[string]story{"the listing that is wanted": {second + "|" + first + " - ad", "+guid:a#5"}}, func(r *identity.Matching) {
		r.Wants = func(it entry.Item) bool { return len(it.Categories) == 0 }
	})
}

func TestDuplicatesThatAreStoredStayAsTheyAre(t *testing.T) {
	f := newFeed()
	f.rules.From = entry.BasisGUID
	f.poll("a#5 /a A x 1+6h | a#2 /a A x 1 | /b - B x 2+7s")
	f.poll("/b/ - B y 2+7s")
	f.rules.From = ""
	for _, turn := range [][2]string{
		{"a#5 /a A x 1+6h | a#2 /a A x 1 | /b/ - B y 2+7s", ""},
		{"a#5 /a A y 1+6h | a#2 /a A y 1 | /b/ - B z 2+7s", "~guid:/b/ ~guid:a#2 ~guid:a#5"},
	} {
		if got := describe(f.poll(turn[0])); got != turn[1] {
			t.Errorf("%q: got %q, want %q", turn[0], got, turn[1])
		}
	}
}

func TestReleasesUnderOneLink(t *testing.T) {
	const first, second = "- /get v1 x 1", "- /get v2 y 2"
	afterTwo := func(more ...string) story { return append(story{first, "+link:/get", second, "+content:v2"}, more...) }
	tell(t, map[string]story{
		"each is an entry":           afterTwo("- /get v3 z 3", "+content:v3"),
		"an edit is of the latest":   afterTwo("- /get v2 fixed 2", "~content:v2", "- /get v2 again 3", "~content:v2", "- /get v2 again 4", ""),
		"or of the one of its date":  afterTwo("- /get v1 fixed 1", "~link:/get"),
		"with an earlier one's body": afterTwo("- /get v3 x 3 | a /a A x 1", "+guid:a +content:v3", "- /get v4 y 4 | a /a A x 1", "+content:v4"),
		"with an earlier one's text": afterTwo("- /get v1 x 3", "+content:v1", "- /get v2 y 4", "+content:v2"),
		"an old one is edited":       afterTwo(news, newsStored, "- /get v2 fixed 2", "~content:v2"),
		"without bodies":             {"- /get v1 - 1", "+link:/get", "- /get v2 - 2", "+content:v2"},

		"not with the title": {first, "+link:/get", "- /get v1 y 2", "~link:/get"},
		"not with the body":  {first, "+link:/get", "- /get v2 x 2", "~link:/get"},
		"not with the date":  {first, "+link:/get", "- /get v2 y 1", "~link:/get"},
		"not without dates":  {"- /get v1 x", "+link:/get", "- /get v2 y", "~link:/get"},
	})
	tell(t, map[string]story{"from the link": {first, "+link:/get", second, "~link:/get"}},
		func(r *identity.Matching) { r.From = entry.BasisLink })
}

func TestFewerDuplicatesInAPinnedFeed(t *testing.T) {
	tell(t, map[string]story{
		"a respelled link": {"1 /a A x 1", "+content:A", "2 /a/ A y 2", "~content:A"},
		"a title and time": {"1 /a A x 1+7s", "+content:A", "2 /b A y 1+7s", "~content:A"},
		"a relisting":      {"1#2 /a A x 1 | 1#5 /a A x 1+6h", "+content:A"},
		"a release":        {"- /get v1 x 1", "+content:v1", "- /get v2 y 2", "+content:v2", "- /get v2 z 3", "~content:v2"},
	}, func(r *identity.Matching) { r.Pinned = true })
}

func TestTrustedGUIDsAreNotGuessedAt(t *testing.T) {
	tell(t, map[string]story{
		"a spelling":       {"/a - A x 1", "+guid:/a", "/a/ - A y 2", "+guid:/a/"},
		"a title and time": {"a - A x 1+7s", "+guid:a", "b - A y 1+7s", "+guid:b"},
		"a relisting":      {"a#2 - A x 1+2h | a#1 - A x 1+1h", "+guid:a#1 +guid:a#2", "a#3 - A x 1+3h", "+guid:a#3"},
	}, func(r *identity.Matching) { r.From = entry.BasisGUID })
}

// These are the cases that the package's doc lists.
func TestCasesThatCannotBeToldApart(t *testing.T) {
	tell(t, map[string]story{
		"a reused id is taken for an edit":                  {"0 /a A x 1", "+guid:0", "0 /b B y 2", "~guid:0"},
		"a reused link and date are taken for an edit":      {"a / A x 1", "+guid:a", "b / B y 1", "~guid:a"},
		"a reused link and title are taken for an edit":     {"b /s Backup OK 2 | a /a A x 1", "+guid:a +guid:b", "c /s Backup failed 3 | a /a A x 1", "~guid:b"},
		"a repeat without a date is taken for the original": {"a - Backup OK", "+guid:a", "b - Backup OK", ""},
		"a repeat without an id is taken for the original":  {"- - Backup OK 1", "+content:Backup", "- - Backup OK 2", ""},
		"a repeat within a day is taken for a relisting":    {"s#1 / Backup OK 1", "+guid:s#1", "s#2 / Backup OK 1+1h", ""},
		"a reused title and time are taken for an edit":     {"a /a Alert x 1+7s", "+guid:a", "b /b Alert y 1+7s", "~guid:a"},
		"an edit of everything is taken for a release":      {"- /a A x 1", "+link:/a", "- /a B y 2", "+content:B"},
		"a change in a query alone is not seen":             {"a - A x 1 get?1", "+guid:a", "b - A x 1 get?2", ""},

		"an edit without id or link is taken for news":    {"- - A x 1", "+content:A", "- - A y 1", "+content:A"},
		"a move with an edit is taken for news":           {"a /a A x 1", "+guid:a", "A /A A y 1", "+guid:A"},
		"a new id with a new date is taken for a repeat":  {"a /a A x 1", "+guid:a", "A /a A x 2", "+guid:A"},
		"a new id with an undated edit is taken for news": {"a /a A x", "+guid:a", "A /a A y", "+guid:A"},
		"an old item with a new id and no known date is taken for news": {
			"c /c C z | b /b B y | a - A x", "+guid:a +guid:b +guid:c",
			"A - A x", "+guid:A"},
		"ids and dates that rotate slowly are taken for repeats": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"d /b B y 4 | c /a A x 3", "doubted 2 suspect",
			"d /b B y 4 | c /a A x 3", "+guid:c +guid:d"},
		"a repeat in a pinned feed is taken for the original": {
			"b /b B y 2 | a /a A x 1", "+guid:a +guid:b",
			"d /b B y 4 | c /a A x 3", "doubted 2 suspect",
			"f /b B y 6 | e /a A x 5", "pin",
			"g /a A x 7 | f /b B y 6", ""},
	})
}

func TestWants(t *testing.T) {
	tell(t, map[string]story{
		"an unwanted item":                 {"b /b B y 2 - ad | a /a A x 1", "+guid:a"},
		"an unwanted edit":                 {"a /a A x 1", "+guid:a", "a /a A y 1 - ad", ""},
		"it still shares its guid":         {"g /b B y 2 - ad | g /a A x 1", "+link:/a"},
		"listed again, as one that is not": {"a /a A x 1 - ad | a /a A x 1 - news", "+guid:a"},
	}, func(r *identity.Matching) {
		r.Wants = func(it entry.Item) bool { return len(it.Body) > 0 && !slices.Contains(it.Categories, "ad") }
	})
}

func TestAMoveTakesTheAddressesInABodyAlong(t *testing.T) {
	const before, after = "http://old.example", "https://new.example"
	post := func(site, path, words string, day int) entry.Item {
		return entry.Item{GUID: site + path, Link: site + path, Title: "Tides", Published: january(day), Body: paragraph(
			entry.Node{Kind: entry.Image, URL: site + "/chart.png"},
			entry.Node{Kind: entry.Link, URL: "https://other.example/", Children: []entry.Node{text(words)}},
		)}
	}
	for name, test := range map[string]struct {
		item entry.Item
		want string
	}{
		"moved":        {post(after, "/a", "x", 1), "~guid:" + before + "/a"},
		"other words":  {post(after, "/a", "y", 1), "+guid:" + after + "/a"},
		"another date": {post(after, "/a", "x", 2), "+guid:" + after + "/a"},
		"another path": {post(after, "/b", "x", 1), "+guid:" + after + "/b"},
	} {
		f := newFeed()
		f.pollItems(post(before, "/a", "x", 1))
		if got := describe(f.pollItems(test.item)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if again := describe(f.pollItems(test.item)); again != "" {
			t.Errorf("%s: a second poll plans %q", name, again)
		}
	}
}
