package rssd

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// parseFeedURL checks an address that is to be polled. Its errors never repeat
// a password.
func parseFeedURL(address string) (*url.URL, error) {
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
	case u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil {
		return nil, errors.New("the URL has a port above 65535")
	}
	return u, nil
}

// PublicURL returns the URL as it was written, less its user and password.
func (s *Subscription) PublicURL() string { return withoutUser(s.URL) }

func withoutUser(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return address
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
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	u.Scheme, u.User, u.Fragment = "", nil, ""
	return u.String()
}
