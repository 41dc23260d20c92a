package entry

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Feed describes a feed as it was last polled. It is the document feed.xml.
type Feed struct {
	Name        string
	URL         string // without user and password, and with any key masked; empty if it is not polled
	KeyHash     string // of the keys that are masked in URL, if any
	Title       string
	Link        string
	Description string
	Language    string
	Image       string // the address of its logo or cover
	Tags        []string
	Identity    Basis // BasisContent once its GUIDs were found to rotate
	Backfilled  bool  // entries from another reader were stored since it was last read
	State       State
	RetiredAt   time.Time

	// Reading is the version of rssd's way of reading feeds that last read this one.
	// Reread are its notes on the entries that it would have stored otherwise.
	Reading int
	Reread  []string
}

// HasTag reports whether the feed has a tag, in any letter case.
func (f *Feed) HasTag(tag string) bool {
	return slices.ContainsFunc(f.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
}

// A State says whether a feed is still subscribed to.
type State string

// The states of a feed.
const (
	Active  State = "active"
	Paused  State = "paused" // subscribed to, but not polled
	Retired State = "retired"
)

// XML returns the document feed.xml.
func (f *Feed) XML() []byte {
	var w writer
	w.root("feed", "name", f.Name)
	w.optional("url", f.URL)
	w.optional("key-hash", f.KeyHash)
	w.leaf("title", f.Title)
	w.optional("link", f.Link)
	w.optional("description", f.Description)
	w.optional("language", f.Language)
	w.address("picture", f.Image)
	for _, tag := range f.Tags {
		w.leaf("tag", tag)
	}
	w.optional("identity", string(f.Identity))
	w.optional("backfilled", boolean(f.Backfilled))
	if f.Reading != 0 {
		w.leaf("reading", strconv.Itoa(f.Reading))
	}
	w.optional("reread", strings.Join(f.Reread, " "))
	w.leaf("state", string(f.State))
	w.optional("retired-at", stamp(f.RetiredAt))
	w.close("feed")
	return w.out
}

// ParseFeed reads the document feed.xml.
func ParseFeed(doc []byte) (Feed, error) {
	return decode(doc, bytes.NewReader(doc), (*decoder).feed)
}

func (d *decoder) feed() Feed {
	f := Feed{Name: d.root("feed").attr("name")}
	for el := range d.children() {
		text := d.text()
		switch el.Name.Local {
		case "url":
			f.URL = text
		case "key-hash":
			f.KeyHash = text
		case "title":
			f.Title = text
		case "link":
			f.Link = text
		case "description":
			f.Description = text
		case "language":
			f.Language = text
		case "picture":
			f.Image = el.attr("href")
		case "tag":
			f.Tags = append(f.Tags, text)
		case "identity":
			f.Identity = Basis(text)
		case "backfilled":
			f.Backfilled = text == "true"
		case "reading":
			f.Reading, _ = strconv.Atoi(text)
		case "reread":
			f.Reread = strings.Fields(text)
		case "state":
			f.State = State(text)
		case "retired-at":
			f.RetiredAt = d.time(text)
		}
	}
	d.end()
	return f
}

// A Status says how a feed's polls are going. It is the document status.xml.
type Status struct {
	Name       string
	Health     Health
	EntryCount int
	LastError  *Failure // nil while Health is OK
	MovedTo    string   // where a permanent redirect led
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
	Kind    string    // one of the constants below, or what [FailureHTTP] returns
	Since   time.Time // the first of the failures of this kind in a row
	Message string

	// Err is the cause, if there is one. It is not stored, so only the program
	// that made the poll has it.
	Err error `json:"-"`
}

// The kinds of [Failure].
const (
	FailureNetwork  = "network"    // no connection could be made, or it broke
	FailureTimeout  = "timeout"    // the answer was not complete in time
	FailureRedirect = "redirect"   // a redirect was endless, invalid or forbidden
	FailureNotAFeed = "not-a-feed" // the answer could not be read as a feed
	FailureTooLarge = "too-large"  // the answer was past a limit
	FailureFile     = "file"       // the feed is a file, which could not be read
	FailureConfig   = "config"     // the subscription, the environment or a hook is at fault
	FailureStorage  = "storage"    // the tree could not be read or written
)

// FailureHTTP returns the kind of failure for a status code, such as "http-404".
func FailureHTTP(status int) string { return "http-" + strconv.Itoa(status) }

// Error returns the message.
func (f *Failure) Error() string { return f.Message }

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Err }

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
	return decode(doc, bytes.NewReader(doc), (*decoder).status)
}

func (d *decoder) status() Status {
	s := Status{Name: d.root("status").attr("name")}
	for el := range d.children() {
		text := d.text()
		switch el.Name.Local {
		case "health":
			s.Health = Health(text)
		case "entry-count":
			s.EntryCount = int(d.number(text, 32))
		case "last-error":
			s.LastError = &Failure{Kind: el.attr("kind"), Since: d.time(el.attr("since")), Message: text}
		case "moved-to":
			s.MovedTo = text
		}
	}
	d.end()
	return s
}
