package rssd

import (
	"cmp"
	"slices"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/schedule"
	"github.com/rssd-dev/rssd/storefs"
)

// This file says when the page of a stored entry is fetched again. Which pages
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
		if p.visits[e.ID].body == nil {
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
