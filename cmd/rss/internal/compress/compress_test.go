package compress

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestText(t *testing.T) {
	body := strings.Repeat("Some words. ", 1000)
	for _, c := range []struct{ kind, accept, part, encoding, want string }{
		{"application/json; charset=utf-8", "gzip", "", "gzip", body},
		{"application/atom+xml", "zstd, gzip", "", "gzip", body},
		{"text/html", "", "", "", body},
		{"text/html", "gzip;q=0", "", "", body},
		{"text/html", "gzip", "bytes=0-4999", "", body[:5000]},
		{"audio/mpeg", "gzip", "", "", body},
		{"application/octet-stream", "gzip", "", "", body},
	} {
		r, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		r.Header.Set("Accept-Encoding", c.accept)
		r.Header.Set("Range", c.part)
		Text(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
		})).ServeHTTP(answer, r)

		got, encoding := answer.Body.Bytes(), answer.Header().Get("Content-Encoding")
		if plain, err := gzip.NewReader(answer.Body); err == nil {
			got, _ = io.ReadAll(plain)
		}
		if encoding != c.encoding || string(got) != c.want {
			t.Errorf("%s, accepting %q, range %q: %d bytes, encoded as %q", c.kind, c.accept, c.part, len(got), encoding)
		}
	}
}
