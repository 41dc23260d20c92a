package query

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/internal/xmltext"
)

// searchedEntry has a paragraph whose runs are plain and linked in turn.
func searchedEntry(title string, runs ...string) *entry.Entry {
	paragraph := entry.Node{Kind: entry.Paragraph}
	for i, run := range runs {
		node := entry.Node{Text: run}
		if i%2 == 1 {
			node = entry.Node{Kind: entry.Link, URL: "https://example.org/hidden?a>b", Children: []entry.Node{node}}
		}
		paragraph.Children = append(paragraph.Children, node)
	}
	return &entry.Entry{ID: "sha256:00", Revision: 1, Item: entry.Item{Title: title, Authors: []string{"Editors"}, Body: entry.Body{paragraph}}}
}

// words returns nil for a query that has a mistake.
func words(text string) *Expr {
	e, _ := Parse(text, testEnv(nil))
	return e
}

func highlights(text string) search.Terms { return words(text).Highlights(search.TitleOrBody) }

func answer(e *Expr, text search.Text) Truth {
	return e.Match(&Subject{Source: NewSource(entry.Feed{}), Current: text}, false)
}

// isFound puts an entry to each test, as a Reader does.
func isFound(s *Expr, e *entry.Entry) bool {
	return s != nil && answer(s, search.Text{Sketch: search.NewSketch(e, search.MaxSketch)}) != No &&
		answer(s, search.Text{Skim: search.NewSkim(e.XML())}) != No && answer(s, search.Text{Entry: e, HasBody: true}) == Yes
}

func TestASketchRulesOutMostOtherWords(t *testing.T) {
	var list []string
	for n := range 2000 {
		list = append(list, strconv.FormatUint(xxhash.Sum64String(strconv.Itoa(n)), 36)[:7])
	}
	sketch, passed := search.NewSketch(searchedEntry("", strings.Join(list[:1000], " ")), search.MaxSketch), [2]int{}
	for i, word := range list {
		if answer(words(word), search.Text{Sketch: sketch}) != No {
			passed[i/1000]++
		}
	}
	if passed[0] != 1000 || passed[1] > 5 {
		t.Errorf("of 1,000 each, %d of its own words pass and %d others", passed[0], passed[1])
	}
}

func TestSearch(t *testing.T) {
	e := searchedEntry("Straße und ÄPFEL", "The quick ", "brown", " fox is un", "believ", "able. R&D on Vec<T> isn’t cafe\u0301 talk: Привет, 日本語, well-known.")
	for query, want := range map[string]bool{
		"FOX": true, "fox quick": true, "fox wolf": false, "äpfel fox": true, "STRASSE": true,
		`"quick brown fox"`: true, `"quick   brown`: true, `“quick brown”`: true, `"fox brown"`: false, `"äpfel the"`: false,
		"fox -wolf": true, "fox -quick": false, `-"brown fox"`: false, `-"fox brown"`: true, "well-known": true,
		"unbelievable": true, "r&d": true, "vec<t>": true, "isn't": true, "café": true, "пРИВЕТ": true, "本語": true,
		"paragraph": false, "amp": false, "hidden": false, "editors": false, "sha256": false, ".*": false,
	} {
		s := words(query)
		if got := isFound(s, e); got != want {
			t.Errorf("%s: got %t, want %t", query, got, want)
		}
	}
}

func TestSearchFindsWhatIsSeen(t *testing.T) {
	for query, text := range map[string]string{
		"hauptstraße": "Haupt\u00ADstra\u00ADße", "covid-19": "COVID\u201119", "tcp/ip": "TCP/\u200BIP",
		"istanbul": "İstanbul", "ışık": "IŞIK", "l'fin": "l’ﬁn",
	} {
		if !isFound(words(query), searchedEntry("", text)) {
			t.Errorf("%s does not find %+q", query, text)
		}
	}
}

func TestSpans(t *testing.T) {
	for _, c := range []struct{ query, text, want string }{
		{"fox -a", "A Fox, a fox", "A [Fox], a [fox]"},
		{"strasse ist", "Die Straße ist", "Die [Straße] [ist]"},
		{`"b cd" c`, "a  b \n cd e", "a  [b \n cd] e"},
		{`"ai"`, "said AI, Taiwan", "said [AI], Taiwan"},
		{"é", "cafe\u0301s", "caf[e\u0301]s"},
		{"bc", "a \u200B b\u00ADc d", "a \u200B [b\u00ADc] d"},
		{"", "text", "text"},
	} {
		got, end := "", 0
		for _, span := range highlights(c.query).Spans(c.text) {
			got, end = got+c.text[end:span[0]]+"["+c.text[span[0]:span[1]]+"]", span[1]
		}
		if got += c.text[end:]; got != c.want {
			t.Errorf("%s: got %q, want %q", c.query, got, c.want)
		}
	}
}

func TestSnippet(t *testing.T) {
	filler := strings.Repeat("some words ", 40)
	for _, c := range []struct{ body, want string }{
		{"A short fox.", "A short fox."},
		{filler + "fox.", "…words some words some words fox."},
		{"Straße\n" + filler + "\nÄ Fox.\nfox", "…some words some words Ä Fox. fox"},
		{filler, strings.Repeat("some words ", 14) + "some…"},
		{"", ""},
	} {
		if got := highlights("fox").Snippet(c.body); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// FuzzSearch holds that neither the sketch nor the test on raw bytes costs a match, and that
// spans and snippets cut no character.
func FuzzSearch(f *testing.F) {
	f.Add(`"a b" -c`, "A", " b")
	f.Add("é ß", "e", "\u0301 SS")
	f.Add("≮&", "<", "\u0338&")
	f.Add("is", "I", "\u0307s")
	f.Add("fox", "", "\u0338 fox")
	f.Add("é ßz", "e\u0301 S", "Sz")
	f.Add("≮&", "<\u0338", "&")
	f.Fuzz(func(t *testing.T, query, a, b string) {
		doc := searchedEntry("", xmltext.Clean(a), xmltext.Clean(b)).XML()
		e, err := entry.Parse(doc)
		if err != nil {
			t.Fatal(err)
		}
		if s := words(query); s != nil && answer(s, search.Text{Entry: &e, HasBody: true}) == Yes && !isFound(s, &e) {
			t.Errorf("%q matches %s, but rejects its sketch or its bytes", query, doc)
		}
		s, text, end := highlights(query), e.Body.PlainText(), 0
		for _, span := range s.Spans(text) {
			if span[0] < end || !utf8.ValidString(text[span[0]:span[1]]) {
				t.Errorf("%q in %q: bad span %v", query, text, span)
			}
			end = span[1]
		}
		if snippet := s.Snippet(text); !utf8.ValidString(snippet) {
			t.Errorf("%q in %q: bad snippet %q", query, text, snippet)
		}
	})
}

func TestRulesOutOnlyWhatCannotMatch(t *testing.T) {
	for _, c := range []struct {
		terms, body string
		want        bool
	}{
		{"go", "<p>Rust</p>", true},
		{"go rust", "<p>Rust &amp; C</p>", true},
		{"go", `<link href="go">Rust</link>`, true},
		{"-go", "<p>Rust</p>", false},
		{"go", `G<link href="x">O</link>`, false},
		{"été", "ÉTÉ", false},
		{`"a b"`, "<p>a</p><p>b</p>", false},
		{"r&d a<b it's", "R&amp;D a&lt;b it’s", false},
		{"go", "g&#111;", false},
		{"go", "g<![CDATA[o]]>", false},
		{"go", "g<!-- <p> -->o", false},
		{"go", `g<link href="a>b">o</link>`, false},
		{"go", "g\u00ADo", false},
		{"ss", "ß", false},
		{"é", "e<em>\u0301</em>", false},
		{"e", "e<br/>\u0301", false},
		{"go", "\xff", false},
		{"go", "> <", false},
	} {
		doc := "<?xml version=\"1.0\"?>\n<entry>" + c.body + "</entry>\n"
		if got := answer(words(c.terms), search.Text{Skim: search.NewSkim([]byte(doc))}) == No; got != c.want {
			t.Errorf("%q rules out %q: %v", c.terms, c.body, got)
		}
		if answer(words(c.terms), search.Text{Skim: search.NewSkim([]byte(doc[:len(doc)-3]))}) == No {
			t.Errorf("%q rules out %q when it is cut off, which hides the damage", c.terms, c.body)
		}
	}
}
