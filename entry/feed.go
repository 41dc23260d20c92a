package entry

import (
	"encoding/xml"
	"strconv"
	"time"
)

// A Feed describes a feed as it was last polled. It is the document feed.xml.
type Feed struct {
	Name        string    `xml:"name,attr"`
	URL         string    `xml:"url"` // without user and password; empty if it is not polled
	Title       string    `xml:"title"`
	Link        string    `xml:"link"`
	Description string    `xml:"description"`
	Language    string    `xml:"language"`
	Tags        []string  `xml:"tag"`
	Identity    Basis     `xml:"identity"` // BasisContent once its GUIDs were found to rotate
	State       State     `xml:"state"`
	RetiredAt   time.Time `xml:"retired-at"`
}

// A State says whether a feed is still subscribed to.
type State string

// The states of a feed.
const (
	Active  State = "active"
	Retired State = "retired"
)

// XML returns the document feed.xml.
func (f *Feed) XML() []byte {
	var w writer
	w.root("feed", "name", f.Name)
	w.optional("url", f.URL)
	w.leaf("title", f.Title)
	w.optional("link", f.Link)
	w.optional("description", f.Description)
	w.optional("language", f.Language)
	for _, tag := range f.Tags {
		w.leaf("tag", tag)
	}
	w.optional("identity", string(f.Identity))
	w.leaf("state", string(f.State))
	w.optional("retired-at", stamp(f.RetiredAt))
	w.close("feed")
	return w.out
}

// ParseFeed reads the document feed.xml.
func ParseFeed(doc []byte) (Feed, error) {
	var v struct {
		XMLName xml.Name `xml:"https://rssd.dev/entry/1 feed"`
		Feed
	}
	if err := xml.Unmarshal(doc, &v); err != nil {
		return Feed{}, explainEOF(err)
	}
	return v.Feed, nil
}

// A Status says how a feed's polls are going. It is the document status.xml.
type Status struct {
	Name       string   `xml:"name,attr"`
	Health     Health   `xml:"health"`
	EntryCount int      `xml:"entry-count"`
	LastError  *Failure `xml:"last-error"` // nil while Health is OK
	MovedTo    string   `xml:"moved-to"`   // where a permanent redirect led
}

// Health is the outcome of a feed's last poll.
type Health string

// The degrees of health. A feed that is gone answered 410, and is not polled.
const (
	OK      Health = "ok"
	Failing Health = "failing"
	Gone    Health = "gone"
)

// A Failure is the reason why a feed could not be polled.
type Failure struct {
	// Kind is "network", "timeout", "redirect", "not-a-feed", "too-large",
	// "config", "storage", or "http-" and a status code.
	Kind    string    `xml:"kind,attr"`
	Since   time.Time `xml:"since,attr"` // the first of the failures of this kind in a row
	Message string    `xml:",chardata"`
}

// Error returns the message.
func (f *Failure) Error() string { return f.Message }

// XML returns the document status.xml.
func (s *Status) XML() []byte {
	var w writer
	w.root("status", "name", s.Name)
	w.leaf("health", string(s.Health))
	w.leaf("entry-count", strconv.Itoa(s.EntryCount))
	if f := s.LastError; f != nil {
		w.leaf("last-error", f.Message, "kind", f.Kind, "since", stamp(f.Since))
	}
	w.optional("moved-to", s.MovedTo)
	w.close("status")
	return w.out
}

// ParseStatus reads the document status.xml.
func ParseStatus(doc []byte) (Status, error) {
	var v struct {
		XMLName xml.Name `xml:"https://rssd.dev/entry/1 status"`
		Status
	}
	if err := xml.Unmarshal(doc, &v); err != nil {
		return Status{}, explainEOF(err)
	}
	return v.Status, nil
}
