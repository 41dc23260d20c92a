package feedlist

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rssd-dev/rssd/internal/marklog"
	"github.com/rssd-dev/rssd/internal/query"
)

const sampleOPML = `<opml version="2.0"><head><title>Mine</title></head><body>
<outline text="Tech">
  <outline text="Go"><outline text="Café &amp; Co" xmlUrl="https://a.example/?x=1&amp;copy_id=2"/></outline>
  <outline title="B" xmlUrl="https://b.example/" category="/Daily/AM, /Tech"/>
</outline>
<outline text="News"><outline text="B again" xmlUrl="https://b.example/"/></outline>
<outline text="https://c.example/" xmlUrl="https://c.example/"/>
</body></opml>`

const sampleURLs = `# mine
https://a.example/?x=1&copy_id=2 Tech Go "~Café & Co"
https://b.example/ ~B Tech Daily

https://b.example/ "AM" News
https://c.example/
`

// describe returns a line for each entry of a list.
func describe(feeds []Feed) (lines []string) {
	for _, f := range feeds {
		line := fmt.Sprintf("%s %q %q", f.URL, f.Title, f.Tags)
		if f.Skip != nil {
			line = fmt.Sprintf("%d: skip %s", f.Line, f.Label())
		} else if f.Err != nil {
			line = fmt.Sprintf("%d: unusable %s", f.Line, f.Label())
		}
		lines = append(lines, line)
	}
	return lines
}

func TestListsAsSaved(t *testing.T) {
	want := []string{
		`https://a.example/?x=1&copy_id=2 "Café & Co" ["Tech" "Go"]`,
		`https://b.example/ "B" ["Tech" "Daily" "AM" "News"]`,
		`https://c.example/ "" []`,
	}
	opml := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sampleOPML) }
	urls := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sampleURLs) }
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	latin1, _ := charmap.ISO8859_1.NewEncoder().String(`<?xml version='1.0' encoding='ISO-8859-1'?>` + sampleOPML)

	for name, file := range map[string]string{
		"OPML":                   sampleOPML,
		"OPML in Latin-1":        latin1,
		"OPML in UTF-16":         utf16(`<?xml version="1.0" encoding="utf-8"?>` + sampleOPML),
		"OPML, wrongly UTF-16":   `<?xml version="1.0" encoding="utf-16"?>` + sampleOPML,
		"OPML from Windows":      "\ufeff\r\n<!-- mine -->" + opml("\n", "\r\n"),
		"OPML with bare &":       opml("&amp;", "&"),
		"OPML with entities":     opml("é", "&eacute;"),
		"OPML with numbers":      opml("é", "&#xE9;", "&amp;", "&#38;"),
		"OPML in capitals":       opml("outline", "OUTLINE", "xmlUrl", "XMLURL", "opml", "Opml"),
		"OPML with end tags":     opml("/>", "></outline>"),
		"OPML with no title":     opml("<title>Mine</title>", "<title/>"),
		"OPML with markup":       opml(`title="B"`, `title="B" description="<b>bold</b>"`),
		"OPML with url":          opml("xmlUrl", `type="rss" url`),
		"OPML with feed:":        opml(`"https:`, `" feed:https:`),
		"urls":                   sampleURLs,
		"urls from Windows":      "\ufeff" + urls("\n", "\r\n"),
		"urls in UTF-16":         utf16(sampleURLs),
		"urls with CR":           urls("\n", "\r"),
		"urls with tabs, spaces": urls(" Tech", "\t\u00a0Tech", "\n", " \n  "),
		"urls with comments":     urls("News", `News # it's "good`),
		"urls with late quotes":  urls(`"~Café`, `~"Café`),
	} {
		feeds, err := Read(strings.NewReader(file))
		if diff := cmp.Diff(want, describe(feeds)); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestNothingIsDroppedInSilence(t *testing.T) {
	for file, want := range map[string][]string{
		`<opml><outline text="Empty"/>
		<outline text="Site" htmlUrl="https://ann:s3/cret@a.example/"/>
		<outline text="Old" isComment="true"><outline xmlUrl="https://b.example/@b"/></outline>
		<outline text="The "C" list" xmlUrl="https://c.example/"/></opml>`: {
			"1: skip Empty", "2: unusable https://a.example/", "3: skip https://b.example/@b", `https://c.example/ "" []`,
		},
		`"query:Unread:unread = \"yes\""
		"exec:~/bin/mail --password s3cret"
		filter:~/bin/fix:https://ann:s3cret@a.example/
		https://ann:12#s3cret@b.example/ "~Open
		https://c.example/#top "~The \"C\" list" "two words" !`: {
			`1: skip query:Unread:unread = "yes"`, "2: unusable exec:…", "3: unusable filter:…",
			"4: unusable https://b.example/", `https://c.example/#top "The \"C\" list" ["two words"]`,
		},
	} {
		feeds, err := Read(strings.NewReader(file))
		if diff := cmp.Diff(want, describe(feeds)); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}

func TestRefusedLists(t *testing.T) {
	for _, tc := range []struct{ file, cause string }{
		{sampleOPML[:200], "cut off"},
		{"<opml>\n<outline xmlUrl='https://a.example/'>\n</opml>", "line 2: this <outline>"},
		{"<!DOCTYPE html><html>", "not OPML"},
		{`{"feeds": []}`, "neither OPML nor"},
		{"PK\x03\x04\x00", "archive"},
		{"https://a.example/ Caf\xe9", "UTF-8"},
		{"<opml>" + strings.Repeat("<outline>", maxDepth+1), "deep"},
		{"<opml><outline text='" + strings.Repeat("x", maxFolderName+1) + "'><outline/>", "folder"},
		{"<opml>" + strings.Repeat("<outline/>", maxFeeds+1), "50000 entries"},
		{"<opml><outline" + strings.Repeat(" x", maxTag), "1 MiB"},
		{"<opml>" + strings.Repeat("&", maxTag), "1 MiB"},
		{strings.Repeat("x\n", maxFeeds+1), "50000 entries"},
		{strings.Repeat(" ", maxSize+1), "16 MiB"},
	} {
		if _, err := Read(strings.NewReader(tc.file)); err == nil || !strings.Contains(err.Error(), tc.cause) {
			t.Errorf("%.60q: got %v, want %q", tc.file, err, tc.cause)
		}
	}
}

func TestExportComesBack(t *testing.T) {
	want := []Feed{
		{URL: "https://c.example/"},
		{URL: "https://a.example/?a&b", Title: `<"A">`, Tags: []string{"CI/CD", "b & c", "x, y"}},
		{URL: "https://b.example/", Title: "B", Tags: []string{"z", "a"}},
	}
	var opml strings.Builder
	if err := WriteOPML(&opml, want); err != nil {
		t.Fatal(err)
	}
	got, err := Read(strings.NewReader(opml.String()))
	if diff := cmp.Diff(describe(want), describe(got)); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s\n%s", err, diff, &opml)
	}
}

// Whatever is read can be exported, and read again with no feed lost.
func FuzzRead(f *testing.F) {
	f.Add(sampleOPML)
	f.Add(sampleURLs)
	f.Add(`"query:Mine:(tags # \"go\" or title !~ \"(a|c\\+)\") and age between 1:7 and unread != \"no\""` + "\nhttps://a.example/ \"go news\"")
	f.Add(`"query::link =~ \"a.example\" or author =~ \"ann\" or flags = \"\" or age >= 3"`)
	f.Add("Title;Feed URL;Tags\nA;https://a.example/;\"x, y\"")
	f.Add("1\tA\thttps://a.example/feed\n\"https://b.example/\", B")
	f.Add(`<opml><outline xmlUrl="https://a.example/" frss:ttl="-1" miniflux:blockFilterEntryRules="EntryTitle=(?i)ad" miniflux:keeplistRules="go "/></opml>`)
	f.Fuzz(func(t *testing.T, file string) {
		feeds, _ := Read(strings.NewReader(file))
		for _, f := range feeds {
			if f.Search == nil {
				continue
			}
			_, err := query.Parse(f.Search.Query, query.Env{Time: func(string) (time.Time, error) { return time.Time{}, nil }})
			if err != nil || !marklog.IsQueryName(f.Search.Name) {
				t.Fatalf("%+v cannot be saved: %v", f.Search, err)
			}
		}
		feeds = slices.DeleteFunc(feeds, func(f Feed) bool {
			unclean := strings.ContainsFunc(f.URL, func(r rune) bool { return r <= ' ' || r > '~' })
			return f.Skip != nil || f.Err != nil || unclean || !strings.HasPrefix(f.URL, "http") || len(strings.Join(f.Tags, "")) > maxFolderName/3
		})
		var opml strings.Builder
		WriteOPML(&opml, feeds)
		if again, err := Read(strings.NewReader(opml.String())); err != nil || len(again) != len(feeds) {
			t.Fatalf("%v: %q became %q", err, describe(feeds), describe(again))
		}
	})
}

func TestANameIsToldFromADescription(t *testing.T) {
	for _, c := range []struct{ head, text, want string }{
		{"gPodder subscriptions", "Weekly talk", "Bees"},
		{"Mine", "A weekly talk about hives and swarms", "Bees"},
		{"Mine", "My bee show", "My bee show"},
	} {
		feeds, err := Read(strings.NewReader(fmt.Sprintf(
			`<opml><head><title>%s</title></head><outline title="Bees" text=%q xmlUrl="https://a.example/"/></opml>`, c.head, c.text)))
		if err != nil || len(feeds) != 1 || feeds[0].Title != c.want {
			t.Errorf("%v: got %v, %v", c, feeds, err)
		}
	}
}
