// Package feed reads RSS, Atom and JSON Feed as publishers really write them.
// It does no I/O.
//
// gofeed knows the formats, but it is slow on bulk and one flaw can make it
// drop the rest of a document. So a fast, forgiving scan first finds the
// items. Each goes to gofeed alone, as a small well-formed skeleton, while its
// body stays where it is in the document until somebody asks for it.
package feed

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/semantic"
)

// Every error of [Parse] wraps one of these, and names the cause.
var (
	ErrNotAFeed = errors.New("not a feed")
	ErrTooLarge = errors.New("too large")
)

const (
	maxItems = 50_000
	maxDepth = 512

	// In all of a JSON document, where a value may take two bytes to write and
	// microseconds to read.
	maxValues = 2_000_000

	// Of one item, or of the feed itself. Texts and addresses have no size here.
	maxFields   = 10_000
	maxSkeleton = 4 << 20

	// An item repeats what it inherits, such as a base address or the feed's
	// authors. These keep a small document from growing without bound.
	maxBase     = 4 << 10
	maxExpanded = 64 << 20

	// A poll holds all its new bodies in memory. Those that do not fit in this
	// keep only their words.
	maxMarkup = 256 << 20
)

var (
	errCutOff        = fmt.Errorf("%w: the document is cut off before its end", ErrNotAFeed)
	errTooManyItems  = fmt.Errorf("%w: more than %d items", ErrTooLarge, maxItems)
	errTooManyValues = fmt.Errorf("%w: more than %d JSON values", ErrTooLarge, maxValues)
	errTooManyFields = fmt.Errorf("%w: an item has more than %d fields", ErrTooLarge, maxFields)
	errLongFields    = fmt.Errorf("%w: an item has more than %d MiB of names and ids", ErrTooLarge, maxSkeleton>>20)
	errTooDeep       = fmt.Errorf("%w: nested more than %d deep", ErrTooLarge, maxDepth)
	errExpands       = fmt.Errorf("%w: more than %d MiB of links and authors", ErrTooLarge, maxExpanded>>20)
)

// A Document is one fetch of a feed. Its strings are plain text.
type Document struct {
	Title, Link, Description, Language string

	TTL       time.Duration // how long the publisher asks to be left alone
	GUIDBasis entry.Basis   // what the items' GUIDs are

	// Items are in the feed's order. Each gets its body from its Map, and
	// only one of those may run at a time.
	Items []identity.Item
}

// Parse reads the body of a response, which came from url with the given
// Content-Type header. It keeps no reference to body.
func Parse(body []byte, contentType, url string) (*Document, error) {
	return ParseBeside(body, contentType, url, func(int) []*entry.Entry { return nil })
}

// ParseBeside is like [Parse], but takes from a feed's newest entries the items
// that they were stored from, which is far quicker than to read those again.
func ParseBeside(body []byte, contentType, url string, newest Newest) (*Document, error) {
	src := decode(body, contentType)
	url = semantic.URL(url, "") // without its password

	root, isPage := findRoot(src)
	if at := findJSON(src, root); at >= 0 {
		return parseJSON(src[at:], url)
	}
	switch {
	case strings.EqualFold(root.name, "opml"):
		return nil, fmt.Errorf("%w: it is a list of feeds in OPML, which is for `rssd import`", ErrNotAFeed)
	case root.kind != noToken:
		return parseXML(src, root, url, newest)
	case isPage:
		return nil, fmt.Errorf("%w: it is a web page%s", ErrNotAFeed, pageTitle(src))
	case isBlank(src):
		return nil, fmt.Errorf("%w: the response is empty", ErrNotAFeed)
	}
	return nil, fmt.Errorf("%w: it is not RSS, Atom or JSON Feed, and begins %s", ErrNotAFeed, excerpt(src))
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
