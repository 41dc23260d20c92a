// Package entry holds the documents of an rssd tree: an [Entry] with its
// [Body], and the [Feed] and [Status] beside it. It turns them into XML and
// back, and renders them as text, Markdown and HTML. It does no I/O of its own.
package entry

import (
	"strings"
	"time"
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

	Body     Body
	Origin   Origin // where Body came from
	Degraded bool   // the markup could not be mapped, so Body holds only its text
}

// An Enclosure is a file attached to an item, such as a podcast's audio.
type Enclosure struct {
	URL    string
	Type   string // a media type, if stated
	Length int64  // in bytes, if stated
}

// An Entry is one revision of a stored item.
type Entry struct {
	ID        string // "sha256:" and 64 hex digits, the same in every revision
	Revision  int    // from 1
	FirstSeen time.Time
	Updated   time.Time // when this revision was stored; zero on the first

	Item
	Basis      Basis      // what kind of value GUID is
	DateOrigin DateOrigin // where Published came from
	Claimed    time.Time  // the publisher's date, if DateOrigin is DateClamped

	Feed      string // the feed's name
	FeedTitle string
	FeedURL   string

	SourceHash  string // of the item as the feed gave it; opaque
	TextHash    string // of the title and the feed's own body
	ContentHash string // of all that counts as an edit

	// Path is the file that a reader found the entry in, from the root and
	// with slashes. It is no part of the document.
	Path string
}

// Stored returns the time at which this revision was stored.
func (e *Entry) Stored() time.Time {
	if e.Updated.IsZero() {
		return e.FirstSeen
	}
	return e.Updated
}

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
