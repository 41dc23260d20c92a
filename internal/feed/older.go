package feed

import "strings"

// olderPage returns the address of a feed's older items (RFC 5005). An archive comes
// before a next page, since its items stay where they are.
func olderPage(head fields, base string) string {
	for _, rel := range []string{"prev-archive", "next"} {
		for f := range head.all("link", "atom:link") {
			url := f.address("href").url(base)
			if strings.EqualFold(f.attr("rel"), rel) && strings.HasPrefix(url, "http") && len(url) <= maxBase {
				return url
			}
		}
	}
	return ""
}
