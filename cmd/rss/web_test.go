package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
)

// startServer runs rss until the test ends, and returns the first address that it prints.
func startServer(t *testing.T, home string, args ...string) string {
	cmd := exec.Command("rss", append(args, "--listen", "127.0.0.1:0")...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + home, "RSSD_ROOT=" + filepath.Join(home, "root"), "RSS_PASSWORD=sesame"}, t.Output()
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	} else if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, rest, ok := strings.Cut(lines.Text(), "http://"); ok {
			return "http://" + rest
		}
	}
	t.Fatal("rss printed no address")
	return ""
}

// newVisitor returns a client with cookies, which posts if it is given a form.
func newVisitor(t *testing.T) func(address string, form url.Values) (status int, body string) {
	jar, _ := cookiejar.New(nil)
	client := http.Client{Jar: jar}
	return func(address string, form url.Values) (int, string) {
		t.Helper()
		send := client.Get
		if form != nil {
			send = func(address string) (*http.Response, error) { return client.PostForm(address, form) }
		}
		answer, err := send(address)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		body, _ := io.ReadAll(answer.Body)
		return answer.StatusCode, string(body)
	}
}

func TestServeHasPagesBesideTheAPI(t *testing.T) {
	home := t.TempDir()
	treetest.Sample(t, filepath.Join(home, "root"))
	site, visit := startServer(t, home, "serve"), newVisitor(t)
	for _, path := range []string{"/", "/?part=side", "/login", "/nowhere", "/static/", "/static/none.css?part=side", "/static/a/b.css",
		"/sw.js", "/manifest.webmanifest", "/offline.json", "/media/blog/a.png"} {
		if _, body := visit(site+path, nil); strings.Contains(body, "Town News") {
			t.Errorf("%s names a feed before the login", path)
		}
	}
	if _, body := visit(site+"/login", url.Values{"password": {"sesame"}}); !strings.Contains(body, "Town News") {
		t.Errorf("the login led to:\n%s", body)
	}
	for _, path := range []string{"/reader/api/0/token", "//reader/atom/feed/blog", "/api/greader.php", "/api/greader.php/reader/api/0/token"} {
		if status, body := visit(site+path, nil); status != http.StatusUnauthorized || !strings.Contains(body, "Google Reader") {
			t.Errorf("with only a cookie, %s gave %d %s", path, status, body)
		}
	}
}

func TestWebOpensABrowserOnANewRoot(t *testing.T) {
	home := t.TempDir()
	browser := filepath.Join(home, "browser")
	if err := syscall.Mkfifo(browser+".got", 0o600); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(browser, []byte("#!/bin/sh\nprintf %s \"$1\" >\"$0.got\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	link := startServer(t, home, "web", "--browser", browser)
	ticket, err := os.ReadFile(browser + ".got")
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range []struct {
		address string
		status  int
	}{{string(ticket), 200}, {string(ticket), 403}, {link, 200}, {link, 200}} {
		if status, body := newVisitor(t)(c.address, nil); status != c.status {
			t.Errorf("visit %d gave %d:\n%s", i, status, body)
		}
	}
}

func TestWebTakesAFreePort(t *testing.T) {
	taken, err := listenOnLoopback("127.0.0.1:0", false)
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	if _, err := listenOnLoopback(taken.Addr().String(), false); err == nil {
		t.Error("a port that was asked for gave way to another")
	}
	other, err := listenOnLoopback(taken.Addr().String(), true)
	if err != nil {
		t.Fatal(err)
	}
	other.Close()
}
