package web

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// A list is a page of entries.
type list struct {
	Title, Address, Search string
	Rows                   []row
}

// A row is an entry as a list shows it.
type row struct {
	ID, Title, Feed string
	Date            time.Time
	Unread, Starred bool
}

// idOf returns an entry's id as it stands in addresses.
func idOf(e *entry.Entry) string { return strings.TrimPrefix(e.ID, "sha256:") }

func (h *Handler) rowOf(e *entry.Entry) row {
	mark := h.Marks.Of(e)
	return row{idOf(e), view.Label(e), e.FeedTitle, e.Published, !mark.Read, mark.Starred}
}

func (h *Handler) listPage(w http.ResponseWriter, r *http.Request) error {
	q := rssd.Query{Feed: r.PathValue("name"), Tag: r.PathValue("tag"), Text: r.FormValue("q"), Marks: h.Marks, Limit: 40}
	q.Unread = q.Text == ""
	l := &list{Title: cmp.Or(q.Feed, q.Tag, q.Text, "Unread"), Address: r.URL.Path, Search: q.Text}
	for e, err := range h.Reader.Entries(q) {
		if err == nil {
			l.Rows = append(l.Rows, h.rowOf(&e))
		} else if h.skipDamaged(err) != nil {
			return err
		}
	}
	return h.show(w, r, page{Title: l.Title, List: l})
}
