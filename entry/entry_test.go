package entry

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the same cases in each run, unless the command line says otherwise
	m.Run()
}

func text(s string) Node                    { return Node{Text: s} }
func el(kind Kind, children ...Node) Node   { return Node{Kind: kind, Children: children} }
func of(kind Kind, s string) Node           { return el(kind, text(s)) }
func link(url string, content ...Node) Node { return Node{Kind: Link, URL: url, Children: content} }

var (
	firstSeen = time.Date(2026, 9, 15, 21, 14, 2, 0, time.UTC)
	updated   = time.Date(2026, 9, 16, 10, 0, 11, 0, time.FixedZone("", 2*60*60))
)

// sample uses every field and every kind of node.
func sample() Entry {
	return Entry{
		ID: "sha256:9f2c", Revision: 2, FirstSeen: firstSeen, Updated: updated,
		Basis: BasisAtomID, DateOrigin: DateClamped, Claimed: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC),
		Feed: "harbour", FeedTitle: `The "Harbour" Log`, FeedURL: "https://example.org/feed.xml",
		SourceHash: "sha256:51aa", TextHash: "sha256:77e0", ContentHash: "sha256:bc16",
		Item: Item{
			GUID: "tag:example.org,2026:tides", Link: "https://example.org/tides?port=4&day=1",
			Title: `"High" water & Vec<T>`, Authors: []string{"Harbour Office", "Pilots' Guild"},
			Published: firstSeen, Categories: []string{"tides"}, Origin: OriginContent, Degraded: true,
			Enclosures: []Enclosure{{URL: "https://example.org/talk.mp3", Type: "audio/mpeg", Length: 1234}, {URL: "https://example.org/chart"}},
			Body: Body{
				{Kind: Heading, Level: 2, Children: []Node{text("Today")}},
				el(Paragraph, of(Emphasis, "See"), text(" "), link("https://example.org/table", text("the "), of(Strong, "table")),
					text(":"), el(Break), of(Strike, "4"), of(Sub, "a"), of(Sup, "b"), of(Code, "c")),
				el(Paragraph, Node{Kind: Image, URL: "https://example.org/a.png", Text: "A curve", Title: "June"}),
				of(Caption, "One day"),
				{Kind: List, Ordered: true, Offset: -1, Children: []Node{
					of(ListItem, "Ebb"), el(ListItem, of(Paragraph, "Flood"), el(List, of(ListItem, "Slack"))),
				}},
				el(Quote, Node{Kind: CodeBlock, Language: "sh", Children: []Node{text("tide \\\n\t--port 4\n")}}),
				el(Table, el(Row, Node{Kind: Cell, Header: true, Children: []Node{text("Time")}}, el(Cell))),
				el(Separator),
				{Kind: Embed, URL: "https://example.org/film"},
			},
		},
	}
}

func golden(t testing.TB, name string) string {
	t.Helper()
	doc, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(doc)
}

// checkDocument compares a value with its file, both ways, and reads the file
// again with what a later version or another program might add.
func checkDocument[T any](t *testing.T, name string, value T, encoded []byte, parse func([]byte) (T, error), additions ...string) {
	doc := golden(t, name)
	if diff := cmp.Diff(doc, string(encoded)); diff != "" {
		t.Errorf("XML: -want +got:\n%s", diff)
	}
	for _, doc := range []string{doc, strings.NewReplacer(additions...).Replace(doc), "\uFEFF" + strings.ReplaceAll(doc, "\n", "\r\n")} {
		got, err := parse([]byte(doc))
		if diff := cmp.Diff(value, got); diff != "" || err != nil {
			t.Errorf("%s: %v, -want +got:\n%s", doc, err, diff)
		}
	}
}

const unknown = `<new a="1">x<title>y</title></new><x:title xmlns:x="urn:x">z</x:title><!-- note -->`

func TestEntryDocument(t *testing.T) {
	e := sample()
	checkDocument(t, "entry.xml", e, e.XML(), Parse,
		` revision=`, ` mood="calm" revision=`, "</title>", "</title>"+unknown, "</source>", unknown+"</source>",
		"</categories>", unknown+"</categories>", "Today", "To"+unknown+"day", "<separator/>", unknown+"<separator/>",
		"</content>", "</content>"+unknown)
}

func TestFeedDocument(t *testing.T) {
	f := Feed{
		Name: "harbour", URL: "https://example.org/feed.xml", Title: "The Harbour Log", Link: "https://example.org/",
		Description: "Tides & weather", Language: "en", Tags: []string{"sea", "local"},
		Identity: BasisContent, State: Retired, RetiredAt: updated,
	}
	checkDocument(t, "feed.xml", f, f.XML(), ParseFeed, "</state>", "</state>"+unknown)
}

func TestStatusDocument(t *testing.T) {
	s := Status{"harbour", Failing, 42, &Failure{Kind: "http-404", Since: updated, Message: "404 Not Found"}, "https://example.org/new.xml"}
	checkDocument(t, "status.xml", s, s.XML(), ParseStatus, "</health>", `</health><health xmlns="urn:x">y</health>`+unknown)
}

func TestDamagedDocuments(t *testing.T) {
	doc := golden(t, "entry.xml")
	with := func(old, new string) string { return strings.ReplaceAll(doc, old, new) }
	for _, tt := range []struct{ doc, want string }{
		{"", "no XML element"},
		{"\x00\x00", "illegal character"},
		{doc[:len(doc)/2], "unexpected EOF"},
		{with("</entry>", ""), "unexpected EOF"},
		{doc + "<entry", "unexpected EOF"},
		{doc + "<entry/>", "after the end"},
		{doc + "text", "after the end"},
		{golden(t, "feed.xml"), "<feed> is not an rssd entry"},
		{with("entry/1", "entry/2"), "not an rssd entry"},
		{with(`revision="2"`, ""), "id or revision"},
		{with(`revision="2"`, `revision="two"`), `"two"`},
		{with("2026-09-16T08:00:11Z", "today"), `"today"`},
		{with("content", "contents"), "no content"},
		{with("<separator/>", strings.Repeat("<quote>", 600)+strings.Repeat("</quote>", 600)), "deep"},
	} {
		if _, err := Parse([]byte(tt.doc)); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want an error with %q", err, tt.want)
		}
	}
	if _, err := ParseFeed([]byte(doc)); err == nil {
		t.Error("ParseFeed took an entry")
	}
	if _, err := ParseStatus([]byte(golden(t, "status.xml")[:120])); err == nil {
		t.Error("ParseStatus took half a file")
	}
}

func TestParseHeadStopsAtTheBody(t *testing.T) {
	head, _, _ := strings.Cut(golden(t, "entry.xml"), "<heading")
	got, err := ParseHead(io.MultiReader(strings.NewReader(head), iotest.ErrReader(errors.New("read too far"))))
	want := sample()
	want.Body = nil
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v, -want +got:\n%s", err, diff)
	}
}

func TestParseHeadOfAnyLength(t *testing.T) {
	want := sample()
	want.Body = nil
	for n := usualHeadSize / 8; n < usualHeadSize; n++ { // the buffer ends at each byte of the head's end
		want.Title = strings.Repeat("é", n/2) + strings.Repeat("e", n%2) + strings.Repeat("-", usualHeadSize/4)
		got, err := ParseHead(bytes.NewReader(want.XML()))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("%v, -want +got:\n%s", err, diff)
		}
	}
}

func TestAnyTextSurvives(t *testing.T) {
	legal := rapid.StringOfN(rapid.RuneFrom([]rune("a é\t\r\n<>&\"']\u0085\u2028🌊")), 1, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		s := legal.Draw(t, "text")
		want := sample()
		want.Title, want.FeedTitle, want.GUID, want.Authors, want.Categories = s, s, s, []string{s}, []string{s}
		want.Body = Body{of(CodeBlock, s), el(Paragraph, text(s), link(s, Node{Kind: Image, URL: s, Text: s, Title: s}))}
		got, err := Parse(want.XML())
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("%v, -want +got:\n%s", err, diff)
		}
	})
}

func TestParseWords(t *testing.T) {
	doc := golden(t, "entry.xml")
	checkWords(t, []byte(doc))
	checkWords(t, []byte(strings.Replace(doc, "<paragraph>", "<paragraph><note>unknown</note>", 1)))
	if _, err := ParseWords([]byte(strings.Replace(doc, "</paragraph>", "", 1))); err == nil {
		t.Error("a torn body was read")
	}
	private := sample()
	private.FeedURL = "https://club.example/feed?token=hunter"
	private.Body = Body{{Kind: Paragraph, Children: []Node{{Text: private.FeedURL}, {Kind: Sup, Children: []Node{{Text: "1"}}}}}}
	checkWords(t, private.XML())
}

// checkWords compares what a search sees after ParseWords and after Parse.
func checkWords(t *testing.T, doc []byte) {
	t.Helper()
	searched := func(parse func([]byte) (Entry, error)) []any {
		e, err := parse(doc)
		if err != nil {
			t.Fatal(err)
		}
		e.MaskKeys()
		words, kinds := strings.Fields(e.Body.PlainText()), e.MediaKinds()
		untitled := Item{Body: e.Body}
		e.Body = nil
		return []any{words, kinds, untitled.Label(), e}
	}
	if diff := cmp.Diff(searched(Parse), searched(ParseWords)); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"entry.xml", "feed.xml", "status.xml"} {
		f.Add([]byte(golden(f, name)))
	}
	kept := sample()
	kept.Keyed, kept.Rewritten, kept.Minor = true, true, MinorUpgrade
	kept.Body, kept.FullText = kept.Body[:1], FullText{Headline: "Low", ItemTitle: "High", FeedWords: WordsAside, Aside: kept.Body[2:4]}
	f.Add(kept.XML())
	f.Add((&Feed{KeyHash: "9f2c51", Reading: 2, Reread: []string{"a", "b"}}).XML())
	f.Add(Withdrawals{"tides": {WithdrawnGone, updated, firstSeen}}.XML())
	f.Fuzz(func(t *testing.T, doc []byte) {
		if all, err := ParseWithdrawals(doc); err == nil {
			if again, err := ParseWithdrawals(all.XML()); err != nil || !bytes.Equal(again.XML(), all.XML()) {
				t.Fatalf("%s is read as %v, %v", all.XML(), again, err)
			}
		}
		if feed, err := ParseFeed(doc); err == nil {
			if _, err := ParseFeed(feed.XML()); err != nil {
				t.Fatal(err)
			}
		}
		if status, err := ParseStatus(doc); err == nil {
			if _, err := ParseStatus(status.XML()); err != nil {
				t.Fatal(err)
			}
		}
		e, err := Parse(doc)
		if err != nil {
			return
		}
		if head, err := ParseHead(bytes.NewReader(doc)); err != nil || head.ID != e.ID {
			t.Fatalf("ParseHead gives %q, %v", head.ID, err)
		}
		if _, err := Parse(e.XML()); err != nil {
			t.Fatal(err)
		}
		checkWords(t, e.XML())
		checkRendering(t, &e.Item, 30)
		title, body := Redline(&kept, &e)
		if html := body.HTML(); !utf8.ValidString(html) || strings.Contains(title+html, "<script") {
			t.Fatalf("the redline %s %s", title, html)
		}
	})
}

func BenchmarkXML(b *testing.B) {
	e := sample()
	var doc []byte
	b.ReportAllocs()
	for b.Loop() {
		doc = e.AppendXML(doc[:0])
	}
}

func BenchmarkParse(b *testing.B) {
	doc := []byte(golden(b, "entry.xml"))
	b.SetBytes(int64(len(doc)))
	for b.Loop() {
		Parse(doc)
	}
}

func TestFeedHasTag(t *testing.T) {
	f := Feed{Tags: []string{"news", "Économie"}}
	for tag, want := range map[string]bool{"news": true, "NEWS": true, "économie": true, "new": false, "": false} {
		if got := f.HasTag(tag); got != want {
			t.Errorf("%q: got %v", tag, got)
		}
	}
}
