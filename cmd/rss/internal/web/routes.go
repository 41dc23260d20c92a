package web

import (
	"net/http"

	"github.com/rssd-dev/rssd"
)

// An answer returns an error only if it has written nothing.
type answer func(http.ResponseWriter, *http.Request) error

// routes returns the answers by their patterns for an [http.ServeMux].
func (h *Handler) routes() map[string]answer {
	m := &manager{Handler: h}
	return map[string]answer{
		"/": func(http.ResponseWriter, *http.Request) error { return rssd.ErrNotFound },

		"GET /static/{name}":       h.static,
		"GET /media/{feed}/{file}": h.media,

		"GET /sw.js":                h.atTop("sw.js", "text/javascript"),
		"GET /manifest.webmanifest": h.atTop("manifest.webmanifest", "application/manifest+json"),
		"GET /offline.json":         h.offlineIndex,

		"GET /{$}":         m.orBeginning(h.listPage),
		"GET /feed/{name}": h.listPage,
		"GET /tag/{tag}":   h.listPage,
		"GET /search":      h.listPage,
		"GET /entry/{id}":  h.entryPage,

		"GET /entry/{id}/history": h.historyPage,

		"GET /marks":     h.marksOf,
		"POST /mark":     h.mark,
		"POST /mark-all": h.markAll,
		"POST /undo":     h.undo,

		"GET /entry/{id}/file/{rev}/{number}": h.keyedFile,

		"GET /settings":  h.settingsPage,
		"POST /settings": h.changeSettings,
		"POST /saved":    h.changeSaved,

		"GET /feeds":            m.feeds,
		"GET /feeds/":           toFeeds,
		"POST /feeds/preview":   m.managing(m.preview),
		"POST /feeds/subscribe": m.managing(m.subscribe),
		"GET /feeds/edit":       m.managing(m.editFeed),
		"POST /feeds/edit":      m.managing(m.saveFeed),
		"POST /feeds/remove":    m.managing(m.removeFeed),
		"POST /feeds/tag":       m.managing(m.renameTag),
		"POST /feeds/import":    m.managing(m.importFeeds),
		"GET /feeds/export":     m.managing(m.exportFeeds),
		"POST /feeds/refresh":   m.managing(m.refresh),
		"GET /feeds/refresh":    m.managing(m.refreshing),
	}
}
