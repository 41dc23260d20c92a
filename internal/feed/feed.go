package feed

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/transcode"
	"github.com/rssd-dev/rssd/semantic"
)

// Reading is the version of what is made of a document's bytes. Raise it in a release
// that gives any item another title, link, author, enclosure or body, here or in
// package semantic. Stored entries then do not look edited; see [identity.Judge].
const Reading = 2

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

	maxFields = 10_000  // of one XML item, or of the feed itself
	maxNames  = 4 << 20 // the GUID, authors and categories of one XML item

	// An item repeats what it inherits, such as a base address or the feed's
	// authors. These keep a small document from growing without bound; see
	// also [allowanceFor].
	maxBase        = 4 << 10 // and the feed's own link and picture
	maxAuthors     = 2 << 10 // of the feed, together
	maxTitle       = 512     // of the feed, and its language
	maxDescription = 16 << 10
	maxExpanded    = 64 << 20

	// A poll holds all its new bodies in memory. Those that do not fit in this
	// keep only their words.
	maxMarkup = 256 << 20
)

var (
	errCutOff        = fmt.Errorf("%w: the document is cut off before its end", ErrNotAFeed)
	errTooManyItems  = fmt.Errorf("%w: more than %d items", ErrTooLarge, maxItems)
	errTooManyValues = fmt.Errorf("%w: more than %d JSON values", ErrTooLarge, maxValues)
	errTooManyFields = fmt.Errorf("%w: an item has more than %d fields", ErrTooLarge, maxFields)
	errLongFields    = fmt.Errorf("%w: an item has more than %d MiB of names and ids", ErrTooLarge, maxNames>>20)
	errTooDeep       = fmt.Errorf("%w: nested more than %d deep", ErrTooLarge, maxDepth)
	errExpands       = fmt.Errorf("%w: its items have too many links and authors, once they inherit the feed's", ErrTooLarge)
)

// allowanceFor returns how many bytes of addresses and authors the items of a
// document may have together, and how many of addresses their bodies.
func allowanceFor(src string) int { return min(1<<20+8*len(src), maxExpanded) }

// A Document is one fetch of a feed. Its strings are plain text.
type Document struct {
	Title, Link, Description, Language, Image string

	TTL       time.Duration // how long the publisher asks to be left alone
	MovedTo   string        // the address that a podcast names as its new one, which may be its own
	Older     string        // the address of its page of older items
	GUIDBasis entry.Basis   // what the items' GUIDs are

	// Items are in the feed's order. Each gets its body from its Map, and
	// only one of those may run at a time.
	Items []identity.Item

	unread []func(known map[string]entry.Item) error // each adds an item that [Scan] has left
}

// Parse reads the body of a response, which came from url with the given
// Content-Type header. It keeps no reference to body.
func Parse(body []byte, contentType, url string) (*Document, error) {
	doc, err := Scan(body, contentType, url)
	if err == nil {
		err = doc.ReadItems(nil)
	}
	if err != nil {
		return nil, err
	}
	return doc, nil
}

// Unread returns how many items are left for [Document.ReadItems].
func (d *Document) Unread() int { return len(d.unread) }

// ReadItems completes Items. Those that the caller knows from an earlier document,
// by their source hashes, are not read again until their bodies are asked for.
func (d *Document) ReadItems(known map[string]entry.Item) error {
	unread := d.unread
	d.unread, d.Items = nil, slices.Grow(d.Items, len(unread))
	for _, add := range unread {
		if err := add(known); err != nil {
			return err
		}
	}
	return nil
}

// Scan is like [Parse], but may leave the items for [Document.ReadItems].
func Scan(body []byte, contentType, url string) (*Document, error) {
	label := cmp.Or(transcode.XMLLabel(body), transcode.HeaderLabel(contentType))
	src := transcode.Text(body, label)
	url = semantic.URL(url, "") // without its password

	root, isPage := findRoot(src)
	if root.kind == noToken || findJSON(src, root) >= 0 {
		// JSON is UTF-8, whatever the label says (RFC 8259).
		if json := jsonIn(transcode.Text(body, "")); json != "" {
			doc, err := parseJSON(json, url)
			if err == nil && !strings.HasSuffix(src, json) {
				doc.hashAsLabelled(jsonIn(src), url)
			}
			return doc, err
		}
	}
	switch {
	case strings.EqualFold(root.name, "opml"):
		return nil, fmt.Errorf("%w: it is a list of feeds in OPML, which is for `rssd import`", ErrNotAFeed)
	case root.kind != noToken:
		return parseXML(src, root, url)
	case isPage:
		return nil, fmt.Errorf("%w: it is a web page%s", ErrNotAFeed, pageTitle(src))
	case isBlank(src):
		return nil, fmt.Errorf("%w: the response is empty", ErrNotAFeed)
	}
	return nil, fmt.Errorf("%w: it is not RSS, Atom or JSON Feed, and begins %s", ErrNotAFeed, excerpt(src))
}

// hashAsLabelled gives the items the source hashes of the same JSON in the charset of
// its label, which are the ones that trees hold.
func (d *Document) hashAsLabelled(src, url string) {
	if src == "" {
		return
	}
	if labelled, err := parseJSON(src, url); err == nil && len(labelled.Items) == len(d.Items) {
		for i, it := range labelled.Items {
			d.Items[i].SourceHash = it.SourceHash
		}
	}
}

// findRoot returns the tag that opens an XML feed or a list of them, if any.
// Anything may come before it, but what lies inside a web page does not count.
func findRoot(src string) (root token, isPage bool) {
	isFirst, inPage := true, false
	for t := range tokens(src) {
		if t.kind == cdata || t.kind == comment {
			continue
		}
		switch _, name := splitName(strings.ToLower(t.name)); name {
		case "html", "head", "body":
			isPage, inPage = true, t.kind != endTag || name == "head"
		case "rss", "rdf", "feed", "opml":
			// A bare tag amid other markup may be a mere word, as in an error's <feed>.
			isBare := t.attrs == "" && !strings.HasPrefix(strings.TrimLeft(src[t.end:], " \t\r\n"), "<channel")
			if !inPage && t.kind != endTag && (isFirst || !isBare) {
				return t, isPage
			}
		case "entry": // an Atom document may be one entry alone
			if isFirst && t.kind == startTag && t.attrs != "" {
				return t, isPage
			}
		}
		isFirst = false
	}
	return token{}, isPage
}

var jsonStart = regexp.MustCompile(`\{\s*"`)

// jsonIn returns src from the start of its JSON object, or "" if it is no JSON.
func jsonIn(src string) string {
	root, _ := findRoot(src)
	if at := findJSON(src, root); at >= 0 {
		return src[at:]
	}
	return ""
}

// findJSON returns where the document starts if it is a JSON object, else -1.
// An object in a web page is not the document, nor is one that precedes root.
func findJSON(src string, root token) int {
	if root.kind != noToken {
		src = src[:root.start]
	}
	at := jsonStart.FindStringIndex(src)
	if at == nil {
		return -1
	}
	if _, inPage := findRoot(src[:at[0]]); inPage {
		return -1
	}
	if root.kind != noToken {
		// If the object is still open at root, that is a tag which it quotes.
		if _, err := repairJSON(src[at[0]:]); err == nil {
			return -1
		}
	}
	return at[0]
}

// pageTitle returns what tells a login form from a bot check, if anything.
func pageTitle(page string) string {
	for t := range tokens(page) {
		if t.kind == startTag && strings.EqualFold(t.name, "title") {
			if title, _, _ := strings.Cut(page[t.end:], "<"); !isBlank(title) {
				return ", titled " + excerpt(unescape(title))
			}
			break
		}
	}
	return ""
}

// excerpt quotes the start of s for a message.
func excerpt(s string) string {
	s = strings.TrimSpace(s)
	return fmt.Sprintf("%.80q", strings.Join(strings.Fields(s[:min(len(s), 400)]), " "))
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
