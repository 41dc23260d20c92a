package web

import (
	"encoding/json"
	"net/http"

	"github.com/rssd-dev/rssd"
)

func (h *Handler) mark(w http.ResponseWriter, r *http.Request) error {
	how := rssd.Marking(r.PostFormValue("as"))
	for _, id := range r.PostForm["id"] {
		e, err := h.find(id)
		if err != nil {
			return err
		}
		stub, _ := rssd.StubOf(e)
		if err := h.Marks.Set(how, stub); err != nil {
			return err
		}
	}
	return goBack(w, r, r.PostFormValue("back"))
}

func (h *Handler) marksOf(w http.ResponseWriter, r *http.Request) error {
	marks := map[string]map[string]bool{}
	for _, id := range r.URL.Query()["id"] {
		if e, err := h.find(id); err == nil {
			mark := h.Marks.Of(e)
			marks[id] = map[string]bool{"unread": !mark.Read, "starred": mark.Starred}
		}
	}
	w.Header().Set("Content-Type", "application/json")
	json.NewEncoder(w).Encode(marks)
	return nil
}
