package feedlist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rssd-dev/rssd/internal/lazy"
	"github.com/rssd-dev/rssd/internal/transcode"
	"github.com/rssd-dev/rssd/internal/urlkey"
)

// The limits on a list.
const (
	maxSize  = 16 << 20
	maxFeeds = 50_000
)

var errTooMany = fmt.Errorf("too large: a list may have %d entries at most", maxFeeds)

// A Feed is one entry of a list. Its URL has not been checked.
type Feed struct {
	Line  int
	URL   string
	Title string
	Site  string // the address of the feed's web site; only written
	Tags  []string

	Page, Select string // of a web page that is followed; rssd's own attributes

	Paused, FullText bool
	Block, Keep      []Rule

	Skip error  // why the entry is no feed at all, such as an empty folder
	Err  error  // why it is a feed that rssd cannot poll
	Note string // what of it is left behind

	Search *Search // what a skipped query feed means, if that can be said exactly
}

// Label names the entry in a message, without a password or key.
func (f Feed) Label() string {
	address := urlkey.Masked(f.URL)
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.User != nil || strings.Contains(u.Host, ":") {
		address = userinfo().ReplaceAllString(address, "$1")
	}
	return fmt.Sprintf("%.200s", cmp.Or(address, f.Title, "an entry with no name"))
}

// userinfo reaches to the last @, since a mistyped password may hold anything.
var userinfo = lazy.Regexp(`(?s)^(.*?//)?.*@`)

// Read reads a list of any kind. A URL that is listed more than once gives
// one Feed, with all of its tags.
func Read(r io.Reader) ([]Feed, error) {
	file, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(file) > maxSize {
		return nil, fmt.Errorf("too large: a list may have %d MiB at most", maxSize>>20)
	}
	text, err := decode(file)
	if err != nil {
		return nil, err
	}
	parse := parseURLs
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		parse = parseOPML
	}
	feeds, err := parse(text)
	return merge(feeds), err
}

// decode returns the text of a file, in the encoding that it states.
func decode(file []byte) (string, error) {
	text := transcode.Unrepaired(file, transcode.XMLLabel(file))
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", errors.New("not UTF-8 text: unpack the file if it is an archive, or else save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// feedScheme matches what Safari and its heirs put for http: feed://host, or
// feed:https://host.
var feedScheme = lazy.Regexp(`(?i)^feed:(?://)?(?:http(s?)://)?`)

func merge(listed []Feed) []Feed {
	var feeds []Feed
	index := map[string]int{}
	for _, f := range listed {
		if f.Title == f.URL { // some readers write that for "no title"
			f.Title = ""
		}
		f.URL = feedScheme().ReplaceAllString(f.URL, "http$1://")
		if f.Skip == nil && f.Err == nil {
			if i, seen := index[f.URL]; seen {
				feeds[i].Title = cmp.Or(feeds[i].Title, f.Title)
				feeds[i].Tags = append(feeds[i].Tags, f.Tags...)
				continue
			}
			index[f.URL] = len(feeds)
		}
		feeds = append(feeds, f)
	}
	for i := range feeds {
		seen := map[string]bool{"": true}
		feeds[i].Tags = slices.DeleteFunc(feeds[i].Tags, func(tag string) bool {
			repeated := seen[tag]
			seen[tag] = true
			return repeated
		})
	}
	return feeds
}
