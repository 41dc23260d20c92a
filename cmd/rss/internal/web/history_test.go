package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
	"github.com/rssd-dev/rssd/entry"
)

func costing(price string) string { return "<p>Kept.</p><p>It costs <b>" + price + "</b> euros.</p>" }

func TestTimeline(t *testing.T) {
	s := newSite(t)
	s.tree.Revise("blog:2", 11, entry.MinorForm, costing("nine"))
	s.tree.Revise("blog:2", 12, entry.MinorCounter, costing("ten"))
	s.tree.Revise("blog:2", 13, "", costing("twelve"))
	if err := s.tree.Withdraw("blog:2", 14); err != nil {
		t.Fatal(err)
	}
	address := "/entry/" + s.id("blog:2") + "/history"
	wantIn(t, s.get(address), "<del>five</del><ins>nine</ins>", "<del>ten</del><ins>twelve</ins>", "<summary>2 minor revisions",
		"only a counter changed", "Withdrawn</strong>", "last listed 2025-01-1", "<bdi>The Blog", "sha256:c0ffee", "one copy of rssd")
	for query, want := range map[string]string{
		"from=1&to=5": "<del>five</del><strong><ins>twelve</ins></strong>",
		"from=5&to=1": "<del>five</del><strong><ins>twelve</ins></strong>",
		"from=4":      "<strong><del>ten</del><ins>twelve</ins></strong>",
		"to=2":        "<del>five</del><ins>nine</ins>",
		"to=1":        "It costs five euros.",
		"to=3":        "(minor: form)",
	} {
		wantIn(t, s.get(address+"?"+query), want)
	}
	for _, query := range []string{"to=6", "from=0", "from=x&to=2", "to=-1"} {
		if w := s.do(httptest.NewRequest("GET", address+"?"+query, nil)); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d", query, w.Code)
		}
	}
	wantIn(t, s.get("/entry/"+s.id("blog")+"/history"), "Revision 1</a>, first seen")
}

func TestTimelinePassesOverDamage(t *testing.T) {
	s := newSite(t)
	stub := s.tree.Revise("blog:2", 11, "", costing("twelve"))
	stub.Revision = 2
	s.tree.Write(stub.Path(), []byte("<entry"))
	wantIn(t, s.get("/entry/"+s.id("blog:2")+"/history"), "<del>five</del><strong><ins>twelve</ins>", "One revision is damaged", "<code>rssd check</code>")
	wantIn(t, s.get("/entry/"+s.id("blog:2")), "<strong>twelve</strong>")
}

func TestHistoryShowsNoKey(t *testing.T) {
	s := newSite(t)
	const key = "?token=hush1234hush5678hush"
	e := s.tree.Post("blog", 7, "Private", `<p>Before <img src="/1.png`+key+`"></p>`)
	e.Keyed, e.Enclosures = true, []entry.Enclosure{{URL: "https://example.org/1.mp3" + key, Type: "audio/mpeg"}}
	s.tree.Put(e)
	e.Keyed, e.Enclosures = false, nil
	s.tree.Edit(e, 8, "<p>After</p>")
	for _, page := range []string{"", "/history", "/history?to=2"} {
		if got := s.get("/entry/" + s.id("blog") + page); strings.Contains(got, "hush") {
			t.Errorf("the key is in %q:\n%s", page, got)
		}
	}
}

func BenchmarkLongHistory(b *testing.B) {
	tree := treetest.Sample(b, b.TempDir())
	e := tree.Post("blog", 7, "Live", "")
	tree.Put(e)
	for text := ""; e.Revision < 500; e.Revision++ {
		text += fmt.Sprintf("<p>Update %d says that the river has risen again, and that the bridge stays closed.</p>", e.Revision)
		tree.Edit(e, 8, text)
	}
	reader := tree.Reader()
	h := New(Options{Root: tree.Root, Reader: reader, Marks: rssd.NewMarks(reader, b.TempDir()), Warn: func(err error) { b.Error(err) }})
	for name, page := range map[string]string{"entry": "", "timeline": "/history", "compared": "/history?from=1"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w := httptest.NewRecorder()
				if h.ServeHTTP(w, httptest.NewRequest("GET", "/entry/"+idOf(&e)+page, nil)); w.Code != http.StatusOK {
					b.Fatal(w.Code)
				}
			}
		})
	}
}
