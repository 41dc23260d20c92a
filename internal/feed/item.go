package feed

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/semantic"
)

// A draft is what a feed of any format says of an item, before it is cleaned.
type draft struct {
	guid                string
	title               text
	published, updated  string
	authors, categories []string
	files               []file

	// Of each of these, the first that is of use counts.
	links, contents, summaries []text
}

type file struct {
	url               text
	mediaType, length string
}

// A builder makes a Document of drafts.
type builder struct {
	Document
	url     string   // of the feed
	authors []string // of the items that name none

	expanded int // the size of the links and authors so far
	hash     hash.Hash
	toHash   *bufio.Writer
}

func newBuilder(url string, basis entry.Basis) *builder {
	h := sha256.New()
	return &builder{Document: Document{GUIDBasis: basis}, url: url, hash: h, toHash: bufio.NewWriter(h)}
}

// add adds the item of a draft, which was read from source.
func (b *builder) add(d draft, source ...string) error {
	it := entry.Item{
		GUID:       strings.TrimSpace(xmltext.Clean(d.guid)),
		Title:      d.title.line(),
		Authors:    lines(d.authors),
		Published:  parseDate(d.published),
		Categories: lines(d.categories),
	}
	if it.Published.IsZero() {
		it.Published = parseDate(d.updated)
	}
	link, isAbsolute := firstURL(d.links, b.url)
	base := b.url
	if it.Link = link; strings.HasPrefix(link, "http") && len(link) <= maxBase {
		base = link
	}
	it.Enclosures = enclosures(d.files, base)

	if !isAbsolute {
		source = append(source, b.url)
	}
	if len(it.Authors) == 0 {
		it.Authors = b.authors
		source = append(source, b.authors...)
	}
	if b.expanded += expandedSize(it); b.expanded > maxExpanded {
		return errExpands
	}
	b.Items = append(b.Items, identity.Item{
		Item:       it,
		SourceHash: b.sourceHash(source),
		Map:        mapper(it, d.contents, d.summaries, base),
	})
	return nil
}

// sourceHash hashes an item as it was written, and what it inherits. This is
// part of the format: after a change, every stored item would be mapped again.
func (b *builder) sourceHash(parts []string) string {
	b.hash.Reset()
	for _, part := range parts {
		b.toHash.WriteString(part)
		b.toHash.WriteByte(0)
	}
	b.toHash.Flush()
	return "sha256:" + hex.EncodeToString(b.hash.Sum(nil))
}

// mapper returns a function that gives the item the first body that is not empty.
func mapper(it entry.Item, contents, summaries []text, base string) func() entry.Item {
	return func() entry.Item {
		it := it
		fill := func(texts []text, origin entry.Origin) bool {
			for _, t := range texts {
				if body, degraded := t.body(base); len(body) > 0 {
					it.Body, it.Degraded, it.Origin = body, degraded, origin
					return true
				}
			}
			return false
		}
		if !fill(contents, entry.OriginContent) && !fill(summaries, entry.OriginSummary) {
			it.Origin = entry.OriginNone
		}
		return it
	}
}

// firstURL returns the first link that is safe to keep, and whether it would
// be the same for a feed at another address.
func firstURL(links []text, feedURL string) (url string, isAbsolute bool) {
	for _, link := range links {
		if url := link.url(""); url != "" {
			return url, true
		}
		if url := link.url(feedURL); url != "" {
			return url, false
		}
	}
	return "", false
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

// lines returns names as plain text, each once.
func lines(names []string) (list []string) {
	seen := map[string]bool{"": true}
	for _, name := range names {
		if name = semantic.Title(name); !seen[name] {
			seen[name] = true
			list = append(list, name)
		}
	}
	return list
}

func expandedSize(it entry.Item) int {
	size := len(it.Link)
	for _, author := range it.Authors {
		size += len("<author></author>") + len(author)
	}
	for _, e := range it.Enclosures {
		size += len("<enclosure/>") + len(e.URL)
	}
	return size
}
