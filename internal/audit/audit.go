// Package audit says what is wrong with a stored document, if anything. It
// does no I/O.
package audit

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/storefs"
)

// A rule is something that must hold, and what to say if it does not.
type rule struct {
	holds     bool
	otherwise string
}

func firstBroken(rules ...rule) error {
	for _, r := range rules {
		if !r.holds {
			return errors.New(r.otherwise)
		}
	}
	return nil
}

func oneOf[T comparable](v T, values ...T) bool { return slices.Contains(values, v) }

// parse reads a document that must be well-formed to its very end.
func parse[T any](doc []byte, parser func([]byte) (T, error)) (v T, err error) {
	v, err = parser(doc)
	if err == nil {
		err = wellFormed(doc)
	}
	return v, err
}

// Revision checks the file of one revision by itself, and returns its entry.
func Revision(doc []byte, feed string, name storefs.Name) (entry.Entry, error) {
	e, err := parse(doc, entry.Parse)
	if err == nil {
		err = vocabulary(doc)
	}
	if err != nil {
		return e, err
	}
	fullText, first := e.Origin.IsFullText(), name.Revision == 1
	return e, firstBroken(
		rule{e.Feed == feed, fmt.Sprintf("it belongs to the feed %q", e.Feed)},
		rule{e.Revision == name.Revision, fmt.Sprintf("it holds revision %d", e.Revision)},
		rule{oneOf(e.Basis, entry.BasisAtomID, entry.BasisGUID, entry.BasisLink, entry.BasisContent), "the basis of its guid is unknown"},
		rule{e.ID == identity.ID(feed, e.Basis, e.GUID) || e.Rewritten && urlkey.IsMasked(e.GUID), "its id is not that of its guid"},
		rule{name.Stem.IDPrefix() == storefs.IDPrefix(e.ID), "its name does not have the digits of its id"},
		rule{name.Stem.Stamp() == storefs.Stamp(e.Published), "its name does not have its date"},
		rule{oneOf(e.DateOrigin, entry.DateFeed, entry.DateFirstSeen, entry.DateClamped), "the origin of its date is unknown"},
		rule{!e.FirstSeen.IsZero(), "it has no first-seen time"},
		rule{e.Updated.IsZero() == first, "every revision but the first, and no other, has an updated time"},
		rule{!first || e.Minor == "", "a first revision cannot be minor"},
		rule{e.EarlierEdit.Revision < e.Revision, "its last edit is not an earlier revision"},
		rule{fullText || oneOf(e.Origin, entry.OriginContent, entry.OriginSummary, entry.OriginNone), "the origin of its content is unknown"},
		// The hashes are of the feed's own item, which an article or a hook replaces.
		rule{!HasDamagedText(&e), "its title or body does not match its hash"},
		rule{e.Rewritten || e.ContentHash == identity.ContentHash(e.Item, e.TextHash), "its link, authors or enclosures do not match its content hash"},
		rule{!first || isSlugOf(name.Stem.Slug(), e.Title), "its name does not have the slug of its title"},
	)
}

// HasDamagedText reports whether a hash shows that a title or body is not as it was stored.
func HasDamagedText(e *entry.Entry) bool {
	return !e.Origin.IsFullText() && !e.Rewritten && e.TextHash != identity.TextHash(e.Title, e.Body)
}

// isSlugOf allows for the counter that tells two equal stems apart.
func isSlugOf(slug, title string) bool {
	rest, ok := strings.CutPrefix(slug, storefs.Slug(title))
	return ok && (rest == "" || strings.TrimRight(rest, "0123456789") == "-")
}

// Succession checks a revision against an earlier one of the same entry.
func Succession(earlier, e *entry.Entry) error {
	return firstBroken(
		rule{e.ID == earlier.ID, fmt.Sprintf("its id is not that of revision %d", earlier.Revision)},
		rule{e.FirstSeen.Equal(earlier.FirstSeen), fmt.Sprintf("its first-seen time is not that of revision %d", earlier.Revision)},
	)
}

// Feed checks a feed.xml.
func Feed(doc []byte, feed string) error {
	f, err := parse(doc, entry.ParseFeed)
	if err != nil {
		return err
	}
	return firstBroken(
		rule{f.Name == feed, fmt.Sprintf("it belongs to the feed %q", f.Name)},
		rule{oneOf(f.State, entry.Active, entry.Paused, entry.Retired), "its state is unknown"},
		rule{f.RetiredAt.IsZero() == (f.State != entry.Retired), "a retired feed, and no other, has a retired-at time"},
	)
}

// Status checks the status.xml of a feed that has so many entries.
func Status(doc []byte, feed string, entries int) error {
	s, err := parse(doc, entry.ParseStatus)
	if err != nil {
		return err
	}
	return firstBroken(
		rule{s.Name == feed, fmt.Sprintf("it belongs to the feed %q", s.Name)},
		rule{oneOf(s.Health, entry.OK, entry.Failing, entry.Gone), "its health is unknown"},
		rule{(s.LastError == nil) == (s.Health == entry.OK), "a feed that is not ok, and no other, has a last-error"},
		rule{s.EntryCount == entries, fmt.Sprintf("it counts %d entries, but there are %d", s.EntryCount, entries)},
	)
}

// Withdrawals checks a withdrawn.xml.
func Withdrawals(doc []byte) error {
	all, err := parse(doc, entry.ParseWithdrawals)
	for _, w := range all {
		if !oneOf(w.Reason, entry.WithdrawnUnlisted, entry.WithdrawnGone) || w.Since.IsZero() {
			return errors.New("a withdrawal has no known reason, or no time")
		}
	}
	return err
}

// tokens yields each token of a document that package entry has parsed, with
// the names of the elements around it.
func tokens(doc []byte) iter.Seq2[xml.Token, []string] {
	return func(yield func(xml.Token, []string) bool) {
		var open []string
		d := xml.NewDecoder(bytes.NewReader(doc))
		for token, _ := d.Token(); token != nil && yield(token, open); token, _ = d.Token() {
			switch token := token.(type) {
			case xml.StartElement:
				open = append(open, token.Name.Local)
			case xml.EndElement:
				open = open[:len(open)-1]
			}
		}
	}
}

// wellFormed looks for the two flaws of XML that package entry lets pass.
func wellFormed(doc []byte) error {
	for token, open := range tokens(doc) {
		switch token := token.(type) {
		case xml.StartElement:
			for i, attr := range token.Attr {
				if slices.ContainsFunc(token.Attr[:i], func(a xml.Attr) bool { return a.Name == attr.Name }) {
					return fmt.Errorf("<%s> has the attribute %s twice", token.Name.Local, attr.Name.Local)
				}
			}
		case xml.CharData:
			if len(open) == 0 && len(bytes.TrimSpace(token)) > 0 {
				return errors.New("text outside the root element")
			}
		}
	}
	return nil
}

// vocabulary checks the body of a well-formed entry. It reads the XML itself,
// since [entry.Parse] passes over what it does not know.
func vocabulary(doc []byte) error {
	for token, open := range tokens(doc) {
		inBody := len(open) > 1 && open[1] == "content"
		if el, ok := token.(xml.StartElement); ok && inBody {
			parent := open[len(open)-1]
			if el.Name.Space != entry.Namespace || !slices.Contains(children(parent), el.Name.Local) {
				return fmt.Errorf("the vocabulary has no <%s> in <%s>", el.Name.Local, parent)
			}
		}
	}
	return nil
}

const (
	inline = "link emphasis strong strike sub sup code break image"
	blocks = "paragraph heading list quote code table caption embed separator"
)

// children returns the elements that an element of a body may hold.
func children(element string) []string {
	switch element {
	case "content", "quote":
		return strings.Fields(blocks)
	case "item", "cell":
		return strings.Fields(blocks + " " + inline)
	case "list":
		return []string{"item"}
	case "table":
		return []string{"row"}
	case "row":
		return []string{"cell"}
	case "break", "image", "embed", "separator":
		return nil
	}
	return strings.Fields(inline)
}
