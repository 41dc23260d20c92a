package rssd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/article"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
)

// With <fulltext>, a poll fetches an entry's page on three occasions: when its
// item is new or changed (addArticles), after a failure that may pass, and while
// it is watched (both revisitPages). The hashes stay those of the feed's own
// text, so a page that changes never makes its item look changed.

// patience is for how many timeouts a poll goes on asking for pages.
const patience = 4

// A visit is one attempt to get the article of an entry.
type visit struct {
	validators fetch.Validators
	body       entry.Body // nil if the page is unchanged, or failed
	again      bool       // it failed, but may work later
	postponed  bool       // the poll had no time left, or was stopped
}

// addArticles gives each revision that is about to be stored the article from its
// page. One that cannot have it yet is stored all the same.
func (p *poll) addArticles(ctx context.Context, stored *archive.Archive, plan *identity.Plan) {
	var kept []entry.Entry
	for _, e := range slices.Backward(plan.Writes) { // the newest first, in case time runs out
		var before entry.Entry
		var held time.Time
		if e.Revision > 1 {
			before, _ = stored.Whole(&e, e.Revision-1)
			held = p.update.state.Pages[archive.StemOf(&e)].Held
		}
		switch {
		case e.Link == "":
		case before.AwaitsArticle && !before.Origin.IsFullText():
			e.AwaitsArticle = true // so that the feed's words are compared with the feed's
		case held.After(p.began) && e.Title == before.Title && slices.Equal(e.Authors, before.Authors):
			plan.Waiting = held
			p.oweVisit(&e)
			continue
		default:
			v := p.visit(ctx, &e, p.expectation(&e, &before), fetch.Validators{})
			e.AwaitsArticle = v.again
			if v.body != nil {
				e.Body, e.Origin, e.Degraded = v.body, article.Origin, false
			} else if before.Origin.IsFullText() {
				e.Body, e.Origin, e.Degraded = before.Body, before.Origin, before.Degraded
			}
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	plan.Writes = kept
}

// revisitAlone is a poll of the pages that are due, and not of their feed.
func (p *poll) revisitAlone(ctx context.Context) Result {
	u := p.update
	result := Result{Feed: u.name, Outcome: Unchanged, Next: u.state.Due}
	err := p.revisitPages(ctx, &result)
	if err != nil {
		u.state.forgetResponse()
	}
	result.failIf(cmp.Or(err, u.finish()))
	return result
}

// revisitPages fetches the pages that are due, or all for a poll by name. It
// stores those that have changed, and adds them to result.
func (p *poll) revisitPages(ctx context.Context, result *Result) error {
	u := p.update
	due := p.duePages()
	if len(due) == 0 {
		return nil
	}
	if err := u.loadFeed(); err != nil {
		return err
	}
	stored := u.openArchive()
	var plan identity.Plan
	var looked []entry.Entry
	for _, stem := range slices.Backward(slices.Sorted(maps.Keys(u.state.Pages))) {
		head := stored.Current(stem)
		if head == nil {
			delete(u.state.Pages, stem)
			continue
		}
		plan.Known = append(plan.Known, head)
		if _, visited := p.visits[head.ID]; visited || !due[stem] {
			continue
		}
		looked = append(looked, *head)
		next, changed := p.revisit(ctx, stored, head)
		if changed {
			plan.Writes = append(plan.Writes, next)
		}
	}
	revisited, err := u.carryOut(stored, &plan, p.revisionRules(), nil)
	if err != nil {
		return err
	}
	p.notePages(looked)
	p.notePlan(&plan)
	if revisited.Revised > 0 {
		result.Outcome = Succeeded
	}
	result.Revised += revisited.Revised
	result.Minor += revisited.Minor
	result.Suppressed += revisited.Suppressed
	return nil
}

// revisit returns an entry's next revision, if its page has one to give.
func (p *poll) revisit(ctx context.Context, stored *archive.Archive, head *entry.Entry) (entry.Entry, bool) {
	e, ok := stored.Whole(head, head.Revision)
	v := p.visit(ctx, head, p.expectation(&e, &e), p.update.state.Pages[archive.StemOf(head)].Validators)
	if v.body == nil || !ok || e.Origin.IsFullText() && identity.TextHash("", e.Body) == identity.TextHash("", v.body) {
		return entry.Entry{}, false
	}
	e.Revision, e.Updated, e.Minor, e.EarlierEdit = e.Revision+1, wallClock().Truncate(time.Second), "", entry.Edit{}
	e.Body, e.Origin, e.Degraded, e.AwaitsArticle = v.body, article.Origin, false, false
	return e, true
}

// expectation returns what is known of the article of e, whose last stored
// revision is given.
func (p *poll) expectation(e, stored *entry.Entry) article.Expectation {
	want := article.Expectation{Title: e.Title, IsLinkPost: feed.IsLinkPost(e.Link, p.update.feed.Link, p.sub.PublicURL())}
	if !e.Origin.IsFullText() {
		want.Summary = e.Body
	}
	if stored.Origin.IsFullText() {
		want.Earlier = stored.Body
	}
	return want
}

// visit asks for an entry's page, unless that would keep the feed waiting.
func (p *poll) visit(ctx context.Context, e *entry.Entry, want article.Expectation, known fetch.Validators) (v visit) {
	if p.visits == nil {
		p.visits, p.silent = map[string]visit{}, map[string]bool{}
	}
	host := fetch.Host(e.Link)
	switch {
	case ctx.Err() != nil || wallClock().Sub(p.began) > patience*p.engine.opts.Timeout:
		v = visit{again: true, postponed: true}
	case p.silent[host]:
		v = visit{again: true}
	default:
		var err error
		v, err = p.fetchArticle(ctx, e.Link, want, known)
		if ctx.Err() != nil && err != nil {
			v = visit{again: true, postponed: true}
		} else if err != nil {
			_, givenUp := errors.AsType[*fetch.Skip](err)
			v.again, p.silent[host] = mayPass(err), givenUp || errors.Is(err, context.DeadlineExceeded)
			p.update.announce(FullTextError, EventData{Link: e.Link, Error: err.Error()})
		}
	}
	p.visits[e.ID] = v
	return v
}

func (p *poll) fetchArticle(ctx context.Context, link string, want article.Expectation, known fetch.Validators) (visit, error) {
	if !strings.HasPrefix(link, "http") {
		return visit{}, errors.New("the address is no http or https URL")
	}
	req, err := p.sub.request(link)
	if err != nil {
		return visit{}, err
	}
	req.Page, req.MaxSize = true, article.MaxSize
	req.Validators, req.Guarded = known, !p.update.state.Local
	resp, err := p.engine.client.Get(ctx, req)
	if err != nil {
		return visit{}, err
	}
	defer resp.Close()
	if resp.Status == http.StatusNotModified {
		return visit{validators: known}, nil
	}
	found, err := article.Extract(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
	if err != nil {
		return visit{}, err
	}
	if err := found.Check(want); err != nil {
		return visit{}, err
	}
	return visit{validators: resp.Validators(), body: found.Body}, nil
}

// mayPass reports whether a page that failed in this way is worth asking for again.
func mayPass(err error) bool {
	if _, paused := errors.AsType[*fetch.Pause](err); paused {
		return true
	}
	failure, ok := errors.AsType[*entry.Failure](err)
	if !ok {
		return false // the page was read, and holds no article
	}
	switch failure.Kind {
	case entry.FailureNetwork, entry.FailureTimeout, entry.FailureStorage, entry.FailureConfig,
		entry.FailureHTTP(http.StatusRequestTimeout), entry.FailureHTTP(http.StatusTooManyRequests):
		return true
	}
	return strings.HasPrefix(failure.Kind, "http-5")
}
