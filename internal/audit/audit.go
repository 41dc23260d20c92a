// Package audit says what is wrong with a stored document, if anything. It
// does no I/O.
package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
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
	if v, err = parser(doc); err == nil {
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
		rule{e.ID == identity.ID(feed, e.Basis, e.GUID), "its id is not that of its guid"},
		rule{name.Stem.IDPrefix() == storefs.IDPrefix(e.ID), "its name does not have the digits of its id"},
		rule{name.Stem.Stamp() == storefs.Stamp(e.Published), "its name does not have its date"},
		rule{oneOf(e.DateOrigin, entry.DateFeed, entry.DateFirstSeen, entry.DateClamped), "the origin of its date is unknown"},
		rule{!e.FirstSeen.IsZero(), "it has no first-seen time"},
		rule{e.Updated.IsZero() == first, "every revision but the first, and no other, has an updated time"},
		rule{fullText || oneOf(e.Origin, entry.OriginContent, entry.OriginSummary, entry.OriginNone), "the origin of its content is unknown"},
		// Under full text, the hashes are of the feed's own body, which is not stored.
		rule{fullText || e.TextHash == identity.TextHash(e.Title, e.Body), "its title or body does not match its hash"},
		rule{e.ContentHash == identity.ContentHash(e.Item, e.TextHash), "its link, authors or enclosures do not match its content hash"},
		rule{!first || isSlugOf(name.Stem.Slug(), e.Title), "its name does not have the slug of its title"},
	)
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
		rule{oneOf(f.State, entry.Active, entry.Retired), "its state is unknown"},
		rule{f.RetiredAt.IsZero() == (f.State == entry.Active), "a retired feed, and no other, has a retired-at time"},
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
