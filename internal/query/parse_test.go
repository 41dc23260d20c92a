package query

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
)

func testEnv(saved map[string]string) Env {
	return Env{
		Time: func(text string) (time.Time, error) { return time.Parse(time.DateOnly, text) },
		Saved: func(name string) (string, error) {
			if text, ok := saved[name]; ok {
				return text, nil
			}
			return "", errors.New("unknown")
		},
	}
}

func day(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }

// known returns all there is to know of an entry, from its revisions, newest first.
func known(read, starred bool, revisions ...*entry.Entry) Subject {
	date := Span{revisions[0].Published, revisions[0].Published}
	s := Subject{
		Source: NewSource(entry.Feed{Name: "blog", Title: "Bob’s Blog", Tags: []string{"Go"}}), Date: date, Published: date,
		Mark: func() (bool, bool) { return read, starred }, AllEarlier: true,
		Revised: Is(len(revisions) > 1), Edited: Is(revisions[0].LastEdit().Revision > 0), Changed: No,
	}
	for i, e := range revisions {
		if text := (search.Text{Entry: e, HasBody: true}); i == 0 {
			s.Current = text
		} else {
			s.Earlier = append(s.Earlier, text)
		}
	}
	return s
}

func TestWhatPeopleType(t *testing.T) {
	const text = "Taiwan said: c++ or f(x, y) :-) is 27\" wide. Re: https://example.org/a_(b) 使用AI技术, 東京都 for @bob. "
	before, e := searchedEntry("Old news", text+"Five euros."), searchedEntry("The red fox", text+"Nine euros.")
	e.Revision, e.Published, e.Link, e.Categories = 2, day(5), "https://blog.example/fox", []string{"Wild life", "Garden"}
	e.Enclosures = []entry.Enclosure{{URL: "https://blog.example/a.mp3"}}
	env := testEnv(map[string]string{"either": "wolf OR fox", "open": `"red fox`})
	for want, queries := range map[Truth][]string{
		Yes: {
			"", "wolf OR fox", "fox OR wolf bear", "(wolf)OR(fox)", "fox AND red", "fox NOT wolf", "NOT NOT fox", "-(fox wolf)", "fox −wolf", "c++ or fox",
			"(c++)", "f(x, y)", "(f(x, y) OR wolf)", ":-)", `27"`, "re: fox", "https://example.org/a_(b)", `"@bob"`, "@", `fox ""`,
			`"AI"`, `"技术"`, `"京都"`, "„red fox“", `"c++"`, `"taiwan"`, "TITLE:Fox", `title:(wolf OR "red fox")`, "author:edit", "link:example/fox",
			`category:"wild life"`, "feed:blog", `feed:"bob's blog"`, "tag:go", "@either red", "@open nine", "is:Unread", "is:starred", "is:edited",
			"has:audio", "since:2025-01-05", "before:2025-01-06", "was:five", `was:"old news"`, "edited:title", "edited:body",
		},
		No: {
			"wolf or fox", "wolf bear OR lynx", "-(fox OR wolf)", "NOT fox", `"wan"`, `"red fo"`, "title:euros", `author:"edit"`, `category:"life garden"`,
			"feed:blo", "feed://blog", "tag:g", "-@either", "is:read", "is:changed", "is:muted", "has:video", "has:image", "since:2025-01-06",
			"before:2025-01-05", "was:euros", "was:nine", "five", ":-(", "1)", "link::new",
		},
	} {
		for _, text := range queries {
			s := known(false, true, e, before)
			if expr, err := Parse(text, env); err != nil || expr.Match(&s, false) != want {
				t.Errorf("%s: want %d; the error is %v", text, want, err)
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	saved := map[string]string{"a": "x @b", "b": "-@a", "blank": " ", "s0": "x"}
	for i := range 15 {
		saved[fmt.Sprint("s", i+1)] = strings.Repeat(fmt.Sprintf("@s%d ", i), 100)
	}
	for text, want := range map[string]string{
		"is:unraed": "is:unread, is:read, is:starred, is:edited, is:changed, is:muted", "has:": "has:audio, has:video, has:image",
		"edited:link": "edited:title, edited:body", "title: fox": "right behind", `title:""`: "right behind", "since:soon": "since:soon",
		"OR": "each side", "a OR": "each side", "a OR OR b": "each side", "a AND": "each side", `a OR ""`: "each side", "a NOT": "NOT needs",
		"(a": "not closed", "a OR b)": "no opening", "(a))": "no opening", ")": "no opening", "-()": "nothing in it", `""`: "empty", "-\u00AD": "empty",
		"@a": "circle: @a, @b, @a", "@blank": "empty", "@c": "unknown", "@s15": "longer",
		strings.Repeat("a", MaxLength+1): "longer", strings.Repeat("(", MaxDepth+1) + "a": "deep", strings.Repeat("NOT ", MaxDepth+1) + "a": "deep",
	} {
		if _, err := Parse(text, testEnv(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", text, err, want)
		}
	}
}

// stages returns ever more of what is known, as a Reader learns it.
func stages(all Subject) []Subject {
	e := all.Current.Entry
	head := *e
	head.Body = nil
	list := []Subject{{Source: all.Source}}
	for _, text := range []search.Text{{}, {Sketch: search.NewSketch(e, 64)}, {Skim: search.NewSkim(e.XML())}, {Entry: &head}, all.Current} {
		s := all
		s.Current, s.Earlier, s.AllEarlier = text, nil, false
		list = append(list, s)
	}
	return append(list, all)
}

func TestEachStageAgreesWithANaiveEvaluator(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	word := func() string { return []string{"fox", "foxes", "wolf", "ox", "heron"}[dice.IntN(5)] }
	for range 3000 {
		read, starred := dice.IntN(2) == 0, dice.IntN(2) == 0
		var revisions []*entry.Entry
		for n := 1 + dice.IntN(3); n > 0; n-- {
			e := searchedEntry(word(), word()+" "+word())
			e.Revision, e.Published, e.Authors = n, day(5), []string{word()}
			revisions = append(revisions, e)
		}
		all := func(e *entry.Entry) string { return e.Title + " " + e.Body.PlainText() }
		type naive func(*entry.Entry) bool
		var random func(depth int) (string, naive)
		random = func(depth int) (string, naive) {
			w := word()
			switch dice.IntN(7 + 6*min(depth, 1)) {
			case 0:
				return w, func(e *entry.Entry) bool { return strings.Contains(all(e), w) }
			case 1:
				return `"` + w + `"`, func(e *entry.Entry) bool { return slices.Contains(strings.Fields(all(e)), w) }
			case 2:
				return "title:" + w, func(e *entry.Entry) bool { return strings.Contains(e.Title, w) }
			case 3:
				return `author:"` + w + `"`, func(e *entry.Entry) bool { return e.Authors[0] == w }
			case 4:
				return "is:unread", func(*entry.Entry) bool { return !read }
			case 5:
				return "is:starred", func(*entry.Entry) bool { return starred }
			case 6:
				has := func(e *entry.Entry) bool { return strings.Contains(all(e), w) }
				return "was:" + w, func(*entry.Entry) bool { return !has(revisions[0]) && slices.ContainsFunc(revisions, has) }
			}
			a, isA := random(depth - 1)
			b, isB := random(depth - 1)
			switch dice.IntN(3) {
			case 0:
				return "(" + a + " OR " + b + ")", func(e *entry.Entry) bool { return isA(e) || isB(e) }
			case 1:
				return "-(" + a + " " + b + ")", func(e *entry.Entry) bool { return !(isA(e) && isB(e)) }
			}
			return "(" + a + " -(" + b + "))", func(e *entry.Entry) bool { return isA(e) && !isB(e) }
		}
		text, holds := random(3)
		expr, err := Parse(text, testEnv(nil))
		if err != nil {
			t.Fatal(text, err)
		}
		for history, want := range map[bool]bool{false: holds(revisions[0]), true: slices.ContainsFunc(revisions, holds)} {
			for i, s := range stages(known(read, starred, revisions...)) {
				if got := expr.Match(&s, history); got != Is(want) && (got != Maybe || s.AllEarlier) {
					t.Fatalf("%s, history %t, stage %d: got %d, want %t", text, history, i, got, want)
				}
			}
		}
	}
}

// FuzzParse holds that only a blank text means "all", and that no answer is overturned.
func FuzzParse(f *testing.F) {
	f.Add(`-(a OR title:"b c) @x is:read`, "b c")
	f.Add("NOT has:(audio image) was:f(x) :-)", "f(x)")
	f.Fuzz(func(t *testing.T, text, title string) {
		expr, err := Parse(text, testEnv(map[string]string{"x": "a"}))
		if err != nil {
			return
		} else if (expr == nil) != (strings.TrimSpace(text) == "") {
			t.Fatalf("%q gives %v", text, expr)
		}
		e, err := entry.Parse(searchedEntry(title, "a body").XML())
		if err != nil {
			t.Fatal(err)
		}
		e.Published = day(5)
		all := known(true, false, &e)
		want := expr.Match(&all, false)
		for i, s := range stages(all) {
			if got := expr.Match(&s, false); want == Maybe || got == -want {
				t.Errorf("%q in %q, stage %d: got %d, and then %d", text, title, i, got, want)
			}
		}
	})
}
