package miniflux

import (
	"cmp"
	"encoding/base64"
	"html"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/semantic"
)

// An article is what the API calls an entry.
type article struct {
	ID                                        int64
	Hash, Status, Title, URL, Author, Content string
	Starred                                   bool
	Tags                                      []string
	Comments                                  string    `json:"comments_url"`
	Published                                 time.Time `json:"published_at"`
	Enclosures                                []struct {
		URL  string
		Type string `json:"mime_type"`
		Size int64
	}
}

// kept undoes what Miniflux has filled in. As in a poll, an address that cannot be used is left out.
func (a article) kept(site string) rssd.KeptItem {
	it := entry.Item{
		Link: semantic.URL(a.URL, site), Title: a.Title, Authors: []string{a.Author}, Categories: a.Tags,
		Comments: semantic.URL(a.Comments, site), Published: a.Published.Truncate(time.Second),
	}
	if a.Hash != "" {
		it.GUID = identity.MinifluxPrefix + a.Hash
	}
	base := cmp.Or(it.Link, site)
	for _, e := range a.Enclosures {
		if address := semantic.URL(unproxied(e.URL, asIs), base); address != "" {
			it.Enclosures = append(it.Enclosures, entry.Enclosure{URL: address, Type: e.Type, Length: max(e.Size, 0)})
		}
	}
	// A link that the hash was made from is the feed's own.
	if it.GUID != identity.MinifluxGUID(a.URL) && (a.URL == site || moving.OwnLink(it) == "") {
		it.Link = ""
	}
	it.Body, it.Degraded = semantic.FromDescription(unproxied(a.Content, html.EscapeString), base)
	if a.Title == a.URL || isExcerpt(a.Title, it.Body) {
		it.Title = ""
	}
	return rssd.KeptItem{Item: it, Mark: rssd.Mark{Read: a.Status != "unread", Starred: a.Starred}, Deleted: a.Status == "removed" && !a.Starred}
}

// isExcerpt reports whether a title is the first 100 characters of the text, which stand in for none.
func isExcerpt(title string, body entry.Body) bool {
	start, isCut := strings.CutSuffix(title, "…")
	if !isCut || utf8.RuneCountInString(start) < 99 {
		return false
	}
	var text strings.Builder
	for n := range body.All() {
		text.WriteString(n.Text)
	}
	unspaced := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return strings.HasPrefix(unspaced(text.String()), unspaced(start))
}

// proxied matches an address of the media proxy: a signature, and the real address.
// The host is the one that Miniflux believes it has, which need not be the one that was asked.
var proxied = regexp.MustCompile(`(?:https?://[^\s"'<>]*?)?/proxy/[\w-]{43}(?:=|%3D)/(aHR0c[\w-]+)(?:=|%3D)*`)

// unproxied puts the real addresses back into a text.
func unproxied(text string, escape func(string) string) string {
	if !strings.Contains(text, "/proxy/") {
		return text
	}
	return proxied.ReplaceAllStringFunc(text, func(address string) string {
		real, err := base64.RawURLEncoding.DecodeString(proxied.FindStringSubmatch(address)[1])
		if err != nil {
			return address
		}
		return escape(string(real))
	})
}

func asIs(s string) string { return s }
