package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/schedule"
)

// A poll is one feed on its way from its subscription to the tree.
type poll struct {
	*update
	client *fetch.Client
	sub    *Subscription
	forced bool
	jitter float64
	before entry.Status // as the poll found it
}

// poll polls one feed, and calls fetched once it has no more need of the host.
// An error means that the poll did not take place: ctx ended, or the store is
// closed.
func (e *Engine) poll(ctx context.Context, sub *Subscription, forced bool, fetched func()) (result Result, err error) {
	var events []Event
	err = e.store.update(ctx, sub.Name, func(u *update, damage error) error {
		p := &poll{update: u, client: e.client, sub: sub, forced: forced, jitter: e.jitter(), before: u.status}
		result, err = p.run(ctx, damage, fetched)
		events = u.queued
		return err
	})
	if err != nil {
		return Result{}, err
	}
	if err := e.emit(events...); err != nil && result.Err == nil {
		result.Outcome, result.Err = Failed, asFailure(err)
	}
	e.report(result)
	return result, nil
}

// run is the steps of a poll.
func (p *poll) run(ctx context.Context, damage error, fetched func()) (Result, error) {
	if err := cmp.Or(damage, p.adoptSubscription()); err != nil {
		return p.conclude(Result{}, err), nil
	}
	if result, waits := p.waits(wallClock()); waits {
		return result, nil
	}
	result, err := p.fetchAndTake(ctx, fetched)
	if err != nil && ctx.Err() != nil {
		return Result{}, ctx.Err() // being stopped is no failure of the feed's
	}
	return p.conclude(result, err), nil
}

func (p *poll) fetchAndTake(ctx context.Context, fetched func()) (result Result, err error) {
	defer survivePanic(&err)
	resp, err := p.request(ctx)
	fetched()
	if err != nil {
		return Result{}, err
	}
	defer resp.Close()
	return p.take(ctx, resp)
}

// take brings a response into the tree.
func (p *poll) take(ctx context.Context, resp *fetch.Response) (result Result, err error) {
	last := p.memo.Stored
	got := stored{resp.Validators(), fmt.Sprintf("%x", xxhash.Sum64(resp.Body)), wallClock()}
	if resp.Status == http.StatusNotModified {
		got.ETag, got.LastModified = cmp.Or(got.ETag, last.ETag), cmp.Or(got.LastModified, last.LastModified)
		got.BodyHash, got.Received = last.BodyHash, last.Received
	}

	if got.BodyHash == last.BodyHash {
		result.Outcome = Unchanged
		p.memo.Stored, p.memo.Suspects = got, nil // the same ids came twice, so they do not rotate
	} else {
		plan, err := p.storeItems(ctx, resp)
		if err != nil {
			return Result{}, err
		}
		result = tally(p.name, plan)
		if p.memo.Stored = got; !plan.Complete() {
			p.memo.Stored = stored{} // the same body has more to give
		}
	}

	p.memo.Hints.Validators = got.Validators != fetch.Validators{}
	if control := strings.Join(resp.Header.Values("Cache-Control"), ","); control != "" || resp.Status != http.StatusNotModified {
		p.memo.Hints.MaxAge = schedule.MaxAge(control)
	}
	if p.status.MovedTo = cmp.Or(resp.MovedTo, p.status.MovedTo); p.status.MovedTo == p.sub.PublicURL() {
		p.status.MovedTo = ""
	}
	return result, nil
}

// storeItems parses a response, and stores what is new in it.
func (p *poll) storeItems(ctx context.Context, resp *fetch.Response) (plan identity.Plan, err error) {
	a := openArchive(p.fsys, p.name)
	doc, err := feed.ParseBeside(resp.Body, resp.Header.Get("Content-Type"), resp.URL, a.Newest)
	if err := cmp.Or(err, p.loadFeed()); err != nil {
		return plan, err
	}
	if plan = identity.Decide(doc.Items, a, p.rules(doc), wallClock()); a.err != nil {
		return plan, a.err
	}
	if p.sub.FullText {
		resp.Close() // pages may take long, and need room too
		if err := p.addFullText(ctx, plan.Writes, resp.Public); err != nil {
			return plan, err
		}
	}

	p.feed.Title, p.feed.Link = cmp.Or(p.sub.Title, doc.Title, p.name), doc.Link
	p.feed.Description, p.feed.Language = doc.Description, doc.Language
	if plan.Pin { // it must be durable before any entry that relies on it
		p.feed.Identity = entry.BasisContent
		if err := p.writeFeed(); err != nil {
			return plan, err
		}
		p.queue(FeedIdentityDowngraded, EventData{})
	}
	ttl := doc.TTL // or doc would stay in memory
	if err := p.write(a, plan, resp.Close); err != nil {
		return plan, err
	}
	if plan.Deferred > 0 {
		p.queue(FeedAnomaly, EventData{Deferred: plan.Deferred})
	}
	p.memo.Suspects, p.memo.Hints.TTL = plan.Suspects, ttl
	return plan, nil
}

func (p *poll) rules(doc *feed.Document) identity.Rules {
	automatic := p.sub.Identity == ""
	return identity.Rules{
		Feed: p.name, GUIDBasis: doc.GUIDBasis, From: p.sub.Identity, Wants: p.sub.wants,
		DetectRotation: automatic, Suspects: p.memo.Suspects, Pinned: automatic && p.feed.Identity == entry.BasisContent,
		MaxNew: cmp.Or(p.sub.MaxNew, 100), MaxRevisions: cmp.Or(p.sub.MaxRevisions, 8),
	}
}

// survivePanic turns a panic into a failure, so that input which trips a library
// costs its own feed alone.
func survivePanic(err *error) {
	if cause := recover(); cause != nil {
		*err = &entry.Failure{Kind: "not-a-feed", Message: fmt.Sprint("rssd could not read the document: ", cause)}
	}
}

// asFailure gives an error of a poll its kind.
func asFailure(err error) *entry.Failure {
	failure := entry.Failure{Kind: "storage", Message: err.Error()}
	if known, ok := errors.AsType[*entry.Failure](err); ok {
		failure = *known
	} else if errors.Is(err, feed.ErrNotAFeed) {
		failure.Kind = "not-a-feed"
	} else if errors.Is(err, feed.ErrTooLarge) {
		failure.Kind = "too-large"
	}
	failure.Since = wallClock().Truncate(time.Second)
	return &failure
}
