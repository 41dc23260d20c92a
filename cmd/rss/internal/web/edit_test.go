package web

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestAnEditShowsInPlace(t *testing.T) {
	s := newSite(t)
	address := "/entry/" + s.id("blog:2")
	wantIn(t, s.get(address), "Edited <time", "<p>Kept.</p>", "It costs <del>five</del><ins>nine</ins> euros.", address+`?clean">Hide changes`)
	wantIn(t, s.get(address+"?clean"), "It costs nine euros.", address+`">Show changes`)
	wantIn(t, s.get(address+"/history?in=/feed/blog"), `id="list"`, `name="in" value="/feed/blog"`)

	s.tree.Revise("blog", 11, entry.MinorForm, "<p>Another form.</p>")
	if page := s.get("/entry/" + s.id("blog")); strings.Contains(page, "<ins>") || strings.Contains(page, `class="edit"`) {
		t.Errorf("a minor revision passes for an edit:\n%s", page)
	}
}

func TestAnEditBeyondTheBody(t *testing.T) {
	s := newSite(t)
	e := s.tree.Post("blog", 7, "Ten <b> hurt", "")
	stub := s.tree.Put(e)
	e.Revision, e.Title, e.Authors = 2, "Two <b> hurt", []string{"The <desk>"}
	stub.Revision = 2
	s.tree.Write(stub.Path(), e.XML())
	for _, page := range []string{"", "/history", "/history?from=1&to=2"} {
		wantIn(t, s.get("/entry/"+idOf(&e)+page), "<del>Ten</del><ins>Two</ins> &lt;b&gt; hurt", "The author: <ins>The &lt;desk&gt;</ins>")
	}
}

func TestChangesSinceReadOutlastTheOpening(t *testing.T) {
	s := newSite(t)
	id := s.id("blog:2")
	s.post("/mark", "id", id, "as", "read", "rev", "1")
	s.tree.Revise("blog:2", 11, "", "<p>Kept.</p><p>It costs twelve euros.</p>")
	sinceRead := []string{"Changed since you read it", "<del>five</del><ins>twelve</ins>"}
	wantIn(t, s.get("/entry/"+id), sinceRead...)
	wantIn(t, s.get("/entry/"+id+"/history"), "you read this one")

	opened := s.post("/mark?then=open", "id", id, "in", "/").Header().Get("Location")
	wantIn(t, s.get(opened), append(sinceRead, `name="back" value="/entry/`+id+`?in=%2F&amp;since=1"`)...)
	for _, query := range []string{"", "?since=99", "?since=-1", "?since=x"} {
		wantIn(t, s.get("/entry/"+id+query), "<del>nine</del><ins>twelve</ins>")
	}
}
