package greader

import (
	"cmp"
	"encoding/xml"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"
)

// The Atom of Google Reader. Unlike that of [entry.AtomWriter], it has the ids of
// the API, and an item's states as categories.
type (
	atomFeed struct {
		XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
		ID      string      `xml:"id"`
		Title   string      `xml:"title"`
		Updated time.Time   `xml:"updated"`
		Links   []atomLink  `xml:"link"`
		Next    string      `xml:"http://www.google.com/schemas/reader/atom/ continuation,omitempty"`
		Entries atomEntries `xml:"entry"`
	}
	atomEntry struct {
		ID         string         `xml:"id"`
		Title      string         `xml:"title"`
		Published  time.Time      `xml:"published"`
		Updated    time.Time      `xml:"updated"`
		Author     string         `xml:"author>name"`
		Links      []atomLink     `xml:"link"`
		Categories []atomCategory `xml:"category"`
		Content    atomContent    `xml:"content"`
	}
	atomLink struct {
		Rel    string `xml:"rel,attr"`
		Href   string `xml:"href,attr"`
		Type   string `xml:"type,attr,omitempty"`
		Length int64  `xml:"length,attr,omitempty"`
	}
	atomCategory struct {
		Scheme string `xml:"scheme,attr"`
		Term   string `xml:"term,attr"`
		Label  string `xml:"label,attr"`
	}
	atomContent struct {
		Type string `xml:"type,attr"`
		HTML string `xml:",chardata"`
	}
)

// atomEntries are loaded one at a time, as they are written.
type atomEntries iter.Seq[*item]

func (items atomEntries) MarshalXML(out *xml.Encoder, start xml.StartElement) error {
	for it := range items {
		if err := out.EncodeElement(it.asAtom(), start); err != nil {
			return err
		}
	}
	return nil
}

func (h *Handler) atom(w http.ResponseWriter, r *http.Request) error {
	sel, err := parseSelection(r.Form, maxItems)
	if err != nil {
		return err
	}
	hits, next, err := h.page(sel)
	if err != nil {
		return err
	}
	s := sel.streams[0]
	doc := atomFeed{
		ID: "tag:google.com,2005:reader/" + s.String(), Title: s.name, Updated: time.Now().UTC().Truncate(time.Second),
		Next: next, Entries: atomEntries(h.load(hits)),
	}
	if s.kind == feedKind && len(hits) > 0 {
		f := hits[0].about
		doc.Title, doc.Links = titleOf(f), alternate(safeURL(f.Link))
	}
	w.Header().Set("Content-Type", "application/atom+xml; charset=utf-8")
	io.WriteString(w, xml.Header)
	xml.NewEncoder(w).Encode(doc) // fails if the client has gone
	return nil
}

// withBrackets marks a diff as [entry.Diff.Text] does. newsboat shows del and ins
// like any other text, which would run the old words and the new together.
var withBrackets = strings.NewReplacer("<del>", "[-<del>", "</del>", "</del>-]", "<ins>", "[+<ins>", "</ins>", "</ins>+]")

func (it *item) asAtom() atomEntry {
	a := atomEntry{
		ID: it.id.long(), Title: it.Label(), Published: it.Published, Updated: it.updated,
		Author:  cmp.Or(strings.Join(it.Authors, ", "), titleOf(it.about)),
		Links:   alternate(it.Link),
		Content: atomContent{"html", it.body + withBrackets.Replace(it.edit)},
	}
	for _, file := range it.Enclosures {
		a.Links = append(a.Links, atomLink{"enclosure", file.URL, file.Type, file.Length})
	}
	states := it.states()
	if !it.mark.Read { // or newsboat would keep its own mark of an entry that was made unread
		states = append(states, keptUnread)
	}
	for _, s := range states {
		a.Categories = append(a.Categories, atomCategory{"http://www.google.com/reader/", s.String(), s.name})
	}
	return a
}

func alternate(address string) []atomLink {
	if address == "" {
		return nil
	}
	return []atomLink{{Rel: "alternate", Href: address}}
}
