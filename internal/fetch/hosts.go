package fetch

import (
	"context"
	"sync"
	"time"
)

// PerHost is the number of requests that one host and port gets at once.
const PerHost = 2

// A Pause is a server's request, by Retry-After, to be left alone.
type Pause struct {
	Until time.Time `json:"until"`
	Host  string    `json:"host,omitempty"` // if it is for all of this host and port
}

func (p *Pause) Error() string {
	return "the server asks for a pause until " + p.Until.Format(time.RFC3339)
}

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

// hosts are those that are in use or paused.
type hosts struct {
	mu     sync.Mutex
	byName map[string]*host
}

type host struct {
	turns       chan struct{} // holds a token for each request under way
	users       int           // requests under way or waiting
	pausedUntil time.Time
}

func (hs *hosts) get(name string) *host {
	if hs.byName == nil {
		hs.byName = map[string]*host{}
	}
	if hs.byName[name] == nil {
		hs.byName[name] = &host{turns: make(chan struct{}, PerHost)}
	}
	return hs.byName[name]
}

// enter waits until a request may go to a host. Calling leave ends its turn.
func (hs *hosts) enter(ctx context.Context, name string, forced bool) (leave func(), err error) {
	hs.mu.Lock()
	h := hs.get(name)
	h.users++
	hs.mu.Unlock()
	forget := func() {
		hs.mu.Lock()
		defer hs.mu.Unlock()
		h.users--
		if h.users == 0 && !h.pausedUntil.After(time.Now()) {
			delete(hs.byName, name)
		}
	}

	select {
	case h.turns <- struct{}{}:
	case <-ctx.Done():
		forget()
		return nil, ctx.Err()
	}
	leave = func() { <-h.turns; forget() }

	hs.mu.Lock()
	until := h.pausedUntil
	hs.mu.Unlock()
	if !forced && until.After(time.Now()) {
		leave()
		return nil, &Pause{Until: until, Host: name}
	}
	return leave, nil
}
