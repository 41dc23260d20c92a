package greader

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// The most that one page holds.
const (
	maxIDs   = 50_000
	maxItems = 10_000
)

func (h *Handler) itemIDs(w http.ResponseWriter, r *http.Request) error {
	sel, err := parseSelection(r.Form, maxIDs)
	if err != nil {
		return err
	}
	hits, next, err := h.page(sel)
	if err != nil {
		return err
	}
	type ref struct {
		ID itemID `json:"id,string"`
	}
	refs := make([]ref, len(hits))
	for i := range hits {
		refs[i].ID = hits[i].id
	}
	return sendJSON(w, struct {
		Refs []ref  `json:"itemRefs"`
		Next string `json:"continuation,omitempty"`
	}{refs, next})
}

func (h *Handler) streamContents(w http.ResponseWriter, r *http.Request) error {
	sel, err := parseSelection(r.Form, maxItems)
	if err != nil {
		return err
	}
	// An app that takes whole lists would show a muted item as unread. One that asks
	// only for what is new gets it, since it would not ask again when the mute ends.
	sel.unmuted = sel.since == 0
	hits, next, err := h.page(sel)
	if err != nil {
		return err
	}
	return h.sendItems(w, sel.streams[0], hits, next)
}

func (h *Handler) itemContents(w http.ResponseWriter, r *http.Request) error {
	ids, err := parseItemIDs(r.Form["i"])
	if err != nil {
		return err
	}
	hits, err := h.find(ids)
	if err != nil {
		return err
	}
	if r.Form.Get("r") == "o" {
		slices.Reverse(hits)
	}
	return h.sendItems(w, readingList, hits, "")
}

// sendItems writes one item at a time, so a page of any size takes little memory.
func (h *Handler) sendItems(w http.ResponseWriter, s stream, hits []hit, next string) error {
	feeds, err := h.allFeeds()
	if err != nil {
		return err
	}
	labels := labelsOf(feeds)

	out := startJSON(w)
	io.WriteString(w, `{"id":`)
	out.Encode(s.String())
	if next != "" {
		io.WriteString(w, `,"continuation":`)
		out.Encode(next)
	}
	fmt.Fprintf(w, `,"updated":%d,"items":[`, time.Now().Unix())
	separator := ""
	for it := range h.load(hits) {
		io.WriteString(w, separator)
		if out.Encode(it.asJSON(labels)) != nil {
			break // the client has gone
		}
		separator = ","
	}
	io.WriteString(w, "]}\n")
	return nil
}

// An item is an entry as apps get it. All its addresses are fit to send.
type item struct {
	hit
	entry.Item
	matched []stream // the labels of saved searches
	updated time.Time
	body    string // as HTML
	edit    string // what its last edit changed, as HTML
}

// load passes over the entries whose files are damaged.
func (h *Handler) load(hits []hit) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		searches := h.searchLabels()
		for _, hit := range hits {
			e, err := h.reader.Load(hit.Stub)
			if err != nil {
				h.skipDamaged(err)
				continue
			}
			change, err := h.reader.LastEdit(&e)
			h.skipDamaged(err) // the entry is still of use without its diff
			matched := h.matchedBy(searches, &e)
			it := newItem(hit, e, change, hit.about.Status.MovedTo)
			if it.matched = matched; !yield(it) {
				return
			}
		}
	}
}

func newItem(hit hit, e entry.Entry, change rssd.Change, movedTo string) *item {
	for _, revision := range []*entry.Entry{&e, &change.Before, &change.After} {
		cleanAddresses(revision, movedTo)
	}
	// With no title and byline, this is the body and a list of what is attached:
	// NetNewsWire and Read You show no enclosure that is not in the body.
	article := entry.Item{Body: e.Body, Enclosures: e.Enclosures, Comments: e.Comments, Related: e.Related}
	it := &item{hit: hit, Item: e.Item, updated: e.Published, body: article.HTML()}
	// Apps take the first picture of the body for the thumbnail.
	if picture := html.EscapeString(safeURL(e.Image)); picture != "" && !strings.Contains(it.body, "<img") {
		it.body = `<p><img src="` + picture + `" alt=""></p>` + "\n" + it.body
	} else if picture != "" && !strings.Contains(it.body, picture) {
		it.Enclosures = append(it.Enclosures, entry.Enclosure{URL: safeURL(e.Image), Type: "image/*"})
	}

	edited := e.LastEdit().Time
	if edited.After(it.updated) {
		it.updated = edited
	}
	if !change.IsZero() {
		if diff := change.Diff(); len(diff) > 0 {
			it.edit = "<hr>\n<p><strong>Edited on " + edited.UTC().Format(time.DateOnly) + "</strong></p>\n" + diff.HTML()
		}
	}
	return it
}

var tagStart = regexp.MustCompile(`<[a-zA-Z/!?]`)

// asText makes a title or a name read the same to apps that take it for HTML and
// to those that do not. Like FreshRSS it uses the full-width forms of <, > and &,
// but only in a text that would be misread.
func asText(text string) string {
	if tagStart.MatchString(text) {
		text = strings.NewReplacer("<", "＜", ">", "＞").Replace(text)
	}
	if html.UnescapeString(text) != text {
		text = strings.ReplaceAll(text, "&", "＆")
	}
	return text
}

// title is never empty, which would stop each sync of Readrops.
func (it *item) title() string { return cmp.Or(strings.TrimSpace(it.Label()), titleOf(it.about)) }

// states returns the states that an item is in.
func (it *item) states() []stream {
	states := []stream{readingList}
	if it.mark.Read {
		states = append(states, read)
	}
	if it.mark.Starred {
		states = append(states, starred)
	}
	return states
}

// Which numbers are strings is Google's choice, and apps depend on it.
type (
	jsonItem struct {
		ID         string     `json:"id"`
		CrawlMsec  int64      `json:"crawlTimeMsec,string"`
		Usec       micros     `json:"timestampUsec,string"`
		Published  int64      `json:"published"`
		Updated    int64      `json:"updated"`
		Title      string     `json:"title"`
		Author     string     `json:"author"`
		Canonical  []jsonLink `json:"canonical"`
		Alternate  []jsonLink `json:"alternate"`
		Enclosures []jsonLink `json:"enclosure,omitempty"`
		Categories []string   `json:"categories"`
		Origin     jsonOrigin `json:"origin"`
		Summary    jsonBody   `json:"summary"`
	}
	jsonLink struct {
		Href   string `json:"href"`
		Type   string `json:"type,omitempty"`
		Length int64  `json:"length,omitempty"`
	}
	jsonOrigin struct {
		Stream  string `json:"streamId"`
		Title   string `json:"title"`
		HTMLURL string `json:"htmlUrl"`
	}
	jsonBody struct {
		Content string `json:"content"`
	}
)

func (it *item) asJSON(labels labels) jsonItem {
	site := safeURL(it.about.Link)
	link := cmp.Or(it.Link, site) // apps take the first link without looking if there is one
	j := jsonItem{
		ID:        it.id.long(),
		CrawlMsec: int64(it.arrived/second) * 1000, // Fluent Reader would round a fraction up, for its next ot
		Usec:      it.arrived,
		Published: it.Published.Unix(),
		Updated:   it.updated.Unix(),
		Title:     asText(it.title()),
		Author:    asText(strings.Join(it.Authors, ", ")),
		Canonical: []jsonLink{{Href: link}},
		Alternate: []jsonLink{{Href: link, Type: "text/html"}},
		Origin:    jsonOrigin{feedKind + it.Feed, asText(titleOf(it.about)), site},
		Summary:   jsonBody{it.body + it.edit},
	}
	for _, file := range it.Enclosures {
		j.Enclosures = append(j.Enclosures, jsonLink{file.URL, cmp.Or(file.Type, "application/octet-stream"), file.Length})
	}
	for _, s := range slices.Concat(it.states(), labels.of(it.about), it.matched) {
		j.Categories = append(j.Categories, s.String())
	}
	return j
}
