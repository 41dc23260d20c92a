package greader

import (
	"maps"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// A feed is what a request knows of one. It is replaced, never changed.
type feed struct {
	rssd.FeedInfo
	entries []place // in order, oldest first
}

// A view is all feeds, by name.
type view map[string]*feed

// look begins a request: it refreshes the marks, and returns the feeds as they are. A
// root that is away is an error, since apps would drop the feeds of an empty one.
func (h *Handler) look() (view, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.catchUp()
}

// remembered begins a request like [Handler.look], and works out an answer only if a
// feed or a mark has changed since it last did, since apps ask the same at each
// sync. An answer with damage is not kept: a repair in place changes no version.
// Nor is one with the key "".
func remembered[T any](h *Handler, key string, work func(view) (T, error)) (answer T, _ error) {
	h.mu.Lock()
	feeds, err := h.catchUp()
	answers, skips := h.answers, h.damage.Skips()
	h.mu.Unlock()
	if err != nil {
		return answer, err
	} else if kept, ok := answers.Load(key); ok {
		return kept.(T), nil
	}
	answer, err = work(feeds)
	if err == nil && key != "" && h.damage.Skips() == skips {
		answers.Store(key, answer)
	}
	return answer, err
}

// catchUp needs h.mu.
func (h *Handler) catchUp() (view, error) {
	now := microsOf(time.Now())
	_, err := h.marks.Refresh()
	if err := h.skipDamaged(err); err != nil {
		return nil, err
	}
	versions, err := h.marks.Overview().Refresh()
	if err != nil {
		return nil, err
	}
	marked, changed := h.marks.Version(), !maps.Equal(versions, h.versions)
	age := time.Since(h.begun) // a mute or a saved search may go by that of an entry
	aged := age > time.Minute && len(h.marks.Mutes()) > 0 || age > time.Hour && len(h.marks.SavedSearches()) > 0
	if changed || aged || marked != h.marked {
		h.marked, h.begun, h.answers = marked, time.Now(), new(sync.Map)
	}
	if changed {
		infos, err := h.marks.Overview().Feeds()
		if err != nil {
			return nil, err
		}
		feeds, found := view{}, map[*feed][]file{}
		for _, info := range infos {
			if h.manage != nil && info.State == entry.Retired {
				continue // an app that has removed a feed must not get it again
			}
			h.skipDamaged(info.Err)
			f := &feed{FeedInfo: info}
			old := h.feeds[info.Name]
			if old != nil {
				f.entries = old.entries
			}
			if old == nil || versions[f.Name] != h.versions[f.Name] {
				if found[f], err = h.relist(f); err != nil {
					h.skipDamaged(err)       // any other error means that it was deleted just now
					delete(versions, f.Name) // so as to try again
				}
			}
			feeds[f.Name] = f
		}
		h.date(found)
		h.feeds, h.versions = feeds, versions
	}
	h.used = now
	return h.feeds, nil
}
