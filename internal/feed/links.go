package feed

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// firstURL returns the first link that is safe to keep, and whether it would
// be the same for a feed at another address.
func firstURL(links []text, feedURL string) (url string, isAbsolute bool) {
	for _, link := range links {
		if url := link.url(""); url != "" {
			return withPath(url), true
		}
		if url := link.url(feedURL); url != "" {
			return withPath(url), false
		}
	}
	return "", false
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

// enclosures returns each file once, with all that is stated about it.
func enclosures(files []file, base string) (list []entry.Enclosure) {
	position := map[string]int{}
	for _, f := range files {
		url := f.url.url(base)
		if url == "" {
			continue
		}
		if _, seen := position[url]; !seen {
			position[url] = len(list)
			list = append(list, entry.Enclosure{URL: url})
		}
		e := &list[position[url]]
		e.Type = cmp.Or(e.Type, semantic.Line(f.mediaType))
		if length, err := strconv.ParseInt(f.length, 10, 64); err == nil && length > 0 {
			e.Length = cmp.Or(e.Length, length)
		}
	}
	return list
}
