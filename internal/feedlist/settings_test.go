package feedlist

import (
	"fmt"
	"strings"
	"testing"
)

func TestSettingsOfOtherReaders(t *testing.T) {
	const left = "not carried over: "
	for attrs, want := range map[string]string{
		`miniflux:disabled="true" miniflux:crawler="true"`:                 "paused fulltext",
		`miniflux:disabled="false" frss:priority="main" other:setting="x"`: "",
		`frss:ttl="-3600"`: "paused",
		`frss:ttl="3600" frss:CURLOPT_COOKIE="id=secret"`:                                    left + "curlopt_cookie, the refresh interval",
		`frss:cssFullContent="article"`:                                                      "fulltext " + left + "the selector for full text",
		`type="HTML+XPath" frss:xPathItem="//li" frss:xPathItemTitle="h2"`:                   "list " + left + "the paths to its items",
		`frss:filtersActionRead="intitle:ad"`:                                                left + "marking as read `intitle:ad`",
		`miniflux:blocklistRules="ad "`:                                                      "-title=(?:ad ) -link=(?:ad ) -author=(?:ad ) -category=(?:ad )",
		`miniflux:blocklistRules="(?!a)"`:                                                    left + "the block rule `(?!a)`",
		`miniflux:blockFilterEntryRules="EntryTag=a=b&#xD;&#xA;EntryDate=future"`:            "-category=a=b " + left + "the block rule `EntryDate=future`",
		`miniflux:blockFilterEntryRules="EntryContent=(?i)buy now&#xA;EntryContent=&lt;img"`: "-body=(?i)buy now " + left + "the block rule `EntryContent=<img`",
		`miniflux:keeplistRules="go"`:                                                        "+title=go +link=go +author=go +category=go",
		`miniflux:keeplistRules="go" miniflux:keepFilterEntryRules="EntryURL=/a/"`:           "+link=/a/",
		`miniflux:keepFilterEntryRules="EntryTitle=a&#xA;EntryContent=b"`:                    left + "any keep rule, because of `EntryContent=b`",
	} {
		feeds, err := Read(strings.NewReader(`<opml><outline xmlUrl="https://a.example/" ` + attrs + `/></opml>`))
		if err != nil {
			t.Fatal(err)
		}
		f, got := feeds[0], ""
		if f.Paused {
			got += "paused "
		}
		if f.FullText {
			got += "fulltext "
		}
		for _, r := range f.Block {
			got += fmt.Sprintf("-%s=%s ", r.Field, r.Pattern)
		}
		for _, r := range f.Keep {
			got += fmt.Sprintf("+%s=%s ", r.Field, r.Pattern)
		}
		if got = strings.TrimSpace(got + strings.TrimSpace(f.Page+" "+f.Note)); got != want {
			t.Errorf("%s\n got %s\nwant %s", attrs, got, want)
		}
	}
}
