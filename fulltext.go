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
	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/storefs"
)

// pages are the web pages of a feed with <fulltext>, during one poll. An entry's is
// fetched when its item is new or changed (addArticles), after a failure that may
// pass, and while it is watched (both revisit). The hashes stay those of the feed's
// own text, so a page that changes never makes its item look changed. With <watch>
// alone, a page is fetched once its item has left the feed, only to see that it is there.
type pages struct {
	update *update
	sub    *Subscription
	client *fetch.Client
	began  time.Time
	round  *followup.Round
	ledger followup.Ledger[storefs.Stem] // that of the feed's state
	visits map[string]visit              // by the id of their entry
}

// A visit is one attempt to get the article of an entry.
type visit struct {
	followup.Attempt
	article article.Article // it has no Body if the page is unchanged, or failed

	answered bool            // the server has the page, whatever it holds
	of       entry.Entry     // without its body
	before   followup.Record // of its page
}

func newPages(p *poll) *pages {
	return &pages{
		update: p.update, sub: p.sub, client: p.engine.client, began: p.began,
		round: followup.NewRound(p.began, p.engine.opts.Timeout), ledger: p.update.state.Pages, visits: map[string]visit{},
	}
}

// addArticles gives each revision that is about to be stored the article from its
// page. One that cannot have it yet is stored all the same.
func (p *pages) addArticles(ctx context.Context, stored *archive.Archive, plan *identity.Plan) {
	var kept []entry.Entry
	for _, e := range slices.Backward(plan.Writes) { // the newest first, in case time runs out
		var before entry.Entry
		var held time.Time
		if e.Revision > 1 {
			before, _ = stored.Whole(&e, e.Revision-1)
			held = p.ledger[archive.StemOf(&e)].Held
		}
		switch {
		case e.Link == "" || p.sub.Page != "" && SameURL(e.Link, p.update.feed.Link): // a section of the page is whole
		case before.AwaitsArticle && !before.Origin.IsFullText():
			e.AwaitsArticle = true // so that the feed's words are compared with the feed's
		case held.After(p.began) && e.Title == before.ItemTitle() && slices.Equal(e.Authors, before.Authors):
			plan.Waiting = held
			p.ledger.Owe(archive.StemOf(&e), wallClock()) // the feed may never be sent again
			if before.Origin.IsFullText() {
				article.Compose(&e, &before, article.Of(&before))
			}
			if !article.ShowsOtherWords(&e, &before) { // which need no page, and must not wait for one
				continue
			}
		default:
			v := p.visit(ctx, &e, p.expectation(&e, &before), fetch.Validators{})
			e.AwaitsArticle = v.Outcome.Again()
			if v.article.Body != nil {
				article.Compose(&e, &before, v.article)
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

// revisit fetches the pages that are due, or all that are still of interest. It
// stores those that have changed, and adds them to result.
func (p *pages) revisit(ctx context.Context, all bool, result *Result) error {
	found, err := p.visitDue(ctx, p.ledger.Due(p.began, all))
	var last Result
	if err == nil && (p.sub.FullText || result.Outcome != Unchanged) { // as it is after <fulltext> was taken out
		if last, err = p.storeOverdue(); err != nil {
			p.update.state.forgetResponse()
		}
	}
	if err != nil {
		return err
	}
	if found.Revised+last.Revised > 0 {
		result.Outcome = Succeeded
	}
	result.Revised += found.Revised + last.Revised
	result.Minor += found.Minor + last.Minor
	result.Suppressed += max(0, found.Suppressed-(last.Revised-last.Minor))
	return p.storeGone()
}

// visitDue fetches some pages, and stores those that have changed.
func (p *pages) visitDue(ctx context.Context, due map[storefs.Stem]bool) (Result, error) {
	u := p.update
	if len(due) == 0 {
		return Result{}, nil
	}
	if err := u.loadFeed(); err != nil {
		return Result{}, err
	}
	var looked []entry.Entry
	ids := map[string]bool{}
	look := func(stored *archive.Archive, plan *identity.Plan) error {
		waiting, _ := splitWaiting(stored)
		for _, stem := range slices.Backward(slices.Sorted(maps.Keys(p.ledger))) {
			head, record := stored.Current(stem), p.ledger[stem]
			if head == nil {
				delete(p.ledger, stem)
				continue
			}
			plan.Known = append(plan.Known, head)
			if _, visited := p.visits[head.ID]; visited || !due[stem] {
				continue
			}
			looked, ids[head.ID] = append(looked, *head), true
			if !p.sub.FullText {
				p.visit(ctx, head, nil, record.Validators)
			} else if next, changed := p.nextRevision(ctx, stored, head, waiting); changed {
				plan.Writes = append(plan.Writes, next)
			}
		}
		return nil
	}
	found, plan, err := u.ingest(delivery{kind: revisited, sub: p.sub, amend: look, looked: ids})
	if err == nil {
		p.note(looked)
		p.notePlan(plan)
	}
	return found, err
}

// storeOverdue stores the revisions that wait for a visit that will not come, since
// their watch has ended or was taken out.
func (p *pages) storeOverdue() (Result, error) {
	u := p.update
	if !mayExist(u.store.fsys, storefs.WaitingFile(u.name)) {
		return Result{}, nil
	}
	stored := u.openArchive()
	waiting, _ := splitWaiting(stored)
	overdue := slices.DeleteFunc(waiting, func(e entry.Entry) bool { return !p.ledger[archive.StemOf(&e)].Due.IsZero() })
	if err := cmp.Or(stored.Err(), u.loadFeed()); err != nil || len(overdue) == 0 {
		return Result{}, err
	}
	result, _, err := u.ingest(delivery{kind: given, overdue: overdue})
	return result, err
}

// nextRevision returns an entry's next revision, if its page has one to give, or
// cannot be read and has given one that still waits.
func (p *pages) nextRevision(ctx context.Context, stored *archive.Archive, head *entry.Entry, waiting []entry.Entry) (entry.Entry, bool) {
	e, ok := stored.Whole(head, head.Revision)
	page := p.ledger[archive.StemOf(head)]
	v := p.visit(ctx, head, p.expectation(&e, &e), page.Validators)
	unread := v.article.Body == nil && v.Validators == fetch.Validators{} // a 304 has validators
	if i := slices.IndexFunc(waiting, func(w entry.Entry) bool { return w.ID == head.ID }); unread && i >= 0 {
		e = waiting[i]
	} else if v.article.Body == nil || !ok || !article.Revise(&e, v.article, page.Memo) {
		return entry.Entry{}, false
	}
	return fromPage(e, head.Revision+1), true
}

// fromPage makes e, a stored revision that was given an article, a new one.
func fromPage(e entry.Entry, revision int) entry.Entry {
	e.Revision, e.Updated, e.EarlierEdit, e.AwaitsArticle = revision, wallClock().Truncate(time.Second), entry.Edit{}, false
	return e
}

// expectation returns what is known of the article of e, whose last stored
// revision is given.
func (p *pages) expectation(e, stored *entry.Entry) *article.Expectation {
	want := &article.Expectation{Title: e.Title, IsLinkPost: feed.IsLinkPost(e.Link, p.update.feed.Link, p.sub.PublicURL())}
	if !e.Origin.IsFullText() {
		want.Summary = e.Body
	}
	want.Earlier = article.Of(stored).Body
	return want
}

// try asks for a page, if the round allows.
func (p *pages) try(ctx context.Context, link string, want *article.Expectation, known fetch.Validators) (v visit, _ error) {
	outcome, err := p.round.Try(ctx, link, func() (err error) {
		v, err = p.fetchArticle(ctx, link, want, known)
		return err
	})
	v.Outcome = outcome
	return v, err
}

// visit is try for an entry, and remembers how that went.
func (p *pages) visit(ctx context.Context, e *entry.Entry, want *article.Expectation, known fetch.Validators) visit {
	v, err := p.try(ctx, e.Link, want, known)
	if err != nil && want != nil {
		p.update.announce(FullTextError, EventData{Link: e.Link, Error: err.Error()})
	}
	v.Absent, v.of, v.before = followup.IsAbsent(err), *e, p.ledger[archive.StemOf(e)]
	v.of.Body = nil
	p.visits[e.ID] = v
	return v
}

// fetchArticle asks for a page. If no article is wanted, it only sees that it is there.
func (p *pages) fetchArticle(ctx context.Context, link string, want *article.Expectation, known fetch.Validators) (visit, error) {
	if !strings.HasPrefix(link, "http") {
		return visit{}, errors.New("the address is no http or https URL")
	}
	req, err := p.sub.request(link)
	if err != nil {
		return visit{}, err
	}
	req.Page, req.MaxSize = true, article.MaxSize
	req.Validators, req.Guarded = known, !p.update.state.Local
	resp, err := p.client.Get(ctx, req)
	if err != nil {
		return visit{}, err
	}
	defer resp.Close()
	if resp.Status == http.StatusNotModified {
		return visit{Attempt: followup.Attempt{Validators: known}, answered: true}, nil
	}
	if want == nil {
		return visit{Attempt: followup.Attempt{Validators: resp.Validators()}, answered: true}, nil
	}
	found, err := article.Extract(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
	if err == nil {
		err = found.Check(*want)
	}
	if err != nil {
		return visit{answered: true}, err
	}
	return visit{Attempt: followup.Attempt{Validators: resp.Validators(), Memo: found.Headline}, article: found, answered: true}, nil
}

// findOwed looks through the tree for pages to revisit, where var/ cannot vouch
// for its list of them.
func (p *pages) findOwed() error {
	if !p.sub.FullText || p.update.state.Last.BodyHash != "" {
		return nil
	}
	stored := p.update.openArchive()
	var recent []entry.Entry
	for _, e := range stored.WrittenSince(p.began.Add(-max(followup.RetryFor, p.sub.Watch))) {
		recent = append(recent, *e)
	}
	p.note(recent)
	return stored.Err()
}

// note records what stored revisions need, and this poll's visits to their pages.
func (p *pages) note(revisions []entry.Entry) {
	if !p.sub.FullText && p.sub.Watch == 0 {
		return
	}
	for i := range revisions {
		p.noteNeed(&revisions[i], p.visits[revisions[i].ID])
	}
}

func (p *pages) noteNeed(e *entry.Entry, v visit) {
	stem := archive.StemOf(e)
	need := followup.Need{Revision: e.Revision, Stored: e.Stored(), Missing: p.sub.FullText && e.AwaitsArticle, FirstSeen: e.FirstSeen}
	if p.sub.FullText && e.Origin.IsFullText() || p.ledger[stem].Left {
		need.Watch = p.sub.Watch
	}
	if e.FullText.Headline != "" {
		v.Memo = "" // the entry records its own headline
	}
	p.ledger.Note(stem, need, v.Attempt, wallClock())
}

// notePlan records what became of the visits for a plan that was carried out.
func (p *pages) notePlan(plan *identity.Plan) {
	p.note(plan.Writes)
	for _, e := range slices.Concat(plan.Suppressed, plan.Paced) {
		switch v, stem := p.visits[e.ID], archive.StemOf(&e); {
		case v.Outcome.Again():
			p.ledger.Owe(stem, wallClock()) // the page may hold an edit
		case v.article.Body != nil:
			p.ledger.Discard(stem)
			if e.Minor != "" {
				p.ledger.Hold(stem, wallClock())
			}
		}
	}
}
