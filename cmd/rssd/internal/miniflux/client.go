package miniflux

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	maxAnswer = 128 << 20 // bytes
	maxWait   = time.Minute
	retries   = 5
)

type client struct {
	base  *url.URL
	token string
	http  http.Client

	reached bool // a request has succeeded, so the address is right
	down    bool // the last request failed every time, so the next is tried once
}

// ownPage is what ends an address that was copied from the browser or from an app.
var ownPage = regexp.MustCompile(`(/(v1|unread|starred|history|feeds|categories|settings|keys))?/*$`)

func newClient(address, token string) (*client, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the address of Miniflux must be like https://reader.example")
	}
	c := &client{token: token, base: &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: ownPage.ReplaceAllString(u.Path, "") + "/"}}
	c.http.Timeout = 2 * time.Minute
	c.http.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) > 5 || !maySeeToken(c.base, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return c, nil
}

// maySeeToken reports whether to is on the server that the user named, or is that over https.
func maySeeToken(named, to *url.URL) bool {
	return strings.EqualFold(to.Host, named.Host) && (to.Scheme == named.Scheme || to.Scheme == "https")
}

// A passingError is a failure that may be over soon.
type passingError struct {
	error
	wait time.Duration // as the server has asked
}

// get decodes the answer to a request of the API. It sits out a failure that passes.
func (c *client) get(ctx context.Context, path string, query url.Values, answer any) error {
	address := c.base.JoinPath("v1", path)
	address.RawQuery = query.Encode()
	for try := 0; ; try++ {
		err := c.getOnce(ctx, address.String(), answer)
		if err == nil {
			c.reached, c.down = true, false
			return nil
		}
		passing, mayPass := errors.AsType[passingError](err)
		if !mayPass || c.down || try == retries {
			c.down = c.down || mayPass
			return fmt.Errorf("%s://%s%s: %w", c.base.Scheme, c.base.Host, strings.TrimSuffix(c.base.EscapedPath(), "/"), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(passing.wait, time.Second/2<<try), maxWait)):
		}
	}
}

// getOnce quotes no answer in its errors, since one may repeat the token.
func (c *client) getOnce(ctx context.Context, address string, answer any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	req.Header.Set("X-Auth-Token", c.token)
	req.Header.Set("User-Agent", "rssd")
	resp, err := c.http.Do(req)
	if err != nil {
		if err = errors.Unwrap(err); !c.reached && isWrongAddress(err) {
			return fmt.Errorf("cannot connect: %w", err)
		}
		return passingError{error: err}
	}
	defer resp.Body.Close()

	const hint = "give the address at which you open Miniflux"
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("the token was refused (HTTP %d): set MINIFLUX_TOKEN to a key from Settings > API Keys", status)
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		return passingError{fmt.Errorf("the server keeps failing (HTTP %d): run this again later", status), time.Duration(seconds) * time.Second}
	case status != http.StatusOK:
		if to, err := resp.Location(); err == nil && !maySeeToken(c.base, to) {
			return fmt.Errorf("it redirects to %s://%s, where the token was not sent: if that is your Miniflux, give that address", to.Scheme, to.Host)
		}
		return fmt.Errorf("no Miniflux answers there (HTTP %d): %s", status, hint)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	switch {
	case err != nil:
		return passingError{error: err}
	case len(body) > maxAnswer:
		return fmt.Errorf("an answer is over %d MiB", maxAnswer>>20)
	case json.Unmarshal(body, answer) == nil:
		return nil
	case c.reached:
		return passingError{error: errors.New("an answer is damaged: run this again later")}
	}
	return errors.New("the answer is not that of Miniflux: " + hint)
}

func isWrongAddress(err error) bool {
	op, isOp := errors.AsType[*net.OpError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	return isOp && op.Op == "dial" || isCertificate || errors.Is(err, http.ErrSchemeMismatch)
}
