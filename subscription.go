package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feedsd"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/internal/when"
	"github.com/rssd-dev/rssd/storefs"
)

// A Subscription is one file in a root's feeds.d. Only URL is required, and
// some fields that are zero take their value from the root's [Defaults].
type Subscription struct {
	URL      string        // http or https, with any user and password; or file:///, so beware of one from a stranger
	Name     string        // of the feed's folder; default: the file's name
	Title    string        // default: the feed's own
	Interval time.Duration // or [AutoInterval]; default: 15 minutes, or an hour for a page
	Tags     []string
	Paused   bool // poll it only when it is named
	FullText bool // take each item's body from its web page

	// Page, if set, says that URL is a web page and no feed. Select is then an optional
	// CSS selector, for each item of a list or for the content of a whole page.
	Page   PageMode
	Select string

	// Watch is for how long after an entry has arrived its page is fetched
	// again, to find the edits that the feed does not show. Without FullText,
	// it is fetched only once its item has left the feed, to see whether it is gone.
	Watch time.Duration

	KeepImages   bool // copy the pictures of each new entry and revision, and the site's icon
	KeepEpisodes int  // copy the audio or video of so many of the newest entries, and of all that follow

	// These make a field that is zero win over the root's defaults. In the file
	// they are the values false and 0.
	NoFullText, NoWatch, NoKeepImages, NoKeepEpisodes bool

	// A change to nothing but what one of Ignore matches is a minor revision.
	Ignore []*regexp.Regexp

	// An item is stored unless one of Skip matches it, or there are Only
	// filters and none of them matches.
	Skip, Only []Filter

	Headers []Header // sent to the host and port of URL alone

	// PublicOnly is for a URL from a stranger: it may not be a file, and no request for
	// the feed, its pages or its media goes to a private address.
	PublicOnly bool

	// Identity fixes the basis that ids start from, and turns off the
	// detection of rotating GUIDs: BasisGUID, BasisLink or BasisContent.
	Identity entry.Basis

	MaxNew       int // new entries a poll; default: 1,000
	MaxRevisions int // edits of one entry in 24 hours; default: 8

	// File is the name of the file in feeds.d that the subscription was read
	// from or written to.
	File string

	// NameHint is text that [Subscribe] makes a free name from, where there is
	// no Name. It is no part of the file.
	NameHint string
}

// settings is the table of a file's elements, in the order in which they are
// written. Each row has a name, the field, and how to read and write its value.
func (s *Subscription) settings() []feedsd.Setting {
	return []feedsd.Setting{
		feedsd.One("url", &s.URL, feedsd.URL),
		feedsd.One("name", &s.Name, feedsd.Name),
		feedsd.One("title", &s.Title, feedsd.Line),
		feedsd.One("page", &s.Page, pageCodec),
		feedsd.One("select", &s.Select, selectorCodec),
		feedsd.One("interval", &s.Interval, feedsd.Interval),
		feedsd.Many("tag", &s.Tags, feedsd.Line),
		feedsd.One("paused", &s.Paused, feedsd.Bool),
		feedsd.Overriding("fulltext", &s.FullText, &s.NoFullText, feedsd.Bool),
		feedsd.Overriding("watch", &s.Watch, &s.NoWatch, feedsd.Period),
		feedsd.Overriding("keep-images", &s.KeepImages, &s.NoKeepImages, feedsd.Bool),
		feedsd.Overriding("keep-episodes", &s.KeepEpisodes, &s.NoKeepEpisodes, feedsd.Number),
		feedsd.Many("skip", &s.Skip, filterCodec),
		feedsd.Many("only", &s.Only, filterCodec),
		feedsd.Many("ignore", &s.Ignore, feedsd.Pattern),
		feedsd.Many("header", &s.Headers, headerCodec),
		feedsd.One("public-only", &s.PublicOnly, feedsd.Bool),
		feedsd.One("identity", &s.Identity, identityCodec),
		feedsd.One("max-new", &s.MaxNew, feedsd.Count),
		feedsd.One("max-revisions", &s.MaxRevisions, feedsd.Count),
	}
}

var (
	pageCodec     = feedsd.OneOf(PageList, PageWhole)
	identityCodec = feedsd.OneOf(entry.BasisGUID, entry.BasisLink, entry.BasisContent)
)

// encode returns the subscription's file in its canonical form, which is the
// same for files that mean the same. File is no part of it.
func (s *Subscription) encode() []byte { return feedsd.Encode(s.settings()) }

// A SubscriptionError says why a subscription is invalid. For a file in feeds.d,
// it is the Err of a [*FileError].
type SubscriptionError struct {
	Element string // the one at fault, such as "interval"; "" if it is none in particular
	Line    int    // in the file; 0 if there is no file, or no one place in it
	Err     error
}

func (e *SubscriptionError) Error() string { return (*feedsd.Fault)(e).Error() }
func (e *SubscriptionError) Unwrap() error { return e.Err }

// faultIn returns the error for an element that is wrong at no one place.
func faultIn(element, format string, args ...any) error {
	return &SubscriptionError{Element: element, Err: fmt.Errorf(format, args...)}
}

// decodeSubscription reads a subscription file. Name stays empty unless the
// file has a <name>.
func decodeSubscription(file []byte) (Subscription, error) {
	var sub Subscription
	if fault := feedsd.Decode(file, sub.settings()); fault != nil {
		return Subscription{}, (*SubscriptionError)(fault)
	}
	if sub.URL == "" {
		return Subscription{}, faultIn("url", "no <url>: a subscription needs the URL of its feed")
	}
	if sub.Select != "" && sub.Page == "" {
		return Subscription{}, faultIn("select", "<select> is for a web page, and needs <page> to be list or whole")
	}
	if sub.PublicOnly && sub.isFile() {
		return Subscription{}, faultIn("url", "with <public-only>, the feed cannot be a file")
	}
	sub.Tags = distinctTags(sub.Tags)
	return sub, nil
}

// distinctTags drops empty tags, and repeats in any letter case.
func distinctTags(tags []string) []string {
	var distinct []string
	seen := map[string]bool{"": true}
	for _, tag := range tags {
		if key := strings.ToLower(tag); !seen[key] {
			distinct, seen[key] = append(distinct, tag), true
		}
	}
	return distinct
}

// ParseInterval reads a length of time as it stands in a subscription file:
// "90s", "30m", "1h30m", "1d", "2 weeks" or bare seconds, in any letter case.
func ParseInterval(text string) (time.Duration, error) { return when.ParseInterval(text) }

// PublicURL returns the URL as it was written, less its user and password, and
// with any key in its path or query masked.
func (s *Subscription) PublicURL() string { return publicURL(s.URL) }

func publicURL(address string) string { return urlkey.Masked(feedsd.WithoutUser(address)) }

// publicTitle returns Title with no password or key of the URL, which some lists give as a title.
func (s *Subscription) publicTitle() string {
	if s.Title == "" {
		return ""
	}
	return urlkey.Of(s.URL).Mask(strings.ReplaceAll(s.Title, s.URL, s.address()))
}

// HasKey reports whether the URL's path or query holds a key, as that of a private feed does.
func (s *Subscription) HasKey() bool { return urlkey.Of(s.URL) != nil }

// address returns the URL less its user and password, but with its key.
func (s *Subscription) address() string { return feedsd.WithoutUser(s.URL) }

// HasTag reports whether the subscription has a tag, in any letter case.
func (s *Subscription) HasTag(tag string) bool {
	return slices.ContainsFunc(s.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
}

// isFile reports whether the feed is read from a file, and not from a server.
func (s *Subscription) isFile() bool { return fetch.IsFile(s.URL) }

// hasSecrets reports whether the subscription's file is for its owner's eyes only.
func (s *Subscription) hasSecrets() bool {
	return s.PublicURL() != s.URL || slices.ContainsFunc(s.Headers, func(h Header) bool { return h.Value != "" })
}

// describe gives a feed the subscription's tags and state, and its title if it has one.
func (s *Subscription) describe(f *entry.Feed) {
	f.Title, f.Tags, f.State, f.RetiredAt = cmp.Or(s.publicTitle(), f.Title), s.Tags, entry.Active, time.Time{}
	if s.Paused {
		f.State = entry.Paused
	}
}

// wants reports whether the filters let an item through. A filter on the body
// needs an item whose Body is set.
func (s *Subscription) wants(it entry.Item) bool {
	matches := func(f Filter) bool { return f.matches(it) }
	return !slices.ContainsFunc(s.Skip, matches) && (len(s.Only) == 0 || slices.ContainsFunc(s.Only, matches))
}

// A Filter matches the items in which Pattern is found.
type Filter struct {
	Field   string // "title" (the default), "author", "category", "link" or "body"
	Pattern *regexp.Regexp
}

// filterFields are the values of [Filter.Field].
var filterFields = []string{"title", "author", "category", "link", "body"}

func (f Filter) matches(it entry.Item) bool {
	switch f.Field {
	case "author":
		return slices.ContainsFunc(it.Authors, f.Pattern.MatchString)
	case "category":
		return slices.ContainsFunc(it.Categories, f.Pattern.MatchString)
	case "link":
		return f.Pattern.MatchString(it.Link)
	case "body":
		return f.Pattern.MatchString(feedsd.PlainSpaces(it.Body.PlainText())) // code keeps its no-break spaces
	default:
		return f.Pattern.MatchString(it.Title)
	}
}

var filterCodec = &feedsd.Codec[Filter]{Attrs: []string{"field"}, Read: readFilter, Write: Filter.element}

func readFilter(el feedsd.Element) (Filter, error) {
	field := strings.ToLower(el.Attrs["field"])
	if field != "" && !slices.Contains(filterFields, field) {
		return Filter{}, fmt.Errorf("<%s> has the unknown field %q: there are %s", el.Name, field, strings.Join(filterFields, ", "))
	}
	pattern, err := feedsd.Pattern.Read(el)
	return Filter{field, pattern}, err
}

func (f Filter) element() feedsd.Element {
	if f.Field == "title" {
		f.Field = ""
	}
	return feedsd.Element{Text: feedsd.Pattern.Write(f.Pattern).Text, Attrs: map[string]string{"field": f.Field}}
}

// A Header is an HTTP header for a private feed.
type Header struct {
	Name  string
	Value string
	Env   string // if set, the environment variable that holds the value
}

var headerCodec = &feedsd.Codec[Header]{Attrs: []string{"name", "env"}, Read: readHeader, Write: Header.element}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// readHeader quotes nothing that is wrong: it may be a secret in the wrong place.
func readHeader(el feedsd.Element) (Header, error) {
	h := Header{Name: el.Attrs["name"], Value: el.Text, Env: strings.TrimPrefix(el.Attrs["env"], "$")}
	switch {
	case !httpguts.ValidHeaderFieldName(h.Name):
		return Header{}, errors.New(`<header> needs a valid name with no colon or space, as in name="Authorization"`)
	case (h.Value == "") == (h.Env == ""):
		return Header{}, fmt.Errorf("the header %s needs either a value or an env attribute, and not both", h.Name)
	case !httpguts.ValidHeaderFieldValue(h.Value):
		return Header{}, fmt.Errorf("the value of the header %s holds a line break or control character", h.Name)
	case h.Env != "" && !variableName.MatchString(h.Env):
		return Header{}, fmt.Errorf("the env attribute of the header %s must be the name of an environment variable", h.Name)
	}
	return h, nil
}

func (h Header) element() feedsd.Element {
	return feedsd.Element{Text: h.Value, Attrs: map[string]string{"name": http.CanonicalHeaderKey(h.Name), "env": h.Env}}
}

// Subscriptions reads a root's feeds.d. It needs no lock, and writes nothing.
//
// The valid subscriptions are sorted by Name, and have Name and File set. Any
// other field that a file leaves out stays zero, whatever [Defaults] says. Each file that cannot be used
// is in invalid, and costs no other file; if it could be read, its error wraps a
// [*SubscriptionError]. The last result concerns the folder as a whole: it wraps
// [ErrNoRoot] if there is none.
func Subscriptions(root string) (valid []Subscription, invalid []*FileError, err error) {
	parsed, invalid, err := readSubscriptionFiles(root)
	valid, clashing := withoutClashes(parsed)
	invalid = append(invalid, clashing...)
	slices.SortFunc(invalid, func(a, b *FileError) int { return strings.Compare(a.Path, b.Path) })
	return valid, invalid, err
}

// Defaults reads a root's defaults.xml, which may set Interval, FullText, Watch, KeepImages,
// KeepEpisodes, Skip, Ignore, MaxNew and MaxRevisions for all feeds. A subscription's own value
// wins, and its rules add to these. If there is no such file, all are zero.
//
// The error is a [*FileError]. If the file could be read, it wraps a
// [*SubscriptionError].
func Defaults(root string) (Subscription, error) {
	defaults, _, err := readDefaults(root)
	return defaults, err
}

func readDefaults(root string) (defaults Subscription, exists bool, _ error) {
	file, err := feedsd.Read(filepath.Join(root, feedsd.DefaultsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return Subscription{}, false, nil
	} else if err != nil {
		return Subscription{}, true, &FileError{Path: feedsd.DefaultsFile, Err: err}
	}
	defaults, err = decodeDefaults(file)
	return defaults, true, err
}

func decodeDefaults(file []byte) (defaults Subscription, _ error) {
	fault := feedsd.DecodeDefaults(file, defaults.settings(), "interval", "fulltext", "watch", "keep-images", "keep-episodes", "skip", "ignore", "max-new", "max-revisions")
	if fault != nil {
		return Subscription{}, &FileError{Path: feedsd.DefaultsFile, Err: (*SubscriptionError)(fault)}
	}
	return defaults, nil
}

// applyDefaults makes subscriptions say how their feeds are polled. They are no
// longer what their files say, and must not be written back.
func applyDefaults(subs []Subscription, defaults *Subscription) {
	for i := range subs {
		s := &subs[i]
		if !s.NoFullText {
			s.FullText = s.FullText || defaults.FullText
		}
		if !s.NoWatch {
			s.Watch = cmp.Or(s.Watch, defaults.Watch)
		}
		if !s.NoKeepImages {
			s.KeepImages = s.KeepImages || defaults.KeepImages
		}
		if !s.NoKeepEpisodes {
			s.KeepEpisodes = cmp.Or(s.KeepEpisodes, defaults.KeepEpisodes)
		}
		if s.Page == PageWhole { // the page is its own article
			s.FullText, s.Watch = false, 0
		}
		s.NoFullText, s.NoWatch, s.NoKeepImages, s.NoKeepEpisodes = false, false, false, false
		s.Interval = cmp.Or(s.Interval, defaults.Interval)
		s.MaxNew, s.MaxRevisions = cmp.Or(s.MaxNew, defaults.MaxNew), cmp.Or(s.MaxRevisions, defaults.MaxRevisions)
		s.Skip, s.Ignore = slices.Concat(defaults.Skip, s.Skip), slices.Concat(defaults.Ignore, s.Ignore)
	}
}

// subscriptionsToPoll is [Subscriptions] with the defaults applied. Without them a
// poll would store, for good, what they are there to keep out.
func subscriptionsToPoll(root string) (valid []Subscription, invalid []*FileError, err error) {
	valid, invalid, err = Subscriptions(root)
	if err != nil {
		return nil, nil, err
	}
	defaults, err := Defaults(root)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; no feed is polled until that is mended", err)
	}
	applyDefaults(valid, &defaults)
	return valid, invalid, nil
}

// readSubscriptionFiles reads each file in feeds.d by itself, in the order of
// their names. Two of the results may claim the same Name.
func readSubscriptionFiles(root string) (parsed []Subscription, invalid []*FileError, err error) {
	dir := feedsd.Dir(root)
	files, err := feedsd.List(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil, fmt.Errorf("%s: %w", root, ErrNoRoot)
	} else if err != nil {
		return nil, nil, err
	}
	subs, errs := make([]Subscription, len(files)), make([]error, len(files))
	pool.Each(len(files), func(i int) { subs[i], errs[i] = readSubscription(filepath.Join(dir, files[i])) })

	parsed = subs[:0]
	for i, file := range files {
		switch sub, err := subs[i], errs[i]; {
		case errors.Is(err, fs.ErrNotExist): // deleted since the listing
		case err != nil:
			invalid = append(invalid, invalidSubscription(file, err))
		default:
			parsed = append(parsed, sub.inFile(file))
		}
	}
	return parsed, invalid, nil
}

// inFile returns s with the File and the Name that it has in a file of that name.
func (s Subscription) inFile(file string) Subscription {
	name, _ := feedsd.FeedName(file)
	s.Name, s.File = cmp.Or(s.Name, name), file
	return s
}

func readSubscription(path string) (Subscription, error) {
	file, err := feedsd.Read(path)
	if err != nil {
		return Subscription{}, err
	}
	return decodeSubscription(file)
}

// withoutClashes sorts subscriptions by name, and sets apart all those that
// share one. It leaves parsed as it is.
func withoutClashes(parsed []Subscription) (valid []Subscription, invalid []*FileError) {
	claims := make(map[string][]string, len(parsed))
	for _, sub := range parsed {
		claims[sub.Name] = append(claims[sub.Name], sub.File)
	}
	valid = make([]Subscription, 0, len(parsed))
	for _, sub := range parsed {
		files := claims[sub.Name]
		if len(files) == 1 {
			valid = append(valid, sub)
			continue
		}
		other := files[0]
		if other == sub.File {
			other = files[1]
		}
		invalid = append(invalid, invalidSubscription(sub.File, faultIn("name", "the name %q is claimed by %s too", sub.Name, other)))
	}
	slices.SortFunc(valid, func(a, b Subscription) int { return strings.Compare(a.Name, b.Name) })
	return valid, invalid
}

func invalidSubscription(file string, err error) *FileError {
	return &FileError{Path: storefs.SubscriptionsDir + "/" + file, Err: err}
}
