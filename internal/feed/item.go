package feed

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"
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

	known map[string]*entry.Entry // by SourceHash

	expanded int // the size of the links and authors so far
	room     int // what the bodies so far have left of maxMarkup
	hash     hash.Hash
	toHash   *bufio.Writer
}

func newBuilder(url string, basis entry.Basis) *builder {
	h := sha256.New()
	return &builder{Document: Document{GUIDBasis: basis}, url: url, room: maxMarkup, hash: h, toHash: bufio.NewWriter(h)}
}

// add adds the item of a draft, which was read from source, unless it is empty.
func (b *builder) add(d draft, source ...string) error {
	it, inherited, isEmpty := b.clean(d)
	if isEmpty {
		return nil
	}
	it.SourceHash = b.sourceHash(append(source, inherited...))
	return b.list(it)
}

func (b *builder) list(it identity.Item) error {
	if b.expanded += expandedSize(it.Item); b.expanded > maxExpanded {
		return errExpands
	}
	b.Items = append(b.Items, it)
	return nil
}

// clean makes the item of a draft, and tells what it takes from the feed.
func (b *builder) clean(d draft) (_ identity.Item, inherited []string, isEmpty bool) {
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

	hasText := func(t text) bool { return t.src != "" }
	isEmpty = it.GUID+it.Link+it.Title == "" && it.Published.IsZero() && len(it.Enclosures) == 0 &&
		!slices.ContainsFunc(d.contents, hasText) && !slices.ContainsFunc(d.summaries, hasText)

	if !isAbsolute {
		inherited = append(inherited, b.url)
	}
	if len(it.Authors) == 0 {
		it.Authors = b.authors
		inherited = append(inherited, b.authors...)
	}
	return identity.Item{Item: it, Map: b.mapper(it, d.contents, d.summaries, base)}, inherited, isEmpty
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
