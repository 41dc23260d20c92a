package fetch

import (
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/rssd-dev/rssd/entry"
)

// proxyFromEnvironment is like [http.ProxyFromEnvironment], but knows ALL_PROXY,
// and fails where that would pass over a malformed value and connect directly.
func proxyFromEnvironment() func(*http.Request) (*url.URL, error) {
	type setting struct {
		variable string
		proxy    *url.URL // nil if it is malformed
	}
	settings := map[string]setting{}
	for _, scheme := range []string{"http", "https"} {
		if variable := firstSet(strings.ToUpper(scheme)+"_PROXY", "ALL_PROXY"); variable != "" {
			settings[scheme] = setting{variable, parseProxy(os.Getenv(variable))}
		}
	}
	// Package httpproxy is asked only whether a host is exempt.
	exemptions := httpproxy.FromEnvironment()
	exemptions.HTTPProxy, exemptions.HTTPSProxy, exemptions.NoProxy = "proxy", "proxy", os.Getenv(firstSet("NO_PROXY"))
	standIn := exemptions.ProxyFunc()

	return func(req *http.Request) (*url.URL, error) {
		s, isSet := settings[req.URL.Scheme]
		if !isSet {
			return nil, nil
		}
		switch needed, err := standIn(req.URL); {
		case err != nil:
			return nil, fail(entry.FailureConfig, "%w", err)
		case needed == nil:
			return nil, nil
		case s.proxy == nil: // its value may hold a password
			return nil, fail(entry.FailureConfig, "%s is not the address of an http, https or socks5 proxy", s.variable)
		}
		return s.proxy, nil
	}
}

// firstSet returns the first of some variables that has a value, in upper or lower case.
func firstSet(names ...string) string {
	for _, name := range names {
		for _, spelling := range []string{name, strings.ToLower(name)} {
			if os.Getenv(spelling) != "" {
				return spelling
			}
		}
	}
	return ""
}

// parseProxy returns nil for what is no usable address of a proxy.
func parseProxy(address string) *url.URL {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || strings.HasSuffix(u.Host, ":") {
		return nil
	}
	if _, err := strconv.ParseUint(u.Port(), 10, 16); err != nil && u.Port() != "" {
		return nil
	}
	switch u.Scheme {
	case "http", "https", "socks5", "socks5h":
	case "socks": // as some desktops spell it
		u.Scheme = "socks5"
	default:
		return nil
	}
	return u
}
