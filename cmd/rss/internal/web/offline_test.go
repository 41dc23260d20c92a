package web

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"
)

func (s *site) offline() map[string]indexEntry {
	s.t.Helper()
	var x index
	if err := json.Unmarshal([]byte(s.get("/offline.json")), &x); err != nil {
		s.t.Fatal(err)
	}
	entries := map[string]indexEntry{}
	for _, e := range x.Entries {
		entries[e.ID] = e
		wantIn(s.t, string(x.List), `<li data-id="`+e.ID)
	}
	if len(entries) != len(x.Entries) {
		s.t.Errorf("%d entries are listed as %d", len(entries), len(x.Entries))
	}
	return entries
}

func TestOfflineKeepsTheNewestUnreadAndTheStarred(t *testing.T) {
	s := newSite(t)
	starred, old := s.id("blog:1"), s.id("blog:2")
	for i := range offlineUnread {
		s.tree.Put(s.tree.Post("blog", 30+i, fmt.Sprint("Post ", i), "<p>Text</p>"))
	}
	s.post("/mark", "id", starred, "id", s.id("blog:1"), "as", "star")
	kept := s.offline()
	if _, ok := kept[old]; ok || len(kept) != offlineUnread+1 {
		t.Errorf("%d are kept, and an old one: %v", len(kept), ok)
	}
	if e := kept[starred]; !e.Starred || !e.Unread || !slices.Contains(e.Lists, "/feed/blog") {
		t.Errorf("the starred entry is %+v", e)
	}
}

func TestOfflineAddressesChangeWithTheirPanes(t *testing.T) {
	s := newSite(t)
	edited, other := s.id("blog:1"), s.id("blog:2")
	before := s.offline()
	s.tree.Revise("blog:1", 28, "", "<p>Other words</p>")
	after := s.offline()
	if after[edited].Page == before[edited].Page || after[other].Page != before[other].Page {
		t.Errorf("before: %v\nafter: %v", before, after)
	}
	wantIn(t, s.get(after[edited].Page), `<main id="entry"`, "Other")
}

func TestTheWorkerAndManifestAreAtTheTop(t *testing.T) {
	s := newSite(t)
	for address, want := range map[string]string{"/sw.js": "text/javascript", "/manifest.webmanifest": "application/manifest+json"} {
		if w := s.do(httptest.NewRequest("GET", address, nil)); w.Code != 200 || w.Header().Get("Content-Type") != want {
			t.Errorf("GET %s: %d %v", address, w.Code, w.Header())
		}
	}
}
