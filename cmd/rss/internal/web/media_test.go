package web

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMediaSendsOnlyCopies(t *testing.T) {
	s := newSite(t)
	key := strings.Repeat("a", 32)
	for _, name := range []string{"store/blog/media/" + key + ".mp3", "store/blog/media/" + key + ".svg",
		"store/blog/media/" + key + ".html", "store/blog/media/notes.png", "media/" + key + ".mp3"} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(s.Root, name)), 0o777); err != nil {
			t.Fatal(err)
		}
		s.tree.Write(name, []byte("0123456789"))
	}
	if err := os.Symlink("../feed.xml", filepath.Join(s.Root, "store/blog/media", key+".png")); err != nil {
		t.Fatal(err)
	}

	r := httptest.NewRequest("GET", "/media/blog/"+key+".mp3", nil)
	r.Header.Set("Range", "bytes=2-4")
	if w := s.do(r); w.Code != http.StatusPartialContent || w.Body.String() != "234" || w.Header().Get("Content-Type") != "audio/mpeg" {
		t.Errorf("a range gave %d %q %v", w.Code, w.Body, w.Header())
	}
	svg := s.do(httptest.NewRequest("GET", "/media/blog/"+key+".svg", nil))
	wantIn(t, svg.Header().Get("Content-Security-Policy"), "default-src 'none'", "sandbox")

	for _, address := range []string{"blog/" + key + ".html", "blog/" + key + ".png", "blog/" + key + ".jpg", "blog/notes.png",
		"blog/..%2Ffeed.xml", "%2E%2E/" + key + ".mp3", "blog%2F..%2F../" + key + ".mp3", "none/" + key + ".mp3", "blog%00/" + key + ".mp3"} {
		if w := s.do(httptest.NewRequest("GET", "/media/"+address, nil)); w.Code != http.StatusNotFound {
			t.Errorf("%s gave %d", address, w.Code)
		}
	}
}
