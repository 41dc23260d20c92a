package freshrss

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/cmd/rssd/internal/moving"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// An item is an article in Google Reader's JSON.
type item struct {
	ID, GUID, Title, Author         string
	Published                       number
	Alternate, Canonical, Enclosure []link
	Content, Summary                struct{ Content string }
	Categories                      []any // Feedly's are objects, and name folders
	Origin                          struct{ StreamID, FeedURL, HTMLURL, Title string }

	// These are Feedly's.
	OriginID string
	Unread   *bool
	Tags     []struct{ ID string }
}

type link struct {
	Href, Type string
	Length     number
}

// A number may be in quotes. What is none is zero.
type number int64

func (n *number) UnmarshalJSON(text []byte) error {
	value, _ := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64)
	*n = number(value)
	return nil
}

func parseItem(raw []byte) (*item, error) {
	var it item
	err := json.Unmarshal(raw, &it)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !odd { // PHP writes false or [] for nothing
		return nil, err
	}
	if it.ID+it.GUID+it.Title+it.link() == "" {
		return nil, errors.New("it has no id, title or link")
	}
	return &it, nil
}

// unescape undoes PHP's htmlspecialchars.
var unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#039;", "'").Replace

// unwiden undoes what FreshRSS does to authors in its place.
var unwiden = strings.NewReplacer("＆", "&", "＜", "<", "＞", ">").Replace

// feedURL falls back on the site, and then on an address that stands for none.
func (it *item) feedURL() string {
	for _, address := range []string{unescape(it.Origin.FeedURL), strings.TrimPrefix(it.Origin.StreamID, "feed/"), it.Origin.HTMLURL} {
		if strings.HasPrefix(semantic.URL(address, ""), "http") {
			return address
		}
	}
	return "https://saved.invalid/"
}

func (it *item) link() string {
	for _, l := range slices.Concat(it.Alternate, it.Canonical) {
		if address := semantic.URL(l.Href, it.Origin.HTMLURL); address != "" {
			return address
		}
	}
	return ""
}

func (it *item) published() time.Time {
	switch {
	case it.Published <= 0:
		return time.Time{}
	case it.Published > 1e11: // Feedly's
		return time.UnixMilli(int64(it.Published)).Truncate(time.Second)
	}
	return time.Unix(int64(it.Published), 0)
}

// states returns the reader's own categories, each with a slash at its end.
func (it *item) states() (states []string) {
	for _, category := range it.Categories {
		if text, _ := category.(string); strings.HasPrefix(text, "user/") {
			states = append(states, text+"/")
		}
	}
	for _, tag := range it.Tags {
		states = append(states, tag.ID+"/")
	}
	return states
}

func (it *item) has(state string) bool {
	return slices.ContainsFunc(it.states(), func(s string) bool { return strings.Contains(s, state) })
}

func (it *item) isStarred() bool {
	return it.has("/state/com.google/starred/") || it.has("/tag/global.saved/")
}

func (it *item) isRead() bool {
	return it.has("/state/com.google/read/") || it.Unread != nil && !*it.Unread
}

// madeUp matches the ids that readers give to an item that has no GUID.
var madeUp = regexp.MustCompile(`^(urn:sha1:)?[0-9a-f]{40}$|^tag:google\.com,2005:reader/item/`)

// asItem leaves out, as a poll does, an address that cannot be used.
func (it *item) asItem() entry.Item {
	out := entry.Item{Link: it.link(), Title: semantic.Title(it.Title), Published: it.published()}
	if guid := cmp.Or(unescape(it.GUID), it.OriginID, unescape(it.ID)); !madeUp.MatchString(guid) {
		out.GUID = guid
	}
	for author := range strings.SplitSeq(unwiden(semantic.Title(it.Author)), ";") {
		out.Authors = append(out.Authors, author)
	}
	for _, category := range it.Categories {
		if text, _ := category.(string); text != "" && !strings.HasPrefix(text, "user/") {
			out.Categories = append(out.Categories, text)
		}
	}
	base := cmp.Or(out.Link, it.feedURL())
	for _, e := range it.Enclosure {
		if address := semantic.URL(unescape(e.Href), base); address != "" {
			out.Enclosures = append(out.Enclosures, entry.Enclosure{URL: address, Type: e.Type, Length: int64(e.Length)})
		}
	}
	out.Link = moving.OwnLink(out)
	html := strings.ReplaceAll(cmp.Or(it.Content.Content, it.Summary.Content), ` data-sanitized-class="`, ` class="`)
	out.Body, out.Degraded = semantic.FromDescription(html, base)
	return out
}
