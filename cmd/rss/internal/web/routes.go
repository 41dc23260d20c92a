package web

import (
	"net/http"

	"github.com/rssd-dev/rssd"
)

// An answer returns an error only if it has written nothing.
type answer func(http.ResponseWriter, *http.Request) error

// routes returns the answers by their patterns for an [http.ServeMux].
func (h *Handler) routes() map[string]answer {
	return map[string]answer{
		"/": func(http.ResponseWriter, *http.Request) error { return rssd.ErrNotFound },

		"GET /static/{name}":       h.static,
		"GET /media/{feed}/{file}": h.media,

		"GET /{$}":         h.listPage,
		"GET /feed/{name}": h.listPage,
		"GET /tag/{tag}":   h.listPage,
		"GET /search":      h.listPage,
		"GET /entry/{id}":  h.entryPage,

		"GET /marks": h.marksOf,
		"POST /mark": h.mark,
	}
}
