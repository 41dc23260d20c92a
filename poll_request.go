package rssd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// keyOf returns a string that changes when a subscription does. A password
// could be guessed from its hash, so for secrets the file's mtime stands in.
func (s *Store) keyOf(sub *Subscription) string {
	public, changed := *sub, time.Time{}
	if sub.hasSecrets() {
		public.URL, public.Headers = sub.PublicURL(), nil
		if info, err := os.Stat(filepath.Join(s.root, storefs.SubscriptionsDir, sub.File)); err == nil {
			changed = info.ModTime().UTC()
		}
	}
	text := changed.AppendFormat(public.encode(), time.RFC3339Nano)
	if _, err := sub.request(sub.URL); err != nil {
		text = append(text, err.Error()...) // so that setting a header's variable is a change too
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:12])
}

// adoptSubscription makes a new or changed subscription take effect, and
// prepares feed.xml where it may have to be written.
func (p *poll) adoptSubscription() error {
	key := p.keyOf(p.sub)
	if key == p.memo.Subscription && p.memo.Stored.BodyHash != "" {
		return nil // the usual case: feed.xml is as the last poll left it
	}
	if err := p.loadFeed(); err != nil {
		return err
	}
	if p.feed.URL != p.sub.PublicURL() {
		if err := p.forgetAddress(); err != nil {
			return err
		}
	}
	if key != p.memo.Subscription {
		p.memo.Subscription, p.memo.Stored, p.memo.Failures = key, stored{}, 0
	}
	p.feed.URL, p.feed.Tags = p.sub.PublicURL(), p.sub.Tags
	p.feed.Title = cmp.Or(p.sub.Title, p.feed.Title, p.name)
	p.feed.State, p.feed.RetiredAt = entry.Active, time.Time{}
	return nil
}

// forgetAddress drops what was learnt at the subscription's former URL.
func (p *poll) forgetAddress() error {
	p.memo.Pause, p.memo.Hints, p.memo.Suspects = fetch.Pause{}, schedule.Hints{}, nil
	if p.status.Health != entry.Gone && p.status.MovedTo == "" {
		return nil
	}
	if p.status.MovedTo = ""; p.status.Health == entry.Gone {
		p.status.Health = entry.Failing
	}
	// Once feed.xml has the new URL, nothing says that these were the old one's.
	return p.writeStatus()
}

// request fetches the feed, from where it has moved to if it has.
func (p *poll) request(ctx context.Context) (*fetch.Response, error) {
	req, err := p.sub.request(p.sub.URL)
	if err != nil {
		return nil, err
	}
	req.Forced = p.forced
	if schedule.MayRevalidate(wallClock(), p.memo.Stored.Received) {
		req.Validators = p.memo.Stored.Validators
	}
	if p.status.MovedTo == "" {
		return p.client.Get(ctx, req)
	}

	moved, home := req, fetch.Host(p.sub.URL)
	moved.URL = p.status.MovedTo
	moved.Guarded = !fetch.IsPrivate(home) && fetch.Host(moved.URL) != home
	resp, err := p.client.Get(ctx, moved)
	if failure, ok := errors.AsType[*entry.Failure](err); ok && failure.Kind == "redirect" && moved.Guarded {
		// The feed's own name may be a private one too. Only asking it will tell.
		p.status.MovedTo = ""
		return p.client.Get(ctx, req)
	}
	return resp, err
}

// request returns a request for an address, with the subscription's secrets if
// that is on its host.
func (s *Subscription) request(address string) (fetch.Request, error) {
	req := fetch.Request{URL: address, Home: s.URL, Header: http.Header{}}
	for _, h := range s.Headers {
		value := h.Value
		if h.Env != "" {
			value = strings.TrimSpace(os.Getenv(h.Env))
			if value == "" {
				return req, &entry.Failure{Kind: "config", Message: fmt.Sprintf("the variable %s, for the header %s, is not set", h.Env, h.Name)}
			}
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return req, &entry.Failure{Kind: "config", Message: fmt.Sprintf("the value of the header %s has a line end or control character", h.Name)}
		}
		req.Header.Add(h.Name, value)
	}
	return req, nil
}
