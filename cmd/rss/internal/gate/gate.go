// Package gate stands before the web reader's pages. It lets in those who have
// logged in, refuses changes that other sites ask for, and sets the headers that
// keep a feed's content harmless.
//
// The cookie holds the token of a [login.Guard], so it ends with the password. It
// is Secure if the login came over TLS, to this server or to a proxy before it.
// Without it, a browser is sent to /login, and a script gets 401.
package gate

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
)

// policy lets pictures, recordings and embeds come from anywhere, and all else only from here.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; manifest-src 'self'; " +
	"img-src * data:; media-src *; frame-src https:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Gate answers /login and /logout, and passes the rest on to the pages.
type Gate struct {
	pages   http.Handler
	guard   *login.Guard
	warn    func(error)
	origins http.CrossOriginProtection
	links   *links // in place of a password, or nil
}

// New returns a Gate that asks for the guard's password, and tells warn of wrong ones.
func New(pages http.Handler, guard *login.Guard, warn func(error)) *Gate {
	return &Gate{pages: pages, guard: guard, warn: warn}
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	// With no-referrer, our own forms would have no Origin, which is all that
	// tells them from another site's over plain HTTP.
	header.Set("Referrer-Policy", "same-origin")

	switch {
	case g.links != nil && !IsLoopback(hostOf(r).Hostname()):
		// Any site can point its own name at this machine.
		http.Error(w, "rss web answers only to localhost. For other names, there is rss serve.", http.StatusForbidden)
	case g.origins.Check(r) != nil:
		http.Error(w, "This request came from another site, so nothing was changed.", http.StatusForbidden)
	case r.URL.Path == "/login":
		g.login(w, r)
	case r.URL.Path == "/logout" && r.Method == http.MethodPost:
		logout(w, r)
	case isEmbedded(r) || g.admits(r):
		g.pages.ServeHTTP(w, r)
	case !strings.Contains(r.Header.Get("Accept"), "text/html") || r.Header.Get("X-Script") != "":
		// A script would follow a redirect, and take the login's page for success.
		http.Error(w, "Log in first, at /login.", http.StatusUnauthorized)
	case r.Method == http.MethodGet && r.URL.RequestURI() != "/":
		http.Redirect(w, r, "/login?back="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
	default:
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	}
}

var embedded = regexp.MustCompile(`^/(static/[\w-]+\.\w+|sw\.js|manifest\.webmanifest)$`)

// isEmbedded reports whether r asks for a file that is the same for everyone. It is
// strict, since the pages answer what they do not know beside the list of feeds.
func isEmbedded(r *http.Request) bool {
	return (r.Method == http.MethodGet || r.Method == http.MethodHead) && embedded.MatchString(r.URL.EscapedPath())
}

func hostOf(r *http.Request) *url.URL { return &url.URL{Host: r.Host} }

// Local returns an address from a request if it is one of this site, and else "/".
func Local(address string) string {
	// A browser drops tabs and line ends, and takes a backslash for a slash.
	name, _, _ := strings.Cut(address, "?")
	if !strings.HasPrefix(name, "/") || strings.HasPrefix(name, "//") || strings.Contains(name, `\`) ||
		strings.ContainsFunc(address, unicode.IsControl) {
		return "/"
	}
	return address
}
