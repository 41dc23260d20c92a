package greader

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// standIn is sent in place of a feed's address. Apps need one that is well-formed
// and the feed's alone. This one leads nowhere, by RFC 6761.
func standIn(f *feed) string { return "https://rssd.invalid/" + url.PathEscape(f.Name) }

// titleOf does not give a title that is the feed's address, as in some lists of feeds.
func titleOf(f *feed) string {
	if f.Title == "" || f.URL != "" && strings.Contains(f.Title, f.URL) {
		return f.Name
	}
	return f.Title
}

// cleanAddresses masks an entry's keys, and drops its unsafe addresses. An app needs
// the key in an enclosure or a picture, but has no use for the feed itself as one.
func cleanAddresses(e *entry.Entry, movedTo string) {
	for _, address := range e.FileURLs() {
		asFeed := entry.Entry{FeedURL: *address} // masked, as a Reader gives that of e
		if asFeed.MaskKeys(); rssd.SameURL(asFeed.FeedURL, e.FeedURL) {
			*address = ""
		}
	}
	e.MaskKeys(movedTo)
	e.Link = safeURL(e.Link)
	e.Enclosures = slices.DeleteFunc(e.Enclosures, func(file entry.Enclosure) bool { return safeURL(file.URL) == "" })
}

// safeURL returns "" for an address that is unsafe.
func safeURL(address string) string { return semantic.URL(address, "") }
