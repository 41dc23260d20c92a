package rssd

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/http/httpguts"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// A poll is one feed on its way from its subscription to the tree. Its steps
// stand in this file in the order in which they run, and conclude.go has the last.
type poll struct {
	engine   *Engine
	turn     *pool.Turn
	update   *update
	sub      *Subscription
	occasion occasion
	began    time.Time
	round    time.Time    // when its pass began; in the daemon, when it was due
	first    bool         // no poll has read the feed yet
	before   entry.Status // as the poll found it

	hookErr error // what was wrong with the first item that Options.Rewrite spoilt
	pages   *pages
}

// An occasion is the reason for a poll. A greater one waits for less.
type occasion int

const (
	whenDue   occasion = iota // the feed's time has come, or that of one of its pages
	dueOrNot                  // it waits only if it is paused or gone, or its server has asked for a pause
	onRequest                 // as dueOrNot, but another process waits for the outcome in the log
	byName                    // it waits for nothing
)

// poll polls one feed. An error means that the poll did not take place: ctx
// ended, or the store is closed.
func (e *Engine) poll(ctx context.Context, sub *Subscription, occasion occasion, round time.Time, turn *pool.Turn) (Result, error) {
	u, err := e.store.begin(ctx, sub.Name)
	if err != nil {
		return Result{}, err
	}
	p := &poll{engine: e, turn: turn, update: u, sub: sub, occasion: occasion, began: wallClock(), round: round, before: u.status}
	p.pages = newPages(p)
	result, err := p.run(ctx)
	if err != nil {
		u.release()
		return Result{}, err
	}
	result.failIf(e.log(u.events))
	u.release() // before the callbacks, which may poll this feed
	e.report(result)
	return result, nil
}

func (p *poll) run(ctx context.Context) (Result, error) {
	p.update.noteKeys(p.sub.URL, p.update.status.MovedTo)
	if p.sub.hasSecrets() {
		p.update.store.closeToOthers(storefs.SubscriptionsDir + "/" + p.sub.File)
	}
	p.noteFirstPoll()
	if err := cmp.Or(p.update.damage, p.adoptSubscription()); err != nil {
		return p.conclude(Result{}, err), nil
	}
	if p.occasion == whenDue && !p.sub.Paused && p.update.state.onlyPagesAreDue(p.began) {
		p.turn.LeaveHost()
		return p.revisitAlone(ctx), nil
	}
	if result, waits := p.mustWait(wallClock()); waits {
		// A change of the subscription takes effect all the same.
		result.failIf(cmp.Or(p.writeFeedIfLoaded(), p.update.finish()))
		if p.occasion == onRequest {
			p.announceOutcome(result)
		}
		return result, nil
	}

	result, err := p.read(ctx)
	if err == nil {
		err = p.followMove(ctx, &result)
	}
	if err == nil {
		err = p.pages.revisit(ctx, p.occasion == byName, &result)
	}
	if err != nil && ctx.Err() != nil {
		return Result{}, p.update.store.whyStopped(ctx) // being stopped is no failure of the feed's
	}
	return p.conclude(result, err), nil
}

// revisitAlone is a poll of the pages that are due, and not of their feed.
func (p *poll) revisitAlone(ctx context.Context) Result {
	u := p.update
	result := Result{Feed: u.name, Outcome: Unchanged, Next: u.state.Due}
	err := p.pages.revisit(ctx, false, &result)
	if err != nil {
		u.state.forgetResponse()
	}
	result.failIf(cmp.Or(err, u.finish()))
	return result
}

// bodyHashPrefix names the reading. The first poll under another one reads the whole
// feed, so that an edit that comes weeks later is not put down to the upgrade.
var bodyHashPrefix = fmt.Sprint(feed.Reading, ":")

// read requests the feed, and stores what is new in it.
func (p *poll) read(ctx context.Context) (Result, error) {
	if !strings.HasPrefix(p.update.state.Last.BodyHash, bodyHashPrefix) {
		p.update.state.Last = lastResponse{}
	}
	resp, err := p.request(ctx)
	p.turn.LeaveHost()
	if err != nil {
		return Result{}, err
	}
	defer resp.Close()
	p.update.noteKeys(resp.MovedTo, resp.URL)
	if resp.Status == http.StatusNotModified {
		p.turn.MarkLight()
	}
	p.update.state.Local = !resp.Public
	if err := p.pages.findOwed(); err != nil {
		return Result{}, err
	}
	return p.takeResponse(ctx, resp)
}

// noteFirstPoll remembers that the feed has never been read, until it has been.
func (p *poll) noteFirstPoll() {
	u := p.update
	if !u.state.Backlog && u.hasNeverBeenRead() {
		u.state.Backlog = true
		u.saveState()
	}
	p.first = u.state.Backlog
}

// adoptSubscription makes a new or changed subscription take effect, and
// prepares feed.xml where it may have to be written.
func (p *poll) adoptSubscription() error {
	u := p.update
	u.state.Interval = p.sub.Interval
	key := u.store.subscriptionKey(p.sub)
	if key == u.state.Subscription && u.state.Last.BodyHash != "" {
		return nil // the usual case: feed.xml is as the last poll left it
	}
	if err := u.loadFeed(); err != nil {
		return err
	}
	if !u.hasAddress(p.sub) {
		if err := p.forgetAddress(key); err != nil {
			return err
		}
	}
	if key != u.state.Subscription {
		if p.sub.hasSecrets() { // another reader may be shown other posts
			u.state.Listing = lastListing{}
		}
		u.state.Subscription, u.state.Failures = key, 0
		u.state.forgetResponse()
	}
	u.setAddress(p.sub)
	u.feed.Title = cmp.Or(u.feed.Title, u.name)
	p.sub.describe(&u.feed)
	return nil
}

// forgetAddress drops what was learnt at the subscription's former URL.
func (p *poll) forgetAddress(key string) error {
	u := p.update
	if key != u.state.Subscription { // else feed.xml is behind, as in a store that cannot be written
		u.state.State = schedule.State{Polled: u.state.Polled, Due: u.state.Due}
		u.state.Move, u.state.Hints, u.state.Suspects = move{}, schedule.Hints{}, nil
		u.state.Listing = lastListing{}
	}
	if u.status.Health != entry.Gone && u.status.MovedTo == "" {
		return nil
	}
	u.status.MovedTo = ""
	if u.status.Health == entry.Gone {
		u.status.Health = entry.Failing
	}
	// Once feed.xml has the new URL, nothing says that these were the old one's.
	return u.writeStatus()
}

// mustWait reports whether the feed is not to be requested now, and why.
func (p *poll) mustWait(now time.Time) (Result, bool) {
	u := p.update
	switch {
	case p.occasion == byName:
	case p.sub.Paused:
		return Result{Feed: u.name, Outcome: Paused}, true
	case u.status.Health == entry.Gone:
		return Result{Feed: u.name, Outcome: Gone}, true
	case u.state.IsPaused(now):
		return Result{Feed: u.name, Outcome: Throttled, Next: u.state.Due}, true
	}
	return Result{}, false
}

// request fetches the feed, from where it has moved to if it has.
func (p *poll) request(ctx context.Context) (*fetch.Response, error) {
	u, client := p.update, p.engine.client
	if p.sub.isFile() {
		return client.ReadFile(ctx, p.sub.URL)
	}
	req, err := p.sub.request(p.sub.URL)
	if err != nil {
		return nil, err
	}
	req.Forced = p.occasion == byName
	if schedule.MayRevalidate(wallClock(), u.state.Last.Received) {
		req.Validators = u.state.Last.Validators
	}
	if u.status.MovedTo == "" {
		return client.Get(ctx, req)
	}

	moved, home := req, fetch.Host(p.sub.URL)
	moved.URL = u.status.MovedTo
	moved.Guarded = !u.state.Local && !fetch.IsPrivate(home) && fetch.Host(moved.URL) != home
	resp, err := client.Get(ctx, moved)
	if fetch.KindOf(err) == entry.FailureRedirect && moved.Guarded {
		// The feed's own name may be a private one too. Only asking it will tell.
		u.status.MovedTo = ""
		return client.Get(ctx, req)
	}
	return resp, err
}

// request returns a request for an address, with the subscription's secrets if
// that is on its host.
func (s *Subscription) request(address string) (fetch.Request, error) {
	req := fetch.Request{URL: address, HTML: s.Page != "", Home: s.URL, Header: http.Header{}, PublicOnly: s.PublicOnly}
	for _, h := range s.Headers {
		value := h.Value
		if h.Env != "" {
			value = strings.TrimSpace(os.Getenv(h.Env))
			if value == "" {
				return req, &entry.Failure{Kind: entry.FailureConfig, Message: fmt.Sprintf("the variable %s, for the header %s, is not set", h.Env, h.Name)}
			}
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return req, &entry.Failure{Kind: entry.FailureConfig, Message: fmt.Sprintf("the value of the header %s has a line end or control character", h.Name)}
		}
		req.Header.Add(h.Name, value)
	}
	return req, nil
}

// get fetches an address whole, for the subscription. If guarded, it must be public.
func (s *Subscription) get(ctx context.Context, client *fetch.Client, address string, guarded bool) (*fetch.Response, error) {
	req, err := s.request(address)
	if err != nil {
		return nil, err
	}
	req.Guarded = guarded
	return client.Get(ctx, req)
}

// takeResponse stores what is new in a response, and notes what it says about
// the next request.
func (p *poll) takeResponse(ctx context.Context, resp *fetch.Response) (result Result, err error) {
	u := p.update
	last := u.state.Last
	got := lastResponse{Validators: resp.Validators(), BodyHash: fmt.Sprintf("%s%x", bodyHashPrefix, xxhash.Sum64(resp.Body)), Received: wallClock()}
	if resp.Status == http.StatusNotModified {
		got.ETag, got.LastModified = cmp.Or(got.ETag, last.ETag), cmp.Or(got.LastModified, last.LastModified)
		got.BodyHash, got.Received = last.BodyHash, last.Received
	}

	minorIsDue := resp.Status != http.StatusNotModified && !last.Waiting.IsZero() && !last.Waiting.After(p.began)
	if got.BodyHash == last.BodyHash && !minorIsDue {
		result.Outcome, got.Waiting = Unchanged, last.Waiting
		u.state.Last, u.state.Suspects = got, nil // the same ids came twice, so they do not rotate
		u.state.Listing.Seen = wallClock()
	} else {
		result, err = p.storeItems(ctx, resp, got)
		if err != nil {
			return Result{}, err
		}
	}

	u.state.Hints.Validators = got.Validators != fetch.Validators{}
	if lifetime, stated := schedule.Lifetime(wallClock(), resp.Header); stated || resp.Status != http.StatusNotModified {
		u.state.Hints.MaxAge = lifetime
	}
	u.state.Hints.Age = schedule.Age(resp.Header.Get("Age"))
	u.status.MovedTo = cmp.Or(resp.MovedTo, u.status.MovedTo)
	if u.status.MovedTo == p.sub.address() {
		u.status.MovedTo = ""
	}
	return result, nil
}

// storeItems stores what is new in a response.
func (p *poll) storeItems(ctx context.Context, resp *fetch.Response, got lastResponse) (Result, error) {
	u := p.update
	doc, err := p.sub.document(resp, u.openArchive)
	if err := cmp.Or(err, u.loadFeed()); err != nil {
		return Result{}, err
	}
	d := delivery{kind: polled, sub: p.sub, doc: doc, staged: resp.Close}
	if p.engine.opts.Rewrite != nil {
		d.rewrite = p.rewrite
	}
	var change turnover
	d.amend = func(stored *archive.Archive, plan *identity.Plan) error {
		if p.hookErr != nil {
			return p.hookErr
		}
		u.feed.Title, u.feed.Link = cmp.Or(p.sub.publicTitle(), doc.Title, u.name), doc.Link
		u.feed.Description, u.feed.Language, u.feed.Image = doc.Description, doc.Language, doc.Image
		p.noteMove(doc, resp)
		change = p.compareListings(stored, plan, doc.Items, resp.URL)
		if p.sub.Page != "" {
			change.unlisted = nil // what is not found on a page may still be there
		}
		if p.sub.FullText {
			resp.Close() // pages may take long, and need room too
			p.pages.addArticles(ctx, stored, plan)
		}
		return nil
	}
	result, plan, err := u.ingest(d)
	if err != nil {
		return Result{}, err
	}
	p.pages.notePlan(plan)
	if err := p.noteTurnover(change, plan); err != nil {
		u.state.forgetResponse()
		return Result{}, err
	}
	got.Waiting = plan.Waiting
	if !plan.Complete() {
		got = lastResponse{} // the same body has more to give
	}
	u.state.Last, u.state.Suspects, u.state.Hints.TTL, u.state.Backlog = got, plan.Suspects, doc.TTL, false
	return result, nil
}

// rewrite passes an item to the program's hook, and cleans what that has changed.
func (p *poll) rewrite(it *entry.Item) (keep bool) {
	asXML := func() string { return string((&entry.Entry{Item: *it}).XML()) }
	before := asXML()
	keep = p.engine.opts.Rewrite(p.sub.Name, it)
	if !keep || asXML() == before {
		return keep
	}
	clean, err := feed.FromItem(*it)
	if err != nil {
		invalid := &ItemError{Item: *it, Err: err}
		p.hookErr = cmp.Or[error](p.hookErr, &entry.Failure{Kind: entry.FailureConfig, Message: "a rewritten item: " + err.Error(), Err: invalid})
		return false
	}
	*it = clean.Map()
	return true
}

// writeFeedIfLoaded stores feed.xml if adoptSubscription has prepared it.
func (p *poll) writeFeedIfLoaded() error {
	if !p.update.hasAddress(p.sub) {
		return nil
	}
	return p.update.writeFeed()
}
