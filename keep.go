package rssd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/rssd-dev/rssd/internal/pool"
	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/storefs"
)

// A KeepResult says what [Engine.Keep] has done for one entry.
type KeepResult struct {
	Feed, Title string
	Path        string // the entry's symlink, from the root

	Article bool  // its article was fetched and stored
	Files   int   // how many pictures and enclosures were copied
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
	if defaults, err := Defaults(e.store.root); err == nil {
		applyDefaults(subs, &defaults)
	}
	var mu sync.Mutex
	results, workers := map[string]KeepResult{}, e.newPool()
	for feed, paths := range byFeed {
		var sub *Subscription
		if i := slices.IndexFunc(subs, func(sub Subscription) bool { return sub.Name == feed }); i >= 0 {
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

// keep keeps one entry. sub is nil if its feed has none. An error means that it was stopped.
func (e *Engine) keep(ctx context.Context, sub *Subscription, path string, how keeping) (KeepResult, error) {
	defer e.callbacks.Run()
	r := KeepResult{Path: path, Err: fmt.Errorf("the entry: %w", ErrNotFound)}
	if s, ok := parseEntryPath(path); ok && fs.ValidPath(path) && mayExist(e.store.fsys, storefs.EntriesDir(s.Feed)) {
		r.Feed = s.Feed
		r.Err = (&keeper{keeping: how, engine: e, sub: sub, stem: s.Stem, result: &r}).run(ctx)
	}
	if err := e.store.whyStopped(ctx); err != nil {
		return r, err
	}
	if how.request != "" || r.Article || r.Files > 0 || r.Err != nil {
		e.log([]Event{r.event(how.request)})
	}
	if e.opts.OnKept != nil {
		e.callbacks.Add(func() { e.opts.OnKept(r) })
	}
	return r, nil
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
