package rssd

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/urlkey"
	"github.com/rssd-dev/rssd/schedule"
)

// A podcast may name its new address in the feed itself. That is a permanent
// redirect which comes with items, so those are stored first, and the feed stays
// where it is for as long as the new address is of no use.

// A move is a new address that the feed has named, and rssd has not taken yet.
type move struct {
	From  string    `json:"from"` // where the document came from, after redirects
	To    string    `json:"to"`
	Tried time.Time `json:"tried,omitzero"`
}

// newAddress returns the address that a document names, unless that is its own.
// A feed that went over to https often still names itself with http.
func newAddress(doc *feed.Document, asked string, resp *fetch.Response) string {
	own := []string{asked, resp.MovedTo, resp.URL}
	if slices.Contains(own, doc.MovedTo) || slices.Contains(own, strings.Replace(doc.MovedTo, "http://", "https://", 1)) {
		return ""
	}
	return doc.MovedTo
}

// noteMove remembers the new address that a document names, if any. A file stays
// the user's choice, even if a script has copied another feed's words into it.
func (p *poll) noteMove(doc *feed.Document, resp *fetch.Response) {
	u := p.update
	if p.sub.isFile() {
		return
	}
	u.noteKeys(doc.MovedTo)
	switch to := newAddress(doc, cmp.Or(u.status.MovedTo, p.sub.address()), resp); to {
	case "":
		u.state.Move = move{}
	case u.state.Move.To:
		u.state.Move.From = resp.URL
	default:
		u.state.Move = move{From: resp.URL, To: to}
	}
}

// followMove goes to the feed's new address, and adds what it stores to result.
func (p *poll) followMove(ctx context.Context, result *Result) error {
	u := p.update
	m := u.state.Move
	// The cache keeps no key of the new address, so that waits for the feed to name it again.
	if m.To == "" || urlkey.IsMasked(m.To) || result.Deferred > 0 || p.occasion == whenDue && !schedule.MayRetryMove(p.began, m.Tried) {
		return nil
	}
	u.state.Move.Tried = p.began
	home := m.trace(ctx, p.engine.client, p.sub, !u.state.Local)
	if home == "" {
		return nil
	}

	u.noteKeys(home)
	movedTo, state := u.status.MovedTo, u.state
	u.status.MovedTo, u.state.Last, u.state.Backlog = home, lastResponse{}, p.first
	there, err := p.read(ctx)
	if err != nil {
		u.status.MovedTo, u.state.Move, u.state.Local, u.state.Backlog = movedTo, state.Move, state.Local, false
		if ctx.Err() == nil && schedule.IsOurFault(asFailure(err).Kind) {
			return err
		}
		return nil
	}
	result.Outcome, result.Deferred, result.Suppressed, result.Filtered = Succeeded, there.Deferred, there.Suppressed, there.Filtered
	result.New += there.New
	result.Revised += there.Revised
	result.Minor += there.Minor
	return nil
}

// trace follows a move from feed to feed, and returns the last address that has
// items to give. It returns "" if none has, or they lead in a circle or too far.
func (m move) trace(ctx context.Context, client *fetch.Client, sub *Subscription, guarded bool) (home string) {
	seen := []string{m.From}
	for address := m.To; len(seen) <= fetch.MaxRedirects; {
		resp, err := sub.get(ctx, client, address, guarded)
		if err != nil {
			return home
		}
		doc, err := feed.Parse(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
		resp.Close()
		switch {
		case err != nil || len(doc.Items) == 0 || resp.URL == seen[len(seen)-1]:
			return home
		case slices.Contains(seen, resp.URL):
			return ""
		}
		home, address = cmp.Or(resp.MovedTo, address), newAddress(doc, address, resp)
		if address == "" {
			return home
		}
		seen, guarded = append(seen, resp.URL), resp.Public
	}
	return ""
}
