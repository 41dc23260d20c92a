package fetch

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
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

func inBrotli(text string) string {
	var out strings.Builder
	z := brotli.NewWriterLevel(&out, 1)
	io.WriteString(z, text)
	z.Close()
	return out.String()
}

func inZstd(text string) string {
	z, _ := zstd.NewWriter(nil)
	return string(z.EncodeAll([]byte(text), nil))
}

func TestAnswersThatStopShort(t *testing.T) {
	for doc, whole := range map[string]bool{
		"<rss><channel/></rss>\n<!-- cached -->\n":                        true,
		"<rdf:RDF></rdf:RDF >":                                            true,
		"\xff\xfe<\x00r\x00s\x00s\x00>\x00<\x00/\x00r\x00s\x00s\x00>\x00": true,
		"<feed>" + strings.Repeat("x", smallBody) + "</feed>":             true,
		"<feed>" + strings.Repeat("x", 2*smallBody) + "</feed>":           true,
		`{"items": [{"id": "\"{"}]}`:                                      true,
		"<!doctype html><p>Hello</HTML>":                                  true,
		"<rss><channel><item></item>":                                     false,
		"<rss><description><html></html>":                                 false,
		`{"items": [{"id": "]}"}`:                                         false,
		"<html><style>p {}":                                               false,
		"":                                                                false,
	} {
		gz := packed(doc)
		for name, c := range map[string]struct {
			coding, body string
			missing      int
		}{
			"too long":        {"", doc, 9},
			"no trailer":      {"gzip", gz[:len(gz)-8], 0},
			"trailer counted": {"gzip", gz[:len(gz)-3], 3},
			"br too long":     {"br", inBrotli(doc), 9},
		} {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", c.coding)
				w.Header().Set("Content-Length", strconv.Itoa(len(c.body)+c.missing))
				io.WriteString(w, c.body)
			}))
			resp, err := NewClient(nil, "test/1", time.Minute).Get(t.Context(), Request{URL: server.URL})
			server.Close()
			if whole && (err != nil || string(resp.Body) != doc) || !whole && kindOf(err) != "network" {
				t.Errorf("%s, %.40q: got %v", name, doc, err)
			}
		}
	}
}

func TestCodingsAsServersSendThem(t *testing.T) {
	for name, c := range map[string]struct{ coding, body, want string }{
		"as declared":             {"gzip", packed("<rss/>"), "<rss/>"},
		"not declared":            {"", packed("<rss/>"), "<rss/>"},
		"only declared":           {"gzip", "<rss/>", "<rss/>"},
		"empty":                   {"gzip", "", ""},
		"in two members":          {"gzip", packed("<rss") + packed("/>"), "<rss/>"},
		"with a line end":         {"gzip", packed("<rss/>") + "\n", "<rss/>"},
		"with a comment":          {"gzip", packed("<rss/>") + "<!-- served from the cache -->", "<rss/>"},
		"cut off":                 {"gzip", packed("<rss/>")[:14], "network"},
		"cut off at start":        {"gzip", packed("<rss/>")[:4], "network"},
		"zlib":                    {"Deflate", deflated("<rss/>", true), "<rss/>"},
		"raw deflate":             {"deflate", deflated("<rss/>", false), "<rss/>"},
		"deflate cut off":         {"deflate", deflated("<rss/>", true)[:9], "network"},
		"gzip for deflate":        {"deflate", packed("<rss/>"), "<rss/>"},
		"deflate only declared":   {"deflate", "<rss/>", "<rss/>"},
		"two codings":             {"deflate, x-gzip", packed(deflated("<rss/>", true)), "<rss/>"},
		"three codings":           {"gzip, gzip, gzip", packed(packed(packed("<rss/>"))), "not-a-feed"},
		"a charset":               {"UTF-8", "<rss/>", "<rss/>"},
		"one that is not read":    {"compress", "\x1f\x9d\x90\x04", "not-a-feed"},
		"br":                      {"br", inBrotli("<rss/>"), "<rss/>"},
		"br only declared":        {"br", "<rss/>", "<rss/>"},
		"br empty":                {"br", "", ""},
		"br cut off":              {"br", inBrotli("<rss/>")[:5], "network"},
		"br too large":            {"br", inBrotli(strings.Repeat(" ", maxBody+1)), "too-large"},
		"zstd":                    {"zstd", inZstd("<rss/>"), "<rss/>"},
		"zstd in gzip":            {"zstd, gzip", packed(inZstd("<rss/>")), "<rss/>"},
		"zstd cut off":            {"zstd", inZstd("<rss/>")[:10], "network"},
		"zstd too large":          {"zstd", inZstd(strings.Repeat(" ", maxBody+1)), "too-large"},
		"zstd with a huge window": {"zstd", "\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00x", "too-large"},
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
