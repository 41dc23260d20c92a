// Package discover says where to look for a feed: at the URLs that a typed
// address may mean, and at those that a web page names. It does no I/O.
package discover

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/fetch"
)

var (
	feedScheme = regexp.MustCompile(`(?i)^(feed:)?(//)?`)
	hasScheme  = regexp.MustCompile(`(?i)^[a-z][a-z0-9+.-]*://`)
)

// Spellings returns the URLs that a typed address may mean, the best first.
func Spellings(address string) []string {
	address = feedScheme.ReplaceAllString(strings.TrimSpace(address), "")
	switch secure := "https://" + address; {
	case hasScheme.MatchString(address):
		return []string{address}
	case feedsd.WithoutUser(secure) != secure:
		return []string{secure}
	default:
		return []string{secure, "http://" + address}
	}
}

// maxLinks bounds the requests that one page can cause.
const maxLinks = 10

var (
	// Not application/json: that is how WordPress announces its API.
	feedType = regexp.MustCompile(`(?i)^(application/(rss\+xml|atom\+xml|rdf\+xml|feed\+json|xml)|text/xml)\s*(;|$)`)
	feedPath = regexp.MustCompile(`(?i)(/(feed|rss|atom)(\.xml|\.json)?|/index\.xml|\.rss|\.atom)/?$`)
)

// Links returns the feeds that a page at address names: those that it
// announces in link elements, and then its plain links to what look like feeds
// of the same site.
func Links(page []byte, address string) []string {
	home, err := url.Parse(address)
	if err != nil {
		return nil
	}
	var announced, linked []string
	base := home
	for z := html.NewTokenizer(bytes.NewReader(page)); z.Next() != html.ErrorToken; {
		tag := z.Token()
		attrs := map[string]string{}
		for _, a := range tag.Attr {
			attrs[a.Key] = strings.TrimSpace(a.Val)
		}
		target, err := base.Parse(attrs["href"])
		if err != nil || attrs["href"] == "" {
			continue
		}
		target.User, target.Fragment = nil, ""
		if _, err := feedsd.ParseURL(target.String()); err != nil {
			continue
		}
		switch {
		case tag.Data == "base" && base == home:
			base = target
		case tag.Data == "link" && announcesFeed(attrs["rel"], attrs["type"], target):
			announced = appendLink(announced, target.String())
		case tag.Data == "a" && feedPath.MatchString(target.Path) && sameSite(target, home):
			linked = appendLink(linked, target.String())
		}
	}
	for _, link := range linked {
		announced = appendLink(announced, link)
	}
	return announced
}

func announcesFeed(rel, mediaType string, target *url.URL) bool {
	rels := strings.Fields(strings.ToLower(rel))
	return slices.Contains(rels, "feed") ||
		slices.Contains(rels, "alternate") && (feedType.MatchString(mediaType) || feedPath.MatchString(target.Path))
}

// sameSite tells a page's own feed from those of its blogroll.
func sameSite(a, b *url.URL) bool {
	return strings.EqualFold(strings.TrimPrefix(a.Host, "www."), strings.TrimPrefix(b.Host, "www."))
}

func appendLink(links []string, link string) []string {
	if len(links) == maxLinks || slices.Contains(links, link) {
		return links
	}
	return append(links, link)
}

// WithUserOf gives link the user and password of home, if they would be sent to it.
func WithUserOf(home, link string) string {
	from, _ := url.Parse(home)
	to, _ := url.Parse(link)
	if from.User == nil || !fetch.SharesSecrets(from, to) {
		return link
	}
	to.User = from.User
	return to.String()
}
