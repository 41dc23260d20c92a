package feed

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// rssHead reads what a channel of RSS or RDF says of itself.
func rssHead(b *builder, head fields) {
	b.Title = head.first("title", "dc:title").text().line()
	b.Description = head.first("description", "itunes:summary").text().line()
	language := head.last("language").value()
	for f := range head.all("dc:language") {
		language = cmp.Or(language, f.value())
	}
	b.Language = cmp.Or(text{src: language}.line(), b.Language)
	b.Link, _ = firstURL(rssLinks(head), b.url)
	b.Image, _ = firstURL(logos(head), b.url)
	if minutes, err := strconv.ParseInt(head.last("ttl").value(), 10, 64); err == nil && minutes > 0 {
		b.TTL = time.Duration(min(minutes, math.MaxInt64/int64(time.Minute))) * time.Minute
	}
}

// rssItem reads an item of RSS or RDF. Some borrow elements from Atom, with its
// prefix or with none.
func rssItem(item fields) draft {
	guid := item.last("guid")
	d := draft{
		item: entry.Item{
			GUID:    guid.value(),
			Title:   item.first("title", "dc:title", "atom:title").text().line(),
			Authors: rssAuthors(item),
			Published: item.date("pubdate", "published", "atom:published", "dc:issued", "dc:date", "dc:created", "date",
				"updated", "atom:updated", "dc:modified"),
			Categories: item.names("category"),
		},
		links:     rssLinks(item),
		contents:  item.texts("content:encoded", "encoded", "content", "atom:content"),
		summaries: item.texts("description", "summary", "atom:summary"),
	}
	for f := range item.all("enclosure") {
		d.files = append(d.files, file{url: f.address("url"), mediaType: f.attr("type"), length: f.attr("length")})
	}
	for f := range item.all("atom:link") {
		switch f.attr("rel") {
		case "", "alternate":
			d.links = append(d.links, f.address("href"))
		case "enclosure":
			d.files = append(d.files, linkedFile(f))
		}
	}
	if !strings.EqualFold(guid.attr("ispermalink"), "false") {
		d.links = append(d.links, permalink(d.item.GUID))
	}
	addExtensions(&d, item)
	return d
}

func rssLinks(fs fields) (links []text) {
	for f := range fs.all("link") {
		if isBlank(f.content) {
			links = append(links, f.address("href"))
		} else {
			links = append(links, f.raw())
		}
	}
	return links
}

func rssAuthors(item fields) (names []string) {
	if creators := item.names("dc:creator"); creators != nil {
		return creators
	}
	for _, author := range item.names("author", "atom:author") {
		names = append(names, withoutAddresses(author)...)
	}
	if hosts := item.names("itunes:author"); names == nil && hosts != nil {
		return withoutAddresses(hosts[0])
	}
	return names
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

// atomHead reads what an Atom feed says of itself. Here and in an entry, if
// both Atom 1.0's name and 0.3's are used, the one that is written later counts.
func atomHead(b *builder, head fields) {
	b.GUIDBasis = entry.BasisAtomID
	b.Title = head.first("title").text().line()
	b.Description = head.first(head.lastToFirst("subtitle", "tagline")...).text().line()
	b.Link, _ = firstURL(atomLinks(head), b.url)
	b.Image, _ = firstURL(logos(head), b.url)
	b.authors = plainNames(head.names("author"))
}

func atomItem(item fields) draft {
	d := draft{
		item: entry.Item{
			GUID:      item.first("id").text().value(),
			Title:     item.first("title", "dc:title").text().line(),
			Authors:   item.names("author"),
			Published: item.date(append(item.lastToFirst("published", "issued"), "dc:issued", "dc:date")...),
		},
		contents:  item.texts("content", "content:encoded"),
		summaries: item.texts("summary"),
		isCopied:  item.index("source") >= 0,
	}
	d.links = append(atomLinks(item), permalink(d.item.GUID))
	if d.item.Published.IsZero() {
		d.item.Published = item.date(item.lastToFirst("updated", "modified")...)
	}
	if d.item.Authors == nil {
		d.item.Authors = item.names("dc:creator")
	}
	if d.item.Authors == nil {
		d.item.Authors = item.last("source").children().names("author")
	}
	for f := range item.all("category") {
		d.item.Categories = append(d.item.Categories, cmp.Or(f.attr("label"), f.attr("term")))
	}
	for f := range item.all("link") {
		if strings.EqualFold(f.attr("rel"), "enclosure") {
			d.files = append(d.files, linkedFile(f))
		}
	}
	addExtensions(&d, item)
	return d
}

// atomLinks returns the addresses of the thing itself, web pages first.
func atomLinks(fs fields) []text {
	var pages, others, written []text
	for f := range fs.all("link") {
		switch rel, kind := f.attr("rel"), f.attr("type"); {
		case rel != "" && !strings.EqualFold(rel, "alternate"):
		case f.attr("href") == "":
			address := f.addressInside()
			address.isLinkText = true
			written = append(written, address)
		case kind == "" || strings.Contains(kind, "html"):
			pages = append(pages, f.address("href"))
		default:
			others = append(others, f.address("href"))
		}
	}
	return slices.Concat(pages, others, written)
}

// linkedFile reads an Atom link to an enclosure.
func linkedFile(link field) file {
	return file{url: link.address("href"), mediaType: link.attr("type"), length: link.attr("length"), description: link.attr("title")}
}
