package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

// offlineUnread is how many unread entries a browser keeps, beside the starred ones.
const offlineUnread = 200

// An index tells static/sw.js what to keep. An address in it changes when its
// content does, so the worker fetches only those that it lacks.
type index struct {
	Entries []indexEntry      `json:"entries"` // newest first
	List    template.HTML     `json:"list"`    // the list pane, with a row for each
	Titles  map[string]string `json:"titles"`  // of the lists, in HTML; see listsOf
	Files   []string          `json:"files"`   // what every page needs
}

type indexEntry struct {
	ID       string   `json:"id"`
	Unread   bool     `json:"unread"`
	Starred  bool     `json:"starred"`
	Lists    []string `json:"lists"` // those that have it while it is unread
	Page     string   `json:"page"`  // the address of its pane
	Pictures []string `json:"pictures,omitempty"`
}

// edition differs between builds whose templates or static files do.
var edition = sync.OnceValue(func() string {
	names, _ := fs.Glob(embedded, "*/*")
	sum := sha256.New()
	for _, name := range names {
		content, _ := embedded.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
})

// atTop serves a static file from the top of the site, so that its scope is all of that.
func (h *Handler) atTop(name, kind string) answer {
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Content-Type", kind)
		r.SetPathValue("name", name)
		return h.static(w, r)
	}
}

// offlineEntries returns the entries to keep, newest first.
func (h *Handler) offlineEntries(unread rssd.Query) (entries []entry.Entry, _ error) {
	unread.Limit, unread.Brief = offlineUnread, false // the bodies name the pictures
	listed := map[string]bool{}
	for _, q := range []rssd.Query{unread, {Starred: true, Marks: h.Marks}} {
		for e, err := range h.Reader.Entries(q) {
			if h.skipDamaged(err) != nil {
				return nil, err
			} else if err == nil && !listed[e.ID] {
				listed[e.ID] = true
				entries = append(entries, e)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry.Entry) int { return b.Published.Compare(a.Published) })
	return entries, nil
}

// listsOf returns the titles of the lists that have a feed's unread entries, by
// their addresses, which are unescaped and in lower case.
func listsOf(feed *entry.Feed) map[string]string {
	lists := map[string]string{"/feed/" + feed.Name: view.Title(feed)}
	if feed.State != entry.Retired {
		lists["/"] = "Unread"
		for _, tag := range feed.Tags {
			lists["/tag/"+strings.ToLower(tag)] = tag
		}
	}
	return lists
}

func (h *Handler) indexEntryOf(r *http.Request, e *entry.Entry, feed *entry.Feed, row row) indexEntry {
	kept := indexEntry{ID: row.ID, Unread: row.Unread, Starred: row.Starred, Lists: slices.Sorted(maps.Keys(listsOf(feed)))}
	replace := h.replacer(e)
	for _, address := range e.ImageURLs() {
		if ours := replace(entry.Image, address); strings.HasPrefix(ours, "/media/") {
			kept.Pictures = append(kept.Pictures, ours)
		}
	}
	// All that the pane depends on, but for the marks, which the worker sets.
	stub, _ := rssd.StubOf(e)
	version := sha256.Sum256(fmt.Appendln(nil, edition(), showsPictures(r), e.Revision, h.Marks.Seen(stub), row.Feed, row.Withdrawn, kept.Pictures))
	kept.Page = fmt.Sprintf("/entry/%s?part=entry&v=%x", row.ID, version[:6])
	return kept
}

func (h *Handler) offlineIndex(w http.ResponseWriter, r *http.Request) error {
	all, err := h.look(lately)
	if err != nil {
		return err
	}
	unread, err := h.scopeAt("/", all)
	if err != nil {
		return err
	}
	entries, err := h.offlineEntries(unread.query)
	if err != nil {
		return err
	}
	x := index{Entries: []indexEntry{}, Titles: map[string]string{"/": "Unread", "/search?q=is:starred": "Starred"}}
	for _, name := range []string{"style.css", "app.js", "keys.js", "marks.js", "page.js", "panes.js", "icon.svg"} {
		x.Files = append(x.Files, "/static/"+name+"?v="+edition())
	}
	for i := range all {
		for address, title := range listsOf(&all[i].Feed) {
			x.Titles[address] = template.HTMLEscapeString(title)
		}
	}
	l := &list{scope: unread, In: "/"}
	for _, e := range entries {
		feed := all.named(e.Feed)
		row := h.rowOf(&e, feed)
		l.Rows, x.Entries = append(l.Rows, row), append(x.Entries, h.indexEntryOf(r, &e, feed, row))
	}
	if x.List, err = execute("list", l); err != nil {
		return err
	}
	content, err := json.Marshal(x)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	sendTagged(w, r, "", content)
	return nil
}
