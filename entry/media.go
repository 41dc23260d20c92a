package entry

import (
	"cmp"
	"net/url"
	"strings"
)

// ImageURLs returns the web addresses of the item's pictures, each once: its own,
// those among its enclosures, and those in its body.
func (it *Item) ImageURLs() []string {
	all := []string{it.Image}
	for _, file := range it.Enclosures {
		if file.kind() == "image" {
			all = append(all, file.URL)
		}
	}
	for n := range it.Body.All() {
		if n.Kind == Image {
			all = append(all, n.URL)
		}
	}
	return webAddresses(all)
}

// EpisodeURLs returns the web addresses of the enclosures that are audio or video, or
// do not say what they are, each once.
func (it *Item) EpisodeURLs() []string {
	var all []string
	for _, file := range it.Enclosures {
		switch mediaType := strings.ToLower(file.label()); {
		case file.kind() == "audio", file.kind() == "video", file.Type == "",
			strings.HasSuffix(mediaType, "/octet-stream"), mediaType == "application/ogg":
			if file.kind() != "image" {
				all = append(all, file.URL)
			}
		}
	}
	return webAddresses(all)
}

// IconURL returns the address of the feed's picture, or else of its site's
// /favicon.ico. It is empty if the feed has no site.
func (f *Feed) IconURL() string {
	if isWebAddress(f.Image) {
		return f.Image
	}
	site, err := url.Parse(cmp.Or(f.Link, f.URL))
	if err != nil || site.Host == "" || !isWebAddress(site.Scheme+"://") {
		return ""
	}
	return site.Scheme + "://" + site.Host + "/favicon.ico"
}

func isWebAddress(address string) bool {
	scheme, _, _ := strings.Cut(address, "://")
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}

func webAddresses(all []string) (distinct []string) {
	seen := map[string]bool{}
	for _, address := range all {
		if isWebAddress(address) && !seen[address] {
			distinct, seen[address] = append(distinct, address), true
		}
	}
	return distinct
}
