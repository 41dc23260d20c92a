package greader

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd"
)

// A feed is what a request knows of one. It is replaced, never changed.
type feed struct {
	rssd.FeedInfo
	stubs []rssd.Stub     // oldest first, to tell which are new the next time
	late  map[string]late // by symlink
}

// A late entry arrived, for apps, some time after it was stored.
type late struct{ stored, arrived micros }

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
	answers, skips := h.answers, h.skips.Load()
	h.mu.Unlock()
	if err != nil {
		return answer, err
	} else if kept, ok := answers.Load(key); ok {
		return kept.(T), nil
	}
	answer, err = work(feeds)
	if err == nil && key != "" && h.skips.Load() == skips {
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
	versions, err := h.reader.Versions()
	if err != nil {
		return nil, err
	}
	marked, changed := h.marks.Version(), !maps.Equal(versions, h.versions)
	aged := len(h.marks.Mutes()) > 0 && time.Since(h.begun) > time.Minute // a mute may go by age
	if changed || aged || marked != h.marked {
		h.marked, h.begun, h.answers = marked, time.Now(), new(sync.Map)
	}
	if changed {
		infos, err := h.reader.Feeds()
		if err != nil {
			return nil, err
		}
		feeds := view{}
		for _, info := range infos {
			h.skipDamaged(info.Err)
			f := &feed{FeedInfo: info}
			if old := h.feeds[info.Name]; old != nil {
				f.stubs, f.late = old.stubs, old.late
			}
			if versions[f.Name] != h.versions[f.Name] && !h.noteArrivals(f) {
				delete(versions, f.Name) // so as to try again
			}
			feeds[f.Name] = f
		}
		h.feeds, h.versions = feeds, versions
	}
	h.used = now
	return h.feeds, nil
}

// noteArrivals brings the entries of f up to date, and reports whether it could.
func (h *Handler) noteArrivals(f *feed) bool {
	stubs, lates := make([]rssd.Stub, 0, len(f.stubs)), map[string]late{}
	maps.Copy(lates, f.late)
	for stub, err := range h.reader.List(rssd.Query{Feed: f.Name, OldestFirst: true}) {
		if err != nil {
			h.skipDamaged(err) // any other error means that it was deleted just now
			return false
		}
		stubs = append(stubs, stub)
		if _, known := slices.BinarySearchFunc(f.stubs, stub, rssd.Stub.Compare); known || h.used == 0 {
			continue
		}
		if _, t, err := h.reader.Identify(stub); err == nil {
			stored := microsOf(t)
			if arrived := arrival(stored, h.used, microsOf(time.Now())); arrived != stored {
				lates[stub.Symlink()] = late{stored, arrived}
			}
		}
	}
	f.stubs, f.late = stubs, lates
	return true
}

// arrival dates an entry that the last request was answered without. One that was
// stored before then has come late, from a slow poll or into a copy of the tree. It
// arrives now, so that an app which has synced in between gets it, and cannot mark it unseen.
func arrival(stored, lastRequest, now micros) micros {
	const rounding = 1e6 // a file has whole seconds
	if stored+rounding <= lastRequest {
		return now
	}
	return max(stored, lastRequest)
}

// storedSince returns a time before which no entry was stored that has arrived since t.
func (v view) storedSince(t micros) micros {
	earliest := t
	for _, f := range v {
		for _, l := range f.late {
			if l.arrived >= t {
				earliest = min(earliest, l.stored)
			}
		}
	}
	return earliest
}
