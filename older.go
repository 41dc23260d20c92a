package rssd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/schedule"
)

// A feed's pages are matched together, so all of them must fit in memory.
const (
	maxOlderPages = 200
	maxOlderItems = 50_000
	maxOlderBytes = 64 << 20
)

// A HistoryResult says what [Engine.PollHistory] has done.
type HistoryResult struct {
	Poll     Result // of the feed itself
	Pages    int    // older pages that were read
	New      int    // entries stored from those
	NextPage string // the next page, with keys masked, if the limit was reached before it
}

// PollHistory polls a feed by name and, if that works, stores the posts of its older
// pages: those that it names with prev-archive or next (RFC 5005), or with next_url.
// It asks for them a second apart, and stops after 200 pages, 50,000 items or 64 MiB.
//
// An older page only adds entries. They are announced as backlog, and count as first
// seen on their dates. What is stored, pruned or filtered out is left alone, so the
// call is safe to repeat. If a page fails, the error names it, those before it are
// stored, and the feed's health stays as it is.
func (e *Engine) PollHistory(ctx context.Context, feed string) (h HistoryResult, err error) {
	subs, _, err := wanted{names: []string{feed}}.choose(e.store.root)
	if err != nil {
		return h, err
	}
	ctx, end, err := e.beginRun(ctx, "poll")
	if err != nil {
		return h, err
	}
	defer end()
	results, err := e.Poll(ctx, feed)
	if err != nil {
		return h, err
	}
	h.Poll = results[len(results)-1] // after that of an invalid file with the same name
	if len(subs) == 0 || h.Poll.Outcome != Succeeded && h.Poll.Outcome != Unchanged {
		return h, nil
	}

	u, err := e.store.begin(ctx, feed)
	if err != nil {
		return h, err
	}
	defer e.callbacks.Run()
	defer u.release()
	u.noteKeys(subs[0].URL, u.status.MovedTo)
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return h, err
	}
	p := &poll{engine: e, update: u, sub: &subs[0], occasion: byName}
	pages, readErr := p.readPages(ctx, &h)
	if pause, ok := errors.AsType[*fetch.Pause](readErr); ok && pause.Host == fetch.Host(cmp.Or(u.status.MovedTo, p.sub.URL)) {
		u.state.State = schedule.After(u.state.State, schedule.Outcome{Pause: schedule.Pause(*pause)}, wallClock(), e.jitter())
	}
	if h.Pages > 0 && ctx.Err() == nil {
		h.New, err = p.storeOlder(pages)
	}
	return h, cmp.Or(err, u.finish(), e.log(u.events), readErr)
}

// PollHistoryRoot is [Engine.PollHistory], whether or not a daemon is running, as
// [PollRoot] is for a poll. Beside a daemon, opts do not apply.
func PollHistoryRoot(ctx context.Context, root string, opts *Options, feed string) (h HistoryResult, err error) {
	store, err := Open(root)
	if err == nil {
		defer store.Close()
		return NewEngine(store, opts).PollHistory(ctx, feed)
	} else if !errors.Is(err, ErrLocked) {
		return h, err
	}
	if subs, invalid, err := (wanted{names: []string{feed}}).choose(root); err != nil {
		return h, err
	} else if len(subs) == 0 {
		return HistoryResult{Poll: invalidResult(invalid[0])}, nil
	}
	request := rand.Text()
	err = converse(ctx, root, watch.History, map[string][]string{request: {feed}}, func(ev Event) (done bool, err error) {
		if ev.Feed == feed && ev.Data.Forced {
			h.Poll = resultOf(ev)
		}
		if done = ev.Data.Request == request; done {
			h.Pages, h.New, h.NextPage = ev.Data.Pages, ev.Data.New, ev.Data.Link
			if ev.Data.Error != "" {
				err = errors.New(ev.Data.Error)
			}
		}
		return done, err
	})
	return h, err
}

// answerHistory is the daemon's side of [PollHistoryRoot].
func (e *Engine) answerHistory(ctx context.Context, request, feed string) {
	h, err := e.PollHistory(ctx, feed)
	data := EventData{Request: request, Pages: h.Pages, New: h.New, Link: h.NextPage}
	if _, invalid := errors.AsType[*FileError](h.Poll.Err); invalid {
		err = h.Poll.Err // there was no poll whose event could tell
	}
	if err != nil {
		data.Error = err.Error()
	}
	if ctx.Err() == nil {
		e.emit(Event{Kind: FeedHistoryRead, Feed: feed, Data: data})
	}
}

// readPages returns the feed's own document and its older pages, as far as they can be read.
func (p *poll) readPages(ctx context.Context, h *HistoryResult) (pages []*feed.Document, _ error) {
	u, seen := p.update, map[string]bool{}
	guarded, items, size := false, 0, 0
	for address := p.sub.address(); address != "" && !seen[address]; {
		keys := u.keys.With(address)
		if h.Pages == maxOlderPages || h.Pages > 0 && (items >= maxOlderItems || size >= maxOlderBytes) {
			h.NextPage = keys.Mask(address)
			break
		}
		if len(pages) > 0 && !fetch.IsLoopback(fetch.Host(address)) && !sleep(ctx, time.Second) {
			return pages, u.store.whyStopped(ctx)
		}
		resp, err := p.requestPage(ctx, address, len(pages) == 0, guarded)
		var page *feed.Document
		if err == nil {
			seen[address], seen[resp.URL] = true, true
			guarded, size = guarded || resp.Public, size+len(resp.Body)
			if page, err = p.sub.document(resp, p.update.openArchive); err == nil {
				err = page.ReadItems(nil)
			}
			resp.Close()
		}
		if err != nil {
			return pages, maskedError{fmt.Errorf("%s: %w", publicURL(address), err), keys}
		}
		if n := len(page.Items); n > 0 && len(pages) > 0 {
			// Some servers give their last page for every number beyond it.
			span := fmt.Sprint(n, page.Items[0].SourceHash, page.Items[n-1].SourceHash)
			if seen[span] {
				break
			}
			seen[span] = true
		}
		h.Pages, pages, items = len(pages), append(pages, page), items+len(page.Items)
		address, _, _ = strings.Cut(page.Older, "#")
	}
	return pages, nil
}

// requestPage fetches a page whole. Only the first is the user's choice, and may be a
// file or be asked for during a pause.
func (p *poll) requestPage(ctx context.Context, address string, first, guarded bool) (*fetch.Response, error) {
	if u := p.update; first {
		last := u.state.Last
		u.state.Last = lastResponse{}
		resp, err := p.request(ctx)
		u.state.Last = last
		if err == nil {
			u.noteKeys(resp.MovedTo, resp.URL)
		}
		return resp, err
	}
	return p.sub.get(ctx, p.engine.client, address, guarded)
}

// storeOlder stores the new entries of all pages but the first. It matches the pages as
// one document: beside one page alone, the entries of the others would seem to have left
// the feed, and could be taken for that page's posts under new ids.
func (p *poll) storeOlder(pages []*feed.Document) (stored int, _ error) {
	u := p.update
	current := map[string]bool{}
	for _, it := range pages[0].Items {
		current[it.SourceHash] = true
	}
	var lists [][]identity.Item
	for _, page := range pages {
		lists = append(lists, page.Items)
	}
	basis := cmp.Or(p.sub.Identity, u.feed.Identity, entry.BasisGUID)
	d := delivery{kind: paged, sub: p.sub, doc: &feed.Document{GUIDBasis: pages[0].GUIDBasis, Items: identity.JoinPages(lists, basis)}}
	if p.engine.opts.Rewrite != nil {
		d.rewrite = p.rewrite
	}
	d.amend = func(_ *archive.Archive, plan *identity.Plan) error {
		plan.Writes = slices.DeleteFunc(plan.Writes, func(e entry.Entry) bool { return e.Revision > 1 || current[e.SourceHash] })
		plan.Backdate()
		slices.Reverse(plan.Writes) // after a crash, the undated ones that are left go before those that are stored
		return p.hookErr
	}
	u.state.Backlog = true
	result, _, err := u.ingest(d)
	u.state.Backlog = false
	return result.New, err
}
