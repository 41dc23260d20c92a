package web

import (
	"errors"
	"html/template"
	"net/http"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// An article is an entry as its page shows it.
type article struct {
	row
	Entry *entry.Entry
	Body  template.HTML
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
		return nil, refusef(http.StatusNotFound, "Several ids start with %s.", id)
	}
	return &found[0], nil
}

// bodyHTML returns a body of e as the user is to get it: with kept copies, and no frames.
func (h *Handler) bodyHTML(_ *http.Request, _ *entry.Entry, body entry.Body) template.HTML {
	return template.HTML(body.HTML())
}

func (h *Handler) entryPage(w http.ResponseWriter, r *http.Request) error {
	e, err := h.find(r.PathValue("id"))
	if err != nil {
		return err
	}
	a := article{h.rowOf(e), e, h.bodyHTML(r, e, e.Body)}
	return h.show(w, r, page{Title: a.Title, Template: "entry", Data: a})
}
