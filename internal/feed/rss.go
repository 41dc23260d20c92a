package feed

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mmcdole/gofeed/rss"
)

func (f *xmlFeed) rssHead(b *builder) error {
	channel, err := read(&f.skeleton, new(rss.Parser).Parse, f.head, f.scope, "rss", "channel")
	if err != nil {
		return err
	}
	ext := extensions(channel.Extensions)
	b.Title = f.text(cmp.Or(channel.Title, ext.first("dc:title"))).line()
	b.Description = f.text(cmp.Or(channel.Description, ext.first("itunes:summary"))).line()
	b.Language = cmp.Or(text{src: cmp.Or(channel.Language, ext.first("dc:language"))}.line(), b.Language)
	b.Link, _ = firstURL(f.texts(channel.Links...), b.url)
	if minutes, err := strconv.ParseInt(channel.TTL, 10, 64); err == nil && minutes > 0 {
		b.TTL = time.Duration(min(minutes, math.MaxInt64/int64(time.Minute))) * time.Minute
	}
	return nil
}

func (f *xmlFeed) rssItem(fields []element, in scope) (draft, error) {
	parsed, err := read(&f.skeleton, new(rss.Parser).Parse, fields, in, "rss", "item")
	if err != nil {
		return draft{}, err
	}
	// Custom has the elements of Atom that some RSS feeds use with no prefix.
	item := parsed.Items[0]
	ext, custom := extensions(item.Extensions), item.Custom
	d := draft{
		title:     f.text(cmp.Or(item.Title, ext.first("dc:title", "atom:title"))),
		links:     f.texts(item.Links...),
		published: cmp.Or(item.PubDate, custom["published"], ext.first("atom:published", "dc:issued", "dc:date", "dc:created"), custom["date"]),
		updated:   cmp.Or(custom["updated"], ext.first("atom:updated", "dc:modified")),
		contents:  f.texts(item.Content, custom["encoded"], custom["content"], ext.first("atom:content")),
		summaries: f.texts(item.Description, custom["summary"], ext.first("atom:summary")),
		authors:   ext.all("dc:creator"),
	}
	if len(d.authors) == 0 {
		for _, author := range ext.all("atom:author") {
			d.authors = append(d.authors, withoutAddresses(author)...)
		}
	}
	if len(d.authors) == 0 {
		d.authors = withoutAddresses(ext.first("itunes:author"))
	}
	for _, category := range item.Categories {
		d.categories = append(d.categories, category.Value)
	}
	for _, e := range item.Enclosures {
		d.files = append(d.files, file{f.text(e.URL), e.Type, e.Length})
	}
	for _, link := range ext["atom"]["link"] {
		switch href := f.text(link.Attrs["href"]); link.Attrs["rel"] {
		case "", "alternate":
			d.links = append(d.links, href)
		case "enclosure":
			d.files = append(d.files, file{href, link.Attrs["type"], link.Attrs["length"]})
		}
	}
	if item.GUID != nil {
		if d.guid = item.GUID.Value; !strings.EqualFold(item.GUID.IsPermalink, "false") {
			d.links = append(d.links, permalink(d.guid))
		}
	}
	f.addExtensions(&d, ext)
	return d, nil
}

var nameAndAddress = regexp.MustCompile(`^\S+@\S+\s*\((.+)\)$|^"?(.+?)"?\s*[(<]\S+@\S+[)>]$`)

// withoutAddresses returns the name in "mail (Name)", "Name (mail)" or
// "Name <mail>", or the names in a list of the first two.
func withoutAddresses(authors string) (names []string) {
	if !strings.Contains(authors, "@") {
		return []string{authors}
	}
	for author := range strings.SplitAfterSeq(authors, "), ") {
		author = strings.TrimSuffix(author, ", ")
		if m := nameAndAddress.FindStringSubmatch(author); m != nil {
			author = m[1] + m[2]
		}
		names = append(names, author)
	}
	return names
}
