package identity

import (
	"strings"

	"github.com/rssd-dev/rssd/entry"
)

// When a site moves to another domain, or to https, the addresses of its own
// images and pages move too, and so most bodies change.

func samePathAndDate(t traits) traits {
	_, path := cutSite(t.link)
	return traits{link: path, date: t.date}
}

// hasMoved reports whether the item would have the entry's title and body, if
// its site were still that of the entry's link.
func hasMoved(it *item, e *entry.Entry) bool {
	newSite, _ := cutSite(it.link)
	oldSite, _ := cutSite(e.Link)
	asBefore := func(n *entry.Node) string {
		url := steadyURL(n)
		if site, path := cutSite(url); site == newSite {
			return oldSite + path
		}
		return url
	}
	return newSite != oldSite && hashOf(it.Title, hashBody(it.Body, asBefore)) == e.TextHash
}

// cutSite splits an address after its scheme and host, if it has them.
func cutSite(url string) (site, path string) {
	_, rest, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return url[:len(url)-len(rest)+end], rest[end:]
	}
	return url, ""
}
