package rssd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/identity"
	"github.com/rssd-dev/rssd/internal/archive"
	"github.com/rssd-dev/rssd/internal/article"
	"github.com/rssd-dev/rssd/internal/fetch"
	"github.com/rssd-dev/rssd/internal/followup"
	"github.com/rssd-dev/rssd/internal/media"
	"github.com/rssd-dev/rssd/storefs"
)

// A keeper is one entry on its way to being whole. It has the feed's turn for the
// article, and not for the downloads, which may take long.
type keeper struct {
	keeping
	engine *Engine
	update *update
	sub    *Subscription
	stem   storefs.Stem
	result *KeepResult

	before  followup.Record // of the last attempt; its Memo is what that had in settled
	settled []string        // the keys of the files that have failed for good, and at most one of the words below
	missed  []error
	again   bool // one of those may pass
}

// Why a page has no article to give.
const feedSaysMore, pageFailed = "needless", "failed"

// run returns what could not be kept.
func (k *keeper) run(ctx context.Context) error {
	var e entry.Entry
	var c *courier
	err := k.inTurn(ctx, func() (err error) {
		if e, err = k.addArticle(ctx); err == nil {
			c, err = k.engine.newCourier(k.update, k.sub)
		}
		if err == nil {
			err = c.folder.Follow(k.update.openArchive(), &e)
		}
		return err
	})
	if k.update == nil {
		return err
	}
	keys := k.update.keys
	if err == nil {
		k.addMedia(ctx, c, &e)
	}
	k.inTurn(ctx, func() error { k.note(e.Revision, k.again || err != nil); return nil })
	if err = errors.Join(append(k.missed, err)...); err != nil {
		return maskedError{err, keys}
	}
	return nil
}

// inTurn calls do during an update of the feed.
func (k *keeper) inTurn(ctx context.Context, do func() error) error {
	u, err := k.engine.store.begin(ctx, k.result.Feed)
	if err != nil {
		return err
	}
	defer u.release()
	k.update = u
	err = do()
	u.saveState()
	k.engine.log(u.events)
	return err
}

// loadFeed finds out what the feed's requests go by, also if it has no subscription.
func (k *keeper) loadFeed() error {
	u := k.update
	k.before = u.state.Kept[k.stem]
	if k.sub != nil {
		u.noteKeys(k.sub.URL, u.status.MovedTo)
	}
	if err := cmp.Or(u.damage, u.loadFeed()); err != nil {
		return err
	} else if u.feed.State == "" {
		return errors.New("its feed.xml is missing or damaged")
	}
	k.sub = cmp.Or(k.sub, &Subscription{Name: u.name, URL: u.feed.URL})
	if u.state.Polled.IsZero() { // var/ cannot say where the feed came from
		u.state.Local = k.sub.isFile() || fetch.IsPrivate(fetch.Host(k.sub.URL))
	}
	return nil
}

// staysSettled reports whether the last attempt has settled something, and if so keeps it settled.
func (k *keeper) staysSettled(what string) bool {
	was := slices.Contains(strings.Fields(k.before.Memo), what)
	if was {
		k.settled = append(k.settled, what)
	}
	return was
}

// miss records a part that could not be kept.
func (k *keeper) miss(what, address string, err error) {
	k.missed = append(k.missed, fmt.Errorf("%s %.300s: %w", what, k.update.keys.Mask(publicURL(address)), err))
}

// current returns the highest revision of an entry.
func (k *keeper) current() (entry.Entry, error) {
	stored := k.update.openArchive()
	if head := stored.Current(k.stem); head != nil {
		if e, ok := stored.Whole(head, head.Revision); ok {
			k.result.Title = k.update.keys.Mask(e.Title)
			return e, nil
		}
	}
	return entry.Entry{}, cmp.Or(stored.Err(), fmt.Errorf("the entry is damaged, or %w", ErrNotFound))
}

// addArticle stores the entry's article, if it lacks one and can have it, and returns
// its highest revision.
func (k *keeper) addArticle(ctx context.Context) (entry.Entry, error) {
	if err := k.loadFeed(); err != nil {
		return entry.Entry{}, err
	}
	u := k.update
	e, err := k.current()
	isPage := strings.HasPrefix(e.Link, "http") && !slices.ContainsFunc(e.Enclosures, func(file entry.Enclosure) bool { return file.URL == e.Link })
	isNeedless := k.before.Settled == e.Revision && k.staysSettled(feedSaysMore)
	isNeedless = isNeedless || k.sub.Page == PageWhole // an article would have less of it
	if err != nil || e.Origin.IsFullText() || !isPage || isNeedless || k.unasked && k.staysSettled(pageFailed) {
		return e, err
	}
	pages := newPages(&poll{engine: k.engine, update: u, sub: k.sub, began: wallClock()})
	v, err := pages.try(ctx, e.Link, pages.expectation(&e, &e), fetch.Validators{})
	if errors.Is(err, article.ErrSaysLess) {
		k.settled = append(k.settled, feedSaysMore)
	} else if k.again = v.Outcome.Again(); err != nil {
		k.miss("the article", e.Link, err)
		if !k.again {
			k.settled = append(k.settled, pageFailed)
		}
	}
	if v.article.Body == nil {
		return e, nil
	}

	// The article takes the number of a revision that waits, which must not be lost.
	stored := u.openArchive()
	waiting := slices.DeleteFunc(stored.Waiting(), func(w entry.Entry) bool { return w.ID != e.ID })
	if err := stored.Err(); err != nil {
		return e, err
	}
	if len(waiting) > 0 {
		if _, _, err = u.ingest(delivery{kind: given, overdue: waiting}); err == nil {
			e, err = k.current()
		}
		if err != nil || e.Origin.IsFullText() {
			return e, err
		}
	}
	if k.sub.FullText {
		article.Revise(&e, v.article, "")
	} else {
		article.Keep(&e, v.article)
	}
	e = fromPage(e, e.Revision+1)
	_, plan, err := u.ingest(delivery{kind: given, amend: func(_ *archive.Archive, plan *identity.Plan) error {
		plan.Writes = append(plan.Writes, e)
		return nil
	}})
	if err != nil {
		return e, err
	}
	pages.visits[e.ID], k.result.Article = v, true
	pages.notePlan(plan)
	return k.current()
}

// addMedia fetches the pictures and enclosures of e that have no copy.
func (k *keeper) addMedia(ctx context.Context, c *courier, e *entry.Entry) {
	files := slices.Concat(media.Pictures(&e.Item), media.Episodes(&e.Item))
	if over := len(e.ImageURLs()) + len(e.EpisodeURLs()) - len(files); over > 0 {
		k.missed = append(k.missed, fmt.Errorf("%d files beyond the limit for one entry", over))
	}
	if k.unasked { // nor is an episode wanted that the user has deleted
		files = slices.DeleteFunc(files, func(file media.File) bool { return !c.folder.Lacks(file) || k.staysSettled(file.Key()) })
	}
	c.asked = true
	for _, d := range c.fetch(ctx, files) {
		what := "the picture"
		if d.Episode {
			what = "the enclosure"
		}
		switch {
		case d.outcome.Again():
			k.again = true
			k.miss(what, d.Address, cmp.Or(d.err, errors.New("its host does not answer")))
		case d.err != nil:
			k.settled = append(k.settled, d.Key())
			if !d.Episode || !errors.Is(d.err, media.ErrNotMedia) || promisesMedia(e, d.Address) {
				k.miss(what, d.Address, d.err)
			}
		case d.fetched:
			k.result.Files++
		}
	}
}

// promisesMedia reports whether an enclosure is said to be audio or video. Any other
// may be a document, without which an entry is whole.
func promisesMedia(e *entry.Entry, address string) bool {
	return slices.ContainsFunc(e.Enclosures, func(file entry.Enclosure) bool {
		kind, _, _ := strings.Cut(strings.ToLower(file.Type), "/")
		return file.URL == address && (kind == "audio" || kind == "video")
	})
}

// note records that a revision was kept as far as it can be, or is to be tried again.
func (k *keeper) note(revision int, again bool) {
	kept := followup.Ledger[storefs.Stem]{}
	maps.Copy(kept, k.update.state.Kept) // the cache shares the old one
	record := followup.Record{Settled: revision, Memo: strings.Join(k.settled, " ")}
	if again && k.before.Settled == revision {
		record.Owed = k.before.Owed
	}
	if kept[k.stem] = record; again {
		kept.Owe(k.stem, wallClock())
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
		} else if head != nil && strings.HasPrefix(head.SourceHash, "backfill:") {
			if before, ok := stored.Whole(e, e.Revision-1); ok {
				article.Adopt(e, &before)
			}
		}
	}
}
