package search

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/entry"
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

// isFound puts an entry to both tests, as a Reader does.
func isFound(s Terms, e *entry.Entry) bool {
	return s.Sieve().Passes(NewSketch(e, MaxSketch)) && s.Match(e)
}

func TestASketchRulesOutMostOtherWords(t *testing.T) {
	var words []string
	for n := range 2000 {
		words = append(words, strconv.FormatUint(xxhash.Sum64String(strconv.Itoa(n)), 36)[:7])
	}
	sketch, passed := NewSketch(searchedEntry("", strings.Join(words[:1000], " ")), MaxSketch), [2]int{}
	for i, word := range words {
		if Parse(word).Sieve().Passes(sketch) {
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
		s := Parse(query)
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
		if !isFound(Parse(query), searchedEntry("", text)) {
			t.Errorf("%s does not find %+q", query, text)
		}
	}
}

func TestSpans(t *testing.T) {
	for _, c := range []struct{ query, text, want string }{
		{"fox -a", "A Fox, a fox", "A [Fox], a [fox]"},
		{"strasse ist", "Die Straße ist", "Die [Straße] [ist]"},
		{`"b c" cd`, "a  b \n cd e", "a  [b \n cd] e"},
		{"é", "cafe\u0301s", "caf[e\u0301]s"},
		{"bc", "a \u200B b\u00ADc d", "a \u200B [b\u00ADc] d"},
		{"", "text", "text"},
	} {
		got, end := "", 0
		for _, span := range Parse(c.query).Spans(c.text) {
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
		{filler, strings.Repeat("some words ", 14) + "some…"},
		{"", ""},
	} {
		if got := Parse("fox").Snippet(c.body); got != c.want {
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
		if s := Parse(query); s.Match(&e) && !isFound(s, &e) {
			t.Errorf("%q matches %s, but rejects its sketch or its bytes", query, doc)
		}
		s, text, end := Parse(query), e.Body.PlainText(), 0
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

func checkFolding(t *testing.T, text string) {
	folded, _ := appendFolded(nil, []byte(text))
	if got, want := string(folded), cases.Fold().String(strings.Map(asTyped, norm.NFC.String(text))); got != want {
		t.Errorf("%+q: got %+q, want %+q", text, got, want)
	}
}

func TestFoldingOfEachCharacter(t *testing.T) {
	for r := range rune(0x11000) {
		checkFolding(t, "E"+string(r)+"Й"+string(r)+"\u0301")
	}
}

func FuzzFolding(f *testing.F) {
	f.Add("@AZ[`az{ Straße E\u0301\u0323 \u212a \u1112\u1161\u11ab 𐐀")
	f.Fuzz(func(t *testing.T, text string) { checkFolding(t, strings.ToValidUTF8(text, "")) })
}
