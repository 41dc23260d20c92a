package semantic

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// URL returns the address that ref stands for on the page at base, without a
// user and password, and without the parameters that track a reader: utm_*,
// fbclid, gclid, mc_cid and mc_eid. The host is in lower case and spaces are
// percent-encoded; the rest stays as it was written.
//
// The result is empty unless it is an http, https or mailto address, and ref is
// no longer than a mebibyte.
func URL(ref, base string) string { return parseBase(base).resolve(ref) }

// A baseURL is an address to resolve others against, parsed once.
type baseURL struct {
	url  *url.URL
	size int
}

func parseBase(base string) baseURL {
	u := parseURL(base)
	if u == nil {
		u = new(url.URL)
	}
	u.Fragment, u.RawFragment = "", ""
	return baseURL{u, len(base)}
}

// maxURL is far longer than any address that a server takes.
const maxURL = 1 << 20

// parseURL reads an address as a browser does, heedless of padding and line
// ends, or returns nil. Each percent sign is escaped first, so that the path
// and fragment come out as they were written, even where an escape is faulty.
func parseURL(ref string) *url.URL {
	if strings.ContainsFunc(ref, func(r rune) bool { return r <= ' ' || r > '~' }) {
		ref = strings.TrimSpace(strings.Map(withoutForbidden, ref))
		ref = strings.ReplaceAll(ref, " ", "%20")
	}
	if ref == "" || len(ref) > maxURL {
		return nil
	}
	ref = strings.ReplaceAll(ref, "%", "%25")
	u, err := url.Parse(ref)
	if err != nil && !strings.Contains(ref, "//") { // a file name with a colon, as in "12:30.html"
		u, _ = url.Parse("./" + ref)
	}
	return u
}

func withoutForbidden(r rune) rune {
	if isForbidden(r) {
		return -1
	}
	return r
}

func (b baseURL) resolve(ref string) string {
	u := parseURL(ref)
	if u == nil {
		return ""
	}
	if u.Scheme == "" && !strings.HasPrefix(ref, "/") {
		u = cmp.Or(b.withScheme(strings.TrimSpace(ref)), u)
	}
	u = b.url.ResolveReference(u)
	var address string
	switch {
	case (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "":
		address = u.Scheme + "://" + strings.ToLower(u.Host) + u.Path
	case u.Scheme == "mailto" && u.Opaque+u.RawQuery != "" && u.Host+u.Path == "":
		address = "mailto:" + strings.ReplaceAll(u.Opaque, "%25", "%")
	default:
		return ""
	}
	if query := withoutTracking(u.RawQuery); query != "" {
		address += "?" + strings.ReplaceAll(query, "%25", "%")
	}
	if u.Fragment != "" {
		address += "#" + u.Fragment
	}
	return strings.TrimSpace(address)
}

var (
	leadingHost = regexp.MustCompile(`^([\pL\d-]+(?:\.[\pL\d-]+)+)(?::\d+)?(?:[/?#]|$)`)
	fileName    = regexp.MustCompile(`\.(?:html?|php|pdf|png|jpe?g|gif|webp|svg|mp[34])$`)
)

// withScheme gives ref the scheme that it lacks, if it starts with a host: the base's,
// one above or within that, or any with "www.". Otherwise, and with no base, it returns nil.
func (b baseURL) withScheme(ref string) *url.URL {
	m := leadingHost.FindStringSubmatch(ref)
	if m == nil || b.url.Host == "" {
		return nil
	}
	host, own := "."+strings.ToLower(m[1]), "."+strings.TrimPrefix(strings.ToLower(b.url.Hostname()), "www.")
	switch {
	case fileName.MatchString(host):
	case strings.HasSuffix(host, own), strings.HasSuffix(own, host) && unicode.IsLetter(lastRune(host)):
		return parseURL(b.url.Scheme + "://" + ref)
	case strings.HasPrefix(host, ".www.") && strings.Count(host, ".") > 2:
		return parseURL("https://" + ref)
	}
	return nil
}

func withoutTracking(query string) string {
	if query == "" {
		return ""
	}
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isTracking), "&")
}

func isTracking(parameter string) bool {
	name, _, _ := strings.Cut(parameter, "=")
	// A publisher who escapes an address twice leaves "&amp;" between parameters.
	name = strings.TrimPrefix(strings.ToLower(name), "amp;")
	switch name {
	case "fbclid", "gclid", "mc_cid", "mc_eid":
		return true
	}
	return strings.HasPrefix(name, "utm_")
}
