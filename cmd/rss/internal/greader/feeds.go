package greader

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// Labels are the folders of all feeds, by their lower case. A feed has one, its first tag,
// since Readrops fails on more. To rssd "Go" and "go" are
// one tag, so an app gets one folder, with the spelling of the first feed.
type labels map[string]stream

func labelsOf(feeds []*feed) labels {
	l := labels{}
	for _, f := range slices.Backward(feeds) {
		if len(f.Tags) > 0 {
			l[strings.ToLower(f.Tags[0])] = stream{labelKind, f.Tags[0]}
		}
	}
	return l
}

func (l labels) of(f *feed) []stream {
	if len(f.Tags) == 0 {
		return nil
	}
	return []stream{cmp.Or(l[strings.ToLower(f.Tags[0])], stream{labelKind, f.Tags[0]})}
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
			IconURL:    iconOf(f),
		})
	}
	return sendJSON(w, object{"subscriptions": list})
}

// iconOf tells nothing of the feed's own address, and gives no picture that holds a key.
func iconOf(f *feed) string {
	public := entry.Feed{Link: f.Link, Image: f.PublicImage()}
	return safeURL(public.IconURL())
}

// export gives the list of subscriptions as OPML, with their keys masked. A feed that is not on the web gets its stand-in.
func (h *Handler) export(w http.ResponseWriter, _ *http.Request) error {
	feeds, err := h.allFeeds()
	if err != nil {
		return err
	}
	subs, infos := make([]rssd.Subscription, len(feeds)), make([]rssd.FeedInfo, len(feeds))
	for i, f := range feeds {
		subs[i] = rssd.Subscription{Name: f.Name, URL: f.URL, Title: titleOf(f), Tags: f.Tags}
		subs[i].URL = cmp.Or(safeURL(subs[i].PublicURL()), standIn(f))
		infos[i].Name, infos[i].Link = f.Name, safeURL(f.Link)
	}
	w.Header().Set("Content-Type", "application/xml; charset=utf-8")
	rssd.WriteOPML(w, subs, infos) // fails if the client has gone
	return nil
}

func (h *Handler) tags(w http.ResponseWriter, _ *http.Request) error {
	feeds, err := h.allFeeds()
	if err != nil {
		return err
	}
	tags := append([]folder{{ID: starred.String()}}, foldersOf(labelsOf(feeds).sorted())...)
	for _, label := range h.searchLabels() {
		tags = append(tags, folder{label.String(), label.name, "tag"})
	}
	return sendJSON(w, object{"tags": tags})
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
	byFeed, err := h.marks.Overview().Count("")
	if err := h.skipDamaged(err); err != nil {
		return nil, err
	}
	feeds := v.sorted()
	labels, sums := labelsOf(feeds), map[stream]unreadCount{}
	var counts []unreadCount
	for _, f := range feeds {
		c := unreadCount{feedKind + f.Name, byFeed[f.Name].Unread, f.lastArrival()}
		counts = append(counts, c)
		for _, s := range append(labels.of(f), readingList) {
			sums[s] = unreadCount{Count: sums[s].Count + c.Count, Newest: max(sums[s].Newest, c.Newest)}
		}
	}
	for _, s := range append(labels.sorted(), readingList) {
		counts = append(counts, unreadCount{s.String(), sums[s].Count, sums[s].Newest})
	}
	for _, label := range h.searchLabels() {
		hits, _, err := h.page(selection{streams: []stream{label}, without: []stream{read}, limit: math.MaxInt})
		if err != nil {
			return nil, err
		}
		c := unreadCount{ID: label.String(), Count: len(hits)}
		if len(hits) > 0 {
			c.Newest = hits[0].arrived
		}
		counts = append(counts, c)
	}
	return object{"max": sums[readingList].Count, "unreadcounts": counts}, nil
}
