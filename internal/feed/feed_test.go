package feed

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/rssd-dev/rssd/entry"
)

func TestHead(t *testing.T) {
	for name, test := range map[string]struct {
		src  string
		want Document
	}{
		"RSS": {`<rss><channel><image><title>Logo</title><link>/logo</link><url>/logo.png</url></image><atom:link rel="self" href="/feed"/>
			<title>Tides &amp;amp; more</title><link>/</link><description>All &lt;b&gt;about&lt;/b&gt; it</description>
			<language>en-gb</language><ttl> 90 </ttl></channel></rss>`,
			Document{Title: "Tides & more", Link: "https://feeds.example.net/", Description: "All about it", Language: "en-gb",
				Image: "https://feeds.example.net/logo.png", TTL: 90 * time.Minute, GUIDBasis: entry.BasisGUID}},
		"RDF": {`<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>Tides</title><dc:language>de</dc:language></channel></rdf:RDF>`,
			Document{Title: "Tides", Language: "de", GUIDBasis: entry.BasisGUID}},
		"Atom": {`<feed xml:lang="fr"><title>&lt;Tides&gt;</title><subtitle type="html">&lt;i&gt;Daily&lt;/i&gt;</subtitle>
			<link rel="self" href="feed.xml"/><link href="./"/><icon>/no</icon><logo>logo.png</logo></feed>`,
			Document{Title: "<Tides>", Link: "https://feeds.example.net/news/", Description: "Daily", Language: "fr",
				Image: "https://feeds.example.net/news/logo.png", GUIDBasis: entry.BasisAtomID}},
		"JSON": {`{"version": "https://jsonfeed.org/version/1", "title": "Tides", "icon": 7, "favicon": "/i", "home_page_url": "https://example.org/",
			"description": "Daily", "language": "en", "items": null}`,
			Document{Title: "Tides", Link: "https://example.org/", Description: "Daily", Language: "en",
				Image: "https://feeds.example.net/i", GUIDBasis: entry.BasisGUID}},
		"a podcast":            {`<rss><channel><itunes:image href="/c"/></channel></rss>`, Document{Image: "https://feeds.example.net/c", GUIDBasis: entry.BasisGUID}},
		"JSON with no version": {`{"title": "Tides", "items": []}`, Document{Title: "Tides", GUIDBasis: entry.BasisGUID}},
		"an empty root":        {`<feed xmlns="http://www.w3.org/2005/Atom"/>`, Document{GUIDBasis: entry.BasisAtomID}},
		"a ttl of no use":      {`<rss><channel><ttl>-5</ttl></channel></rss>`, Document{GUIDBasis: entry.BasisGUID}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, *parse(t, test.src), cmp.AllowUnexported(Document{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEncodings(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for name, test := range map[string]struct {
		title, declared, header string
		actual                  encoding.Encoding
	}{
		"none stated":                     {"Žlutý 🐎", "", "", unicode.UTF8},
		"a BOM outranks all":              {"Žlutý", "iso-8859-1", "koi8-r", unicode.UTF8BOM},
		"UTF-16":                          {"Žlutý 🐎", "utf-16", "", utf16},
		"UTF-16 by the header":            {"Žlutý", "", "utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		"UTF-16 that cannot be true":      {"Žlutý", "utf-16", "", unicode.UTF8},
		"the declaration outranks HTTP":   {"Привет", "windows-1251", "utf-8", charmap.Windows1251},
		"the header alone":                {"Привет", "", `"KOI8-R"`, charmap.KOI8R},
		"an unknown label is passed over": {"Привет", "cyrillic-ish", "koi8-r", charmap.KOI8R},
		"Latin-1 means Windows-1252":      {"it’s café", "ISO-8859-1", "", charmap.Windows1252},
		"Shift JIS":                       {"日本語の記事", "Shift_JIS", "", japanese.ShiftJIS},
	} {
		t.Run(name, func(t *testing.T) {
			src := `<rss><channel><item><description><![CDATA[<?xml version="1.0" encoding="koi8-u"?>` +
				strings.Repeat("plain ", 1000) + "]]></description><title>" + test.title + "</title></item></channel></rss>"
			if test.declared != "" {
				src = "\n<?xml version='1.0' encoding='" + test.declared + "'?>" + src
			}
			body, err := test.actual.NewEncoder().Bytes([]byte(src))
			if err != nil {
				t.Fatal(err)
			}
			doc, err := Parse(body, "text/xml; charset="+test.header, feedURL)
			if err != nil {
				t.Fatal(err)
			}
			if got := doc.Items[0].Title; got != test.title {
				t.Errorf("got %q, want %q", got, test.title)
			}
		})
	}
}

func TestNotAFeed(t *testing.T) {
	for _, test := range []struct{ src, cause string }{
		{"", "the response is empty"},
		{"\ufeff \r\n", "the response is empty"},
		{"<!doctype html><html><head><title>Just a\n moment</title></head></html>", `a web page, titled "Just a moment"`},
		{`<html><body><svg><rdf:RDF xmlns:rdf="x"></rdf:RDF></svg></body></html>`, "a web page"},
		{"<html><body><textarea>" + rssDoc("") + "</textarea></body></html>", "a web page"},
		{`<html><script>menu = {"title": "Menu", "items": []}</script></html>`, "a web page"},
		{`{"error": "rate limited"}`, `no JSON Feed: "{\"error\": \"rate limited\"}"`},
		{`{"version": "2", "items": [{"id": 1}]}`, "no JSON Feed"},
		{`{"title": "Not Found", "status": 404, "items": null}`, "no JSON Feed"},
		{`{"version": "https://jsonfeed.org/version/1", "items": {"1": {"id": "a"}}}`, "not an array"},
		{jsonDoc(`{"title": "Say "hello" to it"}`), `not escaped, or lacks a comma, at "\"Say \"hello`},
		{jsonDoc(`{"title": "A 12" record"}`), `not escaped, or lacks a comma, at "\"A 12\" record`},
		{`{"title": nothing}`, "invalid character"},
		{"Forbidden\x1b[2J", `begins "Forbidden\x1b[2J"`},
		{`<?xml version="1.0"?><error><feed>unknown</feed></error>`, "not RSS, Atom or JSON Feed"},
		{`<opml version="2.0"><head/><body><outline/></body></opml>`, "OPML"},
		{`<rdf:RDF><foaf:Person/></rdf:RDF>`, "no channel"},
		{`<feed><entry><content><![CDATA[</feed>]]></content></entry><entry>`, "cut off"},
	} {
		_, err := Parse([]byte(test.src), "", feedURL)
		if !errors.Is(err, ErrNotAFeed) || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%q: got %v, want %s", test.src, err, test.cause)
		}
	}
}

func TestCutOffAnywhere(t *testing.T) {
	for _, src := range []string{
		inItem(`<title>A</title><description><![CDATA[<p>a</p>]]></description><!-- b -->`),
		inEntry(`<id>a</id><link href="/a"/>`),
		jsonDoc(`{"id": "a", "content_html": "a \"} b"}`),
	} {
		for n := range len(strings.TrimSpace(src)) {
			if _, err := Parse([]byte(src[:n]), "", feedURL); !errors.Is(err, ErrNotAFeed) {
				t.Errorf("%q: got %v", src[:n], err)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("<x>", n) + strings.Repeat("</x>", n) }
	authors := ""
	for i := range 100 {
		authors += fmt.Sprintf("<author><name>%d%s</name></author>", i, strings.Repeat("a", 10))
	}
	for name, test := range map[string]struct {
		src  string
		want error
	}{
		"the most items":      {rssDoc(strings.Repeat("<item/>", maxItems)), nil},
		"one item more":       {rssDoc(strings.Repeat("<item/>", maxItems+1)), errTooManyItems},
		"far more items":      {atomDoc(strings.Repeat("<entry><id>a</id></entry>", 2*maxItems)), errTooManyItems},
		"the most JSON items": {jsonDoc(strings.Repeat("0,", maxItems-1) + "0"), nil},
		"one JSON item more":  {jsonDoc(strings.Repeat("0,", maxItems) + "0"), errTooManyItems},
		"many JSON values":    {jsonDoc(strings.Repeat("["+strings.Repeat("0,", 999)+"0],", maxValues/1000)), errTooManyValues},
		"the deepest RSS":     {inItem(nested(maxDepth - 3)), nil},
		"deeper RSS":          {inItem(nested(maxDepth - 2)), errTooDeep},
		"the deepest Atom":    {inEntry(nested(maxDepth - 2)), nil},
		"deeper Atom":         {inEntry(nested(maxDepth - 1)), errTooDeep},
		"deep JSON":           {jsonDoc(strings.Repeat("[", maxDepth)), errTooDeep},
		"lines are not depth": {inItem("<description>" + strings.Repeat("<p>a<br>", 2*maxDepth) + "</description>"), nil},
		"the most fields":     {inItem(strings.Repeat("<category/>", maxFields)), nil},
		"one field more":      {inItem(strings.Repeat("<category/>", maxFields+1)), errTooManyFields},
		"far more fields":     {inItem(strings.Repeat("<category/>", 2*maxItems)), errTooManyFields},
		"a long field":        {inItem("<guid>" + strings.Repeat("a", maxNames) + "</guid>"), errLongFields},
		"a long body":         {inItem("<description>" + strings.Repeat("a", maxNames) + "</description>"), nil},
		"inherited bulk":      {atomDoc(authors + strings.Repeat("<entry><id>a</id></entry>", 1000)), errExpands},
	} {
		if _, err := Parse([]byte(test.src), "", feedURL); err != test.want || err != nil && !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestAPanicInGofeedBecomesAnError(t *testing.T) {
	err := func() (err error) {
		defer recoverFromGofeed(&err)
		panic("a fault")
	}()
	const want = "not a feed: rssd could not read the document: a fault"
	if !errors.Is(err, ErrNotAFeed) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
