// Package fetch makes rssd's HTTP requests, with its manners towards servers
// and its guards against them: two requests at once to a host, Retry-After,
// giving up on a host that stalls, limits of time and size, secrets that stay
// with their host, and no way from a public address to a private one. It also
// reads the feeds that are files.
//
// # Requests
//
//   - It asks for gzip, and recognises it by the first bytes of the response, whatever the headers
//     say. It also reads deflate, with or without the zlib wrapper, br, zstd with a window of up to
//     32 MiB, and two codings on top of each other. A response in another coding fails as
//     not-a-feed, with a message that names the coding.
//   - Accept names text/html last, since some servers refuse a request without it.
//   - An answer that stops short of its Content-Length, or of its coding's end, counts if the
//     document in it has its own end.
//   - ETag and Last-Modified are sent back exactly as they were received.
//   - Up to five redirects are followed. Cookies are kept from one to the next, and then forgotten.
//     A 300 with a Location is a temporary redirect.
//   - A web page with <meta http-equiv="refresh"> is a redirect, for feeds, articles and rssd add
//     alike. It is permanent if it has no delay, and temporary with a delay of up to 30 seconds. A
//     longer delay, or a page that only reloads itself, is no redirect. A refresh inside <noscript>
//     counts only in a page of up to 2 KiB.
//   - The timeout also bounds connecting, where it is shared among a host's addresses, and the TLS
//     handshake.
//   - A feed may have 32 MiB after decompression, and a page 5 MiB.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/schedule"
)

// MaxRedirects is how many redirects in a row are followed.
const MaxRedirects = 5

// A Request asks for one document.
type Request struct {
	URL  string
	Page bool // an article's page is wanted, and not a feed
	HTML bool // a web page is wanted, which is polled as a feed is
	Validators

	// Header, and the user and password in Home, are sent only where
	// [SharesSecrets] allows. Home is URL by default.
	Home   string
	Header http.Header

	Guarded bool  // URL was named by a server on a public address, so it must be public too
	Forced  bool  // the request goes out even if the host has asked for a pause, or is given up
	MaxSize int64 // if set, a lower limit than the usual 32 MiB

	// PublicOnly is like Guarded, but for all that a stranger's address leads to. It also
	// refuses names that only a local network has, which a proxy might resolve.
	PublicOnly bool

	download *Download
}

// Validators make a request conditional. They are kept as they were received.
type Validators struct {
	ETag         verbatim `json:"etag,omitempty"`
	LastModified verbatim `json:"last_modified,omitempty"`
}

// A verbatim string comes back from JSON byte for byte, even if it is not UTF-8.
type verbatim string

func (v verbatim) MarshalText() ([]byte, error) { return []byte(url.PathEscape(string(v))), nil }

func (v *verbatim) UnmarshalText(text []byte) error {
	s, err := url.PathUnescape(string(text))
	*v = verbatim(s)
	return err
}

// A Response has a status of 2xx, or of 304 if the request had validators. It
// must be closed, and before the caller makes another request.
type Response struct {
	URL     string // after redirects, without user and password
	MovedTo string // where the permanent redirects at the start led, if there were any
	Public  bool   // a server on a public address had a say in it
	Status  int
	Header  http.Header
	Body    []byte

	behindPage bool // the next request will pass a page that refreshes, too
	release    func()
}

// Validators returns those that came with the response. It returns none if a
// page on the way could take them for its own, and answer 304 for ever.
func (r *Response) Validators() Validators {
	if r.behindPage {
		return Validators{}
	}
	return Validators{verbatim(r.Header.Get("ETag")), verbatim(r.Header.Get("Last-Modified"))}
}

// Close says that Body is no longer needed, which makes room for others.
func (r *Response) Close() {
	if r.release != nil {
		r.release()
	}
	r.Body, r.release = nil, nil
}

// A Client is safe for concurrent use.
type Client struct {
	PublicOnly bool // as for a [Request], but for all of them; and no file is read

	userAgent string
	timeout   time.Duration
	routes    *routes
	hosts     hosts
	memory    memory
	long      chan struct{} // holds a token for each long download
}

// NewClient returns a Client that allows each request the given time. If
// transport is nil it makes its own connections.
func NewClient(transport http.RoundTripper, userAgent string, timeout time.Duration) *Client {
	return &Client{
		userAgent: userAgent, timeout: timeout,
		routes: newRoutes(transport, timeout), memory: newMemory(), long: make(chan struct{}, mostLong),
	}
}

// CloseIdle closes the client's own connections that are not in use.
func (c *Client) CloseIdle() { c.routes.closeIdle() }

// Get fetches a document, following redirects and pages that refresh. Unless ctx
// has ended, an error is an [*entry.Failure] or a [*Pause], and holds no secret.
func (c *Client) Get(ctx context.Context, req Request) (*Response, error) {
	address, err := url.Parse(req.URL)
	home, homeErr := url.Parse(cmp.Or(req.Home, req.URL))
	if err != nil || homeErr != nil || !isWeb(address) {
		return nil, fail(entry.FailureConfig, "the address is no http or https URL")
	}
	cookies, _ := cookiejar.New(nil)
	req.PublicOnly = req.PublicOnly || c.PublicOnly
	ch := chain{client: c, req: req, home: home, cookies: cookies, guarded: req.Guarded || req.PublicOnly}

	movedTo, permanent, behindPage := "", !req.Page, false
	for range 1 + MaxRedirects {
		address = asRequested(address)
		resp, err := ch.step(ctx, address)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		next, forGood, err := resp.leadsTo(address)
		if err != nil {
			return nil, err
		}
		if next == nil {
			resp.URL, resp.MovedTo, resp.Public, resp.behindPage = address.String(), movedTo, ch.guarded, behindPage
			return resp, nil
		}
		resp.Close()
		address, permanent = next, permanent && forGood
		if permanent {
			movedTo = asRequested(address).String()
		}
		if !isRedirect(resp.Status) {
			ch.req.Validators, behindPage = Validators{}, !permanent
		}
	}
	return nil, fail(entry.FailureRedirect, "more than %d redirects", MaxRedirects)
}

// leadsTo returns where a response from an address sends its reader, or nil.
func (r *Response) leadsTo(from *url.URL) (next *url.URL, permanent bool, _ error) {
	if isRedirect(r.Status) {
		location := r.Header.Get("Location")
		next, err := resolve(from, location)
		if err != nil || location == "" || !isWeb(next) {
			return nil, false, fail(entry.FailureRedirect, "a redirect (%d) leads to no http or https address", r.Status)
		}
		return next, isPermanent(r.Status), nil
	}
	target, instant := refreshOf(r.Body)
	if target == "" {
		return nil, false, nil
	}
	next, err := resolve(from, target)
	if err != nil || !isWeb(next) || asRequested(next).String() == from.String() {
		return nil, false, nil // it opens an app, or reloads itself
	}
	return next, instant, nil
}

var percent = regexp.MustCompile(`%([[:xdigit:]]{2})?`)

// resolve reads an address in which, as in a browser, a % that escapes nothing stands for itself.
func resolve(from *url.URL, target string) (*url.URL, error) {
	if next, err := from.Parse(target); err == nil {
		return next, nil
	}
	return from.Parse(percent.ReplaceAllStringFunc(target, func(escape string) string {
		if escape == "%" {
			return "%25"
		}
		return escape
	}))
}

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}

func isRedirect(status int) bool {
	return isPermanent(status) || status == http.StatusMultipleChoices ||
		status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
}

// fail returns a failure whose cause, if it has one, is given with %w.
func fail(kind, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &entry.Failure{Kind: kind, Message: err.Error(), Err: errors.Unwrap(err)}
}

// KindOf returns the kind of the [*entry.Failure] that err is or wraps, or "".
func KindOf(err error) string {
	if failure, ok := errors.AsType[*entry.Failure](err); ok {
		return failure.Kind
	}
	return ""
}

func (r *Request) accept() string {
	if r.Page || r.HTML {
		return "text/html, application/xhtml+xml, */*;q=0.1"
	}
	return "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8, text/html;q=0.1"
}

// A chain is a request and the redirects that follow from it.
type chain struct {
	client  *Client
	req     Request
	home    *url.URL
	cookies http.CookieJar
	guarded bool // a public server has been part of it
}

// step makes one request of the chain, in its host's turn.
func (c *chain) step(ctx context.Context, address *url.URL) (*Response, error) {
	if c.req.PublicOnly && isLocalName(nameOf(address)) {
		return nil, notPublic()
	}
	var resp *Response
	var content body
	err := c.client.hosts.visit(ctx, hostOf(address), &c.req, c.client.long, func() (err error) {
		if c.req.download != nil {
			resp, err = c.stream(ctx, address)
			return err
		}
		resp, content, err = c.exchange(ctx, address)
		return err
	})
	if err != nil {
		return nil, err
	}
	resp.Body, resp.release, err = content.load(ctx, c.client.memory)
	return resp, err
}

// exchange sends a request and receives its answer, within the timeout.
func (c *chain) exchange(ctx context.Context, address *url.URL) (*Response, body, error) {
	ctx, cancel := context.WithTimeout(ctx, c.client.timeout)
	defer cancel()
	raw, err := c.send(ctx, address)
	if err != nil {
		return nil, body{}, c.asFailure(ctx, err)
	}
	defer raw.Body.Close()

	resp := &Response{Status: raw.StatusCode, Header: raw.Header}
	switch {
	case resp.Status/100 == 2:
		content, err := receive(raw, cmp.Or(c.req.MaxSize, maxBody))
		return resp, content, c.asFailure(ctx, err)
	case resp.Status == http.StatusMultipleChoices && resp.Header.Get("Location") == "": // the choice is left to a person
	case isRedirect(resp.Status), resp.Status == http.StatusNotModified && c.req.Validators != Validators{}:
		return resp, body{}, nil
	}
	return nil, body{}, c.statusError(resp, hostOf(address))
}

// send makes a request, and notes what its answer means for the rest of the chain.
func (c *chain) send(ctx context.Context, address *url.URL) (*http.Response, error) {
	raw, public, err := c.client.routes.send(c.newRequest(ctx, address), c.guarded)
	if err == nil {
		c.guarded = c.guarded || public
		c.cookies.SetCookies(address, raw.Cookies())
	}
	return raw, err
}

func (c *chain) newRequest(ctx context.Context, address *url.URL) *http.Request {
	req := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{
		"User-Agent":      {c.client.userAgent},
		"Accept":          {c.req.accept()},
		"Accept-Encoding": {"gzip"},
	}}
	if c.req.download != nil {
		c.req.download.setHeaders(req.Header)
	}
	if c.req.ETag != "" {
		req.Header.Set("If-None-Match", string(c.req.ETag))
	}
	if c.req.LastModified != "" {
		req.Header.Set("If-Modified-Since", string(c.req.LastModified))
	}
	if SharesSecrets(c.home, address) {
		if user := c.home.User; user != nil {
			password, _ := user.Password()
			req.SetBasicAuth(user.Username(), password)
		}
		maps.Copy(req.Header, c.req.Header.Clone())
		req.Host = req.Header.Get("Host")
	}
	for _, cookie := range c.cookies.Cookies(address) {
		req.AddCookie(cookie)
	}
	return req.WithContext(ctx)
}

// statusError returns the error for a status that brings no document.
func (c *chain) statusError(resp *Response, host string) error {
	// The server's own words are left out: they could repeat a secret.
	status := strings.TrimSpace(fmt.Sprint(resp.Status, " ", http.StatusText(resp.Status)))
	until, asked := schedule.RetryAfter(time.Now().UTC(), resp.Header.Get("Retry-After"))
	switch {
	case asked && resp.Status == http.StatusTooManyRequests:
		pause := Pause{Host: host, Until: until}
		c.client.Hold(pause) // before the next in line can enter
		return &pause
	case asked && resp.Status == http.StatusServiceUnavailable:
		return &Pause{Until: until}
	}
	return fail(entry.FailureHTTP(resp.Status), "%s", status)
}

// asFailure turns the error of an exchange into a failure of the right kind.
func (c *chain) asFailure(ctx context.Context, err error) error {
	if err == nil || KindOf(err) != "" {
		return err
	}
	switch deadline, _ := ctx.Deadline(); {
	case errors.Is(err, errPrivate) && c.req.PublicOnly:
		return notPublic()
	case errors.Is(err, errPrivate):
		return fail(entry.FailureRedirect, "%v", errPrivate)
	case !time.Now().Before(deadline): // the timer of the dialler or the handshake may be the first to fire
		return &entry.Failure{Kind: entry.FailureTimeout, Message: fmt.Sprint("no complete answer within ", c.client.timeout), Err: context.DeadlineExceeded}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return &entry.Failure{Kind: entry.FailureNetwork, Message: "the connection was closed before the answer was complete", Err: err}
	}
	return fail(entry.FailureNetwork, "%w", err)
}
