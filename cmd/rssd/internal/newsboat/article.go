package newsboat

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// article makes a copy of a row of rss_item. As in a poll, an address that cannot
// be used is left out.
func article(r row) rssd.KeptItem {
	it := entry.Item{
		GUID:    statedGUID(r),
		Link:    semantic.URL(r["url"], r["feedurl"]),
		Title:   semantic.Title(r["title"]),
		Authors: []string{semantic.Title(r["author"])},
	}
	if r["deleted"] == "1" && relativeLink(r["guid"], r["url"]) != "" {
		it.Link = cmp.Or(it.GUID, it.Link) // all that it is kept for is that a poll knows it
	}
	// For an item with no date, this is when newsboat first saw it.
	if seconds, err := strconv.ParseInt(r["pubDate"], 10, 64); err == nil {
		it.Published = time.Unix(seconds, 0)
	}
	base := cmp.Or(it.Link, r["feedurl"])
	if r["base"] != "" { // the item's xml:base
		base = cmp.Or(semantic.URL(r["base"], r["feedurl"]), base)
	}
	it.Body, it.Degraded = body(r["content"], r["content_mime_type"], base)
	if strings.HasPrefix(r["content"], summaryTag) {
		it.Origin = entry.OriginSummary
	}
	if address := semantic.URL(r["enclosure_url"], base); address != "" {
		it.Enclosures = []entry.Enclosure{{URL: address, Type: r["enclosure_type"], Description: r["enclosure_description"]}}
	}
	return rssd.KeptItem{Item: it, Mark: rssd.Mark{Read: r["unread"] == "0", Starred: r["flags"] != ""}, Deleted: r["deleted"] == "1"}
}

var yearOrTime = regexp.MustCompile(` \d{4}|\d:\d\d`)

// statedGUID returns nothing for a GUID that newsboat has plainly made up: the link
// followed by the text of the date, or the title of an item that has no link.
func statedGUID(r row) string {
	guid, link := r["guid"], r["url"]
	date, followsLink := strings.CutPrefix(guid, link)
	if link == "" && guid == r["title"] || link != "" && followsLink && yearOrTime.MatchString(date) {
		return ""
	}
	// newsboat resolves a link against the site, and a poll against the feed. The
	// entry keeps the first as its link, and is known by the second.
	if written := relativeLink(guid, link); written != "" {
		return semantic.URL(written, r["feedurl"])
	}
	return guid
}

// relativeLink returns the link as the feed wrote it, if that is relative and newsboat
// has made the GUID of it. A mere word or number is more likely the feed's own GUID.
func relativeLink(guid, link string) string {
	guid = strings.TrimSpace(guid)
	rest := strings.TrimLeft(guid, "./")
	plain, _ := url.PathUnescape(link)
	for _, link := range []string{link, plain} {
		for i := 2; i < len(link); i++ {
			startsPart := link[i-1] == '/' || link[i] == '?' || link[i] == '#'
			isHost := link[i-2:i] == "//"
			date, found := strings.CutPrefix(rest, link[i:])
			if found && startsPart && isHost == strings.HasPrefix(guid, "//") &&
				(yearOrTime.MatchString(date) || date == "" && strings.ContainsAny(guid, "/.?#")) {
				return strings.TrimSuffix(guid, date)
			}
		}
	}
	return ""
}

// summaryTag starts an itunes:summary, which newsboat keeps in place of the description.
const summaryTag = "<ituneshack>"

// body maps an article's text. The type is empty for RSS, and before newsboat 2.22.
func body(content, mediaType, base string) (_ entry.Body, degraded bool) {
	if summary, ok := strings.CutPrefix(content, summaryTag); ok {
		return semantic.FromDescription(strings.TrimSuffix(summary, "</ituneshack>"), base)
	}
	switch mediaType {
	case "":
		return semantic.FromDescription(content, base)
	case "text/plain":
		return semantic.FromText(content), false
	}
	return semantic.FromHTML(content, base)
}
