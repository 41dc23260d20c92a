package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
)

// A site is a Handler on [treetest.Sample], with no login.
type site struct {
	*Handler
	t    *testing.T
	tree treetest.Tree
}

func newSite(t *testing.T, changes ...func(*Options)) *site {
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	tree := treetest.Sample(t, t.TempDir())
	reader := tree.Reader()
	opts := Options{Root: tree.Root, Reader: reader, Marks: rssd.NewMarks(reader, t.TempDir()), Warn: func(err error) { t.Log(err) }}
	for _, change := range changes {
		change(&opts)
	}
	return &site{New(opts), t, tree}
}

func (s *site) do(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// get returns a page that must be there.
func (s *site) get(address string) string {
	s.t.Helper()
	w := s.do(httptest.NewRequest("GET", address, nil))
	if w.Code != http.StatusOK {
		s.t.Fatalf("GET %s: %d\n%s", address, w.Code, w.Body)
	}
	return w.Body.String()
}

// post sends a form, given as names and values in turn.
func (s *site) post(address string, fields ...string) *httptest.ResponseRecorder {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	r := httptest.NewRequest("POST", address, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return s.do(r)
}

// id returns that of an entry such as "blog:2".
func (s *site) id(ref string) string {
	s.t.Helper()
	e, err := s.Reader.Resolve(ref)
	if err != nil {
		s.t.Fatal(err)
	}
	return idOf(&e)
}

func wantIn(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(page, part) {
			t.Errorf("no %q in:\n%s", part, page)
		}
	}
}

func TestPages(t *testing.T) {
	s := newSite(t)
	wantIn(t, s.get("/"), "Foxes", "Town News")
	wantIn(t, s.get("/entry/"+s.id("blog")), "<strong>brown</strong>")
	for _, address := range []string{"/nowhere", "/feed/none", "/entry/blog", "/entry/" + strings.Repeat("0", 64), "/static/none"} {
		if w := s.do(httptest.NewRequest("GET", address, nil)); w.Code != http.StatusNotFound {
			t.Errorf("GET %s: %d", address, w.Code)
		}
	}
}
