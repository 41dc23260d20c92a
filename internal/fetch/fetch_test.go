package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rssd-dev/rssd/entry"
)

// A web answers in memory, for any host.
type web http.HandlerFunc

func (w web) RoundTrip(req *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	w(answer, req)
	return answer.Result(), req.Context().Err()
}

func clientOf(w web) *Client { return NewClient(w, "test/1", 30*time.Second) }

// redirecting sends /301/302/x on to /302/x, and /301/other.example/x to that host.
func redirecting(w http.ResponseWriter, r *http.Request) {
	first, rest, _ := strings.Cut(r.URL.Path[1:], "/")
	if status, err := strconv.Atoi(first); err == nil {
		if host, _, _ := strings.Cut(rest, "/"); strings.Contains(host, ".") {
			rest = "/" + rest
		}
		w.Header().Set("Location", "/"+rest)
		w.WriteHeader(status)
	}
}

func kindOf(err error) string {
	if failure, ok := errors.AsType[*entry.Failure](err); ok {
		return failure.Kind
	}
	return fmt.Sprint(err)
}

func TestAcceptNamesPagesLast(t *testing.T) {
	if got := new(Request).accept(); !strings.HasSuffix(got, "*/*;q=0.8, text/html;q=0.1") {
		t.Errorf("got %q", got)
	}
}

func TestRedirects(t *testing.T) {
	const site = "https://a.example"
	for path, want := range map[string]struct{ url, movedTo, kind string }{
		"/feed?q=a b#top":           {url: site + "/feed?q=a%20b"},
		`/feed?q="é"&to=%2F+[1]`:    {url: site + "/feed?q=%22%C3%A9%22&to=%2F+[1]"},
		"/301/308/feed":             {url: site + "/feed", movedTo: site + "/feed"},
		"/301/302/feed":             {url: site + "/feed", movedTo: site + "/302/feed"},
		"/307/301/feed":             {url: site + "/feed"},
		"/301/u:p@b.example/feed":   {url: "https://b.example/feed", movedTo: "https://b.example/feed"},
		"/302/303/302/302/302/feed": {url: site + "/feed"},
		"/302/302/302/302/302/302/": {kind: "redirect"},
		"/300/feed":                 {url: site + "/feed"},
		"/302/100%25/a%2520b":       {url: site + "/100%25/a%20b"},
		"/301/404/":                 {kind: "http-404"},
		"/304/":                     {kind: "http-304"},
		"/302/10.0.0.1/feed":        {kind: "redirect"},
		"/302/app.localhost/feed":   {kind: "redirect"},
	} {
		resp, err := clientOf(redirecting).Get(t.Context(), Request{URL: site + path})
		if want.kind != "" && kindOf(err) != want.kind || want.kind == "" && (err != nil || resp.URL != want.url || resp.MovedTo != want.movedTo) {
			t.Errorf("%s: got %+v, %v; want %+v", path, resp, err, want)
		}
	}
}

func TestARedirectMustLeadToTheWeb(t *testing.T) {
	for _, location := range []string{"", "file:///etc/hostname", "http://[bad"} {
		_, err := clientOf(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", location)
			w.WriteHeader(302)
		}).Get(t.Context(), Request{URL: "https://a.example/"})
		if kindOf(err) != "redirect" {
			t.Errorf("%q: got %v", location, err)
		}
	}
}

func TestAPrivateFeedMayLeadToPrivateAddressesUntilItGoesPublic(t *testing.T) {
	for path, want := range map[string]string{"/302/10.0.0.2/feed": "<nil>", "/302/a.example/302/10.0.0.2/feed": "redirect"} {
		if _, err := clientOf(redirecting).Get(t.Context(), Request{URL: "http://10.0.0.1" + path}); kindOf(err) != want {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

// resolveTo makes every name lead to a server on loopback, as DNS could.
func resolveTo(c *Client, server *httptest.Server) {
	for _, transport := range []*http.Transport{c.routes.open, c.routes.guarded} {
		dial := transport.DialContext
		transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return dial(ctx, network, server.Listener.Addr().String())
		}
	}
}

func TestTheGuardJudgesTheAddressThatIsDialled(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(redirecting))
	defer server.Close()
	c := NewClient(nil, "test/1", time.Minute)
	defer c.CloseIdle()
	resolveTo(c, server)
	c.routes.open.Proxy = http.ProxyURL(nil)

	if resp, err := c.Get(t.Context(), Request{URL: "http://intranet.example/302/wiki.example/"}); err != nil || resp.Public {
		t.Errorf("from a private name: %+v, %v", resp, err)
	}
	if _, err := c.Get(t.Context(), Request{URL: "http://wiki.example/", Guarded: true}); kindOf(err) != "redirect" {
		t.Errorf("from a public server: %v", err)
	}

	proxy, _ := url.Parse(server.URL)
	c.routes.open.Proxy = http.ProxyURL(proxy)
	if resp, err := c.Get(t.Context(), Request{URL: "http://a.example/302/b.example/", Guarded: true}); err != nil || !resp.Public {
		t.Errorf("through a proxy on loopback: %+v, %v", resp, err)
	}
	if _, err := c.Get(t.Context(), Request{URL: "http://a.example/302/10.0.0.1/"}); kindOf(err) != "redirect" {
		t.Errorf("through a proxy to a private address: %v", err)
	}
}

func TestSecretsAndCookiesStayWithTheirHost(t *testing.T) {
	var got []string
	c := clientOf(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		got = append(got, strings.Join([]string{r.URL.Host, user, password, r.Header.Get("X-Key"), r.Header.Get("Cookie"), r.UserAgent()}, "|"))
		if r.URL.Host == "a.example" {
			w.Header().Set("Set-Cookie", "seen=1; Path=/")
		}
		redirecting(w, r)
	})
	for _, path := range []string{"/302/b.example/302/a.example:444/302/a.example/", "/"} {
		header := http.Header{"X-Key": {"k"}, "User-Agent": {"mine"}}
		if _, err := c.Get(t.Context(), Request{URL: "https://u:p%40@a.example" + path, Header: header}); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"a.example|u|p@|k||mine", "b.example|||||test/1", "a.example:444||||seen=1|test/1", "a.example|u|p@|k|seen=1|mine", "a.example|u|p@|k||mine"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTwoAtOnceAndWaitingIsNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clientOf(func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Second) })
		start := time.Now()
		var requests sync.WaitGroup
		for n := range 12 {
			requests.Go(func() {
				if _, err := c.Get(t.Context(), Request{URL: fmt.Sprint("https://a.example:", 1+n%2)}); err != nil {
					t.Error(err)
				}
			})
		}
		requests.Wait()
		if took := time.Since(start); took != time.Minute || len(c.hosts.byName) > 0 {
			t.Errorf("took %v, and %d hosts are remembered", took, len(c.hosts.byName))
		}
	})
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		status   int
		header   string
		pause    bool
		requests int32 // of two, to the same host
	}{{429, "60", true, 1}, {503, "60", true, 2}, {429, "", false, 2}, {503, "soon", false, 2}, {500, "60", false, 2}} {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int32
			client := clientOf(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Retry-After", c.header)
				w.WriteHeader(c.status)
			})
			for _, address := range []string{"https://a.example/1", "https://a.example/2"} {
				_, err := client.Get(t.Context(), Request{URL: address})
				if pause, ok := errors.AsType[*Pause](err); ok != c.pause || ok && time.Until(pause.Until) != time.Minute {
					t.Errorf("%+v: got %v", c, err)
				}
			}
			client.Get(t.Context(), Request{URL: "https://a.example/", Forced: true})
			time.Sleep(restTime)
			client.Get(t.Context(), Request{URL: "https://a.example/"})
			if got := requests.Load(); got != c.requests+2 {
				t.Errorf("%+v: %d requests", c, got)
			}
		})
	}
}

func TestBodies(t *testing.T) {
	for _, c := range []struct {
		size, maxSize int64
		gzip, refused bool
	}{
		{size: 0}, {size: smallBody}, {size: smallBody + 1}, {size: 3 << 20, gzip: true}, {size: maxBody},
		{size: maxBody + 1, refused: true}, {size: maxBody + 1, gzip: true, refused: true},
		{size: 2 << 20, maxSize: 2 << 20}, {size: 2<<20 + 1, maxSize: 2 << 20, refused: true},
	} {
		content := bytes.Repeat([]byte("0123456"), int(c.size/7+1))[:c.size]
		client := clientOf(func(w http.ResponseWriter, _ *http.Request) {
			if !c.gzip {
				w.Write(content)
				return
			}
			w.Header().Set("Content-Encoding", "gzip")
			z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			z.Write(content)
			z.Close()
		})
		resp, err := client.Get(t.Context(), Request{URL: "https://a.example/", MaxSize: c.maxSize})
		if c.refused && kindOf(err) != "too-large" || !c.refused && (err != nil || !bytes.Equal(resp.Body, content)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestLargeBodiesWaitForRoomAndSmallOnesDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clientOf(func(w http.ResponseWriter, r *http.Request) {
			size, _ := strconv.Atoi(r.URL.RawQuery)
			w.Write(make([]byte, size))
		})
		get := func(size int) *Response {
			resp, err := c.Get(t.Context(), Request{URL: fmt.Sprint("https://a.example/?", size)})
			if err != nil {
				t.Error(err)
			}
			return resp
		}
		c.memory.large.Acquire(t.Context(), maxBody-3<<20)
		first := get(2 << 20)
		second := make(chan *Response, 1)
		go func() { second <- get(2 << 20) }()
		time.Sleep(time.Hour)
		if get(smallBody); len(second) > 0 {
			t.Error("a large body did not wait")
		}
		first.Close()
		if resp := <-second; len(resp.Body) != 2<<20 {
			t.Errorf("it has %d bytes", len(resp.Body))
		}
	})
}

func TestABodyThatIsCutShortIsAFailureOfTheNetwork(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		w.Write([]byte("<rss/>"))
	}))
	defer server.Close()
	if _, err := NewClient(nil, "test/1", time.Minute).Get(t.Context(), Request{URL: server.URL}); kindOf(err) != "network" {
		t.Errorf("got %v", err)
	}
}
