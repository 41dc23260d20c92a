package web

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// A redline is a revision with what changed since another in place.
type redline struct {
	Title, Body template.HTML
	Cited       view.Citation // of all but the body
}

func (h *Handler) redlineOf(r *http.Request, from, to entry.Entry, part func(entry.Body) entry.Body) *redline {
	title, body := entry.Redline(&from, &to)
	newer, older := h.replacer(&to), h.replacer(&from)
	replace := func(kind entry.Kind, address string) string {
		return cmp.Or(newer(kind, address), older(kind, address))
	}
	red := &redline{Title: template.HTML(title), Body: restrain(r, part(body).HTMLWith(replace))}
	for _, e := range []*entry.Entry{&from, &to} {
		e.Body, e.FullText.Aside, e.Enclosures = nil, nil, slices.Clone(e.Enclosures) // Cite takes some out
	}
	feed, _ := h.Reader.Feed(to.Feed) // a damaged one still has its name
	red.Cited = view.Cite(rssd.Change{Before: from, After: to}, feed)
	return red
}

func whole(body entry.Body) entry.Body { return body }

// changedBlocks returns those of a redline that have a mark. Text cannot pass for one, as it is escaped.
func changedBlocks(body entry.Body) entry.Body {
	return slices.DeleteFunc(body, func(block entry.Node) bool { return !isMarked(entry.Body{block}.HTML()) })
}

func isMarked(html string) bool {
	return strings.Contains(html, "<del") || strings.Contains(html, "<ins")
}

// Retitled reports whether the title changed.
func (red *redline) Retitled() bool { return isMarked(string(red.Title)) }

// An edit is what the page of an edited entry says of that.
type edit struct {
	entry.Edit
	SinceRead                bool
	Changes                  *redline // nil if the entry is read clean, or the earlier revision is lost
	Address, Toggle, History string   // of this page, of it with or without changes (if it can have them), and of the history
}

// editOf returns nil for an entry that has no edit. The field "since" names the revision
// that was read, for a page that is opened after the mark was moved. "clean" hides the changes.
func (h *Handler) editOf(r *http.Request, e *entry.Entry) *edit {
	last := e.LastEdit()
	if last.Revision == 0 {
		return nil
	}
	stub, _ := rssd.StubOf(e)
	ed := &edit{Edit: last, History: entryAddress(idOf(e), "/history", openedFrom(r))}
	marked := entryAddress(idOf(e), "", openedFrom(r))
	seen, err := strconv.Atoi(r.FormValue("since"))
	if err != nil {
		seen = h.Marks.Seen(stub)
	}
	stub.Revision = last.Revision - 1
	if ed.SinceRead = 0 < seen && seen < last.Revision; ed.SinceRead {
		stub.Revision = seen
		marked = withField(marked, "since="+strconv.Itoa(seen))
	}
	clean := withField(marked, "clean")
	ed.Address = marked
	if r.URL.Query().Has("clean") {
		ed.Address, ed.Toggle = clean, marked
	} else if from, err := h.Reader.Load(stub); err == nil { // else the history tells of the loss
		ed.Changes, ed.Toggle = h.redlineOf(r, from, *e, whole), clean
	}
	return ed
}
