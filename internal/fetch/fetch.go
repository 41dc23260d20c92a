// Package fetch makes rssd's HTTP requests, with its manners towards servers
// and its guards against them: two requests at once to a host, Retry-After,
// limits of time and size, secrets that stay with their host, and no way from
// a public address to a private one.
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
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/schedule"
)

const maxRedirects = 5

// A Request asks for one document.
type Request struct {
	URL    string
	Accept string // default: any kind of feed
	Validators

	// Header, and the user and password in Home, are sent to the host and port
	// of Home alone. Home is URL by default.
	Home   string
	Header http.Header

	Guarded bool  // URL was named by a server on a public address, so it must be public too
	Forced  bool  // the request goes out even if the host has asked for a pause
	MaxSize int64 // if set, a lower limit than the usual 32 MiB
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

	release func()
}

// Validators returns those that came with the response.
func (r *Response) Validators() Validators {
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
	userAgent string
	timeout   time.Duration
	routes    *routes
	hosts     hosts
	memory    memory
}

// NewClient returns a Client that allows each request the given time. If
// transport is nil it makes its own connections.
func NewClient(transport http.RoundTripper, userAgent string, timeout time.Duration) *Client {
	return &Client{
		userAgent: userAgent, timeout: timeout,
		routes: newRoutes(transport), memory: newMemory(),
	}
}

// CloseIdle closes the client's own connections that are not in use.
func (c *Client) CloseIdle() { c.routes.closeIdle() }

// Get fetches a document, following redirects. Unless ctx has ended, an error
// is an [*entry.Failure] or a [*Pause], and holds no secret.
func (c *Client) Get(ctx context.Context, req Request) (*Response, error) {
	address, err := url.Parse(req.URL)
	home, homeErr := url.Parse(cmp.Or(req.Home, req.URL))
	if err != nil || homeErr != nil || !isWeb(address) {
		return nil, fail(entry.FailureConfig, "the address is no http or https URL")
	}
	cookies, _ := cookiejar.New(nil)
	ch := chain{client: c, req: req, home: home, cookies: cookies, guarded: req.Guarded}

	movedTo, permanent := "", true
	for range 1 + maxRedirects {
		address = asRequested(address)
		resp, err := ch.step(ctx, address)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		if !isRedirect(resp.Status) {
			resp.URL, resp.MovedTo, resp.Public = address.String(), movedTo, ch.guarded
			return resp, nil
		}
		location := resp.Header.Get("Location")
		address, err = address.Parse(location)
		if err != nil || location == "" || !isWeb(address) {
			return nil, fail(entry.FailureRedirect, "a redirect (%d) leads to no http or https address", resp.Status)
		}
		permanent = permanent && isPermanent(resp.Status)
		if permanent {
			movedTo = asRequested(address).String()
		}
	}
	return nil, fail(entry.FailureRedirect, "more than %d redirects", maxRedirects)
}

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}

func isRedirect(status int) bool {
	return isPermanent(status) || status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
}

// fail returns a failure whose cause, if it has one, is given with %w.
func fail(kind, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &entry.Failure{Kind: kind, Message: err.Error(), Err: errors.Unwrap(err)}
}

const acceptFeeds = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"

// A chain is a request and the redirects that follow from it.
type chain struct {
	client  *Client
	req     Request
	home    *url.URL
	cookies http.CookieJar
	guarded bool // a public server has been part of it
}

// step makes one request of the chain.
func (c *chain) step(ctx context.Context, address *url.URL) (*Response, error) {
	resp, content, err := c.exchange(ctx, address)
	if err != nil {
		return nil, err
	}
	resp.Body, resp.release, err = content.load(ctx, c.client.memory)
	return resp, err
}

// exchange waits for the host's turn. Only then does the timeout begin.
func (c *chain) exchange(ctx context.Context, address *url.URL) (*Response, body, error) {
	leave, err := c.client.hosts.enter(ctx, hostOf(address), c.req.Forced)
	if err != nil {
		return nil, body{}, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, c.client.timeout)
	defer cancel()
	raw, public, err := c.client.routes.send(c.newRequest(ctx, address), c.guarded)
	if err != nil {
		return nil, body{}, c.asFailure(ctx, err)
	}
	defer raw.Body.Close()
	c.guarded = c.guarded || public
	c.cookies.SetCookies(address, raw.Cookies())

	resp := &Response{Status: raw.StatusCode, Header: raw.Header}
	switch {
	case resp.Status/100 == 2:
		content, err := receive(raw, cmp.Or(c.req.MaxSize, maxBody))
		return resp, content, c.asFailure(ctx, err)
	case isRedirect(resp.Status), resp.Status == http.StatusNotModified && c.req.Validators != Validators{}:
		return resp, body{}, nil
	}
	return nil, body{}, c.statusError(resp, hostOf(address))
}

func (c *chain) newRequest(ctx context.Context, address *url.URL) *http.Request {
	req := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{
		"User-Agent":      {c.client.userAgent},
		"Accept":          {cmp.Or(c.req.Accept, acceptFeeds)},
		"Accept-Encoding": {"gzip"},
	}}
	if c.req.ETag != "" {
		req.Header.Set("If-None-Match", string(c.req.ETag))
	}
	if c.req.LastModified != "" {
		req.Header.Set("If-Modified-Since", string(c.req.LastModified))
	}
	if hostOf(address) == hostOf(c.home) && (address.Scheme == "https" || c.home.Scheme == "http") {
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
	if _, ok := errors.AsType[*entry.Failure](err); ok || err == nil {
		return err
	}
	switch {
	case errors.Is(err, errPrivate):
		return fail(entry.FailureRedirect, "%v", errPrivate)
	case ctx.Err() != nil:
		return &entry.Failure{Kind: entry.FailureTimeout, Message: fmt.Sprint("no complete answer within ", c.client.timeout), Err: ctx.Err()}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return &entry.Failure{Kind: entry.FailureNetwork, Message: "the connection was closed before the answer was complete", Err: err}
	}
	return fail(entry.FailureNetwork, "%w", err)
}
