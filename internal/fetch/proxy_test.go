package fetch

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// setProxies leaves only the given settings, each written as NAME=value.
func setProxies(t *testing.T, settings ...string) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func TestWhichProxy(t *testing.T) {
	const direct, config = "<nil>", "config"
	for settings, want := range map[string]string{
		"HTTP_PROXY=p:1":                       direct,
		"HTTPS_PROXY= p:1 ":                    "http://p:1",
		"all_proxy=socks5h://p:1":              "socks5h://p:1",
		"ALL_PROXY=socks://p:1/":               "socks5://p:1/",
		"ALL_PROXY=q:1|https_proxy=p:1":        "http://p:1",
		"ALL_PROXY=p:1|no_proxy=.example":      direct,
		"ALL_PROXY=p:port|NO_PROXY=a.example":  direct,
		"HTTPS_PROXY=p:port|ALL_PROXY=q:1":     config,
		"HTTPS_PROXY=http://ann:s3cret%zz@p:1": config,
		"HTTPS_PROXY=http:/p:1":                config,
		"HTTPS_PROXY=http://":                  config,
		"HTTPS_PROXY=p:99999":                  config,
		"ALL_PROXY=socks4://p:1":               config,
	} {
		setProxies(t, strings.Split(settings, "|")...)
		proxy, err := proxyFromEnvironment()(httptest.NewRequest("GET", "https://a.example/", nil))
		got := fmt.Sprint(proxy)
		if err != nil {
			got = kindOf(err)
		}
		if got != want || strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("%s: got %s (%v), want %s", settings, got, err, want)
		}
	}
}

func TestNoRequestGoesRoundTheProxy(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, r.RequestURI) }))
	defer server.Close()
	for proxy, want := range map[string]string{server.URL: "http://a.example/feed", "http://[bad": "config"} {
		for _, guarded := range []bool{false, true} {
			setProxies(t, "ALL_PROXY="+proxy)
			c := NewClient(nil, "test/1", time.Minute)
			resolveTo(c, server)
			resp, err := c.Get(t.Context(), Request{URL: "http://a.example/feed", Guarded: guarded})
			got := kindOf(err)
			if err == nil {
				got = string(resp.Body)
			}
			if got != want {
				t.Errorf("%s, guarded %v: got %s, want %s", proxy, guarded, got, want)
			}
			c.CloseIdle()
		}
	}
}

func TestAHandshakeThatHangsLeavesNoSocket(t *testing.T) {
	for _, viaSOCKS := range []bool{false, true} {
		silent, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		defer silent.Close()
		address := "https://" + silent.Addr().String()
		setProxies(t)
		if viaSOCKS {
			setProxies(t, "ALL_PROXY=socks5://"+silent.Addr().String())
			address = "https://a.example/"
		}
		if _, err := NewClient(nil, "test/1", 300*time.Millisecond).Get(t.Context(), Request{URL: address}); kindOf(err) != "timeout" {
			t.Errorf("SOCKS %v: got %v", viaSOCKS, err)
		}
		deadline := time.Now().Add(20 * time.Second)
		silent.SetDeadline(deadline)
		conn, err := silent.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		conn.SetDeadline(deadline)
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("SOCKS %v: the socket stays open: %v", viaSOCKS, err)
		}
	}
}
