package feed

import (
	"slices"
	"strings"
)

// addExtensions adds what an item of RSS or Atom may borrow from the other, and
// from Dublin Core, podcasts and Media RSS.
func addExtensions(d *draft, item fields) {
	d.item.Categories = append(d.item.Categories, item.names("dc:subject")...)
	d.contents = append(d.contents, rareContents(item)...)
	d.summaries = append(d.summaries, item.texts("dc:description")...)
	for _, notes := range item.texts("itunes:summary") {
		notes.isShowNotes = true
		d.summaries = append(d.summaries, notes)
	}
	d.summaries = append(d.summaries, item.texts("media:description")...)
	d.images = pictures(item, "itunes:image")
	addMedia(d, item, 2) // nothing of use lies deeper than a media:content in a media:group
	d.summaries = append(d.summaries, item.texts("itunes:subtitle")...)
	timeEpisode(d.files, parseDuration(item.first("itunes:duration").value()))
	addRelations(d, item)
}

// rareContents returns the bodies in fullitem and in XHTML's body, whatever
// prefix that has.
func rareContents(item fields) (contents []text) {
	for _, f := range item {
		if _, name := splitName(f.name); name == "body" || name == "fullitem" {
			contents = append(contents, f.raw())
		}
	}
	return contents
}

// addMedia adds the files of Media RSS, their descriptions and their
// thumbnails, so many levels deep.
func addMedia(d *draft, parent fields, levels int) {
	d.images = append(d.images, pictures(parent, "media:thumbnail")...)
	if levels == 0 {
		return
	}
	start := len(d.files)
	for _, name := range []string{"media:content", "media:group"} {
		for f := range parent.all(name) {
			inside := f.children()
			descriptions := inside.lastToFirst("media:description", "description", "atom:description", "dc:description", "itunes:description")
			slices.Reverse(descriptions)
			if name == "media:content" {
				d.files = append(d.files, file{
					url: f.address("url"), mediaType: f.attr("type"), length: f.attr("filesize"),
					duration:    parseDuration(f.attr("duration")),
					description: inside.first(append(descriptions, "media:title")...).prose().line(),
				})
			}
			d.summaries = append(d.summaries, inside.texts(descriptions...)...)
			addMedia(d, inside, levels-1)
		}
	}
	describeFirst(d.files[start:], parent.first("media:description"))
}

// addRelations adds where an item is discussed, web pages first, and what it points to.
func addRelations(d *draft, item fields) {
	var commentFeeds []text
	for _, f := range item {
		switch rel := relationOf(f); {
		case f.name == "comments":
			d.comments = append(d.comments, f.addressInside())
		case f.name == "content" || f.name == "atom:content":
			d.related = append(d.related, f.address("src"))
		case rel == "replies" && strings.Contains(f.attr("type"), "html"):
			d.comments = append(d.comments, targetOf(f))
		case rel == "replies":
			commentFeeds = append(commentFeeds, targetOf(f))
		case rel == "related" || rel == "via":
			d.related = append(d.related, targetOf(f))
		}
	}
	d.comments = append(d.comments, commentFeeds...)
}

// relationOf returns the rel of an Atom link, which may be written as a URI
// (RFC 4287, 4.2.7.2). Any other field has none.
func relationOf(f field) string {
	if f.name != "link" && f.name != "atom:link" {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(f.attr("rel")), "http://www.iana.org/assignments/relation/")
}

// targetOf returns the address of an Atom link, which some write as its text.
func targetOf(link field) text {
	if link.attr("href") == "" {
		return link.addressInside()
	}
	return link.address("href")
}

// logos returns the pictures of a feed, the best first.
func logos(head fields) (logos []text) {
	for f := range head.all("image") {
		logos = append(logos, pictures(f.children(), "url")...)
	}
	return append(logos, pictures(head, "itunes:image", "logo", "atom:logo", "media:thumbnail", "image", "icon", "atom:icon")...)
}

// pictures tries the names in turn. Publishers mix up where each has its address.
func pictures(fs fields, names ...string) (addresses []text) {
	for _, name := range names {
		for f := range fs.all(name) {
			addresses = append(addresses, f.address("href"), f.address("url"), f.address("rdf:resource"), f.addressInside())
		}
	}
	return addresses
}
