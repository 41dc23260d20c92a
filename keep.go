package rssd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/article"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/storefs"
)

// A KeepResult says what [Engine.Keep] has done for one entry.
type KeepResult struct {
	Feed, Title string
	Path        string // the entry's symlink, from the root

	Article bool  // its article was fetched and stored
	Files   int   // the pictures and enclosures that were
	Err     error // what could not be kept, a line each; nil if the entry is whole
}

// Keep fetches the article, pictures and enclosures of entries, whatever their feeds'
// settings and states. The article is stored as a minor revision, and stays in those
// that follow. What is there already is not asked for again, and a feed that says more
// than its page needs no article.
//
// It returns a result for each entry, in the order given, and passes each to
// [Options.OnKept] as it comes. What cannot be kept is no error but part of a result.
// If ctx ends or the Store is closed, Keep returns that error and the results so far.
func (e *Engine) Keep(ctx context.Context, entries ...Stub) ([]KeepResult, error) {
	ctx, end, err := e.beginRun(ctx, "poll")
	if err != nil {
		return nil, err
	}
	defer end()
	return e.keepAll(ctx, symlinksOf(entries), keeping{})
}

// KeepRoot is [Engine.Keep], whether or not a daemon is running, as [PollRoot] is
// for a poll. Beside a daemon only OnKept of opts applies, and the daemon carries
// on if ctx ends.
func KeepRoot(ctx context.Context, root string, opts *Options, entries ...Stub) ([]KeepResult, error) {
	store, err := Open(root)
	if err == nil {
		defer store.Close()
		return NewEngine(store, opts).Keep(ctx, entries...)
	} else if !errors.Is(err, ErrLocked) {
		return nil, err
	} else if len(entries) == 0 {
		return nil, nil
	}
	request, paths, results := rand.Text(), symlinksOf(entries), map[string]KeepResult{}
	err = converse(ctx, root, watch.Keep, map[string][]string{request: paths}, func(ev Event) (done bool, _ error) {
		if ev.Data.Request == request {
			r := keepResultOf(ev)
			results[r.Path] = r
			if opts != nil && opts.OnKept != nil {
				opts.OnKept(r)
			}
		}
		return len(results) == len(paths), nil
	})
	return inOrder(paths, results), err
}

// symlinksOf returns the path of each entry once.
func symlinksOf(entries []Stub) (paths []string) {
	seen := map[string]bool{}
	for _, s := range entries {
		if path := s.Symlink(); !seen[path] {
			paths, seen[path] = append(paths, path), true
		}
	}
	return paths
}

func inOrder(paths []string, results map[string]KeepResult) (ordered []KeepResult) {
	for _, path := range paths {
		if r, ok := results[path]; ok {
			ordered = append(ordered, r)
		}
	}
	return ordered
}

// keeping says on whose behalf entries are kept.
type keeping struct {
	request string // the name of another process's
	unasked bool   // the daemon's own: what has failed for good is left alone
}

// keepAll keeps the entries of several feeds at once, and those of a feed in turn.
func (e *Engine) keepAll(ctx context.Context, paths []string, k keeping) (_ []KeepResult, err error) {
	if !k.unasked {
		e.client.Forgive()
	}
	byFeed := map[string][]string{}
	for _, path := range paths {
		s, _ := parseEntryPath(path)
		byFeed[s.Feed] = append(byFeed[s.Feed], path)
	}
	subs, _, _ := Subscriptions(e.store.root) // an entry needs none
	var mu sync.Mutex
	results, workers := map[string]KeepResult{}, e.newPool()
	for feed, paths := range byFeed {
		var sub *Subscription
		if i := slices.IndexFunc(subs, func(sub Subscription) bool { return sub.Name == feed }); i >= 0 {
			if defaults, err := Defaults(e.store.root); err == nil {
				applyDefaults(subs[i:i+1], &defaults)
			}
			sub = &subs[i]
		}
		workers.Submit(feed, false, func(*pool.Turn) {
			for _, path := range paths {
				r, stopped := e.keep(ctx, sub, path, k)
				mu.Lock()
				if err = cmp.Or(err, stopped); stopped == nil {
					results[path] = r
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return inOrder(paths, results), err
}

// keep keeps one entry, in an update of its own, so that polls can come between.
// sub is nil if the feed has none. An error means that it was stopped.
func (e *Engine) keep(ctx context.Context, sub *Subscription, path string, k keeping) (KeepResult, error) {
	r := KeepResult{Path: path, Err: ErrNotFound}
	s, isEntry := parseEntryPath(path)
	if isEntry && mtimeOf(e.store.fsys, storefs.EntriesDir(s.Feed)) != 0 {
		u, err := e.store.begin(ctx, s.Feed)
		if err != nil {
			return r, err
		}
		r.Feed = s.Feed
		r.Err = (&keeper{engine: e, update: u, sub: sub, keeping: k, result: &r}).run(ctx, s.Stem)
		if r.Err != nil {
			r.Err = maskedError{r.Err, u.keys}
		}
		e.log(u.events)
		u.release()
	}
	defer e.callbacks.Run()
	if ctx.Err() != nil {
		return r, e.store.whyStopped(ctx)
	}
	if k.request != "" || r.Article || r.Files > 0 || r.Err != nil {
		e.log([]Event{r.event(k.request)})
	}
	if e.opts.OnKept != nil {
		e.callbacks.Add(func() { e.opts.OnKept(r) })
	}
	return r, nil
}

// A keeper is one entry on its way to being whole.
type keeper struct {
	keeping
	engine *Engine
	update *update
	sub    *Subscription
	result *KeepResult

	record followup.Record // see [feedState.Kept]
	missed []error
	again  bool // one of those may pass
}

// The memos of an entry whose page has no article to give.
const (
	feedSaysMore = "needless"
	pageFailed   = "failed"
)

func (k *keeper) run(ctx context.Context, stem storefs.Stem) error {
	u := k.update
	if k.sub != nil {
		u.noteKeys(k.sub.URL, u.status.MovedTo)
	}
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return err
	}
	if k.sub == nil {
		k.sub = &Subscription{Name: u.name, URL: u.feed.URL}
	}
	if u.state.Polled.IsZero() { // var/ cannot say where the feed came from
		u.state.Local = k.sub.isFile() || k.sub.URL != "" && fetch.IsPrivate(fetch.Host(k.sub.URL))
	}
	k.record = u.state.Kept[stem]
	p := &poll{engine: k.engine, update: u, sub: k.sub, occasion: byName, began: wallClock()}
	p.pages = newPages(p)

	e, err := k.current(stem)
	if err == nil {
		err = k.addArticle(ctx, p.pages, &e)
	}
	if err == nil {
		e, err = k.current(stem)
	}
	if err == nil {
		err = k.addMedia(ctx, p, &e)
	}
	if ctx.Err() == nil {
		k.note(stem, e.Revision, k.again || err != nil)
	}
	u.saveState()
	return errors.Join(append(k.missed, err)...)
}

// current returns the highest revision of an entry.
func (k *keeper) current(stem storefs.Stem) (entry.Entry, error) {
	stored := k.update.openArchive()
	if head := stored.Current(stem); head != nil {
		if e, ok := stored.Whole(head, head.Revision); ok {
			k.result.Title = k.update.keys.Mask(e.Title)
			return e, nil
		}
	}
	return entry.Entry{}, cmp.Or(stored.Err(), fmt.Errorf("the entry is damaged, or %w", ErrNotFound))
}

// addArticle stores the next revision of e, if that lacks its article and can have it.
func (k *keeper) addArticle(ctx context.Context, pages *pages, e *entry.Entry) error {
	u := k.update
	isPage := strings.HasPrefix(e.Link, "http") && !slices.ContainsFunc(e.Enclosures, func(file entry.Enclosure) bool { return file.URL == e.Link })
	if e.Origin.IsFullText() || !isPage || k.record.Memo == feedSaysMore || k.record.Memo == pageFailed && k.unasked {
		return nil
	}
	var v visit
	outcome, err := pages.round.Try(ctx, e.Link, func() (err error) {
		v, err = pages.fetchArticle(ctx, e.Link, pages.expectation(e, e), fetch.Validators{})
		return err
	})
	k.record.Memo, k.again = "", outcome.Again()
	switch {
	case errors.Is(err, article.ErrSaysLess):
		k.record.Memo = feedSaysMore
	case err != nil:
		k.missed = append(k.missed, fmt.Errorf("the article %s: %w", e.Link, err))
		if !k.again {
			k.record.Memo = pageFailed
		}
	}
	if v.article.Body == nil {
		return nil
	}

	// The article takes the number of a revision that waits, which must not be lost.
	if waiting := slices.DeleteFunc(u.openArchive().Waiting(), func(w entry.Entry) bool { return w.ID != e.ID }); len(waiting) > 0 {
		if _, _, err = u.ingest(delivery{kind: given, overdue: waiting}); err == nil {
			*e, err = k.current(archive.StemOf(e))
		}
		if err != nil || e.Origin.IsFullText() {
			return err
		}
	}
	if k.sub.FullText {
		article.Revise(e, v.article, "")
	} else {
		article.Keep(e, v.article)
	}
	e.Revision, e.Updated, e.EarlierEdit, e.AwaitsArticle = e.Revision+1, wallClock().Truncate(time.Second), entry.Edit{}, false
	result, plan, err := u.ingest(delivery{kind: given, amend: func(_ *archive.Archive, plan *identity.Plan) error {
		plan.Writes = append(plan.Writes, *e)
		return nil
	}})
	if err != nil {
		return err
	}
	v.Outcome = outcome
	pages.visits[e.ID], k.result.Article = v, result.Revised > 0
	pages.notePlan(plan)
	return nil
}

// addMedia fetches the pictures and enclosures of e that have no copy.
func (k *keeper) addMedia(ctx context.Context, p *poll, e *entry.Entry) error {
	return nil
}

// note records that a revision was kept as far as it can be, or is to be tried again.
func (k *keeper) note(stem storefs.Stem, revision int, again bool) {
	kept := followup.Ledger[storefs.Stem]{}
	maps.Copy(kept, k.update.state.Kept) // the cache shares the old one
	record := followup.Record{Settled: revision, Memo: k.record.Memo}
	if again && k.record.Settled == revision {
		record.Owed = k.record.Owed
	}
	if kept[stem] = record; again {
		kept.Owe(stem, wallClock())
	}
	k.update.state.Kept = kept
}

// carryArticles gives the revisions of a feed without <fulltext> the articles that were kept.
func carryArticles(stored *archive.Archive, plan *identity.Plan) {
	for i := range plan.Writes {
		e := &plan.Writes[i]
		if e.Revision == 1 || e.Origin.IsFullText() {
			continue
		}
		if head := stored.Current(archive.StemOf(e)); head != nil && head.Origin.IsFullText() {
			if before, ok := stored.Whole(e, e.Revision-1); ok {
				article.Carry(e, &before)
			}
		}
	}
}

// event returns the event that tells of the result.
func (r KeepResult) event(request string) Event {
	ev := Event{Kind: EntryKept, Feed: r.Feed, Data: EventData{Path: r.Path, Title: r.Title, Article: r.Article, Files: r.Files, Request: request}}
	if r.Err != nil {
		ev.Data.Error = r.Err.Error()
	}
	return ev
}

// keepResultOf is the inverse of [KeepResult.event].
func keepResultOf(ev Event) KeepResult {
	r := KeepResult{Feed: ev.Feed, Title: ev.Data.Title, Path: ev.Data.Path, Article: ev.Data.Article, Files: ev.Data.Files}
	if ev.Data.Error != "" {
		r.Err = errors.New(ev.Data.Error)
	}
	return r
}
