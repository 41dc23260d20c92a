package rssd

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/page"
)

// A PageMode says how a web page with no feed is followed.
type PageMode string

const (
	PageList  PageMode = "list"  // each post on it is an item
	PageWhole PageMode = "whole" // it is one entry, and each change a revision
)

var selectorCodec = &feedsd.Codec[string]{Read: readSelector, Write: feedsd.Line.Write}

// curledValue matches a string whose quotes a word processor has curled, which CSS
// would take for part of a name.
var curledValue = regexp.MustCompile(`([=(] ?)[“”„‘]([^"“”]*?)[”“’]`)

func readSelector(el feedsd.Element) (string, error) {
	css, err := feedsd.Line.Read(el)
	if css == "" {
		return "", err
	}
	css = curledValue.ReplaceAllString(css, `$1"$2"`)
	if err := page.CheckSelector(css); err != nil {
		return "", fmt.Errorf("in <select>, %w", err)
	}
	return css, nil
}

// document turns a response into a document of items, as the subscription's kind of
// source calls for. Only a page needs what is stored, for which nil means nothing.
func (s *Subscription) document(resp *fetch.Response, stored func() *archive.Archive) (*feed.Document, error) {
	contentType := resp.Header.Get("Content-Type")
	doc, err := feed.Scan(resp.Body, contentType, resp.URL)
	if s.Page == "" {
		return doc, err
	}

	var found page.Page
	opts := page.Options{Select: s.Select}
	if stored != nil {
		opts.Known = knownIn(stored())
	}
	switch {
	case err == nil:
		err = errors.New("it is a feed and no web page, so it needs no <page> or --page")
	case s.Page == PageWhole:
		found, err = page.Whole(resp.Body, contentType, resp.URL, opts)
		if err == nil && !s.isFile() {
			found.Items[0].Link = s.address() // where a redirect leads may change with each request
		}
	default:
		found, err = page.List(resp.Body, contentType, resp.URL, opts)
	}
	if err != nil {
		return nil, &entry.Failure{Kind: entry.FailureNotAFeed, Message: err.Error(), Err: err}
	}
	head := feed.Document{Title: found.Title, Link: resp.URL, Description: found.Description, Language: found.Language, Image: found.Image}
	return feed.FromPage(head, found.Items), nil
}

// knownIn tells the links and titles of the newest entries, by which a page's list is
// found again after a redesign.
func knownIn(stored *archive.Archive) func(linkOrTitle string) bool {
	const newest = 200
	if stored.Len() == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, e := range stored.Newest(newest) {
		known[e.Link], known[e.ItemTitle()] = true, true
	}
	delete(known, "")
	return func(linkOrTitle string) bool { return known[linkOrTitle] }
}
