package main

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

const standalonePage = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="strict-origin">
<title>%s</title>
<style>
  body { max-width: 42rem; margin: auto; padding: 1rem; font: 1.1rem/1.5 system-ui; overflow-wrap: break-word }
  img, video, iframe { max-width: 100%% }
  pre { overflow-x: auto }
</style>
%s`

// showStandalone prints an entry as a page that holds the copies of its pictures.
func (s *session) showStandalone(t *target) error {
	copyOf := func(address string) (string, bool) {
		file, ok := t.reader.CopyPath(t.entry.Feed, address)
		return file, ok && strings.HasPrefix(rssd.CopyType(file), "image/")
	}
	it := t.entry.Item
	for _, address := range picturesBesideBody(&it) { // which would only be links
		if _, ok := copyOf(address); ok {
			it.Body = append(slices.Clip(it.Body), entry.Node{Kind: entry.Paragraph, Children: []entry.Node{{Kind: entry.Image, URL: address}}})
		}
	}
	var failure error
	missing := map[string]bool{}
	article := it.HTMLWith(func(kind entry.Kind, address string) string {
		if kind != entry.Image {
			return ""
		}
		file, ok := copyOf(address)
		if !ok {
			missing[address] = true
			return ""
		}
		picture, err := os.ReadFile(filepath.Join(t.root, file))
		failure = cmp.Or(failure, err)
		return "data:" + rssd.CopyType(file) + ";base64," + base64.StdEncoding.EncodeToString(picture)
	})
	if failure != nil {
		return failure
	}
	if len(missing) > 0 {
		s.env.Warnf("%s no copy, so the page still needs the site; %s fetches what is missing",
			cli.Count(len(missing), "picture has", "pictures have"), s.hint("rssd keep "+view.ShortID(t.entry)))
	}
	return s.print(fmt.Sprintf(standalonePage, html.EscapeString(view.Label(t.entry)), article))
}

// picturesBesideBody returns the addresses of an item's picture and enclosures, less those that its body shows.
func picturesBesideBody(it *entry.Item) (addresses []string) {
	seen := map[string]bool{"": true}
	for n := range it.Body.All() {
		seen[n.URL] = seen[n.URL] || n.Kind == entry.Image
	}
	for _, address := range it.FileURLs() {
		if !seen[*address] {
			addresses, seen[*address] = append(addresses, *address), true
		}
	}
	return addresses
}
