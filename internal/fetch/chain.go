package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/schedule"
)

const acceptFeeds = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"

// A chain is a request and the redirects that follow from it.
type chain struct {
	*Client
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
	resp.Body, resp.release, err = content.load(ctx, c.memory)
	return resp, err
}

// exchange waits for the host's turn. Only then does the timeout begin.
func (c *chain) exchange(ctx context.Context, address *url.URL) (*Response, body, error) {
	leave, err := c.hosts.enter(ctx, hostOf(address), c.req.Forced)
	if err != nil {
		return nil, body{}, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	raw, public, err := c.routes.send(c.newRequest(ctx, address), c.guarded)
	if err != nil {
		return nil, body{}, c.explain(ctx, err)
	}
	defer raw.Body.Close()
	c.guarded = c.guarded || public
	c.cookies.SetCookies(address, raw.Cookies())

	resp := &Response{Status: raw.StatusCode, Header: raw.Header}
	switch {
	case resp.Status/100 == 2:
		content, err := receive(raw, cmp.Or(c.req.MaxSize, maxBody))
		return resp, content, c.explain(ctx, err)
	case resp.Status == http.StatusNotModified && c.req.Validators != Validators{}:
		return resp, body{}, nil
	case isRedirect(resp.Status):
		return resp, body{}, nil
	}
	return nil, body{}, c.refusal(resp, hostOf(address))
}

func (c *chain) newRequest(ctx context.Context, address *url.URL) *http.Request {
	req := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{
		"User-Agent":      {c.userAgent},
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

// refusal returns the error for a status that brings no document.
func (c *chain) refusal(resp *Response, host string) error {
	// The server's own words are left out: they could repeat a secret.
	status := strings.TrimSpace(fmt.Sprint(resp.Status, " ", http.StatusText(resp.Status)))
	until, asked := schedule.RetryAfter(time.Now().UTC(), resp.Header.Get("Retry-After"))
	switch {
	case asked && resp.Status == http.StatusTooManyRequests:
		pause := Pause{Host: host, Until: until}
		c.Hold(pause) // before the next in line can enter
		return &pause
	case asked && resp.Status == http.StatusServiceUnavailable:
		return &Pause{Until: until}
	}
	return fail(fmt.Sprint("http-", resp.Status), "%s", status)
}

// explain turns the error of an exchange into a failure of the right kind.
func (c *chain) explain(ctx context.Context, err error) error {
	if _, ok := errors.AsType[*entry.Failure](err); ok || err == nil {
		return err
	}
	switch {
	case errors.Is(err, errPrivate):
		return fail("redirect", "%v", errPrivate)
	case ctx.Err() != nil:
		return fail("timeout", "no complete answer within %v", c.timeout)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fail("network", "the connection was closed before the answer was complete")
	}
	return fail("network", "%v", err)
}
