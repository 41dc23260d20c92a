package web

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/gate"
	"github.com/rssd-dev/rssd/entry"
)

// An article is an entry as its page shows it.
type article struct {
	row
	Entry   *entry.Entry
	In      string // the address of the list that it was opened from, if any
	Authors string

	Edit           *edit // nil if there is none
	Withdrawal     *entry.Withdrawal
	WithdrawalSeen string

	Heading, Cover, Body template.HTML
	Attachments          []attachment
}

// Address returns that of the article's page.
func (a article) Address() string {
	if a.Edit != nil {
		return a.Edit.Address
	}
	return entryAddress(a.ID, "", a.In)
}

// entryAddress returns that of an entry or of its page "/history", beside the list at in, if any.
func entryAddress(id, page, in string) string {
	address := "/entry/" + url.PathEscape(id) + page
	if in == "" {
		return address
	}
	return address + "?in=" + url.QueryEscape(in)
}

// openedFrom returns the address of the list that an entry's pages were opened from, or "".
func openedFrom(r *http.Request) string {
	if in := r.FormValue("in"); in != "" {
		return gate.Local(in)
	}
	return ""
}

// find returns the entry whose id starts with some digits.
func (h *Handler) find(id string) (*entry.Entry, error) {
	var found []entry.Entry
	var damage error
	for e, err := range h.Reader.Entries(rssd.Query{IDs: []string{id}, Limit: 2}) {
		if _, invalid := errors.AsType[*rssd.QueryError](err); invalid {
			return nil, rssd.ErrNotFound
		} else if err != nil {
			damage = err
		} else {
			found = append(found, e)
		}
	}
	switch {
	case len(found) == 0 && damage != nil:
		return nil, damage
	case len(found) == 0:
		return nil, rssd.ErrNotFound
	case found[0].ID != found[len(found)-1].ID:
		return nil, fault.Refusef(http.StatusNotFound, "Several ids start with %s.", id)
	}
	return &found[0], nil
}

func (h *Handler) articleOf(r *http.Request, e *entry.Entry, feed *entry.Feed) article {
	a := article{row: h.rowOf(e, feed), Entry: e, In: openedFrom(r), Withdrawal: h.Reader.WithdrawalOf(e), Edit: h.editOf(r, e)}
	if a.Edit != nil && a.Edit.Changes != nil {
		a.Heading, a.Body = a.Edit.Changes.Title, a.Edit.Changes.Body
	} else {
		a.Body = h.bodyHTML(r, e, e.Body)
	}
	a.Heading = cmp.Or(a.Heading, template.HTML(template.HTMLEscapeString(a.Title)))
	if authors := strings.Join(e.Authors, ", "); authors != a.Feed {
		a.Authors = authors
	}
	if a.Withdrawal != nil {
		a.WithdrawalSeen = wording().Seen(a.Withdrawal)
	}
	a.Cover, a.Attachments = h.bodyHTML(r, e, coverOf(e)), h.attachments(e)
	return a
}

func (h *Handler) entryPage(w http.ResponseWriter, r *http.Request) error {
	all, err := h.look(lately)
	if err != nil {
		return err
	}
	e, err := h.find(r.PathValue("id"))
	if err != nil {
		return err
	}
	a := h.articleOf(r, e, all.named(e.Feed))
	return h.showBesideList(w, r, e, page{Title: a.Title, Template: "entry", Data: a})
}

// showBesideList shows a page about e, with the list that the field "in" names.
func (h *Handler) showBesideList(w http.ResponseWriter, r *http.Request, e *entry.Entry, p page) error {
	if in, part := openedFrom(r), r.URL.Query().Get("part"); in != "" && part != "entry" {
		if part != "" {
			in = withField(in, "part="+url.QueryEscape(part))
		}
		if l, err := h.listAt(in); err == nil { // an entry outlasts its list
			l.Current, p.List = idOf(e), l
		}
	}
	return h.show(w, r, p)
}
