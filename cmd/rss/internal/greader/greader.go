package greader

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
)

// Options are what a [Handler] needs. All but Manage must be set.
type Options struct {
	Reader *rssd.Reader
	Marks  *rssd.Marks // of that Reader
	Guard  *login.Guard
	Warn   func(error) // is told of damaged files, failures and wrong passwords

	Manage *Manage // without it, feeds.d is never changed
}

// A Handler answers the API at / and under /api/greader.php.
type Handler struct {
	reader *rssd.Reader
	marks  *rssd.Marks
	guard  *login.Guard
	manage *Manage
	warn   func(error)
	damage fault.Damage

	mu       sync.Mutex // for [Handler.look]
	feeds    view
	versions map[string]uint64 // of the feeds
	marked   uint64            // the version of the marks
	begun    time.Time         // when answers was made
	answers  *sync.Map         // that hold for these versions; see [remembered]
	used     micros            // when the last request began; 0 before the first
}

// New returns a Handler, or an error if the tree or the marks cannot be read.
func New(opts Options) (*Handler, error) {
	h := &Handler{reader: opts.Reader, marks: opts.Marks, guard: opts.Guard, manage: opts.Manage, warn: opts.Warn}
	_, err := h.look()
	return h, err
}

// A call answers a request whose form is parsed. It returns an error only if it
// has written nothing. Apps take 401 and 403 for a wrong password, so no other refusal has those.
type call func(h *Handler, w http.ResponseWriter, r *http.Request) error

// calls are those under reader/api/0/.
var calls = map[string]call{
	"token":                 (*Handler).editToken,
	"user-info":             (*Handler).userInfo,
	"subscription/list":     (*Handler).subscriptions,
	"subscription/export":   (*Handler).export,
	"tag/list":              (*Handler).tags,
	"unread-count":          (*Handler).unreadCounts,
	"stream/items/ids":      (*Handler).itemIDs,
	"stream/items/contents": (*Handler).itemContents,
	"stream/contents":       (*Handler).streamContents,
	"edit-tag":              postOnly((*Handler).editTag),
	"mark-all-as-read":      postOnly((*Handler).markAllAsRead),
	"subscription/edit":     managing((*Handler).editSubscription),
	"subscription/quickadd": managing((*Handler).quickAdd),
	"subscription/import":   refuseImport,
	"rename-tag":            managing((*Handler).renameTag),
	"disable-tag":           managing((*Handler).disableTag),
}

func postOnly(change call) call {
	return func(h *Handler, w http.ResponseWriter, r *http.Request) error {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			return fault.Refusef(http.StatusMethodNotAllowed, "A change needs POST.")
		}
		return change(h, w, r)
	}
}

// route returns the call for a path, or nil, and the stream that the path ends in.
// An [http.ServeMux] would redirect a label that has "//" or ".." in it.
func route(path string) (_ call, stream string) {
	if stream, ok := strings.CutPrefix(path, "reader/atom/"); ok {
		return (*Handler).atom, stream
	}
	name, ok := strings.CutPrefix(path, "reader/api/0/")
	if !ok {
		return nil, ""
	}
	if stream, ok := strings.CutPrefix(name, "stream/contents/"); ok {
		return (*Handler).streamContents, stream
	}
	return calls[name], ""
}

// Beside returns a handler that answers what is meant for the API, and leaves the rest to other.
func (h *Handler) Beside(other http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first, _, _ := strings.Cut(strings.TrimLeft(r.URL.Path, "/"), "/")
		if first == "api" || first == "accounts" || first == "reader" || strings.HasPrefix(r.Header.Get("Authorization"), "GoogleLogin ") {
			h.ServeHTTP(w, r)
		} else {
			other.ServeHTTP(w, r)
		}
	})
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")

	err := h.serve(w, r)
	if refused, ok := errors.AsType[*fault.Refusal](err); ok {
		http.Error(w, refused.Reason, refused.Status)
	} else if err != nil {
		h.warn(err)
		http.Error(w, "rss serve cannot read its tree or save a change. Its log has the cause.", http.StatusInternalServerError)
	}
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request) error {
	// An address that was typed with a slash at its end gives two in a row.
	path := strings.TrimLeft(r.URL.Path, "/")
	path = strings.TrimLeft(strings.TrimPrefix(path, "api/greader.php/"), "/")
	if path == "accounts/ClientLogin" {
		return h.login(w, r)
	}
	if err := h.authorize(w, r); err != nil {
		return err
	}
	answer, stream := route(path)
	if answer == nil {
		return fault.Refusef(http.StatusNotFound, "rss serve does not have this call.")
	}
	if err := parseForm(w, r, maxBody); err != nil {
		return err
	}
	if stream != "" {
		// In a path, some apps mean a plus by "+", and others a space.
		r.Form["s"] = []string{stream, strings.ReplaceAll(stream, "+", " ")}
	}
	return answer(h, w, r)
}

var errReadOnly = fault.Refusef(http.StatusUnprocessableEntity,
	"rss serve gives no tags to entries, and changes subscriptions only with --manage. Run 'rssd add', or edit feeds.d, on the machine that polls.")

func refuseImport(*Handler, http.ResponseWriter, *http.Request) error {
	return fault.Refusef(http.StatusUnprocessableEntity, "rss serve cannot import a list. Run 'rssd import' on the machine that polls.")
}

func (h *Handler) skipDamaged(err error) error { return h.damage.Skip(err, h.warn) }

// An object is a small part of an answer in JSON.
type object = map[string]any

// sendJSON and sendText return nil: a client that has gone is no failure of ours.
func sendJSON(w http.ResponseWriter, answer any) error {
	startJSON(w).Encode(answer)
	return nil
}

func sendText(w http.ResponseWriter, text string) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	io.WriteString(w, text)
	return nil
}

func startJSON(w http.ResponseWriter) *json.Encoder {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
