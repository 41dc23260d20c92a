// Package entry holds the documents of an rssd tree: an [Entry] with its
// [Body], and the [Feed] and [Status] beside it. It turns them into XML and
// back, renders them as text, Markdown, HTML and Atom, and compares revisions.
// It does no I/O of its own.
package entry

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/urlkey"
)

// Namespace is the XML namespace of every document in a tree.
const Namespace = "https://rssd.dev/entry/1"

// An Item is what a publisher said: one item of a feed, or of any other
// source. Every field is optional, and all strings are plain text.
type Item struct {
	// GUID is the publisher's own id for the item. In an [Entry] it is the
	// value that the entry's ID was made from; see [Entry.Basis].
	GUID       string
	Link       string
	Title      string
	Authors    []string
	Published  time.Time // zero if the source gives no date
	Categories []string
	Enclosures []Enclosure

	// These are addresses. A change of them alone makes no revision.
	Comments string   // where the item is discussed
	Related  []string // what it points to, or was found through
	Image    string   // its picture, such as a thumbnail or an episode's cover

	Body     Body
	Origin   Origin // where Body came from
	Degraded bool   // the markup could not be mapped, so Body holds only its text
}

// An Enclosure is a file attached to an item, such as a podcast's audio.
type Enclosure struct {
	URL         string
	Type        string        // a media type, if stated
	Length      int64         // in bytes, if stated
	Duration    time.Duration // in whole seconds, if stated
	Description string
}

// An Entry is one revision of a stored item.
type Entry struct {
	ID        string // "sha256:" and 64 hex digits, the same in every revision
	Revision  int    // from 1
	FirstSeen time.Time
	Updated   time.Time // when this revision was stored; zero on the first

	// Backlog says that this first revision was no news: it came with its feed's
	// first successful poll, from an older page, or from another reader.
	Backlog bool

	// Minor is why this revision is no edit. It is empty for an edit, and for
	// the first revision.
	Minor       Reason
	EarlierEdit Edit // of a minor revision, the last edit before it; see [Entry.LastEdit]

	Item
	Basis      Basis      // what kind of value GUID is
	DateOrigin DateOrigin // where Published came from
	Claimed    time.Time  // the publisher's date, if DateOrigin is DateClamped

	// AwaitsArticle says that the item's web page could not be fetched for this
	// revision, and that it was worth trying again.
	AwaitsArticle bool
	FullText      FullText // zero unless the body is full text

	Feed      string // the feed's name
	FeedTitle string
	FeedURL   string

	SourceHash  string // of the item as the feed gave it; opaque
	TextHash    string // of the title and the feed's own body
	ContentHash string // of all that makes a revision

	// Rewritten says that a hook changed the item, or a key in it was masked. The
	// hashes are those of the item as it came.
	Rewritten bool

	// Keyed says that an enclosure or a picture holds the key of a private feed.
	Keyed bool

	// Path is the file that a reader found the entry in, from the root and
	// with slashes. It is no part of the document.
	Path string
}

// A FullText is what a full-text revision remembers, to tell later whether the page's
// headline or the feed's own words have changed.
type FullText struct {
	Headline  string // the page's own, if one was found
	ItemTitle string // the title in the feed, if there is a Headline; see [Entry.ItemTitle]

	FeedWords Placement // of what the feed says beyond the article; empty if that is not known
	Aside     Body      // those words, if they are not shown
}

// A Placement says where a full-text revision has the feed's own words.
type Placement string

// The placements.
const (
	WordsAside Placement = "aside" // in FullText.Aside, if there are any
	WordsAbove Placement = "above" // in a quote, which is the first block of the body
)

// ItemTitle returns the title that the feed gave. That is the entry's Title,
// unless its page has changed its headline since.
func (e *Entry) ItemTitle() string {
	if e.FullText.Headline == "" {
		return e.Title
	}
	return e.FullText.ItemTitle
}

// Stored returns the time at which this revision was stored.
func (e *Entry) Stored() time.Time {
	if e.Updated.IsZero() {
		return e.FirstSeen
	}
	return e.Updated
}

// An Edit is a revision that changed what an entry says. The zero Edit is none.
type Edit struct {
	Revision int
	Time     time.Time // when it was stored
}

// LastEdit returns the entry's last edit, up to and including this revision.
func (e *Entry) LastEdit() Edit {
	if e.Revision > 1 && e.Minor == "" {
		return Edit{e.Revision, e.Updated}
	}
	return e.EarlierEdit
}

// A Reason says why a revision is minor.
type Reason string

// The reasons. A later version may store others.
const (
	MinorForm     Reason = "form"     // the words are the same
	MinorIgnored  Reason = "ignored"  // they differ only in what the subscription ignores
	MinorCounter  Reason = "counter"  // only figures differ, in lines that other items have too
	MinorFlap     Reason = "flap"     // the same change was stored before
	MinorSitewide Reason = "sitewide" // most of the feed's items changed in the same way
	MinorFullText Reason = "fulltext" // the article took the place of the feed's own body
	MinorImport   Reason = "import"   // the feed's own item took the place of another reader's copy
	MinorUpgrade  Reason = "upgrade"  // a later version of rssd reads the item in another way
)

// A Basis is the kind of value that identifies an item.
type Basis string

// The bases, in order of preference.
const (
	BasisAtomID  Basis = "atom-id"
	BasisGUID    Basis = "guid"
	BasisLink    Basis = "link"
	BasisContent Basis = "content"
)

// An Origin says where a body came from. Besides the constants there is
// "fulltext:" followed by the name of an extractor.
type Origin string

// The origins of a body that is the feed's own.
const (
	OriginContent Origin = "feed:content"
	OriginSummary Origin = "feed:summary"
	OriginNone    Origin = "none"
)

// IsFullText reports whether the body was taken from the item's web page.
func (o Origin) IsFullText() bool { return strings.HasPrefix(string(o), "fulltext:") }

// A DateOrigin says where an entry's date came from.
type DateOrigin string

// The origins of a date. The last two stand for the time of the first poll.
const (
	DateFeed      DateOrigin = "feed"       // the publisher's
	DateFirstSeen DateOrigin = "first-seen" // the publisher gave none
	DateClamped   DateOrigin = "clamped"    // the publisher's lay too far ahead
)

// XML returns the entry's document. It is well-formed whatever the entry
// holds: characters that XML forbids are left out.
func (e *Entry) XML() []byte { return e.AppendXML(nil) }

// AppendXML appends the entry's document to buf, and returns the result.
func (e *Entry) AppendXML(buf []byte) []byte {
	w := writer{out: buf}
	w.root("entry", "id", e.ID, "revision", strconv.Itoa(e.Revision),
		"first-seen", stamp(e.FirstSeen), "backlog", boolean(e.Backlog), "updated", stamp(e.Updated), "minor", string(e.Minor),
		"last-edit", number(int64(e.EarlierEdit.Revision)), "edited", stamp(e.EarlierEdit.Time))

	w.open("source", "hash", e.SourceHash, "text-hash", e.TextHash, "rewritten", boolean(e.Rewritten), "keyed", boolean(e.Keyed))
	w.optional("link", e.Link)
	w.leaf("feed", e.FeedURL, "name", e.Feed, "title", e.FeedTitle)
	w.leaf("guid", e.GUID, "basis", string(e.Basis))
	w.close("source")

	w.leaf("title", e.Title)
	for _, author := range e.Authors {
		w.leaf("author", author)
	}
	w.leaf("published", stamp(e.Published), "origin", string(e.DateOrigin), "claimed", stamp(e.Claimed))
	if len(e.Categories) > 0 {
		w.open("categories")
		for _, category := range e.Categories {
			w.leaf("category", category)
		}
		w.close("categories")
	}
	for _, file := range e.Enclosures {
		w.leaf("enclosure", "", "href", file.URL, "type", file.Type, "length", number(file.Length),
			"duration", number(int64(file.Duration/time.Second)), "description", file.Description)
	}
	w.address("comments", e.Comments)
	for _, url := range e.Related {
		w.address("related", url)
	}
	w.address("picture", e.Image)

	w.block("content", []string{
		"origin", string(e.Origin), "hash", e.ContentHash, "degraded", boolean(e.Degraded), "awaits-article", boolean(e.AwaitsArticle),
		"headline", e.FullText.Headline, "item-title", e.FullText.ItemTitle, "feed-words", string(e.FullText.FeedWords),
	}, e.Body)
	if len(e.FullText.Aside) > 0 {
		w.block("aside", nil, e.FullText.Aside)
	}
	w.close("entry")
	return w.out
}

// Parse reads an entry's document. Elements and attributes that it does not
// know are ignored.
func Parse(doc []byte) (Entry, error) {
	return decode(doc, bytes.NewReader(doc), func(d *decoder) Entry {
		head := d.head()
		return d.entry(head, d.body())
	})
}

// ParseWords is like [Parse], but faster, since it keeps of the body only what a
// search needs: its words in one paragraph, followed by its images and embeds.
func ParseWords(doc []byte) (Entry, error) {
	return decode(doc, bytes.NewReader(doc), func(d *decoder) Entry {
		head := d.head()
		if urlkey.Of(head.FeedURL) != nil { // MaskKeys would miss a key that runs into the text after it
			return d.entry(head, d.body())
		}
		return d.entry(head, d.words(len(doc)))
	})
}

// ParseHead is like [Parse], but stops where the body begins, and so takes the
// same short time for any entry. It cannot see damage in the body.
func ParseHead(r io.Reader) (Entry, error) {
	buffered := bufio.NewReaderSize(r, usualHeadSize)
	if _, err := buffered.Peek(1); err != nil {
		return Entry{}, explainEOF(err)
	}
	start, _ := buffered.Peek(buffered.Buffered())
	return decode(start, buffered, (*decoder).head)
}

const usualHeadSize = 2 << 10 // at most

// entry joins a head and its body, and reads what follows them.
func (d *decoder) entry(e Entry, body Body) Entry {
	e.Body = body
	for el := range d.children() {
		if el.Name.Local == "aside" {
			e.FullText.Aside = d.nodes(0)
		} else {
			d.skip()
		}
	}
	d.end()
	return e
}

// head reads up to the start tag of the content.
func (d *decoder) head() (e Entry) {
	root := d.root("entry")
	e.ID, e.Revision = root.attr("id"), int(d.number(root.attr("revision"), 32))
	e.FirstSeen, e.Updated = d.time(root.attr("first-seen")), d.time(root.attr("updated"))
	e.Backlog, e.Minor = root.attr("backlog") == "true", Reason(root.attr("minor"))
	e.EarlierEdit = Edit{int(d.number(root.attr("last-edit"), 32)), d.time(root.attr("edited"))}
	if e.ID == "" || e.Revision < 1 {
		d.fail(errors.New("the entry lacks its id or revision"))
	}
	for el := range d.children() {
		switch el.Name.Local {
		case "source":
			e.SourceHash, e.TextHash = el.attr("hash"), el.attr("text-hash")
			e.Rewritten, e.Keyed = el.attr("rewritten") == "true", el.attr("keyed") == "true"
			d.source(&e)
		case "title":
			e.Title = d.text()
		case "author":
			e.Authors = append(e.Authors, d.text())
		case "published":
			e.DateOrigin, e.Claimed = DateOrigin(el.attr("origin")), d.time(el.attr("claimed"))
			e.Published = d.time(d.text())
		case "categories":
			for child := range d.children() {
				text := d.text()
				if child.Name.Local == "category" {
					e.Categories = append(e.Categories, text)
				}
			}
		case "enclosure":
			e.Enclosures = append(e.Enclosures, Enclosure{
				URL: el.attr("href"), Type: el.attr("type"), Length: d.number(el.attr("length"), 64),
				Duration: time.Duration(d.number(el.attr("duration"), 32)) * time.Second, Description: el.attr("description"),
			})
			d.skip()
		case "comments":
			e.Comments = d.address(el)
		case "related":
			e.Related = append(e.Related, d.address(el))
		case "picture":
			e.Image = d.address(el)
		case "content":
			e.Origin, e.ContentHash = Origin(el.attr("origin")), el.attr("hash")
			e.Degraded, e.AwaitsArticle = el.attr("degraded") == "true", el.attr("awaits-article") == "true"
			e.FullText = FullText{Headline: el.attr("headline"), ItemTitle: el.attr("item-title"), FeedWords: Placement(el.attr("feed-words"))}
			return e
		default:
			d.skip()
		}
	}
	d.fail(errors.New("the entry has no content element"))
	return e
}

func (d *decoder) source(e *Entry) {
	for el := range d.children() {
		text := d.text()
		switch el.Name.Local {
		case "link":
			e.Link = text
		case "feed":
			e.FeedURL, e.Feed, e.FeedTitle = text, el.attr("name"), el.attr("title")
		case "guid":
			e.GUID, e.Basis = text, Basis(el.attr("basis"))
		}
	}
}
