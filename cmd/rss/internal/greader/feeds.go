package greader

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
)

// Labels are the tags of all feeds, by their lower case. To rssd "Go" and "go" are
// one tag, so an app gets one folder, with the spelling of the first feed.
type labels map[string]stream

func labelsOf(feeds []*feed) labels {
	l := labels{}
	for _, f := range slices.Backward(feeds) {
		for _, tag := range f.Tags {
			l[strings.ToLower(tag)] = stream{labelKind, tag}
		}
	}
	return l
}

func (l labels) of(f *feed) (streams []stream) {
	for _, tag := range f.Tags {
		if label, ok := l[strings.ToLower(tag)]; ok {
			streams = append(streams, label)
		}
	}
	return streams
}

func (l labels) sorted() []stream {
	return slices.SortedFunc(maps.Values(l), func(a, b stream) int { return strings.Compare(a.name, b.name) })
}

type subscription struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Categories []folder `json:"categories"`
	URL        string   `json:"url"`
	HTMLURL    string   `json:"htmlUrl"`
	IconURL    string   `json:"iconUrl"`
}

type folder struct {
	ID    string `json:"id"`
	Label string `json:"label,omitempty"`
	Type  string `json:"type,omitempty"`
}

func foldersOf(streams []stream) []folder {
	folders := []folder{} // NetNewsWire fails on null
	for _, s := range streams {
		folders = append(folders, folder{s.String(), s.name, "folder"})
	}
	return folders
}

// allFeeds returns them sorted by name.
func (h *Handler) allFeeds() ([]*feed, error) {
	feeds, err := h.look()
	return feeds.sorted(), err
}

func (v view) sorted() []*feed {
	return slices.SortedFunc(maps.Values(v), func(a, b *feed) int { return strings.Compare(a.Name, b.Name) })
}

func (h *Handler) subscriptions(w http.ResponseWriter, _ *http.Request) error {
	feeds, err := h.allFeeds()
	if err != nil {
		return err
	}
	labels, list := labelsOf(feeds), []subscription{}
	for _, f := range feeds {
		list = append(list, subscription{
			ID:         feedKind + f.Name,
			Title:      asText(titleOf(f)),
			Categories: foldersOf(labels.of(f)),
			URL:        standIn(f),
			HTMLURL:    safeURL(f.Link),
			IconURL:    safeURL(f.PublicImage()),
		})
	}
	return sendJSON(w, object{"subscriptions": list})
}

func (h *Handler) tags(w http.ResponseWriter, _ *http.Request) error {
	feeds, err := h.allFeeds()
	if err != nil {
		return err
	}
	return sendJSON(w, object{"tags": append([]folder{{ID: starred.String()}}, foldersOf(labelsOf(feeds).sorted())...)})
}

type unreadCount struct {
	ID     string `json:"id"`
	Count  int    `json:"count"`
	Newest micros `json:"newestItemTimestampUsec,string"`
}

func (h *Handler) unreadCounts(w http.ResponseWriter, _ *http.Request) error {
	answer, err := remembered(h, "unread-count", h.countUnread)
	if err != nil {
		return err
	}
	return sendJSON(w, answer)
}

func (h *Handler) countUnread(v view) (object, error) {
	byFeed, err := h.reader.Count(rssd.Query{Marks: h.marks})
	if err := h.skipDamaged(err); err != nil {
		return nil, err
	}
	feeds := v.sorted()
	labels, sums := labelsOf(feeds), map[stream]unreadCount{}
	var counts []unreadCount
	for _, f := range feeds {
		c := unreadCount{feedKind + f.Name, byFeed[f.Name].Unread, h.lastArrival(f)}
		counts = append(counts, c)
		for _, s := range append(labels.of(f), readingList) {
			sums[s] = unreadCount{Count: sums[s].Count + c.Count, Newest: max(sums[s].Newest, c.Newest)}
		}
	}
	for _, s := range append(labels.sorted(), readingList) {
		counts = append(counts, unreadCount{s.String(), sums[s].Count, sums[s].Newest})
	}
	return object{"max": sums[readingList].Count, "unreadcounts": counts}, nil
}
