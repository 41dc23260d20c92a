package fetch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/schedule"
)

// PerHost is the number of requests that one host and port gets at once.
const PerHost = 2

// A host is given up for restTime once so many addresses in a row have timed
// out or been refused with a 429. Feeds and pages are counted apart, since a
// host may well serve the one and not the other.
const (
	stalledFeeds = PerHost + 1
	stalledPages = PerHost // fewer, since the polls that wait for them hold workers
	restTime     = 5 * time.Minute
)

// A Pause is the error of a request whose server asks to be left alone.
type Pause schedule.Pause

func (p *Pause) Error() string {
	return "the server asks for a pause until " + p.Until.Format(time.RFC3339)
}

// Status returns the status with which the server asked.
func (p *Pause) Status() int {
	if p.Host != "" {
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}

// A Skip is the cause of a failure for which no request was made, because the
// host is given up. The failure has the kind of the host's last one.
type Skip struct{ Until time.Time }

func (s *Skip) Error() string { return "the host is given up until " + s.Until.Format(time.RFC3339) }

// Hold keeps a pause that a host has asked for: until it ends, requests to the
// host fail with it, unless they are forced.
func (c *Client) Hold(p Pause) {
	c.hosts.mu.Lock()
	defer c.hosts.mu.Unlock()
	if p.Host != "" && p.Until.After(time.Now()) {
		h := c.hosts.get(p.Host)
		if p.Until.After(h.pausedUntil) {
			h.pausedUntil = p.Until
		}
	}
}

// Forgive gives every host that was given up another chance. Pauses still hold.
func (c *Client) Forgive() {
	c.hosts.mu.Lock()
	defer c.hosts.mu.Unlock()
	for name, h := range c.hosts.byName {
		h.feeds, h.pages = stalls{}, stalls{}
		c.hosts.forgetIfIdle(name)
	}
}

// hosts are those that are in use, paused or stalling.
type hosts struct {
	mu     sync.Mutex
	byName map[string]*host
}

type host struct {
	turns        chan struct{} // holds a token for each request under way
	short, long  chan struct{} // the same for the downloads that have a turn, or wait for one
	users        int           // requests under way or waiting
	pausedUntil  time.Time
	feeds, pages stalls
}

// stalls are the requests in a row that a host has not served.
type stalls struct {
	addresses []string  // each once: one address that hangs says nothing of its host
	last      error     // how the latest ended
	until     time.Time // when they are forgotten
}

func (hs *hosts) get(name string) *host {
	if hs.byName == nil {
		hs.byName = map[string]*host{}
	}
	if hs.byName[name] == nil {
		hs.byName[name] = &host{turns: make(chan struct{}, PerHost), short: make(chan struct{}, PerHost), long: make(chan struct{}, 1)}
	}
	return hs.byName[name]
}

func (hs *hosts) forgetIfIdle(name string) {
	h := hs.byName[name]
	if h.users == 0 && h.feeds.last == nil && h.pages.last == nil && !h.pausedUntil.After(time.Now()) {
		delete(hs.byName, name)
	}
}

// visit calls send in the host's turn, unless the host is paused or given up.
func (hs *hosts) visit(ctx context.Context, name string, req *Request, long chan struct{}, send func() error) error {
	hs.mu.Lock()
	h := hs.get(name)
	h.users++
	hs.mu.Unlock()
	defer func() {
		hs.mu.Lock()
		defer hs.mu.Unlock()
		h.users--
		hs.forgetIfIdle(name)
	}()

	// Downloads queue up apart, so that no feed waits behind a line of them.
	gates := []chan struct{}{h.turns}
	if d := req.download; d != nil && d.Long {
		gates = []chan struct{}{h.long, long, h.turns}
	} else if d != nil {
		gates = []chan struct{}{h.short, h.turns}
	}
	for _, gate := range gates {
		select {
		case gate <- struct{}{}:
			defer func() { <-gate }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}

	hs.mu.Lock()
	err := h.refusal(name, req, time.Now())
	hs.mu.Unlock()
	if err != nil {
		return err
	}
	err = send()
	if ctx.Err() == nil {
		hs.mu.Lock()
		h.note(req, err, time.Now()) // before the next in line has its turn
		hs.mu.Unlock()
	}
	return err
}

func (h *host) stallsOf(req *Request) (_ *stalls, limit int) {
	if req.Page {
		return &h.pages, stalledPages
	}
	return &h.feeds, stalledFeeds
}

// refusal returns why a request is not to be made, if it is not.
func (h *host) refusal(name string, req *Request, now time.Time) error {
	s, limit := h.stallsOf(req)
	if !s.until.After(now) {
		*s = stalls{}
	}
	switch {
	case req.Forced:
		return nil
	case h.pausedUntil.After(now):
		return &Pause{Until: h.pausedUntil, Host: name}
	case len(s.addresses) < limit:
		return nil
	}
	kind, what := entry.FailureHTTP(http.StatusTooManyRequests), "answers 429 Too Many Requests"
	if isTimeout(s.last) {
		kind, what = entry.FailureTimeout, "does not answer in time"
	}
	return &entry.Failure{Kind: kind, Message: fmt.Sprintf("not asked, since %s %s", name, what), Err: &Skip{s.until.UTC()}}
}

// note records how a request has ended.
func (h *host) note(req *Request, err error, now time.Time) {
	switch s, limit := h.stallsOf(req); {
	case !isTimeout(err) && !isTooMany(err, now):
		*s = stalls{}
	case len(s.addresses) < limit && !slices.Contains(s.addresses, req.URL):
		*s = stalls{append(s.addresses, req.URL), err, now.Add(restTime).Round(0)} // by the wall clock, as due times are
	}
}

// isTimeout also holds for a name server that does not answer.
func isTimeout(err error) bool {
	cause, ok := errors.AsType[net.Error](err)
	return ok && cause.Timeout()
}

// isTooMany reports a 429 that brings the host no pause, or one that is over already.
func isTooMany(err error, now time.Time) bool {
	if pause, ok := errors.AsType[*Pause](err); ok {
		return pause.Status() == http.StatusTooManyRequests && !pause.Until.After(now)
	}
	return KindOf(err) == entry.FailureHTTP(http.StatusTooManyRequests)
}
