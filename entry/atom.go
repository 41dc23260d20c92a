package entry

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// An AtomFeed is what an Atom feed says of itself. Atom demands the first three
// fields.
type AtomFeed struct {
	ID        string // a URI that never changes, such as the feed's own address
	Title     string
	Updated   time.Time // when an entry last came or changed
	Link      string    // the web page that the feed belongs to
	Image     string    // the address of its logo
	Generator string    // the program that writes it
}

// An AtomWriter writes an Atom 1.0 feed. It hands each entry on in one write and
// keeps none, so a feed can be of any length. After an error it writes no more,
// and returns that error from every call: it is enough to check Close.
type AtomWriter struct {
	out io.Writer
	err error
}

const atomEnd = "</feed>"

// NewAtomWriter starts a feed on out.
func NewAtomWriter(out io.Writer, feed AtomFeed) *AtomWriter {
	if feed.ID == "" || feed.Title == "" || feed.Updated.IsZero() {
		return &AtomWriter{err: errors.New("an Atom feed needs an ID, a Title and an Updated time")}
	}
	empty, err := xml.MarshalIndent(atomHead{
		ID:        feed.ID,
		Title:     feed.Title,
		Updated:   feed.Updated,
		Generator: feed.Generator,
		Links:     alternate(feed.Link),
		Logo:      feed.Image,
	}, "", "  ")
	w := &AtomWriter{out: out, err: err}
	w.print(xml.Header + strings.TrimSuffix(string(empty), atomEnd))
	return w
}

// Write adds an entry, with its body as HTML. Its id in the feed is made from
// its ID. The address of the feed that it came from is left out, since that may
// hold a key.
func (w *AtomWriter) Write(e *Entry) error { return w.WriteEdit(e, nil) }

// WriteEdit is like [AtomWriter.Write], and shows an edit above the body. The
// entry is then dated by its last edit, so that a later minor revision does not
// pass for another.
func (w *AtomWriter) WriteEdit(e *Entry, edit Diff) error {
	if e.ID == "" {
		return w.fail(fmt.Errorf("the entry %q has no ID, which Atom needs", e.Label()))
	}
	a := newAtomEntry(e)
	if len(edit) > 0 {
		a.Content.Text = edit.HTML() + "<hr>\n" + a.Content.Text
		a.Updated = notBefore(e.Published, cmp.Or(e.LastEdit().Time, e.Updated))
	}
	element, err := xml.MarshalIndent(a, "  ", "  ")
	if err != nil {
		return w.fail(err)
	}
	return w.print(string(element) + "\n")
}

// Close ends the feed. It does not close the writer below.
func (w *AtomWriter) Close() error {
	err := w.print(atomEnd + "\n")
	w.fail(errors.New("the Atom feed is closed"))
	return err
}

func (w *AtomWriter) print(text string) error {
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text)
	}
	return w.err
}

// fail notes an error, and returns the first one.
func (w *AtomWriter) fail(err error) error {
	w.err = cmp.Or(w.err, err)
	return w.err
}

// The elements of RFC 4287.
type (
	atomHead struct {
		XMLName   xml.Name   `xml:"http://www.w3.org/2005/Atom feed"`
		ID        string     `xml:"id"`
		Title     string     `xml:"title"`
		Updated   time.Time  `xml:"updated"`
		Generator string     `xml:"generator,omitempty"`
		Links     []atomLink `xml:"link"`
		Logo      string     `xml:"logo,omitempty"`
	}
	atomEntry struct {
		XMLName    xml.Name       `xml:"entry"`
		ID         string         `xml:"id"`
		Title      atomText       `xml:"title"`
		Published  time.Time      `xml:"published"`
		Updated    time.Time      `xml:"updated"`
		Authors    []atomPerson   `xml:"author"`
		Links      []atomLink     `xml:"link"`
		Categories []atomCategory `xml:"category"`
		Source     atomSource     `xml:"source"`
		Content    atomText       `xml:"content"`
		Files      []atomMedia    `xml:"media:content"`
		Thumbnail  *atomMedia     `xml:"media:thumbnail"`
	}
	atomSource struct {
		Title string `xml:"title"`
	}
	atomText struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	}
	atomPerson struct {
		Name string `xml:"name"`
	}
	atomCategory struct {
		Term string `xml:"term,attr"`
	}
	atomLink struct {
		Rel    string `xml:"rel,attr"`
		Href   string `xml:"href,attr"`
		Type   string `xml:"type,attr,omitempty"`
		Length int64  `xml:"length,attr,omitempty"`
		Title  string `xml:"title,attr,omitempty"`
	}
)

// An atomMedia is an element of Media RSS, for what Atom has no word for.
type atomMedia struct {
	Namespace string `xml:"xmlns:media,attr"`
	URL       string `xml:"url,attr"`
	Seconds   int64  `xml:"duration,attr,omitempty"`
}

const mediaNamespace = "http://search.yahoo.com/mrss/"

func newAtomEntry(e *Entry) atomEntry {
	a := atomEntry{
		ID:        "urn:rssd:" + e.ID,
		Title:     atomText{"text", e.Title},
		Published: e.Published,
		Updated:   notBefore(e.Published, e.Updated),
		Links:     alternate(e.Link),
		Source:    atomSource{cmp.Or(e.FeedTitle, e.Feed)},
		Content:   atomText{"html", e.Body.HTML()},
	}
	for _, name := range e.Authors {
		a.Authors = append(a.Authors, atomPerson{name})
	}
	if a.Authors == nil { // Atom demands one
		a.Authors = []atomPerson{{a.Source.Title}}
	}
	for _, term := range e.Categories {
		a.Categories = append(a.Categories, atomCategory{term})
	}
	for _, file := range e.Enclosures {
		if !strings.Contains(file.Type, "/") { // "mp3" is no media type to Atom
			file.Type = ""
		}
		a.Links = append(a.Links, atomLink{"enclosure", file.URL, file.Type, file.Length, file.Description})
		if file.Duration > 0 {
			a.Files = append(a.Files, atomMedia{mediaNamespace, file.URL, int64(file.Duration / time.Second)})
		}
	}
	if e.Comments != "" { // with no type, RFC 4685 takes it for a feed
		a.Links = append(a.Links, atomLink{Rel: "replies", Href: e.Comments, Type: "text/html"})
	}
	for _, url := range e.Related {
		a.Links = append(a.Links, atomLink{Rel: "related", Href: url})
	}
	if e.Image != "" {
		a.Thumbnail = &atomMedia{Namespace: mediaNamespace, URL: e.Image}
	}
	return a
}

func notBefore(earliest, t time.Time) time.Time {
	if t.After(earliest) {
		return t
	}
	return earliest
}

func alternate(address string) []atomLink {
	if address == "" {
		return nil
	}
	return []atomLink{{Rel: "alternate", Href: address}}
}
