package discover

import (
	"bytes"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// sortByNearness puts first the feeds that are most about the page at home.
func sortByNearness(links []string, home *url.URL) {
	near := map[string]int{}
	for _, link := range links {
		if feed, err := url.Parse(link); err == nil && sameSite(feed, home) {
			near[link] = nearness(feed, home)
		}
	}
	slices.SortStableFunc(links, func(a, b string) int { return near[b] - near[a] })
}

// nearness counts the parts of a page's address that a feed's repeats. It is
// zero for a feed in a folder that the page is not in.
func nearness(feed, page *url.URL) (shared int) {
	own, parts := stems(page), stems(feed)
	for i, part := range parts {
		switch {
		case slices.Contains([]string{"feed", "feeds", "rss", "atom", "index"}, part):
		case slices.Contains(own, part):
			shared++
		case i < len(parts)-1:
			return 0
		}
	}
	asked := page.Query()
	for key, values := range feed.Query() {
		if slices.Equal(values, asked[key]) || slices.Contains(own, strings.ToLower(values[0])) {
			shared++
		}
	}
	return shared
}

// stems returns the segments of a path, without their extensions.
func stems(u *url.URL) (parts []string) {
	for segment := range strings.SplitSeq(strings.ToLower(u.Path), "/") {
		if stem, _, _ := strings.Cut(segment, "."); stem != "" {
			parts = append(parts, stem)
		}
	}
	return parts
}

var usualNames = []string{"feed", "feed.xml", "rss.xml", "atom.xml", "index.xml"}

// Guesses returns where the site of a web page usually has its feed: beside the
// page, and then at the root. For any other document it returns nothing.
func Guesses(page []byte, address string) (links []string) {
	home, err := url.Parse(address)
	if err != nil || !isPage(page) {
		return nil
	}
	folder := home.Path
	if path.Ext(folder) != "" {
		folder = path.Dir(folder)
	}
	for _, folder := range []string{folder, "/"} {
		for _, name := range usualNames {
			guess := url.URL{Scheme: home.Scheme, Host: home.Host, Path: path.Join("/", folder, name)}
			links = appendLink(links, guess.String())
		}
	}
	return links
}

// isPage reports whether the first element of a document is one of HTML.
func isPage(document []byte) bool {
	for z := html.NewTokenizer(bytes.NewReader(document)); z.Next() != html.ErrorToken; {
		if tag := z.Token(); tag.Type == html.StartTagToken {
			return tag.DataAtom != 0
		}
	}
	return false
}
