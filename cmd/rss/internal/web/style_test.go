package web

import (
	"net/http/httptest"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

func TestAuthorsStrikeIsNotShownAsAnEdit(t *testing.T) {
	struck := entry.Node{Kind: entry.Strike, Children: []entry.Node{{Text: "<del>"}}}
	body := entry.Body{{Kind: entry.Paragraph, Children: []entry.Node{struck}}}
	got := newSite(t).bodyHTML(httptest.NewRequest("GET", "/", nil), new(entry.Entry), body)
	wantIn(t, string(got), "<p><s>&lt;del&gt;</s></p>")
}
