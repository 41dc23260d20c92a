package web

import (
	"cmp"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// states are the searches that the side pane always has.
var states = []struct{ search, title string }{
	{"is:starred", "Starred"}, {"is:edited", "Edited"}, {"is:changed", "Changed since read"}, {"is:withdrawn", "Withdrawn"},
}

// A sidePane holds the feeds as they were at the last look.
type sidePane struct {
	mu     sync.Mutex
	feeds  feeds
	looked time.Time
}

// hadStoredFeeds spares a look at a store that was not empty at the last one.
func (s *sidePane) hadStoredFeeds() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.feeds, func(f rssd.FeedInfo) bool { return !f.Unpolled })
}

// feeds are sorted by name.
type feeds []rssd.FeedInfo

// named returns a feed, which has only its name if it is unknown.
func (all feeds) named(name string) *entry.Feed {
	i, found := slices.BinarySearchFunc(all, name, func(f rssd.FeedInfo, name string) int { return strings.Compare(f.Name, name) })
	if !found {
		return &entry.Feed{Name: name}
	}
	return &all[i].Feed
}

// look takes in the marks, and returns the feeds as they were at most so long ago.
func (h *Handler) look(age time.Duration) (feeds, error) {
	if _, err := h.Marks.Refresh(); h.skipDamaged(err) != nil {
		return nil, err
	}
	s := &h.sidePane
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.looked) >= age {
		if _, err := h.Marks.Overview().Refresh(); err != nil {
			return nil, err
		}
		all, err := h.Marks.Overview().Feeds()
		if err != nil {
			return nil, err
		}
		s.feeds, s.looked = all, time.Now()
	}
	return s.feeds, nil
}

// lately is how old the feeds may be on a page that is about something else.
const lately = 10 * time.Second

// wording says things in the words of the terminal.
func wording() view.Look { return view.Look{Now: time.Now()} }

// A link is a line of the side pane.
type link struct {
	Address, Title, Trouble string
	Count                   int
}

// links are a group of them, and the address of the page that they are on.
type links struct {
	all     []link
	current string
}

func (l *links) add(address, title string, count int) {
	l.all = append(l.all, link{Address: address, Title: title, Count: count})
}

// HTML returns the items of a list. For 500 feeds, a template would take most of a page's time.
func (l links) HTML() template.HTML {
	var out strings.Builder
	write := func(parts ...string) {
		for _, part := range parts {
			out.WriteString(part)
		}
	}
	escape := template.HTMLEscapeString
	for _, a := range l.all {
		class, current, count, trouble := "", "", "", ""
		if a.Trouble != "" {
			class, trouble = ` class="failing"`, `<small class="trouble">`+escape(a.Trouble)+`</small>`
		}
		if a.Address == l.current {
			current = ` aria-current="page"`
		}
		if a.Count > 0 {
			count = ` <span class="count">` + strconv.Itoa(a.Count) + `</span>`
		}
		write("<li", class, `><a href="`, escape(a.Address), `"`, current, "><bdi>", escape(a.Title), "</bdi>", count, "</a>", trouble, "</li>\n")
	}
	return template.HTML(out.String())
}

// counts returns those of a search. One with a mistake has none, and its list tells why.
func (h *Handler) counts(search string) (map[string]rssd.Count, error) {
	counts, err := h.Marks.Overview().Count(search)
	if _, invalid := errors.AsType[*rssd.QueryError](err); invalid {
		return nil, nil
	}
	return counts, h.skipDamaged(err)
}

func (h *Handler) side(r *http.Request, p page) (template.HTML, error) {
	current, age := r.URL.Path, time.Duration(0)
	if p.List != nil { // which has just looked
		current, age = p.List.Base, lately
	} else if strings.HasPrefix(current, "/entry/") {
		age = lately
	}
	all, err := h.look(age)
	if err != nil {
		return "", err
	}
	var pane struct {
		States, Saved, Tags, Feeds links
		Manage                     bool
	}
	pane.Manage = h.Manage
	for _, group := range []*links{&pane.States, &pane.Saved, &pane.Tags, &pane.Feeds} {
		group.current = current
	}
	var failure error
	count := func(search string) map[string]rssd.Count {
		counts, err := h.counts(search)
		failure = cmp.Or(failure, err)
		return counts
	}

	var unread int
	pane.Tags.all, pane.Feeds.all, unread = feedLinks(all, count(""))
	pane.States.add("/", "Unread", unread)
	for _, state := range states {
		pane.States.add(searchAddress(state.search), state.title, count(state.search)[""].Entries)
	}
	for _, saved := range h.Marks.SavedSearches() {
		name := "@" + saved.Name
		pane.Saved.add(searchAddress(name), name, count(name)[""].Unread)
	}
	if failure != nil {
		return "", failure
	}
	return execute("side", pane)
}

// feedLinks leaves out the feeds that were removed.
func feedLinks(all feeds, counts map[string]rssd.Count) (tags, each []link, unread int) {
	spellings, byTag := view.Spellings{}, map[string]int{}
	for i := range all {
		f := &all[i]
		if f.State == entry.Retired {
			continue
		}
		n := counts[f.Name].Unread
		unread += n
		each = append(each, link{feedAddress(f.Name), view.Title(&f.Feed), wording().Trouble(f), n})
		for _, tag := range spellings.Tags(&f.Feed) {
			byTag[tag] += n
		}
	}
	for _, tag := range slices.SortedFunc(maps.Keys(byTag), view.ByLetter) {
		tags = append(tags, link{Address: tagAddress(tag), Title: tag, Count: byTag[tag]})
	}
	slices.SortStableFunc(each, func(a, b link) int { return view.ByLetter(a.Title, b.Title) })
	return tags, each, unread
}
