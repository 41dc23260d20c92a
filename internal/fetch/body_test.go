package fetch

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"
)

func packed(text string) string {
	var out strings.Builder
	z := gzip.NewWriter(&out)
	io.WriteString(z, text)
	z.Close()
	return out.String()
}

func TestGzipAsServersSendIt(t *testing.T) {
	for name, c := range map[string]struct{ coding, body, want string }{
		"as declared":      {"gzip", packed("<rss/>"), "<rss/>"},
		"not declared":     {"", packed("<rss/>"), "<rss/>"},
		"only declared":    {"gzip", "<rss/>", "<rss/>"},
		"empty":            {"gzip", "", ""},
		"in two members":   {"gzip", packed("<rss") + packed("/>"), "<rss/>"},
		"with a line end":  {"gzip", packed("<rss/>") + "\n", "<rss/>"},
		"with a comment":   {"gzip", packed("<rss/>") + "<!-- served from the cache -->", "<rss/>"},
		"cut off":          {"gzip", packed("<rss/>")[:14], "network"},
		"cut off at start": {"gzip", packed("<rss/>")[:4], "network"},
	} {
		resp, err := clientOf(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", c.coding)
			io.WriteString(w, c.body)
		}).Get(t.Context(), Request{URL: "https://a.example/"})
		got := kindOf(err)
		if err == nil {
			got = string(resp.Body)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
