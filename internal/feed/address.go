package feed

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/semantic"
)

// firstURL returns the first link that is safe to keep, and whether it would
// be the same with another base.
func firstURL(links []text, base string) (url string, isAbsolute bool) {
	for _, link := range links {
		if url := link.url(""); url != "" {
			return withPath(url), true
		}
		if url := link.url(base); url != "" {
			return withPath(url), false
		}
	}
	return "", false
}

// onSite returns the links, with site as the base of those that start with its host.
func onSite(links []text, site string) []text {
	links = slices.Clone(links)
	for i, link := range links {
		if first, _, _ := strings.Cut(link.value(), "/"); strings.Contains(first, ".") && hostOf("//"+strings.ToLower(first)) == hostOf(site) && site != "" {
			links[i].base = site
		}
	}
	return links
}

// linkKey returns a relative link as a path, even if it starts with a host. Ids
// are made from that, so this is part of the format.
func linkKey(links []text, base string) string {
	i := slices.IndexFunc(links, func(link text) bool { return link.url(base) != "" })
	if i < 0 {
		return ""
	}
	value := links[i].value()
	if strings.ContainsAny(value[:1], "/?#") || semantic.URL(value, "") != "" {
		return ""
	}
	return withPath(semantic.URL("./"+value, cmp.Or(links[i].base, base)))
}

// otherURLs returns the links that are safe to keep and are not own, each once.
func otherURLs(links []text, own, base string) (urls []string) {
	seen := map[string]bool{"": true, own: true}
	for _, link := range links {
		url := withPath(link.url(base))
		if !seen[url] {
			seen[url] = true
			urls = append(urls, url)
		}
	}
	return urls
}

// withPath gives the address of a whole site its "/", so that it has one form.
func withPath(url string) string {
	if _, host, isWeb := strings.Cut(url, "://"); isWeb && !strings.ContainsAny(host, "/?#") {
		return url + "/"
	}
	return url
}

// permalink returns an id as a link, if it is a whole web address.
func permalink(id string) text {
	if lower := strings.ToLower(id); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
		return plain(id)
	}
	return text{}
}

// addressInside returns the content of a field if it looks like an address. A
// count or a few words would pass for a relative one.
func (f field) addressInside() text {
	value := f.value()
	isPath := strings.ContainsAny(value, "/#?.") && !strings.ContainsFunc(value, unicode.IsSpace) && !strings.Contains(value, "<")
	if isPath || permalink(value).src != "" {
		return f.raw()
	}
	return text{}
}

// IsLinkPost reports whether an item's link leads away from both its feed's
// site and the feed's own address. If the feed names no site, nothing is known.
func IsLinkPost(link, site, feedURL string) bool {
	host, home := hostOf(link), hostOf(site)
	return host != "" && home != "" && !areAkin(host, home) && !areAkin(host, hostOf(feedURL))
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(u.Host, "www.")
}

// areAkin reports whether two hosts are the same, or one lies within the other.
func areAkin(a, b string) bool {
	return strings.HasSuffix("."+a, "."+b) || strings.HasSuffix("."+b, "."+a)
}
