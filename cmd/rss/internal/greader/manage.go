package greader

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
)

// Manage lets apps change the subscriptions of a root.
type Manage struct {
	Root         string
	AllowPrivate bool // a new feed may be on a private address
}

// managing is for a call that changes feeds.d.
func managing(change call) call {
	return func(h *Handler, w http.ResponseWriter, r *http.Request) error {
		if h.manage == nil {
			return errReadOnly
		}
		return change(h, w, r) // also by GET, which some apps use; it needs their header all the same
	}
}

// quickAdd answers a failure with 200 and no result, as FreshRSS does.
func (h *Handler) quickAdd(w http.ResponseWriter, r *http.Request) error {
	address := strings.TrimPrefix(r.Form.Get("quickadd"), feedKind)
	if address == "" {
		return fault.Refusef(http.StatusBadRequest, "quickadd must be an address.")
	}
	f, err := h.subscribe(r, rssd.Subscription{URL: address})
	if err != nil {
		return sendJSON(w, object{"numResults": 0, "error": err.Error()})
	}
	return sendJSON(w, object{"numResults": 1, "query": standIn(f), "streamId": feedKind + f.Name, "streamName": asText(titleOf(f))})
}

func (h *Handler) subscribe(r *http.Request, sub rssd.Subscription) (*feed, error) {
	sub.PublicOnly = !h.manage.AllowPrivate
	found, err := rssd.Discover(r.Context(), sub.URL, &rssd.Options{PublicOnly: sub.PublicOnly})
	if err == nil {
		if sub.URL = found.URL; sub.Title == "" {
			sub.NameHint = found.Title
		}
		sub, err = rssd.Subscribe(h.manage.Root, sub)
	}
	if err != nil {
		h.warn(err) // few apps show the cause
		return nil, err
	}
	f := &feed{}
	f.Name, f.Title, f.URL = sub.Name, found.Title, sub.PublicURL()
	return f, nil
}

// editSubscription does what ac says to each feed in s, whose title is the t in the same place.
func (h *Handler) editSubscription(w http.ResponseWriter, r *http.Request) error {
	action, titles := r.Form.Get("ac"), r.Form["t"]
	if !slices.Contains([]string{"subscribe", "edit", "unsubscribe"}, action) || len(r.Form["s"]) == 0 {
		return fault.Refusef(http.StatusBadRequest, "ac must be subscribe, edit or unsubscribe, and s a feed.")
	}
	feeds, err := h.look()
	if err != nil {
		return err
	}
	to, from := labelIn(r.Form.Get("a")), labelIn(r.Form.Get("r"))
	for i, id := range r.Form["s"] {
		meant, title := strings.TrimPrefix(id, feedKind), ""
		if len(titles) == len(r.Form["s"]) { // else an empty one has lost its place
			title = titles[i]
		}
		switch f := feeds.named(meant); {
		case f == nil && action == "subscribe":
			if _, err := h.subscribe(r, rssd.Subscription{URL: meant, Title: title, Tags: moved(nil, "", to)}); err != nil {
				return fault.Refusef(http.StatusBadRequest, "%v", err)
			}
		case f == nil:
			return fault.Refusef(http.StatusBadRequest, "s is no feed of this server.")
		case action == "unsubscribe":
			err = rssd.Unsubscribe(h.manage.Root, f.Name)
		default: // some apps follow quickadd with subscribe, to give the folder
			_, err = rssd.ChangeSubscription(h.manage.Root, f.Name, func(sub *rssd.Subscription) {
				// Apps send the title back with a move, which must not fix it for good.
				if title != "" && title != asText(titleOf(f)) {
					sub.Title = title
				}
				sub.Tags = moved(sub.Tags, from, to)
			})
		}
		if err != nil {
			return refuseInvalid(err)
		}
	}
	return sendText(w, "OK")
}

// named returns the feed with that name or address, or nil.
func (v view) named(meant string) *feed {
	if f := v[meant]; f != nil {
		return f
	}
	for _, f := range v {
		if standIn(f) == meant || f.URL != "" && f.URL == meant {
			return f
		}
	}
	return nil
}

// moved returns the tags of a feed that goes from one folder to another; either may
// be "". An app sees only the first tag, so the others stay.
func moved(tags []string, from, to string) []string {
	has := func(name string) func(string) bool {
		return func(tag string) bool { return strings.EqualFold(tag, name) }
	}
	if from == "" && to != "" && len(tags) > 0 {
		from = tags[0]
	}
	tags = slices.DeleteFunc(slices.Clone(tags), has(from))
	if to != "" {
		tags = slices.Insert(slices.DeleteFunc(tags, has(to)), 0, to)
	}
	return tags
}

// labelIn returns the name in the id of a label, or "".
func labelIn(id string) string {
	if s, _ := parseStream(id); s.kind == labelKind {
		return strings.TrimSpace(s.name)
	}
	return ""
}

func (h *Handler) renameTag(w http.ResponseWriter, r *http.Request) error {
	from, to := labelIn(r.Form.Get("s")), labelIn(r.Form.Get("dest"))
	if from == "" || to == "" {
		return fault.Refusef(http.StatusBadRequest, "s and dest must be labels.")
	}
	if err := rssd.RenameTag(h.manage.Root, from, to); err != nil {
		return refuseInvalid(err)
	}
	return sendText(w, "OK")
}

// disableTag removes folders, and keeps their feeds. One that has none is gone already:
// apps empty a folder before they delete it.
func (h *Handler) disableTag(w http.ResponseWriter, r *http.Request) error {
	ids := r.Form["s"]
	if len(ids) == 0 || slices.ContainsFunc(ids, func(id string) bool { return labelIn(id) == "" }) {
		return fault.Refusef(http.StatusBadRequest, "s must be a label.")
	}
	for _, id := range ids {
		if err := rssd.RenameTag(h.manage.Root, labelIn(id), ""); err != nil && !errors.Is(err, rssd.ErrNotFound) {
			return refuseInvalid(err)
		}
	}
	return sendText(w, "OK")
}

// refuseInvalid tells the app of a change that cannot be made as it was asked for.
func refuseInvalid(err error) error {
	if _, invalid := errors.AsType[*rssd.SubscriptionError](err); invalid || errors.Is(err, rssd.ErrNotFound) {
		return fault.Refusef(http.StatusBadRequest, "%v", err)
	}
	return err
}
