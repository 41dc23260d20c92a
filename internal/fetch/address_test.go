package fetch

import (
	"net/url"
	"testing"
)

func TestHost(t *testing.T) {
	for address, want := range map[string]string{
		"http://Example.org/a": "example.org:80", "https://u:p@example.org./": "example.org:443",
		"https://example.org:8443": "example.org:8443", "http://[::1]/": "[::1]:80",
	} {
		if got := Host(address); got != want {
			t.Errorf("Host(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestWhichHostsArePrivate(t *testing.T) {
	const public, private, loopback = "public", "private", "loopback"
	for host, want := range map[string]string{
		"example.org": public, "localhost.example.org": public, "203.0.113.9": public, "172.32.0.1": public,
		"[2001:db8::1]": public, "[64:ff9b::cb00:7109]": public,
		"10.0.0.1": private, "172.16.0.1": private, "192.168.1.1": private, "169.254.1.1": private, "100.64.0.1": private,
		"0.0.0.0": private, "224.0.0.1": private, "[::]": private, "[fd00::1]": private, "[fe80::1%eth0]": private,
		"[::ffff:10.0.0.1]": private, "[64:ff9b::a00:1]": private,
		"localhost": loopback, "app.localhost": loopback, "127.9.9.9": loopback, "[::1]": loopback, "[::ffff:127.0.0.1]": loopback,
	} {
		host += ":80"
		if IsPrivate(host) != (want != public) || IsLoopback(host) != (want == loopback) {
			t.Errorf("%s: private %v, loopback %v; want it %s", host, IsPrivate(host), IsLoopback(host), want)
		}
		if err := refusePrivate("tcp", host, nil); (err == nil) != (want == public) {
			t.Errorf("dialling %s: %v", host, err)
		}
	}
}

func TestWhereSecretsGo(t *testing.T) {
	for _, c := range []struct {
		home, address string
		want          bool
	}{
		{"http://a.example/feed", "https://A.example./new", true},
		{"http://a.example:8080", "https://a.example:8443", true},
		{"https://a.example", "https://a.example:443", true},
		{"http://a.example", "http://a.example:8080", false},
		{"http://a.example", "https://www.a.example", false},
		{"https://a.example", "http://a.example:443", false},
		{"https://a.example", "https://a.example:8443", false},
	} {
		home, _ := url.Parse(c.home)
		address, _ := url.Parse(c.address)
		if got := SharesSecrets(home, address); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
