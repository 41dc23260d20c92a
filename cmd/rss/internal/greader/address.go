package greader

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// A feed's address may hold a key, so it is private. This file keeps it out of
// all that is sent.

// standIn is sent in place of a feed's address. Apps need one that is well-formed
// and the feed's alone. This one leads nowhere, by RFC 6761.
func standIn(f *entry.Feed) string { return "https://rssd.invalid/" + url.PathEscape(f.Name) }

// titleOf does not give a title that is the feed's address, as in some lists of feeds.
func titleOf(f *entry.Feed) string {
	if f.Title == "" || f.URL != "" && strings.Contains(f.Title, f.URL) {
		return f.Name
	}
	return f.Title
}

// cleanAddresses applies [publicURL] and [publicText] to all of an item.
func cleanAddresses(it *entry.Item, private ...string) {
	it.Title = publicText(it.Title, private)
	it.Link, it.Comments = publicURL(it.Link, private...), publicURL(it.Comments, private...)
	for i := range it.Authors {
		it.Authors[i] = publicText(it.Authors[i], private)
	}
	for i := range it.Related {
		it.Related[i] = publicURL(it.Related[i], private...)
	}
	it.Enclosures = slices.DeleteFunc(it.Enclosures, func(file entry.Enclosure) bool { return publicURL(file.URL, private...) == "" })
	for i := range it.Enclosures {
		it.Enclosures[i].Description = publicText(it.Enclosures[i].Description, private)
	}
	for node := range it.Body.All() {
		node.Text, node.Title = publicText(node.Text, private), publicText(node.Title, private)
		if reveals(node.URL, private) {
			node.URL = ""
		}
	}
}

// publicURL returns "" for an address that is unsafe, or reveals a private one.
func publicURL(address string, private ...string) string {
	if reveals(address, private) {
		return ""
	}
	return semantic.URL(address, "")
}

// addressInText leaves out the punctuation that follows an address.
var addressInText = regexp.MustCompile(`[a-zA-Z]+://[!#-;=?-~]*[\w/=~-]`)

// publicText hides the private addresses in a text. The first post of a private
// podcast often spells out its feed's.
func publicText(text string, private []string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return addressInText.ReplaceAllStringFunc(text, func(address string) string {
		if reveals(address, private) {
			return "[the feed's address]"
		}
		return address
	})
}

// reveals reports whether an address is a private one, as a link such as "#note"
// becomes in an item that has no page. So it does if the address only adds
// parameters to that, or has it as a parameter, as a link to subscribe does.
func reveals(address string, private []string) bool {
	address, _, _ = strings.Cut(address, "#")
	if address == "" {
		return false
	}
	unescaped, _ := url.QueryUnescape(address)
	both := address + "&" + unescaped + "&"
	return slices.ContainsFunc(private, func(p string) bool {
		_, rest, _ := strings.Cut(p, "://")
		return rssd.SameURL(address, p) || rest != "" && strings.Contains(both, "://"+rest+"&")
	})
}
