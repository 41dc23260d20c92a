package web

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

const pageSize = 40

// A scope is what the address of a list asks for.
type scope struct {
	Title  string
	Base   string // its address in the side pane
	Search string
	All    bool // it has the entries that were read, too

	fields url.Values
	query  rssd.Query
}

func searchAddress(text string) string { return "/search?q=" + url.QueryEscape(text) }

// withField returns an address with one more field.
func withField(address, field string) string {
	if strings.Contains(address, "?") {
		return address + "&" + field
	}
	return address + "?" + field
}

// Address returns that of the list's first page.
func (s scope) Address() string {
	if s.All && !s.IsSearch() {
		return withField(s.Base, "all")
	}
	return s.Base
}

func (s scope) IsSearch() bool { return strings.HasPrefix(s.Base, "/search") }

// scopeAt reads the address of a list.
func (h *Handler) scopeAt(address string, all feeds) (s scope, _ error) {
	u, err := url.Parse(address)
	if err != nil {
		return s, rssd.ErrNotFound
	}
	s.fields = u.Query()
	s.All = s.fields.Has("all")
	q := rssd.Query{Marks: h.Marks, Brief: true}
	// As in the side pane, the feeds that were removed count only for themselves and in a search.
	q.Keep = func(stub rssd.Stub) bool { return all.named(stub.Feed).State != entry.Retired }

	switch kind, name, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/"); {
	case u.Path == "/" && s.All:
		s.Base, s.Title = "/", "All entries"
	case u.Path == "/":
		s.Base, s.Title = "/", "Unread"
	case kind == "feed" && name != "":
		s.Base, s.Title, q.Feed, q.Keep = feedAddress(name), view.Title(all.named(name)), name, nil
	case kind == "tag" && slices.ContainsFunc(all, func(f rssd.FeedInfo) bool { return f.HasTag(name) }):
		s.Base, s.Title, q.Tag = tagAddress(name), name, name
	case u.Path == "/search":
		s.Search, s.All = strings.TrimSpace(s.fields.Get("q")), true
		s.Base, s.Title, q.Text, q.Keep = searchAddress(s.Search), cmp.Or(s.Search, "Search"), s.Search, nil
		for _, state := range states {
			if state.search == s.Search {
				s.Title = state.title
			}
		}
		if s.Search == "is:edited" || s.Search == "is:changed" {
			q.Order = rssd.ByLastEdit
		} else if s.Search == "" {
			q.IDs = []string{}
		}
	default:
		return s, rssd.ErrNotFound
	}
	q.Unread = !s.All
	s.query = q
	return s, nil
}

// A list is a page of entries.
type list struct {
	scope
	Rows []row

	In      string // the address that its entries lead back to
	Next    string // that of the next page, if there is one
	Until   int64  // when its first page was made, in Unix milliseconds
	Current string // the id of the entry beside it

	Mistake string // in the search
	Trouble string // of the feed
	Marked  int    // how many entries have just been marked as read, if that can be undone
	NoFeeds bool
	Manage  bool
}

// IsOwnSearch reports whether the user has typed the search.
func (l *list) IsOwnSearch() bool { return l.Search != "" && l.Title == l.Search && l.Mistake == "" }

// A row is an entry as a list shows it.
type row struct {
	ID, Title, Feed, PlayingTime                string
	Date                                        time.Time
	Unread, Starred, Edited, Changed, Withdrawn bool
	Snippet                                     template.HTML
}

// Class names the states that the entry is in.
func (r row) Class() string {
	var names []string
	for i, is := range []bool{r.Unread, r.Starred, r.Edited, r.Changed, r.Withdrawn} {
		if is {
			names = append(names, []string{"unread", "starred", "edited", "changed", "withdrawn"}[i])
		}
	}
	return strings.Join(names, " ")
}

// When returns the date as briefly as will do.
func (r row) When() string { return shortDate(r.Date.Local(), time.Now()) }

func shortDate(t, now time.Time) string {
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan")
	}
	return t.Format("15:04")
}

// idOf returns an entry's id as it stands in addresses.
func idOf(e *entry.Entry) string { return strings.TrimPrefix(e.ID, "sha256:") }

func (h *Handler) rowOf(e *entry.Entry, feed *entry.Feed) row {
	stub, _ := rssd.StubOf(e)
	mark := h.Marks.Of(e)
	return row{
		ID: idOf(e), Title: view.Label(e), Feed: view.Title(feed), PlayingTime: e.MainEnclosure().PlayingTime(), Date: e.Published,
		Unread: !mark.Read, Starred: mark.Starred, Edited: view.Edited(e), Changed: h.Marks.Changed(stub),
		Withdrawn: h.Reader.WithdrawalOfStub(stub) != nil,
	}
}

// highlight returns text with some spans of it marked.
func highlight(text string, spans [][2]int) template.HTML {
	out, at, escape := "", 0, template.HTMLEscapeString
	for _, span := range spans {
		out, at = out+escape(text[at:span[0]])+"<mark>"+escape(text[span[0]:span[1]])+"</mark>", span[1]
	}
	return template.HTML(out + escape(text[at:]))
}

// listAt returns the page of a list that an address names.
func (h *Handler) listAt(address string) (*list, error) {
	now := time.Now()
	all, err := h.look(0)
	if err != nil {
		return nil, err
	}
	s, err := h.scopeAt(address, all)
	if err != nil {
		return nil, err
	}
	l := &list{scope: s, In: s.Address(), Until: now.UnixMilli(), NoFeeds: len(all) == 0, Manage: h.Manage}
	if until, err := strconv.ParseInt(s.fields.Get("until"), 10, 64); err == nil {
		l.Until = until
	}
	if last := h.undoable.Load(); last != nil && s.fields.Has("marked") {
		l.Marked = last.count
	}
	if i := slices.IndexFunc(all, func(f rssd.FeedInfo) bool { return f.Name == s.query.Feed }); i >= 0 {
		l.Trouble = wording().Trouble(&all[i])
	}
	if s.fields.Get("part") == "side" {
		return l, nil
	}
	return l, h.fill(l, all)
}

// fill gives a list its rows. Its pages go by cursors, so that they do not shift when entries arrive.
func (h *Handler) fill(l *list, all feeds) error {
	q, last := l.query, entry.Entry{}
	q.After, q.Limit = l.fields.Get("after"), pageSize+1
	if q.Unread && q.After == "" && q.Feed == "" {
		q.Feeds = h.leadingFeeds(q, all)
	}
	pageAfter := func(cursor string) string {
		return withField(l.Address(), "after="+url.QueryEscape(cursor)+"&until="+strconv.FormatInt(l.Until, 10))
	}
	if q.After != "" && !l.fields.Has("part") { // the script joins the pages
		l.In = pageAfter(q.After)
	}
	for e, err := range h.Reader.Entries(q) {
		if invalid, ok := errors.AsType[*rssd.QueryError](err); ok && invalid.Field == "Text" {
			l.Mistake = invalid.Err.Error()
		} else if h.skipDamaged(err) != nil {
			return err
		} else if err == nil && len(l.Rows) == pageSize {
			l.Next = pageAfter(q.Cursor(&last))
		} else if err == nil {
			row := h.rowOf(&e, all.named(e.Feed))
			if row.Date = q.Date(&e); l.IsOwnSearch() {
				snippet := h.Reader.Snippet(q, &e)
				row.Snippet = highlight(snippet, q.Matches(snippet))
			}
			l.Rows, last = append(l.Rows, row), e
		}
	}
	return nil
}

// leadingFeeds returns those that the first page of unread entries can come from.
func (h *Handler) leadingFeeds(q rssd.Query, all feeds) []string {
	names := []string{}
	for _, stub := range h.Marks.Overview().NewestUnread() {
		if len(names) < q.Limit && q.Keep(stub) && (q.Tag == "" || all.named(stub.Feed).HasTag(q.Tag)) {
			names = append(names, stub.Feed)
		}
	}
	return names
}

func (h *Handler) listPage(w http.ResponseWriter, r *http.Request) error {
	l, err := h.listAt(r.URL.RequestURI())
	if err != nil {
		return err
	}
	return h.show(w, r, page{Title: l.Title, List: l})
}
