package fetch

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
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

func deflated(text string, wrapped bool) string {
	var out strings.Builder
	var z io.WriteCloser = zlib.NewWriter(&out)
	if !wrapped {
		z, _ = flate.NewWriter(&out, flate.DefaultCompression)
	}
	io.WriteString(z, text)
	z.Close()
	return out.String()
}

func TestCodingsAsServersSendThem(t *testing.T) {
	for name, c := range map[string]struct{ coding, body, want string }{
		"as declared":           {"gzip", packed("<rss/>"), "<rss/>"},
		"not declared":          {"", packed("<rss/>"), "<rss/>"},
		"only declared":         {"gzip", "<rss/>", "<rss/>"},
		"empty":                 {"gzip", "", ""},
		"in two members":        {"gzip", packed("<rss") + packed("/>"), "<rss/>"},
		"with a line end":       {"gzip", packed("<rss/>") + "\n", "<rss/>"},
		"with a comment":        {"gzip", packed("<rss/>") + "<!-- served from the cache -->", "<rss/>"},
		"cut off":               {"gzip", packed("<rss/>")[:14], "network"},
		"cut off at start":      {"gzip", packed("<rss/>")[:4], "network"},
		"zlib":                  {"Deflate", deflated("<rss/>", true), "<rss/>"},
		"raw deflate":           {"deflate", deflated("<rss/>", false), "<rss/>"},
		"deflate cut off":       {"deflate", deflated("<rss/>", true)[:9], "network"},
		"gzip for deflate":      {"deflate", packed("<rss/>"), "<rss/>"},
		"deflate only declared": {"deflate", "<rss/>", "<rss/>"},
		"two codings":           {"deflate, x-gzip", packed(deflated("<rss/>", true)), "<rss/>"},
		"three codings":         {"gzip, gzip, gzip", packed(packed(packed("<rss/>"))), "not-a-feed"},
		"a charset":             {"UTF-8", "<rss/>", "<rss/>"},
		"one that is not read":  {"zstd", "\x28\xb5\x2f\xfd\x04\x58", "not-a-feed"},
	} {
		resp, err := clientOf(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", c.coding)
			io.WriteString(w, c.body)
		}).Get(t.Context(), Request{URL: "https://a.example/"})
		got := kindOf(err)
		if err == nil {
			got = string(resp.Body)
		}
		if got == "not-a-feed" && !strings.Contains(err.Error(), c.coding) {
			t.Errorf("%s: the coding is not named in %q", name, err)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
