// Package discover says where to look for a feed: at the URLs that a typed
// address may mean, and at those that a web page names. It does no I/O.
//
// Up to ten feeds of a page are tried in turn: those that it announces with <link>, then its links to
// feeds on the same site, and feeds of comments last. But a feed whose address repeats more of the
// page's, and names no other section, comes before the rest. For a page that names no feed, five usual
// names are tried beside it and then at the site's root. An address without a
// scheme means https and then http, but never http if it holds a password.
package discover

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd/internal/dom"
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
	feedType = regexp.MustCompile(`(?i)^(application/(rss\+xml|atom\+xml|rdf\+xml|feed\+json|xml)|text/xml)\s*(;|$)`)
	feedPath = regexp.MustCompile(`(?i)(/(feed|rss|atom)(\.xml|\.json)?|/index\.xml|\.rss|\.atom)/?$`)

	// JSON Feed 1.0 is announced as plain JSON, and so is WordPress's API.
	jsonType = regexp.MustCompile(`(?i)^application/json\s*(;|$)`)
	apiURI   = regexp.MustCompile(`/wp-json/|[?&]rest_route=|oembed`)

	// WordPress marks a single post so. The feed beside one holds its comments, in whatever language.
	ofPost = regexp.MustCompile(`/wp/v2/(posts|pages)/\d|\?p=\d+$`)

	ofComments = regexp.MustCompile(`(?i)\bcomments\b|\bcomment[ _-]?(feed|rss)|kommentar(e\b|-?feed)|commentaires|coment[aá]rios|\bcommenti\b|\breacties\b|комментари|コメント|评论`)
)

// Links returns the feeds that a page at address names: those that it
// announces in link elements, and then its plain links to what look like feeds
// of the same site. The nearest to address come first, and feeds of comments last.
func Links(page []byte, address string) []string {
	home, err := url.Parse(address)
	if err != nil {
		return nil
	}
	var announced, inJSON, linked, comments []string
	base, isPost := home, false
	for z := html.NewTokenizer(bytes.NewReader(page)); z.Next() != html.ErrorToken; {
		tag := z.Token()
		attrs := dom.Attrs(tag)
		target, err := base.Parse(attrs["href"])
		if err != nil || attrs["href"] == "" {
			continue
		}
		target.User, target.Fragment = nil, ""
		if _, err := feedsd.ParseURL(target.String()); err != nil {
			continue
		}
		isPost = isPost || tag.Data == "link" && ofPost.MatchString(target.RequestURI())
		var list *[]string
		switch rels := strings.Fields(strings.ToLower(attrs["rel"])); {
		case tag.Data == "base" && base == home:
			base = target
		case tag.Data == "link" && announcesFeed(rels, attrs["type"], target):
			list = &announced
		case tag.Data == "link" && announcesJSON(rels, attrs["type"], target):
			list = &inJSON
		case tag.Data == "a" && feedPath.MatchString(target.Path) && sameSite(target, home):
			list = &linked
		}
		if list == nil {
			continue
		}
		if ofComments.MatchString(attrs["title"] + " " + target.RequestURI()) {
			list = &comments
		}
		*list = append(*list, target.String())
	}
	feeds := slices.Concat(announced, inJSON, linked)
	if !isPost {
		sortByNearness(feeds, home)
	}
	var links []string
	for _, link := range append(feeds, comments...) {
		links = appendLink(links, link)
	}
	return links
}

func announcesFeed(rels []string, mediaType string, target *url.URL) bool {
	return slices.Contains(rels, "feed") ||
		slices.Contains(rels, "alternate") && (feedType.MatchString(mediaType) || feedPath.MatchString(target.Path))
}

func announcesJSON(rels []string, mediaType string, target *url.URL) bool {
	return slices.Contains(rels, "alternate") && jsonType.MatchString(mediaType) && !apiURI.MatchString(target.RequestURI())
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
