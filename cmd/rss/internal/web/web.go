// Package web is the reader for a browser: pages that work without a script, each
// at an address of its own.
package web

import (
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/gate"
)

// Options are what a [Handler] needs.
type Options struct {
	Root   string
	Reader *rssd.Reader // of that root
	Marks  *rssd.Marks  // of that reader
	Warn   func(error)  // is told of damaged files and failures

	Manage       bool // without it, feeds.d is never changed
	AllowPrivate bool // feeds that are added may be on private addresses
}

// A Handler answers with the pages. It asks for no login.
type Handler struct {
	Options
	mux    *http.ServeMux
	damage fault.Damage

	sidePane sidePane
	undoable atomic.Pointer[markedAll]
}

// New returns a Handler.
func New(opts Options) *Handler {
	h := &Handler{Options: opts, mux: http.NewServeMux()}
	for pattern, answer := range h.routes() {
		h.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := answer(w, r); err != nil {
				h.fail(w, r, err)
			}
		})
	}
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.mux.ServeHTTP(w, r) }

// fail answers with a page that tells of err, or for the script with a line.
func (h *Handler) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, reason := http.StatusInternalServerError, "rss cannot read its tree or save a change. Its log has the cause."
	if refused, ok := errors.AsType[*fault.Refusal](err); ok {
		status, reason = refused.Status, refused.Reason
	} else if _, invalid := errors.AsType[*rssd.QueryError](err); invalid {
		status, reason = http.StatusBadRequest, err.Error()
	} else if errors.Is(err, rssd.ErrNotFound) {
		status, reason = http.StatusNotFound, "There is nothing at this address."
	} else {
		h.Warn(err)
	}
	p := page{Status: status, Title: http.StatusText(status), Template: "error", Data: reason}
	if fromScript(r) || r.URL.Query().Has("part") || h.show(w, r, p) != nil {
		http.Error(w, reason, status)
	}
}

func (h *Handler) skipDamaged(err error) error { return h.damage.Skip(err, h.Warn) }

func fromScript(r *http.Request) bool { return r.Header.Get("X-Script") != "" }

// goBack ends a POST: it sends the browser to an address of ours, and the script nowhere.
func goBack(w http.ResponseWriter, r *http.Request, address string) error {
	if fromScript(r) {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	w.Header().Set("Location", gate.Local(address)) // http.Redirect would clean a tag such as "a//b"
	w.WriteHeader(http.StatusSeeOther)
	return nil
}
