package gate

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
)

const site = "http://127.0.0.1:8766"

var pages = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "inside") })

func newGate(t *testing.T, password string) *Gate {
	guard, err := login.New(password, "secret")
	if err != nil {
		t.Fatal(err)
	}
	return New(pages, guard, func(err error) { t.Log(err) })
}

// ask takes headers as names and values in turn.
func ask(g *Gate, method, address, form string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, address, strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Accept", "text/html")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	g.ServeHTTP(w, r)
	return w
}

func cookieOf(w *httptest.ResponseRecorder) string {
	pair, _, _ := strings.Cut(w.Header().Get("Set-Cookie"), ";")
	return pair
}

func TestWhoGetsIn(t *testing.T) {
	g := newGate(t, "sesame")
	good := cookieOf(ask(g, "POST", site+"/login", "password=sesame"))
	old := cookieOf(ask(newGate(t, "former"), "POST", site+"/login", "password=former"))
	for _, c := range []struct {
		method, path, form string
		headers            []string
		status             int
		location           string
	}{
		{"GET", "/", "", nil, 303, "/login"},
		{"GET", "/search?q=a", "", nil, 303, "/login?back=%2Fsearch%3Fq%3Da"},
		{"GET", "/", "", []string{"Accept", "*/*"}, 401, ""},
		{"POST", "/mark", "", []string{"X-Script", "1"}, 401, ""},
		{"GET", "/", "", []string{"Cookie", good}, 200, ""},
		{"GET", "/", "", []string{"Cookie", old}, 303, "/login"},
		{"GET", "/static/style.css", "", nil, 200, ""},
		{"GET", "/sw.js", "", nil, 200, ""},
		{"POST", "/sw.js", "", nil, 303, "/login"},
		{"GET", "/static/a/b.css", "", []string{"Accept", "*/*"}, 401, ""},
		{"GET", "/static%2Fstyle.css", "", []string{"Accept", "*/*"}, 401, ""},
		{"POST", "/mark", "", []string{"Cookie", good, "Origin", site}, 200, ""},
		{"POST", "/mark", "", []string{"Cookie", good, "Origin", "http://127.0.0.1:1"}, 403, ""},
		{"POST", "/mark", "", []string{"Cookie", good, "Sec-Fetch-Site", "same-site"}, 403, ""},
		{"POST", "/logout", "", []string{"Sec-Fetch-Site", "cross-site"}, 403, ""},
		{"POST", "/login", "password=wrong", nil, 403, ""},
		{"POST", "/login?password=sesame", "", nil, 403, ""},
		{"POST", "/login", "password=sesame&back=/tag/a", nil, 303, "/tag/a"},
		{"POST", "/login", "password=sesame&back=//example.net", nil, 303, "/"},
		{"GET", "/login?back=https://example.net", "", []string{"Cookie", good}, 303, "/"},
	} {
		w := ask(g, c.method, site+c.path, c.form, c.headers...)
		if w.Code != c.status || w.Header().Get("Location") != c.location || (w.Body.String() == "inside") != (c.status == 200) {
			t.Errorf("%v gave %d to %q: %s", c, w.Code, w.Header().Get("Location"), w.Body)
		}
		if p := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(p, "default-src 'none'") || strings.Contains(p, "unsafe") ||
			w.Header().Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%v has the headers %v", c, w.Header())
		}
	}
}

func TestCookie(t *testing.T) {
	g := newGate(t, "sesame")
	for _, c := range []struct {
		site    string
		headers []string
		secure  bool
	}{
		{site, nil, false},
		{"https://example.org", nil, true},
		{"http://example.org", []string{"X-Forwarded-Proto", "https"}, true},
		{"http://example.org", []string{"Forwarded", "for=192.0.2.1;proto=https"}, true},
		{site, []string{"Origin", "https://example.org", "Sec-Fetch-Site", "same-origin"}, true},
	} {
		got, err := http.ParseSetCookie(ask(g, "POST", c.site+"/login", "password=sesame", c.headers...).Header().Get("Set-Cookie"))
		if err != nil || got.Secure != c.secure || !got.HttpOnly || got.SameSite != http.SameSiteLaxMode {
			t.Errorf("%v gave %v, %v", c, got, err)
		}
	}
	out := ask(g, "POST", site+"/logout", "").Header()
	if !strings.HasPrefix(out.Get("Set-Cookie"), "rss8766=; Path=/; Max-Age=0") || out.Get("Clear-Site-Data") != `"cache", "storage"` {
		t.Errorf("logging out gave %v", out)
	}
}

func TestLinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, err := NewLocal(pages)
		if err != nil {
			t.Fatal(err)
		}
		try := func(what, address string, want bool) {
			t.Helper()
			w := ask(g, "GET", address, "")
			if got := w.Header().Get("Location") == "/" && cookieOf(w) != ""; got != want {
				t.Errorf("%s gave %d %v", what, w.Code, w.Header())
			}
		}
		ticket, late := g.Ticket(), g.Ticket()
		try("a ticket", site+ticket, true)
		try("a used ticket", site+ticket, false)
		time.Sleep(ticketLife)
		try("a late ticket", site+late, false)
		try("no key", site+"/login?key=", false)
		try("the link", site+g.Link(), true)
		try("a tunnel", "http://localhost:9000"+g.Link(), true)
		try("IPv6", "http://[::1]:9000"+g.Link(), true)
		try("another name", "http://localhost.example.net:8766"+g.Link(), false)
	})
}

func TestLocal(t *testing.T) {
	for _, address := range []string{"", "a", "//example.net", `/\example.net`, `/a/../\example.net`, "/\t/example.net", "https://example.net", "javascript:go()"} {
		if got := Local(address); got != "/" {
			t.Errorf("Local(%q) = %q", address, got)
		}
	}
	for _, address := range []string{"/tag/a%2Fb?all", `/search?q=a\b`} {
		if got := Local(address); got != address {
			t.Errorf("Local(%q) = %q", address, got)
		}
	}
}
