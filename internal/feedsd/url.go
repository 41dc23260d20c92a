package feedsd

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd/internal/fetch"
)

// ParseURL checks an address that is to be polled. Its errors never repeat
// a password.
func ParseURL(address string) (*url.URL, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	if scheme != "http" && scheme != "https" {
		return nil, errors.New("the URL must start with http:// or https://")
	}
	u, err := url.Parse(address)
	switch {
	case err != nil && strings.Contains(address, "@"):
		// The parser quotes what it stumbled over, and that may be the password.
		return nil, errors.New("the URL is not valid: percent-encode any space, /, ?, # or % in its user and password")
	case err != nil:
		return nil, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	case mayHidePassword(address, u.Hostname()):
		return nil, errors.New("it is unclear where the URL's host starts: percent-encode any /, ? or # in its password, and write an @ after the host as %40")
	case u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil {
		return nil, errors.New("the URL has a port above 65535")
	}
	return u, nil
}

// mayHidePassword reports whether an address could be one whose password holds a
// bare /, ? or #. In "https://ann:12/34@example.org", a parser sees the host
// ann and a path, which is no secret.
func mayHidePassword(address, host string) bool {
	_, authority, rest := splitAddress(address)
	if _, err := netip.ParseAddr(host); err == nil || strings.EqualFold(host, "localhost") {
		return false
	}
	if strings.Contains(host, ".") {
		rest = strings.ReplaceAll(rest, "/@", "") // the way that many sites name an account
	}
	return strings.Contains(authority, ":") && strings.Contains(rest, "@")
}

// splitAddress cuts an address into "https://", "ann:pw@host:port" and the rest.
func splitAddress(address string) (scheme, authority, rest string) {
	_, authority, _ = strings.Cut(address, "://")
	scheme = strings.TrimSuffix(address, authority)
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority, rest = authority[:end], authority[end:]
	}
	return scheme, authority, rest
}

// WithoutUser returns an address as it was written, less its user and password.
func WithoutUser(address string) string {
	scheme, authority, rest := splitAddress(address)
	return scheme + authority[strings.LastIndexByte(authority, '@')+1:] + rest
}

// urlKey returns a string that is the same for all spellings of an address,
// with or without a user and password, and by http or https.
func urlKey(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	usualPort := ":80"
	if u.Scheme == "https" {
		usualPort = ":443"
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	u.Path = cmp.Or(u.Path, "/")
	u.RawQuery = fetch.EscapeQuery(u.RawQuery)
	u.Scheme, u.User, u.Fragment = "", nil, ""
	return u.String()
}
