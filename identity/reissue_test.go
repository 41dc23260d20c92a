package identity_test

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
)

func TestReissues(t *testing.T) {
	const other = " | o /o O o 1"
	long := strings.Repeat("word,", 60)
	lead := strings.Repeat("word,", 15)
	then := func(first, second, want string) story {
		return story{first + other, "+guid:o +guid:a", second + other, want}
	}
	tell(t, map[string]story{
		"a long post gets a new date": then("a http://s/a A "+long+" 2", "b http://s/a A "+long+" 20", ""),
		"an old one does":             {"tag:1 http://s/a A " + long + " 2", "+guid:tag:1", news, newsStored, "tag:2 http://s/a A " + long + " 20", ""},
		"not a short notice":          then("a /a A x 2", "b /a A x 2+3h", "+guid:b"),
		"not under the home page":     then("a http://s/ A "+long+" 2", "b http://s/ A "+long+" 3", "+guid:b"),
		"not in a feed of one item":   {"a http://s/a A " + long + " 2", "+guid:a", "b http://s/a A " + long + " 3", "+guid:b"},

		"a new slug":                 then("a /a A "+lead+"x 2", "b /b A "+lead+"x 2+5h", "~guid:a"),
		"and then a new date":        append(then("a /a A "+lead+"x 2", "/b /b A "+lead+"x 2+5h", "~guid:a"), "/b /b A "+lead+"x 4"+other, ""),
		"every link moves":           {"b http://s/b.html B y 2 | a http://s/a A x 1", "+guid:a +guid:b", "B http://s/p/b/ B y 2+5h | A http://s/p/a A x 1+5h", "~guid:a ~guid:b"},
		"a new site, with an edit":   then("a http://s/a A x 2", "b http://t/a A y 2", "~guid:a"),
		"not another site's post":    then("a http://s/a A x 2", "b http://t/a A y 2+1h", "+guid:b"),
		"with a new thumbnail":       then("a /a A "+lead+"x 2 1.jpg", "b /b A "+lead+"x 2+5h 2.jpg", "~guid:a"),
		"not the next day":           then("a /a A "+lead+"x 2", "b /b A "+lead+"x 2+23h", "+guid:b"),
		"not the next number":        then("a /n/9f A "+lead+"x 2", "b /n/a10 A "+lead+"x 2+5h", "+guid:b"),
		"not a title's second use":   then("a /shut/ A "+lead+" 2", "b /shut-2/ A "+lead+" 2+5h", "+guid:b"),
		"not a few words":            then("a http://s/mail-down A x 2", "b http://s/slow-disks A x 2+5h", "+guid:b"),
		"not with other words":       then("a /a A "+lead+"x 2", "b /b A "+lead+"y 2+5h", "+guid:b"),
		"not with no words":          then("a /a A - 2", "b /b A - 2+5h", "+guid:b"),
		"not with another recording": then("a /a A "+lead+"x 2 1.mp3", "b /b A "+lead+"x 2+5h 2.mp3", "+guid:b"),
		"not beside the first":       then("a /a A "+lead+"x 2", "b /b A "+lead+"x 2+5h | a /a A "+lead+"x 2", "+guid:b"),
		"not one of a series":        append(then("a /a A "+lead+"x 2", "b /b A "+lead+"x 3", "+guid:b"), "c /c A "+lead+"x 3+5h"+other, "+guid:c"),

		"an episode":            then("a - A x 2 1.mp3", "b - A x 4 1.mp3", ""),
		"with other notes":      then("a /a A x 2 1.mp3", "b /b A y 4 1.mp3", "~guid:a"),
		"not a rerun":           then("a - A x 2 1.mp3", "b - A x 9 1.mp3", "+guid:b"),
		"not another query":     then("a - A x 2 get.mp3?1", "b - A x 3 get.mp3?2", "+guid:b"),
		"not a thumbnail":       then("a - A x 2 logo.jpg", "b - A y 3 logo.jpg", "+guid:b"),
		"not the next bulletin": {"a - A x 2 now.mp3", "+guid:a", "b - A x 2+1h now.mp3", "+guid:b"},
	})
	tell(t, map[string]story{"not a trusted guid": then("a /a A "+lead+"x 2", "b /b A "+lead+"x 2+5h", "+guid:b")},
		func(r *identity.Matching) { r.From = entry.BasisGUID })
}

func TestANewSlugOrARepeatedNotice(t *testing.T) {
	words := strings.Repeat("word,", 15)
	first, second := "tag:a http://s/mail-down A "+words+" 2", "tag:b http://s/slow-disks A "+words
	tell(t, map[string]story{
		"the feed reaches further back": {first + " | o /o O o 1", "+guid:o +guid:tag:a", second + " 2+5h | o /o O o 1", "~guid:tag:a"},
		"the oldest stays the oldest":   {"o /o O o 3 | " + first, "+guid:tag:a +guid:o", "o /o O o 3 | " + second + " 2+5h", "~guid:tag:a"},
		"it pushes out the oldest":      {"o /o O o 2+1h | " + first, "+guid:tag:a +guid:o", second + " 2+5h | o /o O o 2+1h", "+guid:tag:b"},
		"so it does with other news":    {first, "+guid:tag:a", "o /o O o 3 | " + second + " 2+5h", "+guid:tag:b +guid:o"},
		"the only one keeps its date":   {first, "+guid:tag:a", second + " 2", "~guid:tag:a"},
		"the only one gets a later one": {first, "+guid:tag:a", second + " 2+5h", "+guid:tag:b"},
	})
}

func TestFromAtomToRSS(t *testing.T) {
	for _, after := range []string{"/b/ - B new 2+5h | /a/ - A new 1+5h", "2 /b/ B new 2+5h | 1 /a/ A new 1+5h"} {
		f := newFeed()
		f.rules.GUIDBasis = entry.BasisAtomID
		f.poll("/b /b B y 2 | /a /a A x 1")
		f.rules.GUIDBasis = entry.BasisGUID
		if got, want := describe(f.poll(after)), "~atom-id:/a ~atom-id:/b"; got != want {
			t.Errorf("%q: got %q, want %q", after, got, want)
		}
	}
}
