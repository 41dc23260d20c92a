package identity

import "strings"

// A site may spell one address in several ways: with http or https, with or
// without "www.", and with a slash, "/index.html" or neither at its end.

// An address is a link or a GUID, less those differences.
type address struct {
	isWeb bool   // it began with http or https
	name  string // the host and the path
	rest  string // the query and the fragment
}

func parseAddress(s string) address {
	var a address
	if scheme, name, found := strings.Cut(s, "://"); found && (scheme == "http" || scheme == "https") {
		a.isWeb, s = true, name
	}
	if end := strings.IndexAny(s, "?#"); end >= 0 {
		s, a.rest = s[:end], s[end:]
	}
	s = strings.TrimPrefix(s, "www.")
	s = strings.TrimSuffix(s, "/index.html")
	a.name = strings.TrimSuffix(s, "/")
	return a
}

// spellings returns every way to write the address.
func (a address) spellings() []string {
	starts := []string{"", "www."}
	if a.isWeb {
		starts = []string{"https://", "https://www.", "http://", "http://www."}
	}
	var all []string
	for _, start := range starts {
		for _, end := range []string{"", "/", "/index.html"} {
			all = append(all, start+a.name+end+a.rest)
		}
	}
	return all
}

// plain returns the one spelling of s by which addresses are compared.
func plain(s string) string {
	a := parseAddress(s)
	if a.isWeb {
		return "https://" + a.name + a.rest
	}
	return a.name + a.rest
}
