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
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// With <fulltext>, a poll fetches an entry's page on three occasions: when its
// item is new or changed (addArticles), after a failure that may pass, and while
// it is watched (both revisitPages). The hashes stay those of the feed's own
// text, so a page that changes never makes its item look changed.

// patience is for how many timeouts a poll goes on asking for pages.
const patience = 4

// A visit is one attempt to get the article of an entry.
type visit struct {
	validators      fetch.Validators
	article.Article      // it has no Body if the page is unchanged, or failed
	again           bool // it failed, but may work later
	postponed       bool // the poll had no time left, or was stopped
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
		case held.After(p.began) && e.Title == before.ItemTitle() && slices.Equal(e.Authors, before.Authors):
			plan.Waiting = held
			p.oweVisit(&e)
			if before.Origin.IsFullText() {
				article.Compose(&e, &before, article.Of(&before))
			}
			if !article.ShowsOtherWords(&e, &before) { // which need no page, and must not wait for one
				continue
			}
		default:
			v := p.visit(ctx, &e, p.expectation(&e, &before), fetch.Validators{})
			e.AwaitsArticle = v.again
			if v.Body != nil {
				article.Compose(&e, &before, v.Article)
			} else if before.Origin.IsFullText() {
				article.Compose(&e, &before, article.Of(&before))
			}
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	plan.Writes = kept
}

// A comparableHistory gives stored revisions as they are to be judged.
type comparableHistory struct{ identity.History }

func (h comparableHistory) Whole(e *entry.Entry, revision int) (entry.Entry, bool) {
	stored, ok := h.History.Whole(e, revision)
	stored.Body = article.Comparable(&stored, e)
	return stored, ok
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
	watched := map[string]bool{} // the ids of those whose watch calls for this visit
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
		watched[head.ID] = u.state.Pages[stem].isDue(p.began) && u.state.Pages[stem].Owed.IsZero()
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

	// What the last visit of a watch has found cannot wait for another.
	held := slices.DeleteFunc(slices.Concat(plan.Suppressed, plan.Paced), func(e entry.Entry) bool {
		return !watched[e.ID] || !u.state.Pages[archive.StemOf(&e)].Due.IsZero()
	})
	last, err := u.carryOut(stored, &identity.Plan{}, identity.Rules{Held: held}, nil)
	if err != nil {
		return err
	}
	if revisited.Revised+last.Revised > 0 {
		result.Outcome = Succeeded
	}
	result.Revised += revisited.Revised + last.Revised
	result.Minor += revisited.Minor + last.Minor
	result.Suppressed += revisited.Suppressed - (last.Revised - last.Minor)
	return nil
}

// revisit returns an entry's next revision, if its page has one to give.
func (p *poll) revisit(ctx context.Context, stored *archive.Archive, head *entry.Entry) (entry.Entry, bool) {
	e, ok := stored.Whole(head, head.Revision)
	page := p.update.state.Pages[archive.StemOf(head)]
	v := p.visit(ctx, head, p.expectation(&e, &e), page.Validators)
	if v.Body == nil || !ok || !article.Revise(&e, v.Article, page.Headline) {
		return entry.Entry{}, false
	}
	e.Revision, e.Updated, e.Minor, e.EarlierEdit = e.Revision+1, wallClock().Truncate(time.Second), "", entry.Edit{}
	e.AwaitsArticle = false
	return e, true
}

// expectation returns what is known of the article of e, whose last stored
// revision is given.
func (p *poll) expectation(e, stored *entry.Entry) article.Expectation {
	want := article.Expectation{Title: e.Title, IsLinkPost: feed.IsLinkPost(e.Link, p.update.feed.Link, p.sub.PublicURL())}
	if !e.Origin.IsFullText() {
		want.Summary = e.Body
	}
	want.Earlier = article.Of(stored).Body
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
	return visit{validators: resp.Validators(), Article: found}, nil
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

// The rest of this file says when the page of a stored entry is fetched again. Which pages
// those are follows from the entries' files; var/cache only spaces the requests.

const (
	retryFor   = 3 * 24 * time.Hour
	firstRetry = 10 * time.Minute
	firstWatch = time.Hour

	// holdFor is how long a page is left alone after it had only a minor
	// revision to give that must wait, however often its item changes.
	holdFor = time.Hour
)

// A pageState is what var/cache knows of the page of one entry.
type pageState struct {
	fetch.Validators
	Asked   time.Time `json:"asked,omitzero"`
	Due     time.Time `json:"due,omitzero"`      // zero if it is fetched only on request
	Until   time.Time `json:"until,omitzero"`    // the end of the retries, or of the watch
	Held    time.Time `json:"held,omitzero"`     // see holdFor
	Owed    time.Time `json:"owed,omitzero"`     // since when a change of its item has waited for a look at it
	Settled int       `json:"settled,omitempty"` // a revision that needs no retry, though its file says so

	Headline string `json:"headline,omitempty"` // the first that was seen, of an entry that records none
}

// scheduled returns the state with the times that the entry calls for.
func (s pageState) scheduled(e *entry.Entry, watch time.Duration) pageState {
	s.Due, s.Until = time.Time{}, time.Time{}
	switch {
	case !s.Owed.IsZero():
		s.Due, s.Until = later(s.Held, schedule.Revisit(s.Owed, s.Asked, firstRetry)), s.Owed.Add(retryFor)
	case e.AwaitsArticle && s.Settled != e.Revision:
		s.Due, s.Until = e.Stored(), e.Stored().Add(retryFor)
		if !s.Asked.IsZero() {
			s.Due = schedule.Revisit(e.Stored(), s.Asked, firstRetry)
		}
	case e.Origin.IsFullText() && watch > 0:
		s.Due, s.Until = schedule.Revisit(e.FirstSeen, later(s.Asked, e.Stored()), firstWatch), e.FirstSeen.Add(watch)
	}
	if s.Due.After(s.Until) {
		s.Due = time.Time{}
	}
	return s
}

func (s pageState) isDue(now time.Time) bool { return !s.Due.IsZero() && !s.Due.After(now) }

// withPages returns the time at which a feed is due, or an earlier one at which
// one of its pages is. Zero stays zero.
func (f feedState) withPages(due time.Time) time.Time {
	for _, page := range f.Pages {
		if !page.Due.IsZero() {
			due = earlier(due, page.Due)
		}
	}
	return due
}

func (f feedState) onlyPagesAreDue(now time.Time) bool {
	due := schedule.Due(now, f.Polled, f.Due)
	return due.After(now) && !f.withPages(due).After(now)
}

// findPages looks through the tree for pages to revisit, where var/ cannot vouch
// for its list of them.
func (p *poll) findPages() error {
	u := p.update
	if !p.sub.FullText || u.state.Last.BodyHash != "" {
		return nil
	}
	stored := u.openArchive()
	var recent []entry.Entry
	for _, e := range stored.WrittenSince(p.began.Add(-max(retryFor, p.sub.Watch))) {
		recent = append(recent, *e)
	}
	p.notePages(recent)
	return stored.Err()
}

// duePages forgets the pages whose time is over, and returns those to ask for.
func (p *poll) duePages() map[storefs.Stem]bool {
	pages, due := p.update.state.Pages, map[storefs.Stem]bool{}
	for stem, page := range pages {
		switch {
		case page.Until.After(p.began):
			if p.occasion == byName || page.isDue(p.began) {
				due[stem] = true
			}
		case page.Held.After(p.began):
			pages[stem] = pageState{Held: page.Held}
		default:
			delete(pages, stem)
		}
	}
	return due
}

// notePages records this poll's visits to the pages of stored revisions, and
// when each page is due.
func (p *poll) notePages(revisions []entry.Entry) {
	if !p.sub.FullText {
		return
	}
	now, pages := wallClock(), p.update.state.Pages
	for i := range revisions {
		e := &revisions[i]
		stem := archive.StemOf(e)
		page := pages[stem]
		v, visited := p.visits[e.ID]
		if visited && !v.postponed {
			page.Asked = now
		}
		if visited && !v.again {
			page.Validators, page.Settled, page.Owed = v.validators, e.Revision, time.Time{}
		}
		if e.Page.Headline == "" {
			page.Headline = cmp.Or(page.Headline, v.Headline)
		}
		pages[stem] = page.scheduled(e, p.sub.Watch)
		if !pages[stem].Until.After(now) {
			delete(pages, stem)
		}
	}
}

// notePlan is notePages for a plan that was carried out.
func (p *poll) notePlan(plan *identity.Plan) {
	p.notePages(plan.Writes)
	for _, e := range slices.Concat(plan.Suppressed, plan.Paced) {
		if p.visits[e.ID].again {
			p.oweVisit(&e)
		}
		if p.visits[e.ID].Body == nil {
			continue
		}
		page := p.update.state.Pages[archive.StemOf(&e)]
		page.Validators = fetch.Validators{} // what they stand for is not stored
		if e.Minor != "" {
			page.Held = wallClock().Add(holdFor)
		}
		p.update.state.Pages[archive.StemOf(&e)] = page
	}
}

// oweVisit schedules the page of an item that has changed, and is not stored now.
// The page may hold an edit, and the feed may never be sent again.
func (p *poll) oweVisit(e *entry.Entry) {
	pages, stem := p.update.state.Pages, archive.StemOf(e)
	page := pages[stem]
	page.Asked, page.Owed = wallClock(), cmp.Or(page.Owed, p.began)
	pages[stem] = page.scheduled(e, p.sub.Watch)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
