package feed

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/xmltext"
	"github.com/rssd-dev/rssd/semantic"
)

// A draft is what a source of any format says of an item, before it is cleaned.
type draft struct {
	item    entry.Item // less its addresses, enclosures and body, which are made of the rest
	files   []file
	related []text

	// Of each of these, the first that is of use counts.
	links, comments, images, contents, summaries []text

	isCopied bool // from another feed, as on a planet
}

// A builder makes a Document of drafts.
type builder struct {
	Document
	url     string   // of the feed
	authors []string // of the items that name none

	allowance int // for each of the next two; see [allowanceFor]
	linked    int // the size of the addresses in the bodies so far
	expanded  int // the size of the links and authors so far
	room      int // what the bodies so far have left of maxMarkup
	hash      hash.Hash
	toHash    *bufio.Writer
}

func newBuilder(src, url string, basis entry.Basis) *builder {
	h := sha256.New()
	return &builder{Document: Document{GUIDBasis: basis}, url: url, allowance: allowanceFor(src), room: maxMarkup, hash: h, toHash: bufio.NewWriter(h)}
}

// boundHead cuts down what the feed has said of itself, before items inherit it.
func (b *builder) boundHead() {
	b.Title, b.Language = xmltext.Cut(b.Title, maxTitle), xmltext.Cut(b.Language, maxTitle)
	b.Description = xmltext.Cut(b.Description, maxDescription)
	for _, address := range []*string{&b.Link, &b.Image, &b.url} {
		if len(*address) > maxBase {
			*address = ""
		}
	}
	b.url = cmp.Or(b.url, b.Link) // a file has no address to resolve others against
	size := 0
	b.authors = slices.DeleteFunc(b.authors, func(name string) bool {
		size += len(name)
		return size > maxAuthors
	})
}

// add adds the item of a draft, which was read from source, unless it is empty.
func (b *builder) add(d draft, source ...string) error {
	it, inherited, isEmpty := b.item(d)
	if isEmpty {
		return nil
	}
	it.SourceHash = b.sourceHash(append(source, inherited...))
	return b.list(it)
}

// addUnlessKnown adds the item that is written as source. If it is known, read is
// called only once its body is asked for.
func (b *builder) addUnlessKnown(known map[string]entry.Item, source []string, read func() (draft, error)) error {
	if len(known) > 0 {
		hash := b.sourceHash(source)
		if len(b.authors) > 0 && len(known[hash].Authors) == 0 { // it may inherit them
			hash = b.sourceHash(append(source, b.authors...))
		}
		if it, ok := known[hash]; ok {
			return b.list(identity.Item{Item: it, SourceHash: hash, Map: func() entry.Item {
				d, _ := read() // the same bytes were read before
				it, _, _ := b.item(d)
				return it.Map()
			}})
		}
	}
	d, err := read()
	if err != nil {
		return err
	}
	return b.add(d, source...)
}

func (b *builder) list(it identity.Item) error {
	b.expanded += expandedSize(it.Item)
	if b.expanded > b.allowance {
		return errExpands
	}
	b.Items = append(b.Items, it)
	return nil
}

// item makes the item of a feed's draft, and tells what it takes from the feed.
func (b *builder) item(d draft) (_ identity.Item, inherited []string, isEmpty bool) {
	d.item.Authors, d.item.Categories = plainNames(d.item.Authors), plainNames(d.item.Categories)
	hashed := slices.DeleteFunc(slices.Clone(d.links), func(t text) bool { return t.isLinkText })
	if _, isAbsolute := firstURL(hashed, b.url); !isAbsolute {
		inherited = append(inherited, b.url)
	}
	if len(d.item.Authors) == 0 {
		inherited = append(inherited, b.authors...)
	}

	link, _ := firstURL(onSite(d.links, b.Link), b.url)
	base := b.url // of its relative addresses
	if !d.isCopied && IsLinkPost(link, b.Link, b.url) {
		base = b.Link
	} else if strings.HasPrefix(link, "http") && len(link) <= maxBase {
		base = link
	}
	it := d.clean(link, base)
	it.Enclosures = slices.DeleteFunc(joinRepeated(it.Enclosures), isFlashPlayer)
	if len(it.Authors) == 0 {
		it.Authors = b.authors
	}

	hasText := func(t text) bool { return t.src != "" }
	isEmpty = it.GUID+it.Link+it.Title == "" && it.Published.IsZero() && len(it.Enclosures) == 0 &&
		!slices.ContainsFunc(d.contents, hasText) && !slices.ContainsFunc(d.summaries, hasText)

	return identity.Item{Item: it, LinkKey: linkKey(d.links, b.url), Map: b.mapper(it, d.contents, d.summaries, base)}, inherited, isEmpty
}

// FromItem cleans an item that a program gives in the way that a feed's is
// cleaned. An address that a feed would lose in silence is an error here.
func FromItem(given entry.Item) (identity.Item, error) {
	link := semantic.URL(given.Link, "")
	if link == "" && !isBlank(given.Link) {
		return identity.Item{}, fmt.Errorf("the link %q is no http, https or mailto URL", given.Link)
	}
	for _, address := range append([]string{given.Comments, given.Image}, given.Related...) {
		if semantic.URL(address, link) == "" && !isBlank(address) {
			return identity.Item{}, fmt.Errorf("the address %q is no http, https or mailto URL", address)
		}
	}
	d := draft{item: given, comments: []text{plain(given.Comments)}, images: []text{plain(given.Image)}}
	d.item.GUID = semantic.Line(given.GUID)
	for _, address := range given.Related {
		d.related = append(d.related, plain(address))
	}
	for _, e := range given.Enclosures {
		if semantic.URL(e.URL, link) == "" {
			return identity.Item{}, fmt.Errorf("the enclosure %q is no http, https or mailto URL", e.URL)
		}
		d.files = append(d.files, file{plain(e.URL), e.Type, strconv.FormatInt(e.Length, 10), e.Duration, e.Description})
	}
	clean, source := d.clean(link, link), entry.Entry{Item: given}

	withBody := func() entry.Item {
		it := clean
		// By way of HTML, a body that was built by hand gets its canonical form.
		it.Body, it.Degraded = semantic.FromHTML(given.Body.HTML(), link)
		it.Degraded = it.Degraded || given.Degraded
		switch {
		case len(it.Body) == 0:
			it.Origin = entry.OriginNone
		case given.Origin == entry.OriginSummary:
			it.Origin = entry.OriginSummary
		default:
			it.Origin = entry.OriginContent
		}
		return it
	}
	return identity.Item{Item: clean, SourceHash: fmt.Sprintf("sha256:%x", sha256.Sum256(source.XML())), Map: withBody}, nil
}

// clean returns the item as it may be stored, but for its body. Every item
// passes through here, whether a feed or a program gave it.
func (d draft) clean(link, base string) entry.Item {
	it := d.item
	it.GUID = strings.Clone(strings.TrimSpace(xmltext.Clean(it.GUID))) // as semantic.Line does
	it.Link = link
	it.Title = semantic.Line(it.Title)
	it.Authors = lines(it.Authors)
	it.Published = storableDate(it.Published)
	it.Categories = lines(it.Categories)
	it.Enclosures = enclosures(d.files, base)
	it.Comments, _ = firstURL(d.comments, base)
	it.Related = otherURLs(d.related, link, base)
	it.Image, _ = firstURL(d.images, base)
	it.Body, it.Origin, it.Degraded = nil, "", false
	return it
}

// storableDate returns t in UTC and to the second. It is zero if t stands for
// no date, or if no document can hold it.
func storableDate(t time.Time) time.Time {
	t = t.UTC().Truncate(time.Second)
	if t.Year() <= 1 || t.Year() > 9999 || t.Unix() == 0 {
		return time.Time{}
	}
	return t
}

// lines returns the texts that are not blank, each as one line.
func lines(texts []string) (kept []string) {
	for _, text := range texts {
		if line := semantic.Line(text); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// sourceHash hashes an item as it was written, and what it inherits. This is
// part of the format: after a change, an item with the same bytes could be revised.
func (b *builder) sourceHash(parts []string) string {
	b.hash.Reset()
	for _, part := range parts {
		b.toHash.WriteString(part)
		b.toHash.WriteByte(0)
	}
	b.toHash.Flush()
	return "sha256:" + hex.EncodeToString(b.hash.Sum(nil))
}

// plainNames returns a feed's names, which may be HTML, as plain text, each once.
func plainNames(names []string) (list []string) {
	seen := map[string]bool{"": true}
	for _, name := range names {
		name = semantic.Title(name)
		if !seen[name] {
			seen[name] = true
			list = append(list, name)
		}
	}
	return list
}

func expandedSize(it entry.Item) int {
	size := len(it.Link) + len(it.Comments) + len(it.Image)
	for _, url := range it.Related {
		size += len("<related/>") + len(url)
	}
	for _, author := range it.Authors {
		size += len("<author></author>") + len(author)
	}
	for _, e := range it.Enclosures {
		size += len("<enclosure/>") + len(e.URL)
	}
	return size
}

// mapper returns a function that gives the item its body.
func (b *builder) mapper(it entry.Item, contents, summaries []text, base string) func() entry.Item {
	return func() entry.Item {
		it := it
		it.Body, it.Origin, it.Degraded = fullestBody(contents, summaries, base)
		if size, linked := markupSize(it.Body); size <= b.room && b.linked+linked <= b.allowance {
			b.room, b.linked = b.room-size, b.linked+linked
		} else if words := semantic.Line(it.Body.PlainText()); words != "" {
			it.Body, it.Degraded = semantic.FromText(words), true
		} else {
			it.Body, it.Degraded, it.Origin = nil, true, entry.OriginNone
		}
		return it
	}
}

// markupSize returns about how much memory a body takes, besides its text, and
// how much of that is addresses.
func markupSize(body entry.Body) (size, linked int) {
	const nodeSize = 100
	for n := range body.All() {
		size, linked = size+nodeSize, linked+len(n.URL)
	}
	return size + linked, linked
}
