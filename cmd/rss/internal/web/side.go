package web

import (
	"html/template"
	"net/http"
)

func (h *Handler) side(*http.Request) (template.HTML, error) {
	feeds, err := h.Reader.Feeds()
	if err != nil {
		return "", err
	}
	return execute("side", feeds)
}
